"""TD(0) in JAX and PyTorch passes with its target held constant, and fails without."""

import pytest

import tdcheck
from examples.libraries import check_pytorch, check_rlax

MLP = {"value": check_pytorch.value, "n_inputs": 3, "n_weights": check_pytorch.N_WEIGHTS}


@pytest.mark.parametrize("update", [check_rlax.td0, check_pytorch.mlp_td0])
def test_a_constant_target_passes(update):
    report = tdcheck.check(update)
    report.raise_for_failures()
    assert (report.faults, report.variants, report.untested) == ([], [], ["off-policy"])


@pytest.mark.parametrize(
    ("update", "options"),
    [(check_rlax.td0_through_the_target, {}), (check_pytorch.mlp_td0_without_detach, MLP)],
)
def test_a_gradient_through_the_target_fails(update, options):
    without_the_excuse = tdcheck.candidate("td0", **options)(update)
    report = tdcheck.check(without_the_excuse)
    assert report.verdict == "fail"
    assert report.faults == ["target-gradient"]
    assert report.behaves_as == "residual_gradient"
