import math
import tracemalloc
from itertools import product

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import tdref
from tdref import Decay, replay, sample_episodes, simulate
from tdref.algorithms.catalogue import Algorithm
from tdref.algorithms.operations import add_both, dot, scale_add
from tdref.algorithms.rules.one_step import td_error

SETTINGS = {"alpha": 0.02, "beta": 0.05, "lam": 0.6, "n": 3, "ridge": 0.1}
both_paths = pytest.mark.parametrize("compiled", [False, True])

rng = np.random.default_rng(0)
MOVES = rng.dirichlet(np.ones(7), (6, 2))
MDP = tdref.MDP(MOVES[..., :6], rng.normal(size=(6, 2, 6)), 0.9, MOVES[..., 6])
OFF_POLICY = tdref.OffPolicy(MDP, np.full((6, 2), 0.5), rng.dirichlet([9, 9], 6))
EPISODIC = OFF_POLICY.mrp
CONTINUING = tdref.MRP(rng.dirichlet(np.ones(6), 6), rng.normal(size=6), 0.9)
X = rng.normal(size=(6, 3))
SPARSE = scipy.sparse.csr_array(rng.normal(size=(6, 200)) * (rng.random((6, 200)) < 0.02))


WIDTHS = [("lstd", 40), *product(("tdc", "recursive_lstd"), (5, 13, 20, 70, 260))]


HARMONIC = 1 / np.arange(1, 40_001)


def increments_its_argument(t):
    t += 1
    return math.pow(t, -1)


def replayed(name, process, features, budget, run=0, w=None, **settings):
    episodes = sample_episodes(process, features, **budget, run=run)
    w = np.zeros(features.shape[1]) if w is None else w
    return replay(name, episodes, w, gamma=process.gamma, **{**SETTINGS, **settings})


@pytest.mark.parametrize("name", tdref.ALGORITHMS)
@pytest.mark.parametrize("features", [X, SPARSE], ids=["dense", "sparse"])
def test_every_loop_gives_what_replay_does(name, features):
    w0 = np.linspace(-1, 1, features.shape[1])
    budget = {"episodes": 12}
    expected = replayed(name, OFF_POLICY, features, budget, run=1, w=w0)
    for compiled, runs in (False, 2), (False, 5), (True, 5):
        run = simulate(
            name, OFF_POLICY, features, **budget, **SETTINGS, w0=w0, runs=runs, compiled=compiled
        )
        assert_allclose(run.weights[1], expected, atol=1e-11)
        assert run.steps[1] == sum(map(len, sample_episodes(OFF_POLICY, X, **budget, run=1)))
        assert_array_equal(run.episodes, 12)


@pytest.mark.parametrize(("name", "d"), WIDTHS)
def test_every_width_of_vector(name, d):
    features = np.random.default_rng(d).normal(size=(6, d)) / d**0.5
    run = simulate(name, CONTINUING, features, steps=200, **SETTINGS, compiled=True)
    assert_allclose(run.weights[0], replayed(name, CONTINUING, features, {"steps": 200}), atol=1e-9)


@pytest.mark.parametrize(("n", "d"), [(30, 11), (3, 70), (20, 70), (60, 70)])
def test_lstd_summed_by_state_with_a_trace_in_features_or_in_states(n, d):
    rng = np.random.default_rng(0)
    P, ends = 0.9 * rng.dirichlet(np.ones(n), n), np.full(n, 0.1)
    process, features = tdref.MRP(P, rng.normal(size=(n, n)), 0.9, ends), rng.normal(size=(n, d))
    run = simulate("lstd", process, features, steps=300, **SETTINGS, compiled=True)
    assert_allclose(run.weights[0], replayed("lstd", process, features, {"steps": 300}), atol=1e-10)


@pytest.mark.parametrize("name", ["td0", "true_online_td", "lstd"])
@pytest.mark.parametrize("owners", [range(6), [0, 0, 2, 3, 4, 5]], ids=["one each", "uneven"])
def test_as_many_sparse_entries_as_states(name, owners):
    entries = np.linspace(0.5, 2, 6), (owners, [7, 99, 3, 3, 0, 50])
    features = scipy.sparse.csr_array(entries, shape=(6, 100))
    run = simulate(name, OFF_POLICY, features, episodes=20, **SETTINGS, compiled=True)
    expected = replayed(name, OFF_POLICY, features, {"episodes": 20})
    assert_allclose(run.weights[0], expected, atol=1e-11)


def test_a_sparse_trace_drops_nothing_that_matters():
    n = 2000
    ring = tdref.MRP(
        scipy.sparse.eye_array(n, k=1) + scipy.sparse.eye_array(n, k=1 - n), np.ones(n), 0.9
    )
    features = scipy.sparse.diags_array(10.0 ** -(np.arange(n) % 30))
    run = simulate("td_lambda", ring, features, steps=5000, **SETTINGS, compiled=True)
    assert_allclose(run.weights[0], replayed("td_lambda", ring, features, {"steps": 5000}), 1e-11)


@both_paths
@pytest.mark.parametrize(
    ("name", "n"), [("gradient_mc", 1), ("n_step_td", 300), ("n_step_td", 10**9)]
)
def test_episodes_longer_than_the_first_window(name, n, compiled):
    slow = tdref.MRP(np.full((6, 6), 0.997 / 6), np.arange(6) / 100, 1, np.full(6, 0.003))
    assert max(map(len, sample_episodes(slow, X, episodes=3))) > 300
    run = simulate(name, slow, X, episodes=3, alpha=0.02, n=n, compiled=compiled)
    assert_allclose(run.weights[0], replayed(name, slow, X, {"episodes": 3}, n=n), atol=1e-11)


@both_paths
@pytest.mark.parametrize(
    ("name", "unit"),
    [*product(("td_lambda", "n_step_td"), ("steps", "episodes")), ("lstd", "episodes")],
)
def test_a_history_holds_the_results_of_shorter_budgets(name, unit, compiled):
    options = {**SETTINGS, "runs": 4, "compiled": compiled, "alpha": Decay(0.05, 10)}
    run = simulate(name, EPISODIC, X, **{unit: 10}, every=4, **options)
    assert run.times.tolist() == [0, 4, 8, 10]
    for i, time in enumerate(run.times):
        shorter = simulate(name, EPISODIC, X, **{unit: time}, **options)
        assert_allclose(run.history[:, i], shorter.weights, atol=1e-13)


@both_paths
@pytest.mark.parametrize(
    "alpha",
    [
        Decay(1, 1),
        lambda t: 1 / (t + 1),
        lambda t: math.pow(t + 1, -1),
        lambda t: np.prod(1 / (t + 1)),
        lambda t: HARMONIC[t],
        increments_its_argument,
    ],
)
def test_steps_of_one_over_t_average_the_rewards(alpha, compiled):
    mrp, steps = CONTINUING.with_gamma(0), 40_000 if compiled else 1500
    mean = np.mean([step.reward for step in sample_episodes(mrp, X, steps=steps)[0]])
    run = simulate("td0", mrp, np.ones(6), steps=steps, alpha=alpha, compiled=compiled)
    assert_allclose(run.weights, mean, rtol=1e-10)


@pytest.mark.parametrize(
    "alpha",
    [
        lambda t: 0.1 * 0.1 ** ((t >= 100) + (t >= 200)),
        lambda t: 0.1 * ((t > 10) + (t < 20)),
        lambda t: np.min([t / 100 + 0.01, t * 0 + 1]) / (t + 1),
    ],
)
def test_a_schedule_means_what_it_does_for_one_number(alpha):
    table = [alpha(t) for t in range(300)]
    written, listed = (
        simulate("td0", CONTINUING, X, steps=300, alpha=each) for each in (alpha, table.__getitem__)
    )
    assert_allclose(written.weights, listed.weights, rtol=1e-12)


def test_a_schedule_may_take_arrays_alone():
    run = simulate("td0", CONTINUING, X, steps=300, alpha=lambda t: np.full(len(t), 0.1))
    assert_array_equal(run.weights, simulate("td0", CONTINUING, X, steps=300, alpha=0.1).weights)


@pytest.mark.parametrize("given", [None, (0.1, 0.2)])
def test_a_schedule_gives_one_number(given):
    with pytest.raises(ValueError, match=r"alpha\(0\) is .*Pass one finite number"):
        simulate("td0", CONTINUING, X, steps=300, alpha=lambda t: given)


@both_paths
@pytest.mark.parametrize("layout", [np.array, scipy.sparse.csr_matrix])
@pytest.mark.parametrize(("scale", "ridge"), [(1, 1e-6), (1e6, 1e-6), (1, 1e-20)])
def test_recursive_lstd_keeps_its_digits(scale, ridge, layout, compiled):
    features = X * [1, 1, scale]
    expected = replayed("lstd", CONTINUING, features, {"steps": 200}, ridge=ridge, lam=0)
    options = {"steps": 200, "ridge": ridge, "compiled": compiled}
    run = simulate("recursive_lstd", CONTINUING, layout(features), **options)
    assert_allclose(run.weights[0], expected, rtol=2**-26)


def test_a_schedule_with_a_memory_is_refused():
    calls = iter(HARMONIC)
    with pytest.raises(ValueError, match="function of the step's number alone"):
        simulate("td0", CONTINUING, X, steps=100, alpha=lambda t: next(calls))


@pytest.mark.parametrize("name", tdref.ALGORITHMS)
def test_each_algorithm_reaches_its_exact_limit(name):
    lam = {"gradient_mc": 1, "gtd2": 0, "tdc": 0, "td0": 0, "n_step_td": 0}.get(name, 0.3)
    solution = tdref.solve(OFF_POLICY, X, lam=lam)
    if name == "residual_gradient":
        limit = tdref.least_td_error(tdref.solve(EPISODIC, X))
    else:
        limit = (tdref.emphatic(solution) if name == "emphatic_td" else solution).w_td
    process = EPISODIC if name == "residual_gradient" else OFF_POLICY
    alpha = Decay(0.01, 3000)
    w = simulate(name, process, X, steps=10**6, alpha=alpha, lam=lam, runs=16).weights
    # Student's t with 15 degrees of freedom passes 7 about four times in a million.
    error = 7 * w.std(axis=0, ddof=1) / 4
    assert (abs(w.mean(axis=0) - limit) < error).all()
    assert error.max() < 0.1 * abs(limit).max()


@pytest.mark.parametrize("name", ["td_lambda", "gradient_mc", "lstd"])
def test_results_depend_on_neither_threads_nor_the_number_of_runs(name):
    def weights(runs, **options):
        return simulate(name, EPISODIC, X, steps=500, runs=runs, **SETTINGS, **options).weights

    serial = weights(70)
    assert_array_equal(weights(70, threads=3), serial)
    assert_array_equal(weights(2, threads=8), serial[:2])
    assert len(np.unique(np.vstack([serial, weights(70, seed=1)]), axis=0)) == 140


def test_a_nonlinear_approximator():
    net = tdref.MLP(3, 4)
    w0 = np.array([net.initial_weights(seed) for seed in range(3)])
    run = simulate(
        "n_step_td", EPISODIC, X, episodes=5, **SETTINGS, approximator=net, w0=w0, runs=3
    )
    expected = replayed("n_step_td", EPISODIC, X, {"episodes": 5}, 2, w0[2], approximator=net)
    assert_allclose(run.weights[2], expected)


@both_paths
@pytest.mark.parametrize("steps", [300, 5000])
def test_divergence_is_reported(steps, compiled):
    baird = tdref.problems.baird()
    w0 = np.outer([1, 0, 1], baird.w0)  # the second run starts at the solution
    options = {"w0": w0, "runs": 3, "every": 100, "compiled": compiled}
    with pytest.warns(tdref.DivergenceWarning, match="td0 diverged in 2 of 3 runs"):
        run = simulate("td0", baird.process, baird.features, steps=steps, alpha=0.3, **options)
    assert run.diverged.tolist() == [True, False, True]
    assert not np.isnan(run.history).any()


@pytest.mark.filterwarnings("error")
def test_large_values_are_not_divergence():
    mrp = tdref.MRP([[1]], [1e100], 1 - 1e-9)
    assert not simulate("td0", mrp, [1e-50], steps=10**7, alpha=1e100).diverged.any()


def test_memory_follows_neither_the_steps_nor_the_zeros_of_sparse_features():
    def peak(process, features, steps):
        tracemalloc.start()
        simulate("td_lambda", process, features, steps=steps, alpha=Decay(0.01), lam=0.5)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    for features in X, SPARSE:
        simulate("td_lambda", CONTINUING, features, steps=1, alpha=0.1)  # compile
    assert peak(CONTINUING, X, 10**7) < 2 * peak(CONTINUING, X, 10**5)
    identity = scipy.sparse.eye_array(20_000)
    assert peak(tdref.MRP(identity, np.ones(20_000), 0.5), identity, 1000) < 20 * 2**20


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"steps": None}, "Pass one of the two"),
        ({"episodes": 3}, "Pass one of the two"),
        ({"steps": 2.5}, "steps is 2.5"),
        ({"steps": None, "episodes": 3}, "needs episodes that end"),
        ({"algorithm": "gradient_mc"}, "gradient_mc needs episodes that end"),
        ({"alpha": None}, "alpha is missing"),
        ({"alpha": -1}, "alpha is -1"),
        ({"alpha": "fast"}, "alpha is 'fast'"),
        ({"alpha": lambda t: 3 - t}, r"alpha\(4\) is -1"),
        ({"lam": 2}, "lam is 2"),
        ({"runs": 0}, "runs is 0"),
        ({"threads": 0}, "threads is 0"),
        ({"seed": -1}, "seed is -1"),
        ({"w0": [0, 0]}, r"w0 has shape \(2,\)"),
        ({"features": X[:5]}, "features has shape"),
        ({"approximator": tdref.MLP(3, 2)}, "w0 is missing"),
        ({"steps": 10**14, "every": 1}, "a larger value of every"),
        ({"process": MDP}, r"mdp.induced\(policy\)"),
    ],
)
def test_bad_input(changes, message):
    given = {"algorithm": "td0", "process": CONTINUING, "features": X, "steps": 10, "alpha": 0.1}
    with pytest.raises((TypeError, ValueError), match=message):
        simulate(**{**given, **changes})


def gtd_lambda(m, step, p):
    delta = td_error(m.w, step, p)
    scale_add(m.z, step.rho * p.gamma * p.lam, step.rho, step.x)
    correction = step.discount * (1 - p.lam) * dot(m.h, m.z)
    add_both(m.w, -p.alpha * correction, step.x_next, p.alpha * delta, m.z)
    add_both(m.h, p.beta * delta, m.z, -p.beta * dot(m.h, step.x), step.x)


@both_paths
@pytest.mark.parametrize("features", [X, SPARSE], ids=["dense", "sparse"])
def test_a_new_algorithm_is_one_rule_and_one_entry(features, compiled, monkeypatch):
    monkeypatch.setitem(tdref.ALGORITHMS, "gtd_lambda", Algorithm(gtd_lambda, ("z", "h")))
    run = simulate(
        "gtd_lambda", EPISODIC, features, steps=50, **SETTINGS, runs=3, compiled=compiled
    )
    assert_allclose(
        replayed("gtd_lambda", EPISODIC, X, {"steps": 50}, lam=0),
        replayed("tdc", EPISODIC, X, {"steps": 50}),
    )
    assert_allclose(run.weights[0], replayed("gtd_lambda", EPISODIC, features, {"steps": 50}))
