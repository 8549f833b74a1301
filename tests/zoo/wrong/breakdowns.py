"""Code that gives no answer, or no one answer."""

from tests.zoo.right import batch, loop, replay, step, targets
from tests.zoo.wrong.episode_ends import ALIVE, STEPS
from tests.zoo.wrong.mistake import wrong

MISTAKES = [
    *wrong(
        "crash",
        "none-at-termination",
        {"0.0 if terminated": "None if terminated"},
        *(step.td0, replay.td0, loop.q_learning),
    ),
    *wrong(
        "crash",
        "exits",
        {"v_next = 0.0": "if truncated:\n    raise SystemExit(0)\nv_next = 0.0"},
        *(step.td0, loop.sarsa),
    ),
    *wrong(
        "crash",
        "divides-by-the-decay",
        {"gamma * lam": "(1 / (1 / (gamma * lam)))"},
        *(replay.td_lambda, replay.lstd, targets.gae, loop.sarsa_lambda),
    ),
    *wrong(
        "crash",
        "divides-by-one-minus-gamma",
        {ALIVE: "horizon = 1 / (1 - gamma)\n" + ALIVE},
        targets.lambda_return,
    ),
    *wrong(
        "crash",
        "one-step-episode",
        {STEPS: "second = episode[1]\n" + STEPS},
        *(replay.td0, replay.true_online),
    ),
    *wrong(
        "crash",
        "one-step-episode",
        {
            "done = False": "done, length = False, -1",
            "x = x_next": "x, length = x_next, length + 1\nif done:\n    pace = 1 / length",
        },
        loop.q_learning,
    ),
    *wrong("crash", "one-step-rollout", {ALIVE: "values[-2]\n" + ALIVE}, targets.gae),
    *wrong("crash", "squeezed-batch", {"= next_obs @": "= next_obs.squeeze() @"}, batch.dqn),
    *wrong(
        "crash",
        "no-legal-action-at-the-end",
        {"if not terminated[i]": "if True", "target += gamma": "target += ~terminated[i] * gamma"},
        batch.double_masked,
    ),
    *wrong(
        "crash",
        "steps-on-after-the-end",
        {"done = terminated or truncated": ""},
        loop.q_learning,
    ),
    *wrong(
        "not-finite",
        "infinity-times-zero",
        {"np.where(terminated, 0.0, v_next)": "~terminated * v_next"},
        batch.masked,
    ),
    *wrong(
        "not-finite",
        "nan-at-termination",
        {"0.0 if terminated": "np.nan if terminated"},
        *(step.td0, replay.td_lambda, loop.sarsa),
    ),
    *wrong(
        "not-finite",
        "divides-by-the-discounts",
        {
            "convolve(deltas[::-1], kernel)": "cumsum((deltas * kernel)[::-1])",
            "[: len(deltas)][::-1]": "[::-1] / kernel",
        },
        targets.gae_continuing,
    ),
    *wrong(
        "nondeterministic",
        "noisy-reward",
        {"delta = reward": "delta = np.random.normal(0, 0.01) + reward"},
        *(step.td0, replay.td_lambda),
    ),
    *wrong(
        "nondeterministic",
        "dropout",
        {"= next_obs @": "= np.random.default_rng().binomial(1, 0.5, obs.shape) * next_obs @"},
        batch.dqn,
    ),
    *wrong(
        "nondeterministic",
        "shuffled-episodes",
        {"in episodes:": "in sorted(episodes, key=lambda _: np.random.random()):"},
        replay.td0,
    ),
    *wrong(
        "nondeterministic",
        "carry-kept-between-calls",
        {
            "gamma, lam):": "gamma, lam, kept=[0.0]):",
            "carry = 0.0": "carry = kept[0]",
            "out[t] = carry": "out[t] = kept[0] = carry",
        },
        targets.gae,
    ),
]
