"""Mistakes at the end of an episode."""

from tests.zoo.right import batch, loop, replay, step, targets
from tests.zoo.wrong.mistake import wrong

RETURNS = (targets.n_step, targets.lambda_return, targets.gae, targets.vtrace)
STEPS = "for step in episode:"
NUMBERED = "for t, step in enumerate(episode):"
ALIVE = "alive = 1.0 - terminated"
DONE = "done = terminated | truncated"

MISTAKES = [
    *wrong(
        "terminal-bootstrap",
        "no-mask",
        {"0.0 if terminated else ": ""},
        *(step.td0, step.off_policy, step.float32, step.network, step.sarsa, step.tiles),
        *(replay.td0, replay.td_lambda, replay.replacing, replay.true_online, replay.emphatic),
        *(replay.lstd, replay.gtd2, replay.tdc, step.residual_network),
        *(loop.td0, loop.sarsa, loop.sarsa_lambda, loop.expected_sarsa, loop.q_learning),
        loop.watkins,
    ),
    *wrong("terminal-bootstrap", "no-mask", {"reward if terminated else ": ""}, step.tabular),
    *wrong("terminal-bootstrap", "no-mask", {"if not last.terminated": "if True"}, replay.n_step),
    *wrong(
        "terminal-bootstrap",
        "no-mask",
        {ALIVE: "alive = np.ones(rewards.shape)"},
        *(targets.one_step, *RETURNS, targets.gae_batched),
    ),
    *wrong(
        "terminal-bootstrap",
        "no-mask",
        {"np.where(terminated, 0.0, v_next)": "v_next"},
        *(batch.dqn, batch.double, batch.huber),
    ),
    *wrong(
        "terminal-bootstrap|autoreset",
        "one-flag-not-in-the-error",
        {"masks[t] * ahead": "ahead", "+ gae_lambda *": "+ masks[t] * gae_lambda *"},
        targets.gae_ppo_float32,
    ),
    *wrong(
        "terminal-bootstrap",
        "truncation-wins",
        {"if terminated else": "if terminated and not truncated else"},
        *(step.td0, loop.q_learning),
    ),
    *wrong(
        "terminal-bootstrap",
        "truncation-wins",
        {ALIVE: "alive = 1.0 - (terminated & ~truncated)"},
        targets.gae,
    ),
    *wrong(
        "terminal-bootstrap",
        "truncation-wins",
        {"np.where(terminated,": "np.where(terminated & ~truncated,"},
        batch.dqn,
    ),
    *wrong(
        "truncation-as-termination",
        "done",
        {"if terminated else": "if terminated or truncated else"},
        *(step.td0, step.network, step.tabular, step.float32),
        *(loop.td0, loop.sarsa, loop.sarsa_lambda, loop.expected_sarsa, loop.q_learning),
        loop.watkins,
    ),
    *wrong(
        "truncation-as-termination",
        "done",
        {"= unpack(step)": "= unpack(step)\nterminated = terminated or step.truncated"},
        *(replay.td0, replay.residual, replay.td_lambda, replay.true_online, replay.lstd),
        *(replay.gtd2, replay.tdc, replay.emphatic),
    ),
    *wrong(
        "truncation-as-termination",
        "done",
        {"if not last.terminated": "if last is not episode[-1]"},
        replay.n_step,
    ),
    *wrong(
        "truncation-as-termination",
        "done",
        {ALIVE: "alive = 1.0 - (terminated | truncated)"},
        *(targets.one_step, *RETURNS, targets.gae_batched),
    ),
    *wrong(
        "truncation-as-termination",
        "done",
        {"np.where(terminated,": "np.where(terminated | truncated,"},
        *(batch.dqn, batch.double),
    ),
    *wrong(
        "terminal-step-dropped",
        "early-return",
        {"v_next = 0.0": "if terminated:\n    return w\nv_next = 0.0"},
        *(step.td0, step.network),
    ),
    *wrong(
        "terminal-step-dropped",
        "all-but-last",
        {STEPS: "for step in episode[:-1]:"},
        *(replay.td0, replay.td_lambda, replay.true_online, replay.lstd, replay.tdc),
    ),
    *wrong(
        "terminal-step-dropped",
        "all-but-last",
        {"zip(episode, returns, strict=True)": "zip(episode[:-1], returns)"},
        replay.monte_carlo,
    ),
    *wrong(
        "terminal-step-dropped",
        "break-if-terminated",
        {"= unpack(step)": "= unpack(step)\nif terminated:\n    break"},
        *(replay.td0, replay.emphatic),
    ),
    *wrong(
        "terminal-step-dropped",
        "queue-not-flushed",
        {"range(len(episode))": "range(len(episode) - n + 1)"},
        replay.n_step,
    ),
    *wrong(
        "terminal-step-dropped",
        "break-if-done",
        {"done = terminated or truncated": "if terminated or truncated:\n    break"},
        *(loop.td0, loop.sarsa, loop.q_learning, loop.sarsa_lambda),
    ),
    *wrong(
        "terminal-step-dropped",
        "break-if-terminated",
        {"done = terminated or truncated": "if terminated:\n    break\ndone = truncated"},
        loop.expected_sarsa,
    ),
    *wrong(
        "terminal-step-dropped",
        "error-masked",
        {"step = np.zeros_like(w)": "delta *= ~terminated\nstep = np.zeros_like(w)"},
        batch.dqn,
    ),
    *wrong(
        "terminal-step-dropped",
        "error-masked",
        {"carry = delta +": "carry = alive[t] * delta +"},
        targets.gae,
    ),
    *wrong(
        "mask-inverted",
        "flag-as-mask",
        {"0.0 if terminated else": "0.0 if not terminated else"},
        *(step.td0, step.network, replay.td0, replay.td_lambda, replay.lstd, replay.tdc),
        *(loop.sarsa, loop.q_learning),
    ),
    *wrong(
        "mask-inverted",
        "flag-as-mask",
        {ALIVE: "alive = 1.0 * terminated"},
        *(targets.one_step, targets.lambda_return, targets.gae),
    ),
    *wrong(
        "mask-inverted",
        "one-flag-as-mask",
        {"np.float32(~dones)": "np.float32(dones)"},
        targets.gae_ppo_float32,
    ),
    *wrong(
        "mask-inverted",
        "flag-as-mask",
        {"np.where(terminated, 0.0, v_next)": "terminated * v_next"},
        *(batch.dqn, batch.double),
    ),
    *wrong(
        "mask-shifted",
        "previous-flags",
        {
            ALIVE: "terminated = np.append(False, terminated[:-1])\n"
            "truncated = np.append(False, truncated[:-1])\n" + ALIVE
        },
        *(targets.one_step, targets.n_step, targets.gae, targets.vtrace),
    ),
    *wrong(
        "mask-shifted",
        "next-flags",
        {
            ALIVE: "terminated = np.append(terminated[1:], False)\n"
            "truncated = np.append(truncated[1:], False)\n" + ALIVE
        },
        *(targets.lambda_return, targets.gae),
    ),
    *wrong(
        "mask-shifted",
        "next-flag-clamped",
        {"masks[t]": "masks[min(t + 1, len(masks) - 1)]"},
        targets.gae_ppo_float32,
    ),
    *wrong("mask-shifted", "previous-flag", {"masks[t]": "masks[t - 1]"}, targets.gae_ppo_float32),
    *wrong(
        "mask-shifted",
        "bootstrap-mask-only",
        {"alive[t]": "alive[t - 1]"},
        *(targets.gae, targets.gae_batched),
    ),
    *wrong("mask-shifted", "carry-mask-only", {"done[t]": "done[t - 1]"}, targets.gae),
    *wrong(
        "mask-shifted",
        "next-flag",
        {
            STEPS: NUMBERED,
            "if terminated else": "if episode[min(t + 1, len(episode) - 1)].terminated else",
        },
        *(replay.td0, replay.td_lambda),
    ),
    *wrong(
        "mask-shifted",
        "previous-flag",
        {
            "for episode in episodes:": "ended = False\nfor episode in episodes:",
            "if terminated else w @ x_next": "if ended else w @ x_next\nended = terminated",
        },
        replay.td0,
    ),
    *wrong(
        "mask-shifted",
        "previous-flag",
        {
            "for _ in range": "ended = False\nfor _ in range",
            "if terminated else": "if ended else",
            "x = x_next": "x, ended = x_next, terminated",
        },
        loop.q_learning,
    ),
    *wrong(
        "mask-shifted",
        "rolled",
        {"np.where(terminated,": "np.where(np.roll(terminated, 1),"},
        batch.dqn,
    ),
    *wrong(
        "return-crosses-episode",
        "never-cut",
        {DONE: "done = np.zeros_like(terminated)"},
        *(*RETURNS, targets.gae_batched),
    ),
    *wrong("return-crosses-episode", "not-at-truncation", {DONE: "done = terminated"}, *RETURNS),
    *wrong("return-crosses-episode", "not-at-termination", {DONE: "done = truncated"}, targets.gae),
    *wrong(
        "return-crosses-episode",
        "one-stream",
        {"for episode in episodes:": "for episode in [sum(episodes, [])]:"},
        *(replay.monte_carlo, replay.n_step),
    ),
    *wrong(
        "return-crosses-episode",
        "return-not-reset",
        {"for episode in episodes:\ng = 0.0": "g = 0.0\nfor episode in episodes:"},
        replay.monte_carlo_backward,
    ),
    *wrong(
        "autoreset",
        "reset-observation-as-successor",
        {
            "x, _ = env.reset()\ndone = False": "done = False",
            "for _ in range": "x, _ = env.reset()\nfor _ in range",
            "done = terminated or truncated": "done = terminated or truncated\n"
            "if done:\n    x_next, _ = env.reset()",
        },
        *(loop.td0, loop.q_learning, loop.expected_sarsa),
    ),
    *wrong(
        "autoreset",
        "reset-as-a-step",
        {
            "for _ in range": "x_next = None\nfor _ in range",
            "done = False": "if x_next is not None:\n"
            "    w = w + alpha * (gamma * (w @ x) - w @ x_next) * x_next\ndone = False",
        },
        loop.td0,
    ),
    *wrong(
        "autoreset",
        "reset-as-a-step",
        {
            "for _ in range": "x_next = None\nfor _ in range",
            "done = False": "if x_next is not None:\n"
            "    w[a] += alpha * (gamma * max(w @ x) - w[a] @ x_next) * x_next\ndone = False",
        },
        loop.q_learning,
    ),
    *wrong(
        "autoreset|stale-value",
        "reset-observation-ignored",
        {
            "x, _ = env.reset()": "start, _ = env.reset()\nx = start if x is None else x",
            "for _ in range": "x = None\nfor _ in range",
        },
        *(loop.td0, loop.q_learning, loop.sarsa),
    ),
    *wrong(
        "autoreset",
        "next-row-as-successor",
        {ALIVE: "next_values = np.append(values[1:], next_values[-1])\n" + ALIVE},
        *(targets.one_step, targets.gae),
    ),
    *wrong(
        "autoreset",
        "next-row-as-successor",
        {
            "for episode in episodes:": "for i, episode in enumerate(episodes):",
            "= unpack(step)": "= unpack(step)\nif step is episode[-1] and i + 1 < len(episodes):\n"
            "    x_next = episodes[i + 1][0].x",
        },
        *(replay.td0, replay.td_lambda),
    ),
]
