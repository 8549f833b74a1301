"""More right implementations, each a small edit away from one of the others."""

from dataclasses import replace

from tests.zoo.networks import MLP, RELU_NET
from tests.zoo.right import batch, loop, replay, step, targets


def restyled(specimen, style, changes, *variants, **options):
    name = f"{specimen.function}_{style}"
    return replace(
        specimen.edited(changes | {f"def {specimen.function}(": f"def {name}("}),
        function=name,
        options=specimen.options | options,
        variants=frozenset(variants) or specimen.variants,
    )


GENERATOR = "rng = np.random.default_rng(0)"
FLOAT32_STEPS = {"= unpack(step)": "= unpack(step)\nx, x_next = np.float32([x, x_next])"}
MASK = "np.where(next_legal, q_next, -np.inf)"

SPECIMENS = [
    restyled(
        step.float32, "widened", {"w + alpha * delta * x": "np.float64(w + alpha * delta * x)"}
    ),
    *(
        restyled(s, "float32", FLOAT32_STEPS | {"for episode": "w = np.float32(w)\nfor episode"})
        for s in (replay.residual, replay.true_online, replay.emphatic, replay.gtd2, replay.network)
    ),
    restyled(
        replay.lstd,
        "float32",
        FLOAT32_STEPS | {"for episode": "a, b = np.float32(a), np.float32(b)\nfor episode"},
    ),
    restyled(
        replay.lstd_recursive,
        "float32",
        {"for episode": "inverse, w = np.float32(inverse), np.float32(w)\nfor episode"},
    ),
    restyled(
        replay.td_lambda_network,
        "relu",
        {
            "mlp(w, x_next)": "relu_net(w, x_next)",
            "mlp(w, x)": "relu_net(w, x)",
            "mlp_gradient": "relu_net_gradient",
            "for episode": "from tests.zoo.networks import relu_net, relu_net_gradient\n"
            "for episode",
        },
        **RELU_NET,
    ),
    restyled(
        step.relu_network,
        "float32",
        {"v_next = 0": "w, x, x_next = map(np.float32, (w, x, x_next))\nv_next = 0"},
    ),
    restyled(replay.lstd, "pseudoinverse", {"solve(a, b)": "pinv(a) @ b"}),
    restyled(
        replay.true_online,
        "old_value_kept",
        {"v_old = 0.0": "", "for episode": "v_old = 0.0\nfor episode"},
    ),
    restyled(
        replay.n_step,
        "tiles",
        {"alpha *": "alpha / x.sum() *"},
        "step-per-active-feature",
        features="binary",
    ),
    restyled(
        targets.vtrace, "from_logs", {"minimum(rhos, 1.0)": "exp(np.minimum(np.log(rhos), 0))"}
    ),
    restyled(batch.masked, "with_a_large_constant", {"-np.inf": "-1e9"}),
    restyled(
        batch.masked, "with_an_offset", {MASK: "(q_next - ~next_legal * (np.ptp(q_next) + 1))"}
    ),
    restyled(
        batch.double,
        "float32",
        {
            "rows = np": "w, w_target = np.float32([w, w_target])\n"
            "obs, next_obs = np.float32([obs, next_obs])\nrows = np"
        },
    ),
    restyled(
        batch.double,
        "random_ties",
        {
            "(next_obs @ w.T).argmax(axis=1)": "[np.random.choice(np.flatnonzero(q == q.max()))"
            " for q in next_obs @ w.T]"
        },
    ),
    restyled(loop.watkins, "float32", {GENERATOR: GENERATOR + "\nw = np.float32(w)"}),
    restyled(
        loop.watkins_tabular,
        "from_zeros",
        {
            "(w, env": "(env",
            GENERATOR: GENERATOR + "\nw = np.zeros((env.action_space.n, env.observation_space.n))",
        },
    ),
    restyled(
        loop.q_learning,
        "near_ties",
        {"np.argmax(q)": "rng.choice(np.flatnonzero(np.isclose(q, q.max())))"},
    ),
    restyled(
        loop.q_learning,
        "time_limit",
        {GENERATOR: GENERATOR + "\nimport gymnasium\nenv = gymnasium.wrappers.TimeLimit(env, 50)"},
    ),
    restyled(
        loop.q_learning,
        "choosing_early",
        {
            "a = epsilon_greedy(w @ x, epsilon, rng)": "a = a_next",
            "done = False": "done, a_next = False, epsilon_greedy(w @ x, epsilon, rng)",
            "w[a] +=": "a_next = epsilon_greedy(w @ x_next, epsilon, rng)\nw[a] +=",
        },
        loop.BEFORE,
    ),
    restyled(
        loop.sarsa,
        "greedy_at_the_end",
        {"(w @ x_next, epsilon,": "(w @ x_next, epsilon * (not done),"},
    ),
    restyled(
        loop.watkins,
        "first_of_a_tie",
        {
            "q_next[a_next] < q_next.max()": "a_next != q_next.argmax()",
            "np.argmax(q)": "rng.choice(np.flatnonzero(q == q.max()))",
        },
    ),
    restyled(
        loop.td0,
        "network",
        {
            "w @ x_next": "mlp(w, x_next)",
            "- w @ x": "- mlp(w, x)",
            "delta * x": "delta * mlp_gradient(w, x)",
            "for _ in": "from tests.zoo.networks import mlp, mlp_gradient\nfor _ in",
        },
        **MLP,
    ),
]
