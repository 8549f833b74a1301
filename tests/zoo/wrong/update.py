"""Mistakes in the direction, the size or the arithmetic of the update."""

from dataclasses import replace

from tests.zoo.right import batch, loop, replay, step, targets
from tests.zoo.wrong.episode_ends import NUMBERED, RETURNS, STEPS
from tests.zoo.wrong.mistake import wrong

ADD_ROWS = "np.add.at(step, actions, delta[:, None] * obs)"
INTEGER_REWARDS = [replace(s, options={"also": {"integer-rewards"}}) for s in RETURNS]

MISTAKES = [
    *wrong(
        "target-gradient",
        "no-stop-gradient",
        {"delta * x": "delta * (x - gamma * (not terminated) * x_next)"},
        *(step.td0, step.off_policy, step.float32, replay.td0, loop.td0),
        behaves_as="residual_gradient",
    ),
    *wrong(
        "target-gradient",
        "no-stop-gradient",
        {
            "mlp_gradient(w, x)": "(mlp_gradient(w, x)"
            " - gamma * (not terminated) * mlp_gradient(w, x_next))"
        },
        *(step.network, replay.network),
        behaves_as="residual_gradient",
    ),
    *wrong(
        "target-gradient",
        "no-stop-gradient",
        {
            "w -= alpha": "best = (next_obs @ w.T).argmax(1)\n"
            "errors = 0.99 * ~terminated * (q - wanted).sum(1)\n"
            "np.add.at(w, best, alpha * errors[:, None] * next_obs / len(q))\nw -= alpha"
        },
        batch.no_target_network,
    ),
    *wrong(
        "target-gradient",
        "no-stop-gradient",
        {
            "x, a = x_next": "w[a_next] -= alpha * delta * gamma * (not terminated) * x_next\n"
            "x, a = x_next"
        },
        loop.sarsa,
    ),
    *wrong(
        "target-gradient",
        "no-stop-gradient",
        {
            "w[a] +=": "best = np.argmax(w @ x_next)\n"
            "w[best] -= alpha * delta * gamma * (not terminated) * x_next\nw[a] +="
        },
        loop.q_learning,
    ),
    *wrong(
        "gradient-at-next-state",
        "next-features",
        {"delta * x": "delta * x_next"},
        *(step.td0, step.off_policy, replay.td0, loop.td0, loop.sarsa, loop.q_learning),
    ),
    *wrong(
        "gradient-at-next-state",
        "next-features",
        {"mlp_gradient(w, x)": "mlp_gradient(w, x_next)"},
        *(step.network, replay.td_lambda_network),
    ),
    *wrong(
        "gradient-at-next-state",
        "next-features",
        {"z + x)": "z + x_next)"},
        *(replay.td_lambda, replay.lstd),
    ),
    *wrong(
        "gradient-at-next-state",
        "next-features",
        {"x) * x": "x) * window[0].x_next"},
        replay.n_step,
    ),
    *wrong(
        "gradient-at-next-state",
        "next-features",
        {") * step.x": ") * step.x_next"},
        replay.monte_carlo,
    ),
    *wrong("gradient-at-next-state", "next-features", {"+= x": "+= x_next"}, loop.sarsa_lambda),
    *wrong(
        "gradient-at-next-state", "next-features", {"None] * obs": "None] * next_obs"}, batch.dqn
    ),
    *wrong(
        "sign-flipped",
        "descent",
        {"w + alpha": "w - alpha"},
        *(step.td0, step.network, step.residual, replay.td0, replay.monte_carlo, replay.n_step),
        *(replay.td_lambda, replay.emphatic, replay.gtd2, replay.tdc),
        *(batch.dqn, batch.double, batch.huber, batch.summed, loop.td0),
    ),
    *wrong(
        "sign-flipped",
        "descent",
        {"+= alpha": "-= alpha"},
        *(step.tiles, loop.sarsa, loop.sarsa_lambda, loop.q_learning, loop.watkins),
    ),
    *wrong(
        "sign-flipped", "value-minus-target", {"out[t] = carry": "out[t] = -carry"}, targets.gae
    ),
    *wrong(
        "step-size-scaled",
        "doubled",
        {"alpha *": "2 * alpha *"},
        *(step.td0, step.network, step.residual, step.float32, replay.td0, replay.monte_carlo),
        *(replay.n_step, replay.td_lambda, replay.emphatic, loop.sarsa, loop.q_learning),
    ),
    *wrong(
        "step-size-scaled",
        "halved",
        {"alpha *": "alpha / 2 *"},
        *(step.td0, replay.td_lambda, replay.tdc, batch.dqn, batch.huber, loop.watkins),
    ),
    *wrong(
        "step-size-scaled", "a-tenth-more", {"alpha *": "1.1 * alpha *"}, step.td0, batch.double
    ),
    *wrong(
        "step-size-scaled",
        "over-the-features",
        {"alpha *": "alpha / len(x) *"},
        *(step.td0, replay.td0),
    ),
    *wrong(
        "step-size-scaled|wrong-axis",
        "mean-over-actions-too",
        {"/ len(q)": "/ q.size"},
        batch.no_target_network,
    ),
    *wrong(
        "integer-dtype",
        "integer-result",
        {"return w + alpha * delta * x": "return (w + alpha * delta * x).astype(int)"},
        step.td0,
    ),
    *wrong(
        "integer-dtype",
        "integer-table",
        {"s, s_next =": "w = w.astype(int)\ns, s_next ="},
        step.tabular,
    ),
    *wrong(
        "integer-dtype",
        "integer-weights",
        {"for episode in": "w = w.astype(int)\nfor episode in", "w = w +": "w[:] = w +"},
        replay.td0,
    ),
    *wrong(
        "integer-dtype",
        "integer-returns",
        {"returns[::-1]": "np.array(returns[::-1], dtype=int)"},
        replay.monte_carlo,
    ),
    *wrong(
        "integer-dtype",
        "integer-output",
        {"np.zeros(len(rewards))": "np.array([0] * len(rewards))"},
        *RETURNS,
    ),
    *wrong(
        "integer-dtype",
        "zeros-like-rewards",
        {"np.zeros(len(rewards))": "np.zeros_like(rewards)"},
        *INTEGER_REWARDS,
    ),
    *wrong(
        "integer-dtype",
        "integer-targets",
        {"delta = targets": "delta = targets.astype(int)"},
        batch.dqn,
    ),
    *wrong(
        "integer-dtype",
        "targets-into-rewards",
        {"np.add.at": "rewards[:] = targets\nnp.add.at", "(targets -": "(rewards -"},
        batch.tabular,
    ),
    *wrong(
        "integer-dtype",
        "integer-table",
        {"for episode in": "w = w.astype(int)\nfor episode in"},
        loop.q_learning_tabular,
    ),
    *wrong(
        "broadcast",
        "column-of-targets",
        {"targets -": "(targets[:, None] -", "[rows, actions]": "[rows, actions]).mean(0)"},
        *(batch.dqn, batch.double),
    ),
    *wrong(
        "broadcast",
        "column-of-predictions",
        {"errors = ": "errors = (", " - targets": "[:, None] - targets).mean(1)"},
        batch.mse_float32,
    ),
    *wrong(
        "broadcast",
        "inside-huber",
        {"targets -": "targets[:, None] -", "delta.clip(-1, 1)": "delta.clip(-1, 1).mean(0)"},
        batch.huber,
    ),
    *wrong(
        "broadcast",
        "column-of-rewards",
        {"= rewards +": "= rewards[:, None] +", "delta[:, None]": "delta.mean(0)[:, None]"},
        batch.dqn,
    ),
    *wrong(
        "importance-ratio",
        "omitted",
        {"rho * ": ""},
        *(step.off_policy, step.residual, replay.td0, replay.td_lambda, replay.lstd),
    ),
    *wrong(
        "importance-ratio",
        "omitted",
        {"= unpack(step)": "= unpack(step)\nrho = 1.0"},
        *(replay.gtd2, replay.tdc, replay.emphatic),
    ),
    *wrong(
        "importance-ratio",
        "omitted",
        {"np.minimum(rhos, 1.0)": "np.ones(len(rhos))"},
        targets.vtrace,
        behaves_as="lambda_return",
    ),
    *wrong(
        "importance-ratio",
        "inverted",
        {"rho * ": "(1 / rho if rho else 0.0) * "},
        *(step.off_policy, replay.td0, replay.td_lambda),
    ),
    *wrong("importance-ratio", "inverted", {"minimum(rhos,": "minimum(1 / rhos,"}, targets.vtrace),
    *wrong(
        "importance-ratio",
        "squared",
        {"rho * ": "rho**2 * "},
        *(step.off_policy, step.network_float32, replay.td0, replay.td_lambda, replay.lstd),
    ),
    *wrong("importance-ratio", "squared", {"minimum(rhos,": "minimum(rhos**2,"}, targets.vtrace),
    *wrong(
        "importance-ratio",
        "in-the-trace-and-the-update",
        {"alpha * delta": "alpha * rho * delta"},
        replay.td_lambda,
    ),
    *wrong(
        "importance-ratio",
        "previous",
        {
            STEPS: NUMBERED,
            "= unpack(step)": "= unpack(step)\nrho = episode[t - 1].rho if t else 1.0",
        },
        *(replay.td0, replay.td_lambda, replay.tdc),
    ),
    *wrong(
        "importance-ratio",
        "next",
        {
            STEPS: NUMBERED,
            "= unpack(step)": "= unpack(step)\n"
            "rho = episode[t + 1].rho if t + 1 < len(episode) else 1.0",
        },
        *(replay.td_lambda, replay.emphatic),
    ),
    *wrong(
        "importance-ratio",
        "rolled",
        {"minimum(rhos,": "minimum(np.roll(rhos, -1),"},
        targets.vtrace,
    ),
    *wrong(
        "importance-ratio",
        "not-on-the-first-step",
        {"= unpack(step)": "= unpack(step)\nrho = 1.0 if step is episode[0] else rho"},
        *(replay.td0, replay.td_lambda, replay.lstd, replay.emphatic),
    ),
    *wrong(
        "importance-ratio", "not-in-the-follow-on", {"gamma * rho *": "gamma *"}, replay.emphatic
    ),
    *wrong(
        "importance-ratio",
        "current-in-the-follow-on",
        {
            "follow_on = 1 + gamma * rho * follow_on": "",
            "follow_on = 1.0": "follow_on = 0.0",
            "emphasis =": "follow_on = 1 + gamma * rho * follow_on\nemphasis =",
        },
        replay.emphatic,
    ),
    *wrong(
        "importance-ratio|gtd-correction",
        "not-in-the-secondary",
        {"(rho * delta -": "(delta -"},
        *(replay.gtd2, replay.tdc),
    ),
    *wrong("importance-ratio", "not-in-the-carry", {"lam * clipped[t]": "lam"}, targets.vtrace),
    *wrong(
        "importance-ratio", "ratio-not-clipped", {"np.minimum(rhos, 1.0)": "rhos"}, targets.vtrace
    ),
]
