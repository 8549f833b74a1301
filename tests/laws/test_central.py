"""The central laws on code that is written apart from the reference."""

import itertools
import subprocess
import sys

import numpy as np
import pytest

import tdref
from tdcheck.laws import Violation, sampled, theorems
from tdcheck.laws.central import CENTRAL, Subject, applicable, check_subject
from tdcheck.laws.dynamics import recover
from tdref import problems

CONVERGES, BOUND, NOT_GRADIENT = CENTRAL


def linear(algorithm="td0", dtype=np.float64):
    """An update that works in place, in the given precision."""

    def update(w, step, alpha, gamma):
        w, x, x_next = (v.astype(dtype, copy=False) for v in (w, step.x, step.x_next))
        x_next *= dtype(gamma * (not step.terminated))
        delta = dtype(step.reward) + w @ x_next - w @ x
        if algorithm == "residual_gradient":
            x -= x_next
        w += dtype(alpha) * dtype(step.rho) * delta * x
        return w

    return update


def altered(**changes):
    return lambda w, step, alpha, gamma: linear()(w, step._replace(**changes), alpha, gamma)


def failed(subject, seed=0):
    return [id for id in applicable(subject) if not check_subject(id, subject, seed).passed]


LIMITS = [
    {},
    {"off_policy": True},
    {"gamma": 0.0},
    {"gamma": 1.0, "off_policy": True},
    {"gamma": 0.99, "terminates": False},
    {"gamma": 0.999, "alpha": 1e-5},
    {"one_hot": True, "alpha": 0.1, "gamma": 0.99},
    {"one_hot": True, "alpha": 1.0, "off_policy": True, "terminates": False},
]


@pytest.mark.parametrize("limits", LIMITS, ids=str)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("algorithm", ["td0", "residual_gradient"])
def test_right_code_passes_and_gets_only_what_it_can_take(algorithm, dtype, limits):
    calls = []

    def update(w, step, alpha, gamma):
        calls.append(1)
        assert (alpha, gamma) == (limits.get("alpha", alpha), limits.get("gamma", gamma))
        assert subject.terminates or not step.terminated
        assert subject.off_policy or step.rho == 1
        for x in (step.x, step.x_next) if subject.one_hot else ():
            assert sorted(x) == [0] * (len(x) - 1) + [1]
        return linear(algorithm, dtype)(w, step, alpha, gamma)

    subject = Subject(update, algorithm, float(np.finfo(dtype).eps) / 2, **limits)
    assert CONVERGES in applicable(subject)
    assert [failed(subject, seed) for seed in range(3)] == [[]] * 3
    assert len(calls) <= 3 * 600


@pytest.mark.parametrize("roundoff", [2.0**-24, 2.0**-53])
@pytest.mark.parametrize(
    "update",
    [
        altered(terminated=False),
        altered(rho=1.0),
        linear("residual_gradient"),
        lambda w, step, alpha, gamma: linear()(w, step, alpha, 0.99 * gamma),
        lambda w, step, alpha, gamma: linear()(w, step, 2 * alpha, gamma),
        lambda w, step, alpha, gamma: linear()(w * (1 - alpha / 100), step, alpha, gamma),
        lambda w, step, alpha, gamma: w,
        lambda w, step, alpha, gamma: w * np.nan,
        lambda w, step, alpha, gamma: w + np.inf,
    ],
)
@pytest.mark.filterwarnings("error")
def test_wrong_code_does_not_converge_to_the_fixed_point(update, roundoff):
    subject = Subject(update, roundoff=roundoff, off_policy=True)
    assert all(CONVERGES in failed(subject, seed) for seed in range(3))


def test_a_built_in_step_size_that_diverges_is_no_false_alarm():
    algorithm = "residual_gradient"
    subject = Subject(
        linear(algorithm), algorithm, one_hot=True, gamma=0.999, alpha=3.0, terminates=False
    )
    assert check_subject(CONVERGES, subject, seed=7001991).passed


def test_each_algorithm_fails_as_the_other():
    assert NOT_GRADIENT in failed(Subject(linear("residual_gradient"), "td0"))
    assert NOT_GRADIENT in failed(Subject(linear("td0"), "residual_gradient"))


def test_the_error_bound_fails_on_both_sides():
    problem = problems.five_cycle()
    best = problem.solve().w_best
    theorems.error_bound(Subject(linear()), problem)
    for limit, side in (best, "below"), (best + 3.1, r"above"):
        subject = Subject(lambda w, step, alpha, gamma, limit=limit: w + alpha * (limit - w))
        with pytest.raises(Violation, match=side):
            theorems.error_bound(subject, problem)


def test_only_sampled_runs_show_a_fault_that_needs_history():
    last = [None]

    def update(w, step, alpha, gamma):
        continued = np.array_equal(w, last[0]) and not np.array_equal(w, w.round(6))
        last[0] = linear()(w, step, alpha, gamma) + continued
        return last[0].copy()

    assert "sampled steps" in check_subject(CONVERGES, Subject(update)).message


def test_single_runs_stray_no_more_often_than_chebyshev_allows(monkeypatch):
    monkeypatch.setattr(sampled, "RUNS", 1)
    strays = 0
    for problem, seed in itertools.product([problems.a_split(), problems.kolter()], range(150)):
        problem = problems.Problem(problem.process, problem.features)
        try:
            sampled.stays_near_its_mean(Subject(linear()), problem, 0.25, seed)
        except Violation:
            strays += 1
    assert 0 < strays < 300 / sampled.RADIUS**2
    assert 1000 * sampled.FALSE_ALARM < 1e-9


def test_only_laws_whose_hypotheses_can_be_met_apply():
    def laws(**limits):
        return applicable(Subject(linear(), **limits))

    assert laws() == list(CENTRAL)
    assert laws(gamma=0) == [CONVERGES, BOUND]
    assert laws(gamma=1) == laws(algorithm="residual_gradient") == [CONVERGES, NOT_GRADIENT]
    assert laws(gamma=1, terminates=False) == laws(alpha=0) == []
    assert laws(one_hot=True, alpha=1e-7, roundoff=2**-24) == []
    with pytest.raises(ValueError, match="id is 'error-bound'"):
        check_subject(BOUND, Subject(linear(), gamma=1))


def test_what_the_update_raises_propagates():
    with pytest.raises(ZeroDivisionError):
        check_subject(CONVERGES, Subject(lambda *_: 1 / 0))


def test_recover_gives_the_textbook_figures():
    split, star = problems.a_split(), problems.baird()
    for algorithm, limit in ("td0", [0.5, 1, 0]), ("residual_gradient", [0.5, 0.75, 0.25]):
        found = recover(linear(algorithm), split.process, split.features, 0.1)
        assert found.affine
        assert found.stable
        assert found.fixed_point == pytest.approx(limit)
    found = recover(linear(), star.process, star.features, 0.1)
    assert not found.stable
    assert np.linalg.eigvals(found.A).real.min() == pytest.approx(-0.23925, abs=1e-5)


def test_recover_sees_an_update_that_is_not_affine():
    def clipped(w, step, alpha, gamma):
        return w + np.clip(linear()(w.copy(), step, alpha, gamma) - w, -0.1, 0.1)

    split = problems.a_split()
    found = recover(clipped, split.process, split.features, 0.1)
    assert (found.affine, found.stable, found.fixed_point) == (False, False, None)


def test_the_uncertainty_covers_the_float32_fixed_point():
    problem = problems.random_walk_19()
    found = recover(linear(dtype=np.float32), problem.process, problem.features, 0.5)
    solution = tdref.solve(problem.process, problem.features)
    assert solution.value_error(found.fixed_point) ** 0.5 <= found.uncertainty < 0.1


def test_importing_the_central_laws_loads_no_others():
    script = """
import sys, tdcheck.laws.central
assert not {"gymnasium", "numba", "tdcheck.laws.catalogue"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
