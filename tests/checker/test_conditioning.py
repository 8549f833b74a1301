"""Right code passes however badly its built-in settings condition the cases."""

from dataclasses import replace

import pytest

from tests.zoo.right import RIGHT


@pytest.mark.parametrize(
    ("name", "options", "seed"),
    [
        ("replay.lstd_recursive", {"fixed": {"gamma": 1, "lam": 1, "ridge": 1e-3}}, 590753),
        ("replay.lstd_recursive", {"fixed": {"ridge": 1e-6}, "features": "one_hot"}, 116771),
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
