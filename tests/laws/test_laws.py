"""Every law holds on the reference, and fails on a reference with a fault that concerns it."""

import dataclasses
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

import tdref
from tdcheck.laws import LAWS, Violation, run_law
from tdcheck.laws.law import Undecided, law
from tdref import control, problems, targets
from tdref.algorithms.rules import one_step, traces


def rule(name, *, step=None, settings=None, instead=None):
    """Break an algorithm's rule, by changing what it is given or replacing it."""

    def apply(patch):
        entry = tdref.ALGORITHMS[name]

        def broken(m, s, p):
            (instead or entry.rule)(m, step(s) if step else s, settings(p) if settings else p)

        patch.setitem(tdref.ALGORITHMS, name, dataclasses.replace(entry, rule=broken))

    return apply


def function(owner, name, change):
    """Replace a function f by change(f, *its arguments)."""

    def apply(patch):
        f = getattr(owner, name)
        patch.setattr(owner, name, lambda *args, **kwargs: change(f, *args, **kwargs))

    return apply


def attribute(owner, name, getter):
    return lambda patch: patch.setattr(owner, name, property(getter))


def shorter(step):
    return step._replace(discount=0.999 * step.discount)


def no_ratio(step):
    return step._replace(rho=1.0)


def no_bootstrap(step):
    return step._replace(discount=0.0)


def other_lambda(settings):
    return settings._replace(lam=0.01 + 0.98 * settings.lam)


def uncorrected(m, step, p):
    """TDC without its correction: it has the right fixed point, and diverges."""
    m.h[:] += p.beta * (step.rho * one_step.td_error(m.w, step, p) - m.h @ step.x) * step.x
    one_step.semi_gradient(m, step, p)


def scaled_discount(f, *args):
    return f(*args[:-2], 0.999 * args[-2], args[-1])


FAULTS = [
    ("converges-to-fixed-point", rule("td0", step=shorter)),
    ("converges-to-fixed-point", attribute(tdref.Solution, "w_td", lambda s: s.w_best)),
    ("error-bound", rule("td0", step=no_bootstrap)),
    ("semi-gradient-is-not-gradient", rule("td0", instead=one_step.residual)),
    ("semi-gradient-is-not-gradient", rule("residual_gradient", instead=one_step.semi_gradient)),
    ("nonlinear-gradient-gap", function(tdref.MLP, "gradient", lambda f, *a: 1.001 * f(*a))),
    ("nonlinear-gradient-gap", rule("td0", instead=one_step.residual)),
    ("off-policy-fixed-point", rule("td0", step=no_ratio)),
    ("simulation-is-unbiased", rule("td0", settings=lambda p: p._replace(alpha=0.8 * p.alpha))),
    ("residual-gradient-limit", rule("residual_gradient", step=shorter)),
    ("monte-carlo-limit", rule("gradient_mc", step=lambda s: s._replace(reward=1.001 * s.reward))),
    ("n-step-limit", rule("n_step_td", step=shorter)),
    ("td-lambda-limit", rule("td_lambda", settings=other_lambda)),
    ("td-lambda-limit", rule("true_online_td", step=no_ratio)),
    ("emphatic-limit", rule("emphatic_td", instead=traces.td_lambda)),
    ("lstd-limit", rule("lstd", settings=other_lambda)),
    ("gradient-td-limit", rule("gtd2", step=shorter)),
    ("gradient-td-limit", rule("tdc", instead=uncorrected)),
    ("bound-in-lambda", function(tdref, "sharp_bound", lambda f, *a: f(*a) ** 0.1)),
    (
        "bound-is-attained",
        function(tdref, "sharp_bound", lambda f, g, lam: (1 - g * lam) / (1 - g)),
    ),
    ("worst-rewards", function(tdref, "scherrer_factor", lambda f, s: s.bound)),
    ("positive-definite", attribute(tdref.MRP, "mu", lambda m: np.eye(m.n_states)[0])),
    ("tabular-is-exact", attribute(tdref.Solution, "b", lambda s: s.mu * s.mrp.r)),
    ("basis-independence", attribute(tdref.Solution, "w_td", lambda s: np.linalg.pinv(s.A) @ s.b)),
    ("lambda-zero-is-td0", rule("td_lambda", settings=other_lambda)),
    ("one-step-is-td0", rule("n_step_td", step=shorter)),
    ("lambda-one-is-monte-carlo", rule("true_online_td", instead=traces.td_lambda)),
    ("true-online-is-online-lambda-return", rule("true_online_td", instead=traces.td_lambda)),
    ("recursive-lstd-is-lstd", rule("recursive_lstd", step=shorter)),
    ("lambda-return-averages-n-step", function(targets, "n_step_return", scaled_discount)),
    ("gae-is-lambda-return", function(targets, "gae", scaled_discount)),
    ("vtrace-is-lambda-return", function(targets, "vtrace", scaled_discount)),
    (
        "sarsa-is-td0-on-pairs",
        function(tdref.MDP, "state_action_mrp", lambda f, m, p: f(m, p[::-1])),
    ),
    (
        "sarsa-loop-is-td-on-pairs",
        lambda patch: patch.setattr(control, "sarsa", control.q_learning),
    ),
    ("triad-diverges", rule("td0", instead=one_step.residual)),
    ("triad-needs-all-three", rule("td0", step=lambda s: s._replace(discount=2 * s.discount))),
    ("triad-remedies", function(tdref, "emphatic", lambda f, s: s)),
    ("triad-remedies", rule("tdc", instead=uncorrected)),
    ("spiral-diverges", function(problems, "spiral", lambda f, g, epsilon: f(g, 1.001 * epsilon))),
]


@pytest.mark.parametrize("id", LAWS)
def test_the_law_holds_and_is_decided_on_nearly_every_problem(id):
    calls = []
    each = LAWS[id]
    counted = dataclasses.replace(each, check=lambda **case: calls.append(1) or each.check(**case))
    result = counted.run(seed=0)
    assert result.passed, f"{result.message}\n{result.code}"
    assert result.examples == 32
    assert len(calls) <= 40


@pytest.mark.parametrize(("id", "fault"), FAULTS, ids=[id for id, _ in FAULTS])
def test_the_law_fails_on_a_fault_with_code_that_reproduces_it(id, fault, monkeypatch):
    monkeypatch.setattr("tdcheck.laws.law._SHRINKS", 10)
    fault(monkeypatch)
    result = run_law(id, seed=0)
    assert not result.passed
    with pytest.raises(Violation):
        exec(result.code, {})


def test_every_law_has_a_fault():
    assert {id for id, _ in FAULTS} == set(LAWS)


def test_every_law_is_in_the_docs():
    page = (Path(__file__).parents[2] / "docs" / "laws.md").read_text(encoding="utf-8")
    assert [id for id in LAWS if f"`{id}`" not in page] == []


def test_a_failure_shrinks_to_a_few_small_numbers(monkeypatch):
    rule("td0", step=no_bootstrap)(monkeypatch)
    result = run_law("converges-to-fixed-point", seed=0)
    scope = {}
    with pytest.raises(Violation):
        exec(result.code, scope)
    assert scope["problem"].features.shape == (2, 1)
    assert set(scope["problem"].features.ravel()) <= {0, 1}
    assert (
        run_law("converges-to-fixed-point", seed=0) == result == pickle.loads(pickle.dumps(result))
    )


def test_a_law_that_raises_or_decides_nothing_does_not_pass():
    def undecided(n):
        raise Undecided

    raises = law("raises", n=st.integers(0, 9))(lambda n: 1 / 0).run()
    assert not raises.passed
    assert raises.message.startswith("ZeroDivisionError")
    assert not law("undecided", n=st.integers(0, 9))(undecided).run(effort="quick").passed


def test_bad_arguments_are_refused():
    with pytest.raises(ValueError, match="Did you mean 'error-bound'"):
        run_law("eror-bound")
    with pytest.raises(ValueError, match="effort is 'hard'"):
        run_law("error-bound", effort="hard")


def test_the_laws_run_without_gymnasium_and_never_load_numba():
    script = """
import sys
sys.modules["gymnasium"] = None
from tdcheck.laws import LAWS, UNAVAILABLE, run_law
assert list(UNAVAILABLE) == ["sarsa-loop-is-td-on-pairs"]
assert all(run_law(id, 1, "quick").passed for id in LAWS)
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
