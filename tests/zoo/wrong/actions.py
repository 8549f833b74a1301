"""Mistakes in choosing actions, and in the values of actions."""

from dataclasses import replace

from tests.zoo.right import batch, loop
from tests.zoo.wrong.mistake import wrong

MAX = "q_next.max(axis=1)"
MASK = "np.where(next_legal, q_next, -np.inf)"
EXPLORERS = (loop.sarsa, loop.q_learning, loop.expected_sarsa, loop.watkins)
REUSED = [
    replace(specimen, options={"also": {"reused-observations"}})
    for specimen in (loop.td0, loop.sarsa, loop.sarsa_lambda, loop.q_learning)
]

MISTAKES = [
    *wrong("wrong-axis", "max-over-the-batch", {MAX: "q_next.max(axis=0)[actions]"}, batch.dqn),
    *wrong("wrong-axis|crash", "max-needs-a-square", {MAX: "q_next.max(axis=0)"}, batch.dqn),
    *wrong("wrong-axis", "columns-gathered", {"[rows, actions]": "[:, actions][0]"}, batch.dqn),
    *wrong("wrong-axis", "max-over-everything", {MAX: "q_next.max()"}, batch.dqn, batch.huber),
    *wrong(
        "wrong-axis|crash",
        "argmax-needs-a-square",
        {"argmax(axis=1)": "argmax(axis=0)"},
        batch.double,
    ),
    *wrong(
        "wrong-axis|crash",
        "gather-along-the-batch",
        {"(obs @ w.T)[rows, actions]": "np.take_along_axis(obs @ w.T, actions[:, None], 0)[:, 0]"},
        batch.dqn,
    ),
    *wrong(
        "wrong-axis|step-size-scaled",
        "mean-over-the-actions",
        {"/ len(obs)": "/ len(w)"},
        batch.dqn,
    ),
    *wrong(
        "target-network-unused",
        "online-weights",
        {"w_target.T": "w.T"},
        *(batch.dqn, batch.masked, batch.double, batch.huber, batch.mse_float32),
    ),
    *wrong(
        "double-q-swapped",
        "swapped",
        {"w.T).argmax": "w_target.T).argmax", "w_target.T)[rows": "w.T)[rows"},
        batch.double,
    ),
    *wrong(
        "double-q-swapped",
        "swapped",
        {"max((w[b]": "max((w_target[b]", "w_target[best]": "w[best]"},
        batch.double_masked,
    ),
    *wrong("wrong-max", "index", {MAX: "q_next.argmax(axis=1)"}, batch.dqn, batch.huber),
    *wrong("wrong-max", "index", {"(next_obs @ w_target.T)[rows, best]": "best"}, batch.double),
    *wrong("wrong-max", "index", {"x_next).max()": "x_next).argmax()"}, loop.q_learning),
    *wrong("wrong-max", "index", {"else q_next.max()": "else q_next.argmax()"}, loop.watkins),
    *wrong("wrong-max", "minimum", {MAX: "q_next.min(axis=1)"}, batch.dqn),
    *wrong("wrong-max", "minimum", {"argmax": "argmin"}, batch.double),
    *wrong("wrong-max", "minimum", {"x_next).max()": "x_next).min()"}, loop.q_learning),
    *wrong("wrong-max", "minimum", {"q_next.max()": "q_next.min()"}, loop.expected_sarsa),
    *wrong("wrong-max", "action-taken", {MAX: "q_next[rows, actions]"}, batch.dqn),
    *wrong("wrong-max", "action-taken", {"[rows, best]": "[rows, actions]"}, batch.double),
    *wrong("wrong-max", "action-taken", {"x_next).max()": "x_next)[a]"}, loop.q_learning),
    *wrong("wrong-max", "action-taken", {"else q_next.max()": "else q_next[a]"}, loop.watkins),
    *wrong("wrong-max|sarsa-next-action", "action-taken", {"w[a_next]": "w[a]"}, loop.sarsa),
    *wrong("illegal-action-max", "ignored", {MASK: "q_next"}, batch.masked),
    *wrong("illegal-action-max", "times-zero", {MASK: "(q_next * next_legal)"}, batch.masked),
    *wrong(
        "illegal-action-max",
        "ignored",
        {"np.flatnonzero(next_legal[i])": "range(len(w))"},
        batch.double_masked,
    ),
    *wrong(
        "illegal-action-max",
        "times-zero",
        {"np.where(next_legal, next_obs @ w.T, -np.inf)": "(next_obs @ w.T * next_legal)"},
        batch.huber_summed_float32,
    ),
    *wrong(
        "sarsa-next-action",
        "drawn-again",
        {"x, a = x_next, a_next": "x, a = x_next, epsilon_greedy(w @ x_next, epsilon, rng)"},
        *(loop.sarsa, loop.sarsa_lambda),
    ),
    *wrong(
        "sarsa-next-action",
        "drawn-twice-before-the-update",
        {"w[a_next]": "w[epsilon_greedy(w @ x_next, epsilon, rng)]"},
        loop.sarsa,
    ),
    *wrong(
        "sarsa-next-action",
        "drawn-again",
        {"s, a = s_next, a_next": "s, a = s_next, act(s_next)"},
        loop.sarsa_tabular,
    ),
    *wrong(
        "sarsa-next-action|stale-value",
        "action-not-advanced",
        {"x, a = x_next, a_next": "x = x_next"},
        loop.sarsa,
    ),
    *wrong("epsilon-greedy", "inverted", {"< epsilon": "> epsilon"}, *EXPLORERS),
    *wrong("epsilon-greedy", "inverted", {"< 0.1": "> 0.1"}, loop.sarsa_tabular),
    *wrong(
        "epsilon-greedy",
        "never-the-last-action",
        {"integers(len(q))": "integers(max(len(q) - 1, 1))"},
        *(loop.sarsa, loop.q_learning),
    ),
    *wrong(
        "epsilon-greedy",
        "never-the-first-action",
        {"integers(len(q))": "integers(len(q) > 1, len(q))"},
        loop.sarsa_lambda,
    ),
    *wrong(
        "epsilon-greedy", "never-explores", {"rng.random() < epsilon": "False"}, loop.q_learning
    ),
    *wrong(
        "epsilon-greedy",
        "never-past-the-fourth-action",
        {"integers(len(q))": "integers(min(len(q), 4))"},
        loop.q_learning,
    ),
    *wrong(
        "epsilon-greedy",
        "each-tied-action-gets-the-whole-share",
        {" / best.sum()": ""},
        loop.q_learning_tabular,
    ),
    *wrong(
        "epsilon-greedy",
        "greedy-action-left-out",
        {"epsilon * q_next.mean()": "epsilon * (q_next.sum() - q_next.max()) / len(w)"},
        loop.expected_sarsa,
    ),
    *wrong(
        "epsilon-greedy",
        "epsilon-on-each-action",
        {"q_next.mean()": "q_next.sum()"},
        loop.expected_sarsa,
    ),
    *wrong(
        "epsilon-greedy",
        "greedy-probability-one",
        {"(1 - epsilon) * q_next": "q_next"},
        loop.expected_sarsa,
    ),
    *wrong("observation-aliasing", "no-copy", {}, *REUSED),
    *wrong(
        "observation-aliasing",
        "no-copy",
        {
            "np.array(env.reset()[0], np.float32)": "env.reset()[0]",
            "np.array(observation, np.float32)": "observation",
        },
        loop.q_learning_float32,
    ),
]
