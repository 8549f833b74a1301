"""Declaring a candidate: what is supplied, and the errors for what cannot be."""

import functools
import inspect

import numpy as np
import pytest

import tdcheck
from tests.checker.learners import q_learning, td0, td_target


def check(function, algorithm="td0", **options):
    return tdcheck.check(tdcheck.candidate(algorithm, **options)(function), effort="quick")


def test_a_candidate_stays_callable_and_can_be_declared_twice():
    right, wrong = tdcheck.candidate("td0")(td0), tdcheck.candidate("residual_gradient")(td0)
    assert inspect.signature(right) == inspect.signature(td0)
    assert right(np.ones(1), np.ones(1), 2.0, np.ones(1), True, 0.5, gamma=0.9) == [1.5]
    assert [bool(each) for each in tdcheck.check_all([right, wrong], effort="quick")] == [
        True,
        False,
    ]


def test_any_kind_of_callable_and_parameter():
    class Learner:
        def __call__(self, rewards, scale=1, /, *, next_values, terminated=None, gamma=0.0, **rest):
            return list(scale * td_target(rewards, next_values, terminated, gamma))

    assert check(Learner(), "td_target")
    assert check(Learner().__call__, "td_target")
    assert check(functools.partial(Learner(), verbose=True), "td_target")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"algorithm": "td_lamda"}, "Did you mean 'td_lambda'"),
        ({"algorithm": td0}, "name the algorithm"),
        ({"features": "onehot"}, "Did you mean 'one_hot'"),
        ({"without": "truncated"}, "Did you mean 'truncation'"),
        ({"fixed": {"gama": 0.9}}, "Did you mean 'gamma'"),
        ({"fixed": {"gamma": 1.5}}, "gamma is 1.5"),
        ({"fixed": {"alpha": float("nan")}}, "alpha is nan"),
        ({"fixed": {"lam": 0.5}}, "td0 has lam = 0"),
        ({"rename": {"phi": "x"}}, "function's own names"),
        ({"rename": {"reward": "x"}}, "two parameters"),
        ({"value": np.dot}, "n_inputs= and n_weights="),
        ({"value": np.dot, "n_inputs": 2, "n_weights": 10**9}, "from 1 to 2,000"),
        ({"batched": True}, "does not apply"),
        ({"off_policy": True}, "Ask for `rho`"),
        ({"algorithm": "td_lambda"}, "has no step shape"),
    ],
)
def test_bad_options(options, said):
    with pytest.raises(tdcheck.UsageError, match=said):
        check(td0, **options)


@pytest.mark.parametrize(
    ("function", "algorithm", "said"),
    [
        (lambda w, x, reward, x_next, done, alpha, gamma: w, "td0", "Did you mean 'terminated'"),
        (lambda w, phi, reward, x_next, alpha, gamma: w, "td0", "Did you mean 'x'"),
        (lambda w, x, reward, x_next, alpha: w, "td0", "cannot do without `gamma`"),
        (lambda rewards, values, gamma, lam: rewards, "gae", "cannot do without `next_values`"),
        (lambda w, alpha, gamma: w, "td0", "no parameter selects a shape"),
    ],
)
def test_bad_signatures(function, algorithm, said):
    with pytest.raises(tdcheck.UsageError, match=said):
        check(function, algorithm)


def test_an_undecorated_function_is_refused():
    with pytest.raises(tdcheck.UsageError, match="Decorate it"):
        tdcheck.check(td0)


@pytest.mark.parametrize(
    "spoil",
    [lambda r: r[:, None], lambda r: None, lambda r: (r, r), str, np.float16, lambda r: 1j * r],
)
def test_a_result_of_the_wrong_kind_is_an_error(spoil):
    report = check(functools.wraps(td_target)(lambda **k: spoil(td_target(**k))), "td_target")
    assert report.verdict == "error"
    with pytest.raises(tdcheck.UsageError, match="it returned"):
        report.raise_for_failures()


def test_a_value_function_that_raises_is_an_error():
    report = check(td0, value=np.dot, n_inputs=2, n_weights=3)
    assert (report.verdict, "value= must return one number" in report.error) == ("error", True)


def test_what_is_not_asked_for_is_listed():
    report = check(q_learning, "q_learning", fixed={"gamma": 0.9}, without={"truncation"})
    assert report.passed
    assert report.untested == ["truncation", "other-gamma"]


def unmasked(rewards, next_values, terminated, gamma):
    return rewards + gamma * next_values


@pytest.mark.parametrize(
    ("function", "expected", "passes"),
    [
        (unmasked, "terminal-bootstrap", True),
        (unmasked, "matches-reference", True),
        (unmasked, "long-run", False),
        (unmasked, "discount-missing", False),
        (td_target, "terminal-bootstrap", False),
        (td_target, "edge-cases", False),
        (td_target, "no-such-id", False),
    ],
)
def test_expected_failures_are_strict(function, expected, passes):
    report = check(function, "td_target", expected_failures={expected: "why"})
    assert report.verdict == ("pass" if passes else "fail")


def test_an_expected_crash_hides_no_wrong_number():
    def both(rewards, next_values, terminated, gamma):
        return unmasked(rewards, next_values, terminated, gamma) + 0 / gamma

    report = check(both, "td_target", expected_failures={"crash": "at γ = 0"})
    assert (report.verdict, report.faults) == ("fail", ["terminal-bootstrap", "crash"])
