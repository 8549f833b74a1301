"""How often each kind appears, judged from the cases themselves."""

import math

import numpy as np
import pytest

import tdref
from tdcheck import strategies
from tdcheck.search import examples

COUNT = 400


def share(cases, holds):
    return np.mean([bool(holds(case)) for case in cases])


def period(mrp):
    returns = [k for k in range(1, 13) if np.linalg.matrix_power(mrp.P, k).trace() > 0]
    return math.gcd(*returns)


def rank(X):
    return np.linalg.matrix_rank(X / np.maximum(np.abs(X).max(axis=0), 1e-300))


def asymmetry(problem):
    solution = problem.solve()
    size = np.sqrt(solution.mu @ problem.features**2) + 1e-100
    return np.abs((solution.A - solution.A.T) / np.outer(size, size)).max()


CHAINS = {
    "dense": lambda m: m.P.min() > 0.01,
    "sparse": lambda m: not m.episodic and m.mu.all(),
    "periodic": lambda m: period(m) > 1,
    "episodic": lambda m: m.episodic,
    "acyclic": lambda m: not np.linalg.matrix_power(m.P, m.n_states).any(),
    "transient": lambda m: not m.mu.all(),
    "slow": lambda m: m.P.all() and np.sort(np.abs(np.linalg.eigvals(m.P)))[-2] > 0.95,
}
FEATURES = {
    "dense": lambda X: rank(X) == X.shape[1] < len(X),
    "aggregated": lambda X: set(X.sum(axis=1)) == {1} and rank(X) == X.shape[1] < len(X),
    "tabular": lambda X: np.array_equal(X, np.eye(len(X))),
    "rank_deficient": lambda X: rank(X) < X.shape[1],
    "badly_scaled": lambda X: rank(X) == X.shape[1] and not 2**-6 < np.abs(X[:, 0]).max() < 2**5,
}


@pytest.fixture(scope="module")
def problems():
    return examples(strategies.on_policy_problems(), COUNT, 0)


@pytest.mark.parametrize("kind", strategies.CHAIN_KINDS)
def test_each_kind_of_chain_is_what_it_says_and_is_common(kind, problems):
    assert share(examples(strategies.mrps(kind), 50, 0), CHAINS[kind]) == 1
    assert share([problem.mrp for problem in problems], CHAINS[kind]) > 0.08
    for seed, mdp in enumerate(examples(strategies.mdps(kind), 10, 0)):
        (policy,) = examples(strategies.policies(mdp.n_states, mdp.n_actions), 1, seed)
        assert CHAINS[kind](mdp.induced(policy))


def test_sparse_chains_are_mostly_zeros():
    assert np.mean([m.P > 0 for m in examples(strategies.mrps("sparse", n_states=6), 50, 0)]) < 0.45


@pytest.mark.parametrize("kind", strategies.FEATURE_KINDS)
def test_each_kind_of_features_is_what_it_says_and_is_common(kind, problems):
    for n in 2, 5, 12:
        assert share(examples(strategies.feature_matrices(n, kind), 30, 0), FEATURES[kind]) == 1
    assert share([problem.features for problem in problems], FEATURES[kind]) > 0.12


def test_each_kind_of_policy_is_common():
    policies = examples(strategies.policies(4, 3), 200, 0)
    assert all(np.allclose(policy.sum(axis=1), 1) for policy in policies)
    assert share(policies, lambda p: p.all()) > 0.2
    assert share(policies, lambda p: (p.max(axis=1) == 1).all()) > 0.2
    assert share(policies, lambda p: not p.all() and (p.max(axis=1) < 1).any()) > 0.2


def test_on_policy_problems_separate_the_answers(problems):
    solutions = [problem.solve() for problem in problems]
    imperfect = [s for s in solutions if s.ve_min > 1e-6 * s.norm2(s.v_true)]
    assert len(imperfect) > 0.6 * COUNT
    assert share(imperfect, lambda s: s.ve_td > 1.01 * s.ve_min) > 0.5
    assert (
        share(imperfect, lambda s: s.bound and s.ve_td - s.ve_min > (s.bound - 1) * s.ve_min / 4)
        > 0.1
    )
    assert share(problems, lambda p: p.mrp.gamma == 1) > 0.01
    assert share(problems, lambda p: p.mrp.gamma == 0) > 0.05
    assert len({strategies.as_code(problem=problem) for problem in problems}) == COUNT


def test_asymmetric_problems_always_are_and_part_the_two_limits():
    problems = examples(strategies.asymmetric_problems(), 200, 0)
    assert share(problems, lambda p: asymmetry(p) > p.mrp.gamma / 1000) == 1

    def apart(problem):
        s = problem.solve()
        return s.projected_bellman_error(tdref.least_td_error(s)) > 1e-6

    assert share(problems, apart) > 0.85


@pytest.mark.parametrize("n_states", [2, 4, 20])
def test_divergent_problems_always_diverge(n_states):
    for problem in examples(strategies.divergent_problems(n_states=n_states), 50, 0):
        assert np.linalg.eigvals(problem.solve().A).real.min() < 0
        assert rank(problem.features) == problem.features.shape[1] < n_states


def test_off_policy_problems_are_off_policy():
    problems = examples(strategies.off_policy_problems(), 200, 0)
    assert share(problems, lambda p: np.ptp(p.process.outcomes.ratio) > 0.5) > 0.8
    assert share(problems, lambda p: not p.solve().on_policy) > 0.5


def test_recordings_are_well_formed_and_varied():
    recordings = examples(strategies.recordings(off_policy=True), 200, 0)
    episodes = [episode for recording in recordings for episode in recording.episodes]
    for episode in episodes:
        assert [s.terminated or s.truncated for s in episode] == [*[False] * len(episode[1:]), True]
        assert all(np.array_equal(episode[t].x_next, s.x) for t, s in enumerate(episode[1:]))
    for flags in (True, False), (False, True), (True, True):
        assert share(episodes, lambda e, flags=flags: e[-1][3:5] == flags) > 0.2
    assert share(episodes, lambda e: len(e) == 1) > 0.1
    assert share(episodes, lambda e: e[-1].x_next.any()) > 0.9
    assert share(recordings, lambda r: len(r.episodes) > 1) > 0.5
    assert share(recordings, lambda r: any(step.rho != 1 for step in r.steps)) > 0.9
