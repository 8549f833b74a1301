"""Mistakes in the target: the wrong reward, value or discount."""

from tests.zoo.right import batch, loop, replay, step, targets
from tests.zoo.wrong.episode_ends import ALIVE, NUMBERED, RETURNS, STEPS
from tests.zoo.wrong.mistake import wrong

TARGET = "reward + gamma * v_next"
ONE_OF_EACH = (step.td0, step.network, replay.td0, replay.td_lambda, loop.sarsa, loop.q_learning)

MISTAKES = [
    *wrong(
        "reward-shifted",
        "previous-wraps",
        {
            STEPS: NUMBERED,
            "= unpack(step)": "= unpack(step)\nreward = episode[t - 1].reward",
        },
        *(replay.td0, replay.td_lambda, replay.lstd),
    ),
    *wrong(
        "reward-shifted",
        "next-or-zero",
        {
            STEPS: NUMBERED,
            "= unpack(step)": "= unpack(step)\n"
            "reward = episode[t + 1].reward if t + 1 < len(episode) else 0.0",
        },
        *(replay.td0, replay.true_online, replay.gtd2),
    ),
    *wrong(
        "reward-shifted",
        "next-or-zero",
        {"returns.append(g)": "", "g = step.reward": "returns.append(g)\ng = step.reward"},
        replay.monte_carlo,
    ),
    *wrong(
        "reward-shifted",
        "previous-wraps",
        {"gamma**k * step.reward": "gamma**k * episode[t + k - 1].reward"},
        replay.n_step,
    ),
    *wrong(
        "reward-shifted",
        "previous-wraps",
        {"rewards[t]": "rewards[t - 1]"},
        *(targets.lambda_return, targets.gae, targets.gae_batched, targets.vtrace),
    ),
    *wrong(
        "reward-shifted",
        "next-or-zero",
        {ALIVE: "rewards = np.append(rewards[1:], 0.0)\n" + ALIVE},
        *(targets.one_step, targets.n_step, targets.gae),
    ),
    *wrong(
        "reward-shifted",
        "next-clamped",
        {"rewards[t]": "rewards[min(t + 1, len(rewards) - 1)]"},
        targets.lambda_return,
    ),
    *wrong("reward-shifted", "rolled", {"= rewards +": "= np.roll(rewards, -1) +"}, batch.dqn),
    *wrong(
        "reward-shifted",
        "previous-or-zero",
        {
            "done = False": "done, last = False, 0.0",
            "done = terminated or truncated": "done = terminated or truncated\n"
            "reward, last = last, reward",
        },
        *(loop.td0, loop.sarsa, loop.q_learning),
    ),
    *wrong(
        "bootstrap-index|current-as-next",
        "early",
        {"(w @ last.x_next)": "(w @ last.x)"},
        replay.n_step,
    ),
    *wrong(
        "bootstrap-index",
        "late",
        {"(w @ last.x_next)": "(w @ episode[min(t + n, len(episode) - 1)].x_next)"},
        replay.n_step,
    ),
    *wrong(
        "bootstrap-index",
        "late",
        {
            STEPS: NUMBERED,
            "w @ x_next": "w @ episode[min(t + 1, len(episode) - 1)].x_next",
        },
        *(replay.td0, replay.td_lambda),
    ),
    *wrong(
        "bootstrap-index",
        "late",
        {ALIVE: "next_values = np.append(next_values[1:], next_values[-1])\n" + ALIVE},
        *(targets.one_step, *RETURNS),
    ),
    *wrong(
        "bootstrap-index",
        "early-wraps",
        {"next_values[t]": "next_values[t - 1]"},
        *(targets.gae, targets.gae_batched),
    ),
    *wrong(
        "bootstrap-index|current-as-next",
        "early",
        {"next_values[k]": "values[k]"},
        targets.n_step,
    ),
    *wrong(
        "bootstrap-index|current-as-next",
        "early-in-the-mixture",
        {"(1 - lam) * next_values[t]": "(1 - lam) * values[t]"},
        targets.lambda_return,
    ),
    *wrong("n-step-discount", "gamma", {"gamma ** len(window)": "gamma"}, replay.n_step),
    *wrong(
        "n-step-discount", "one-short", {"** len(window)": "** (len(window) - 1)"}, replay.n_step
    ),
    *wrong("n-step-discount", "n-minus-1", {"** len(window)": "** (n - 1)"}, replay.n_step),
    *wrong("n-step-discount", "always-n", {"** len(window)": "** n"}, replay.n_step),
    *wrong("n-step-discount", "gamma", {"gamma ** (k - t + 1)": "gamma"}, targets.n_step),
    *wrong("n-step-discount", "one-short", {"(k - t + 1)": "(k - t)"}, targets.n_step),
    *wrong("n-step-discount", "n-minus-1", {"(k - t + 1)": "(n - 1)"}, targets.n_step),
    *wrong("n-step-discount", "always-n", {"(k - t + 1)": "n"}, targets.n_step),
    *wrong(
        "discount-missing",
        "undiscounted",
        {TARGET: "reward + v_next"},
        *(*ONE_OF_EACH, step.tiles, replay.true_online, replay.emphatic),
        *(loop.sarsa_lambda, loop.expected_sarsa, loop.watkins),
    ),
    *wrong(
        "discount-missing",
        "undiscounted",
        {"else gamma": "else 1.0"},
        *(replay.lstd, replay.gtd2, replay.tdc, step.residual_network),
    ),
    *wrong(
        "discount-missing",
        "in-the-error-only",
        {"+ discount * (w": "+ (not terminated) * (w"},
        replay.tdc,
    ),
    *wrong("discount-missing", "undiscounted", {"gamma * g": "g"}, replay.monte_carlo),
    *wrong(
        "discount-missing",
        "undiscounted",
        {"gamma * alive": "alive"},
        *(targets.one_step, targets.lambda_return, targets.gae, targets.vtrace),
    ),
    *wrong(
        "discount-missing",
        "undiscounted",
        {"gamma ** (k - t) * ": "", "gamma ** (k - t + 1) * ": ""},
        targets.n_step,
    ),
    *wrong("discount-missing", "undiscounted", {"gamma * np": "np"}, batch.dqn, batch.double),
    *wrong(
        "discount-misplaced",
        "on-the-reward-too",
        {TARGET: "gamma * (reward + v_next)"},
        *(*ONE_OF_EACH, replay.emphatic),
    ),
    *wrong(
        "discount-misplaced",
        "on-the-reward-too",
        {"step.reward + gamma * g": "gamma * (step.reward + g)"},
        replay.monte_carlo,
    ),
    *wrong(
        "discount-misplaced",
        "on-the-reward-too",
        {"gamma**k *": "gamma ** (k + 1) *"},
        replay.n_step,
    ),
    *wrong(
        "discount-misplaced",
        "on-the-reward-too",
        {"rewards[t] + gamma": "gamma * rewards[t] + gamma"},
        *(targets.lambda_return, targets.gae),
    ),
    *wrong(
        "discount-misplaced",
        "on-the-reward-too",
        {"rewards + gamma": "gamma * rewards + gamma"},
        *(targets.one_step, batch.dqn),
    ),
    *wrong(
        "discount-misplaced",
        "on-the-difference",
        {"gamma * v_next - w @ x": "gamma * (v_next - w @ x)"},
        *(step.td0, step.residual, replay.td0, replay.td_lambda, loop.td0),
    ),
    *wrong(
        "discount-misplaced",
        "on-the-difference",
        {"gamma * v_next - w[a] @ x": "gamma * (v_next - w[a] @ x)"},
        *(loop.sarsa, loop.watkins),
    ),
    *wrong(
        "discount-misplaced",
        "on-the-difference",
        {"- values[t]": "- gamma * values[t]"},
        *(targets.gae, targets.vtrace),
    ),
    *wrong("discount-misplaced", "on-the-difference", {"- (obs": "- gamma * (obs"}, batch.dqn),
    *wrong("discount-misplaced", "twice", {TARGET: "reward + gamma**2 * v_next"}, *ONE_OF_EACH),
    *wrong("discount-misplaced", "twice", {"else gamma": "else gamma**2"}, replay.lstd, replay.tdc),
    *wrong(
        "discount-misplaced",
        "twice",
        {ALIVE: "alive = gamma * (1.0 - terminated)"},
        *(targets.one_step, targets.lambda_return, targets.gae),
    ),
    *wrong("discount-misplaced", "twice", {"gamma * np": "gamma**2 * np"}, batch.double),
    *wrong(
        "current-as-next|bootstrap-index",
        "own-value",
        {"@ x_next": "@ x"},
        *(replay.td0, replay.td_lambda, replay.true_online, replay.emphatic),
        *(loop.td0, loop.q_learning, loop.expected_sarsa),
    ),
    *wrong(
        "current-as-next|bootstrap-index",
        "own-value",
        {"w[a_next] @ x_next": "w[a_next] @ x"},
        *(loop.sarsa, loop.sarsa_lambda),
    ),
    *wrong("current-as-next", "own-value", {"@ x_next": "@ x"}, step.td0, step.off_policy),
    *wrong("current-as-next", "own-value", {"mlp(w, x_next)": "mlp(w, x)"}, step.network),
    *wrong(
        "current-as-next|bootstrap-index",
        "own-features",
        {"= unpack(step)": "= unpack(step)\nx_next = x"},
        *(replay.lstd, replay.gtd2, replay.residual),
    ),
    *wrong(
        "current-as-next|bootstrap-index",
        "own-value",
        {ALIVE: "next_values = values\n" + ALIVE},
        *(targets.one_step, targets.gae, targets.vtrace),
    ),
    *wrong("current-as-next", "own-value", {"= next_obs @": "= obs @"}, batch.dqn, batch.masked),
    *wrong(
        "current-as-next", "own-best-action", {"= (next_obs @ w.T)": "= (obs @ w.T)"}, batch.double
    ),
    *wrong(
        "stale-value",
        "value-carried-over",
        {
            STEPS: "v = w @ episode[0].x\n" + STEPS,
            "v_next - w @ x": "v_next - v\nv = v_next",
        },
        *(replay.td0, replay.td_lambda),
    ),
    *wrong(
        "stale-value",
        "value-carried-over",
        {"done = False": "done, v = False, w @ x", "v_next - w @ x": "v_next - v\nv = v_next"},
        loop.td0,
    ),
    *wrong(
        "stale-value",
        "value-carried-over",
        {
            "done = False": "done, q = False, w[a] @ x",
            "v_next - w[a] @ x": "v_next - q\nq = v_next",
        },
        *(loop.sarsa, loop.sarsa_lambda),
    ),
    *wrong(
        "stale-value",
        "values-from-the-episodes-start",
        {STEPS: "old = w\n" + STEPS, "w @ x_next": "old @ x_next", "- w @ x": "- old @ x"},
        replay.td0,
    ),
    *wrong(
        "stale-value",
        "values-from-the-episodes-start",
        {"for step, g in": "old = w\nfor step, g in", "w @ step.x": "old @ step.x"},
        replay.monte_carlo,
    ),
    *wrong(
        "stale-value",
        "state-not-advanced",
        {"= unpack(step)": "= unpack(step)\nx = episode[0].x"},
        replay.td0,
    ),
    *wrong("stale-value", "state-not-advanced", {"x = x_next": ""}, loop.td0, loop.q_learning),
    *wrong(
        "stale-value", "state-not-advanced", {"x, a = x_next, a_next": "a = a_next"}, loop.sarsa
    ),
    *wrong(
        "stale-value|true-online-term",
        "old-value-not-advanced",
        {"v_old = v_next": ""},
        replay.true_online,
    ),
    *wrong(
        "stale-value|true-online-term",
        "old-value-a-step-behind",
        {"v_old = v_next": "v_old = v"},
        replay.true_online,
    ),
]
