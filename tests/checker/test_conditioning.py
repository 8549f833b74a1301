"""Right code passes however badly its built-in settings condition the cases."""

from dataclasses import replace

import pytest

from tdcheck.checking.judge import Judge
from tests.zoo.right import RIGHT

UNDISCOUNTED = {"gamma": 1, "lam": 1, "ridge": 1e-6}


@pytest.mark.parametrize(
    ("name", "options", "seed"),
    [
        ("replay.lstd_recursive", {"fixed": {"gamma": 1, "lam": 1, "ridge": 1e-3}}, 590753),
        ("replay.lstd_recursive", {"fixed": {"ridge": 1e-6}, "features": "one_hot"}, 116771),
        ("replay.lstd_recursive", {"fixed": UNDISCOUNTED, "features": "one_hot"}, 710211978),
        (
            "replay.lstd_recursive",
            {"fixed": UNDISCOUNTED | {"lam": 0}, "features": "binary"},
            799766016,
        ),
        ("replay.lstd_float32", {"fixed": {"lam": 1, "ridge": 1e-6}, "features": "binary"}, 518471),
        ("replay.td_lambda_network", {"fixed": {"alpha": 0.1}}, 615726),
        ("replay.true_online", {"fixed": {"alpha": 0.5, "lam": 1}, "features": "binary"}, 101473),
        ("loop.sarsa_lambda", {"fixed": {"alpha": 1, "lam": 1}, "features": "binary"}, 0),
    ],
)
def test_it_passes_and_a_fault_beside_it_does_not(name, options, seed):
    """The seeds are ones at which rounding is amplified most."""
    right = replace(RIGHT[name], options=RIGHT[name].options | options)
    report = right.check(seed=seed)
    assert report.passed, str(report)
    unmasked = right.source.replace("step.terminated", "False").replace("if terminated", "if False")
    assert replace(right, source=unmasked).check(seed=seed, diagnose=False).verdict == "fail"


@pytest.mark.parametrize("name", ["step.network", "replay.network_float32"])
def test_the_shortcut_for_numerical_gradients_allows_no_more_than_disturbed_runs(name, monkeypatch):
    rule, fits = Judge._rule, set()

    def at_the_limit(judge, account, answer):
        ruling = rule(judge, account, answer)
        w = account.run(account.tape(answer.case, judge.approximator))
        limit = judge.allowance(answer, w) + judge._lost_in_differencing(answer.case, w)
        fits.add(judge._despite_amplification(account, answer, (), w, limit).value)
        return ruling

    monkeypatch.setattr(Judge, "_rule", at_the_limit)
    assert RIGHT[name].check(seed=0, effort="quick")
    assert fits == {"matches"}
