"""Mistakes in eligibility traces and secondary weights."""

from tests.zoo.right import loop, replay, targets
from tests.zoo.wrong.mistake import wrong

TRACED = (replay.td_lambda, replay.lstd, replay.emphatic, replay.replacing)
DECAYING = (*TRACED, loop.sarsa_lambda, loop.watkins, targets.gae, targets.vtrace)
GRADIENT_TD = (replay.gtd2, replay.tdc)
CUT = "if q_next[a_next] < q_next.max():\nz[:] = 0"

MISTAKES = [
    *wrong(
        "trace-not-reset",
        "made-once",
        {"z = np.zeros_like(w)": "", "for episode in": "z = np.zeros_like(w)\nfor episode in"},
        *(replay.td_lambda, replay.td_lambda_network, replay.true_online, replay.emphatic),
        *(replay.replacing, replay.sarsa_lambda_tiles, replay.lstd_recursive),
    ),
    *wrong(
        "trace-not-reset",
        "made-once",
        {"z = np.zeros_like(w)": "", "for _ in range": "z = np.zeros_like(w)\nfor _ in range"},
        *(loop.sarsa_lambda, loop.sarsa_lambda_tiles, loop.watkins),
    ),
    *wrong(
        "trace-not-reset",
        "kept-after-truncation",
        {"step.terminated or step.truncated": "step.terminated"},
        replay.td_lambda_float32_function,
    ),
    *wrong(
        "trace-not-reset",
        "kept-after-truncation",
        {
            "z = np.zeros_like(w)": "z *= not terminated",
            "for _ in range": "z, terminated = np.zeros_like(w), False\nfor _ in range",
        },
        loop.sarsa_lambda,
    ),
    *wrong(
        "trace-not-reset",
        "follow-on-made-once",
        {"follow_on = 1.0": "", "for episode in": "follow_on = 1.0\nfor episode in"},
        replay.emphatic,
    ),
    *wrong("trace-decay", "lambda", {"gamma * lam": "lam"}, *DECAYING),
    *wrong("trace-decay", "gamma", {"gamma * lam": "gamma"}, *DECAYING),
    *wrong(
        "trace-decay",
        "none",
        {"gamma * lam": "1.0"},
        *(replay.td_lambda, replay.lstd, loop.sarsa_lambda, loop.watkins, targets.gae),
    ),
    *wrong("trace-decay", "lambda", {"z = gamma * lam": "z = lam"}, replay.true_online),
    *wrong(
        "trace-decay",
        "lambda-in-both-terms",
        {"z = gamma * lam": "z = lam", "alpha * gamma * lam": "alpha * lam"},
        replay.true_online,
    ),
    *wrong(
        "trace-order",
        "decay-after-adding",
        {"(gamma * lam * z + x)": "gamma * lam * (z + x)"},
        *(replay.td_lambda, replay.lstd),
    ),
    *wrong(
        "trace-order",
        "decay-after-adding",
        {"z *= gamma * lam": "", "w += ": "z *= gamma * lam\nw += "},
        *(replay.sarsa_lambda_tiles, loop.sarsa_lambda, loop.watkins),
    ),
    *wrong(
        "trace-order",
        "update-before-adding",
        {"w = w + alpha * delta * z": "", "z = rho": "w = w + alpha * delta * z\nz = rho"},
        *(replay.td_lambda, replay.emphatic),
    ),
    *wrong(
        "trace-order",
        "update-between-decay-and-adding",
        {"z[a] += x": "", "z *= gamma * lam": "z[a] += x\nz *= gamma * lam"},
        *(loop.sarsa_lambda, loop.watkins),
    ),
    *wrong(
        "trace-order",
        "update-before-adding",
        {"z[a] += x": "", "z *= gamma * lam": "z *= gamma * lam\nz[a] += x"},
        loop.sarsa_lambda,
    ),
    *wrong(
        "trace-current-action-only",
        "decays",
        {"z *= gamma": "z[a] *= gamma"},
        *(loop.sarsa_lambda, loop.watkins),
    ),
    *wrong(
        "trace-current-action-only",
        "decays-before-adding",
        {"z *= gamma * lam": "", "z[a] += x": "z[a] = gamma * lam * z[a] + x"},
        loop.sarsa_lambda,
    ),
    *wrong(
        "trace-current-action-only",
        "applies",
        {"w += alpha * delta * z": "w[a] += alpha * delta * z[a]"},
        *(loop.sarsa_lambda, loop.watkins),
    ),
    *wrong(
        "trace-current-action-only",
        "decays-and-applies",
        {"w += alpha * delta * z": "w[a] += alpha * delta * z[a]", "z *= gamma": "z[a] *= gamma"},
        loop.sarsa_lambda,
    ),
    *wrong("watkins-cut", "never", {CUT: ""}, loop.watkins),
    *wrong("watkins-cut", "never", {" * (w[a, s] == w[:, s].max())": ""}, loop.watkins_tabular),
    *wrong(
        "watkins-cut",
        "a-step-late",
        {
            "done = False": "done, explored = False, (w @ x)[a] < max(w @ x)",
            CUT: "z *= not explored\nexplored = q_next[a_next] < q_next.max()",
        },
        loop.watkins,
    ),
    *wrong(
        "watkins-cut",
        "a-step-late",
        {
            "z *= gamma * lam * (w[a, s] == w[:, s].max())": "greedy = w[a, s] == w[:, s].max()",
            "s, done =": "z *= gamma * lam * greedy\ns, done =",
        },
        loop.watkins_tabular,
    ),
    *wrong(
        "watkins-cut",
        "a-step-early",
        {CUT: "", "z[a] += x": "z *= q_next[a_next] == q_next.max()\nz[a] += x"},
        loop.watkins,
    ),
    *wrong(
        "true-online-term",
        "accumulating-trace",
        {"(1 - alpha * gamma * lam * (z @ x)) * x": "x"},
        replay.true_online,
    ),
    *wrong(
        "true-online-term",
        "no-value-change",
        {"(delta + v - v_old) * z - alpha * (v - v_old) * x": "delta * z"},
        replay.true_online,
    ),
    *wrong(
        "true-online-term", "no-last-term", {" - alpha * (v - v_old) * x": ""}, replay.true_online
    ),
    *wrong("true-online-term", "plain-error", {"(delta + v - v_old)": "delta"}, replay.true_online),
    *wrong("gtd-correction", "sign", {"x - discount": "x + discount"}, *GRADIENT_TD),
    *wrong("gtd-correction", "secondary-sign", {"h + beta": "h - beta"}, *GRADIENT_TD),
    *wrong("gtd-correction", "estimate-sign", {"delta - x @ h": "delta + x @ h"}, *GRADIENT_TD),
    *wrong("gtd-correction", "alpha-for-beta", {"h + beta": "h + alpha"}, *GRADIENT_TD),
    *wrong("gtd-correction", "next-in-the-estimate", {"(x @ h)": "(x_next @ h)"}, *GRADIENT_TD),
    *wrong("gtd-correction", "secondary-along-next", {"h) * x": "h) * x_next"}, *GRADIENT_TD),
    *wrong("gtd-correction", "primary-in-the-estimate", {"(x @ h)": "(x @ w)"}, replay.tdc),
    *wrong(
        "gtd-correction|current-as-next",
        "along-the-current-features",
        {"discount * x_next": "discount * x"},
        replay.tdc,
    ),
    *wrong(
        "gtd-correction",
        "beta-on-the-correction",
        {"- discount * x_next": "- beta / alpha * discount * x_next"},
        replay.tdc,
    ),
    *wrong(
        "gtd-correction",
        "secondary-restarts",
        {"for step in": "h = np.zeros_like(w)\nfor step in"},
        replay.tdc,
    ),
]
