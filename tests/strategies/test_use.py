"""The strategies as a user meets them: under `@given`, shrunk, pasted and misused."""

import numpy as np
import pytest
from hypothesis import given, settings

import tdref
from tdcheck import strategies
from tdcheck.search import examples, search

FAMILIES = [
    strategies.on_policy_problems(),
    strategies.off_policy_problems(),
    strategies.asymmetric_problems(),
    strategies.divergent_problems(),
]


@pytest.mark.parametrize("family", FAMILIES)
def test_they_pass_the_health_checks_and_paste_back(family):
    @settings(max_examples=40, database=None, deadline=None, derandomize=True)
    @given(family)
    def round_trip(problem):
        scope = {}
        exec(strategies.as_code(copy=problem), scope)
        copy = scope["copy"]
        assert np.array_equal(copy.features, problem.features)
        assert np.array_equal(copy.w0, problem.w0)
        assert copy.process.gamma == problem.process.gamma
        assert copy.process.start == pytest.approx(problem.process.start, rel=1e-14)
        for name, column in vars(problem.process.outcomes).items():
            assert getattr(copy.process.outcomes, name) == pytest.approx(column, rel=1e-14)

    round_trip()


def test_random_rewards_and_recordings_paste_back():
    (mdp,) = examples(strategies.mdps("dense"), 1, 0)
    mrp = mdp.induced(tdref.uniform_policy(mdp.n_states, mdp.n_actions))
    (recording,) = examples(strategies.recordings(off_policy=True), 1, 0)
    scope = {}
    exec(strategies.as_code(mrp=mrp, recording=recording), scope)
    assert np.array_equal(scope["mrp"].outcomes.reward, mrp.outcomes.reward)
    assert repr(scope["recording"]) == repr(recording)


@pytest.mark.parametrize("seed", range(4))
def test_a_counterexample_shrinks_to_something_readable(seed):
    def td_is_best(problem):
        solution = problem.solve()
        assert solution.ve_td <= 1.01 * solution.ve_min + 1e-9

    problem = search(td_is_best, strategies.on_policy_problems(), 100, seed).failure.example
    assert problem.features.size <= 3
    assert set(problem.features.ravel()) <= {0, 1, -1}
    assert np.count_nonzero(problem.mrp.r) == 1
    assert len(strategies.as_code(problem=problem)) < 350


def test_large_processes_are_drawn_from_a_seed():
    (problem,) = examples(strategies.on_policy_problems("sparse", "dense", n_states=60), 1, 0)
    assert problem.solve().stable


def test_an_undiscounted_process_is_episodic():
    assert all(mrp.episodic for mrp in examples(strategies.mrps(gamma=1), 20, 0))


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        (strategies.mrps("dens"), "chains is 'dens'"),
        (strategies.mrps([]), r"chains is \[\]"),
        (strategies.mrps("dense", gamma=1), "gamma is 1"),
        (strategies.mrps(n_states=1), "n_states is 1"),
        (strategies.feature_matrices(2, min_rank=3), "min_rank is 3"),
        (strategies.asymmetric_problems(gamma=0), "gamma is 0"),
        (strategies.asymmetric_problems(n_states=2), "n_states is 2"),
        (strategies.divergent_problems(gamma=0), "gamma is 0"),
    ],
)
def test_bad_arguments_are_named(strategy, message):
    with pytest.raises(ValueError, match=message):
        examples(strategy, 1, 0)
