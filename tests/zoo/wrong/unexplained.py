"""Failures that no listed fault describes. They must fail, and be given no name."""

from tests.zoo.right import batch, loop, replay, step, targets
from tests.zoo.wrong.episode_ends import ALIVE
from tests.zoo.wrong.mistake import wrong

UPDATERS = (step.td0, replay.td0, replay.td_lambda, loop.q_learning)

MISTAKES = [
    *wrong(
        None,
        "gamma-times-0.99",
        {"gamma * v_next": "0.99 * gamma * v_next"},
        *UPDATERS,
        step.float32,
        step.network,
    ),
    *wrong(None, "gamma-times-0.99", {"gamma * alive": "0.99 * gamma * alive"}, targets.gae),
    *wrong(None, "gamma-times-0.99", {"gamma * np": "0.99 * gamma * np"}, batch.dqn),
    *wrong(None, "gamma-built-in", {"gamma * v_next": "0.99 * v_next"}, step.td0, loop.sarsa),
    *wrong(
        None,
        "lambda-times-0.99",
        {"gamma * lam": "0.99 * gamma * lam"},
        replay.td_lambda,
        targets.gae,
        loop.sarsa_lambda,
    ),
    *wrong(
        None,
        "weight-decay",
        {"w + alpha": "(1 - 1e-4 * alpha) * w + alpha"},
        *(step.td0, step.network, replay.td_lambda, replay.tdc, batch.dqn, loop.td0),
    ),
    *wrong(None, "ridge-doubled", {"= ridge *": "= 2 * ridge *"}, replay.lstd),
    *wrong(None, "error-clipped-at-100", {"* delta *": "* np.clip(delta, -100, 100) *"}, *UPDATERS),
    *wrong(
        None,
        "error-clipped-at-100",
        {"delta[:, None]": "delta.clip(-100, 100)[:, None]"},
        batch.dqn,
    ),
    *wrong(None, "error-clipped-at-1", {"* delta *": "* np.clip(delta, -1, 1) *"}, step.td0),
    *wrong(None, "huber-at-2", {"clip(-1, 1)": "clip(-2, 2)"}, batch.huber),
    *wrong(None, "reward-clipped-at-10", {"= reward +": "= np.clip(reward, -10, 10) +"}, *UPDATERS),
    *wrong(None, "reward-clipped-at-10", {"= rewards +": "= rewards.clip(-10, 10) +"}, batch.huber),
    *wrong(
        None, "result-clipped-at-1000", {"return out": "return out.clip(-1e3, 1e3)"}, targets.gae
    ),
    *wrong(None, "ratio-clipped-at-5", {"rho * ": "min(rho, 5) * "}, step.off_policy, replay.td0),
    *wrong(
        None,
        "normalised",
        {"return out": "return (out - out.mean()) / (out.std() + 1e-8)"},
        targets.gae,
    ),
    *wrong(
        None,
        "small-errors-skipped",
        {"* delta *": "* delta * (abs(delta) > 1e-3) *"},
        step.td0,
        replay.td0,
    ),
    *wrong(
        None,
        "small-traces-dropped",
        {"z *= gamma * lam": "z *= gamma * lam * (abs(z) > 1e-3)"},
        loop.sarsa_lambda,
    ),
    *wrong(
        None,
        "step-size-decays-after-1000-steps",
        {
            "for episode in": "count = 0\nfor episode in",
            "w = w + alpha": "count += 1\nw = w + min(1, 1000 / count) * alpha",
        },
        *(replay.td0, replay.td_lambda),
    ),
    *wrong(
        None,
        "step-size-decays-after-1000-steps",
        {
            "for _ in range": "count = 0\nfor _ in range",
            "w[a] += alpha": "count += 1\nw[a] += min(1, 1000 / count) * alpha",
        },
        loop.q_learning,
    ),
    *wrong(
        None,
        "last-1000-steps-only",
        {"reversed(range(len(rewards)))": "range(len(rewards))[:-1001:-1]"},
        targets.gae,
    ),
    *wrong(
        None,
        "horizon-of-100",
        {"rewards[t:]": "rewards[t : t + 100]", "(len(episode) - t)": "(len(episode) - t)[:100]"},
        replay.monte_carlo_network,
    ),
    *wrong(
        None,
        "first-64-features-only",
        {"w @ x_next": "w[:64] @ x_next[:64]"},
        step.td0,
        replay.td0,
        replay.tdc,
        loop.td0,
    ),
    *wrong(
        None,
        "first-64-features-only",
        {"next_obs @ w_target.T": "next_obs[:, :64] @ w_target.T[:64]"},
        batch.dqn,
    ),
    *wrong(None, "first-64-rows-only", {"step = np": "delta[64:] = 0\nstep = np"}, batch.dqn),
    *wrong(
        None,
        "repeated-actions-overwrite",
        {"np.add.at(step, actions, delta[:, None] * obs)": "step[actions] += delta[:, None] * obs"},
        batch.dqn,
    ),
    *wrong(None, "negative-features-ignored", {"delta * x": "delta * np.maximum(x, 0)"}, step.td0),
    *wrong(
        None,
        "negative-values-ignored",
        {ALIVE: "next_values = next_values.clip(0)\n" + ALIVE},
        targets.one_step,
    ),
    *wrong(None, "lambda-complement", {ALIVE: "lam = 1 - lam\n" + ALIVE}, targets.lambda_return),
    *wrong(None, "mean-for-max", {"q_next.max(axis=1)": "q_next.mean(axis=1)"}, batch.dqn),
    *wrong(
        None, "one-episode-short", {"range(n_episodes)": "range(n_episodes - 1)"}, loop.q_learning
    ),
    *wrong(
        None,
        "zero-ratio-skipped",
        {"discount = 0": "if rho == 0:\n    continue\ndiscount = 0"},
        replay.tdc,
    ),
    *wrong(None, "n-capped-at-10", {"t + n": "t + min(n, 10)"}, replay.n_step, targets.n_step),
    *wrong(
        None,
        "long-rollout-not-bootstrapped",
        {"carry = 0.0": "carry = 0.0\nnext_values[-1] *= len(rewards) <= 256"},
        targets.gae,
    ),
]
