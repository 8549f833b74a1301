"""Right code passes, and no variant is named for code that follows none."""

import pytest

from tests.zoo.right import RIGHT


@pytest.mark.parametrize("name", [name for name, s in RIGHT.items() if not s.variants])
def test_right_code_passes(name):
    report = RIGHT[name].check(seed=0)
    assert report.passed, str(report)
    assert not report.faults
    assert not report.variants
    assert report.behaves_as is None


@pytest.mark.parametrize(
    ("name", "untested"),
    [
        ("step.off_policy", set()),
        ("step.td0", {"off-policy"}),
        ("step.in_place", {"truncation", "off-policy"}),
        ("replay.td_lambda", set()),
        ("replay.sarsa_tiles", {"truncation"}),
        ("targets.gae_continuing", {"termination", "truncation"}),
        ("loop.q_learning_tabular", {"truncation"}),
    ],
)
def test_what_was_not_asked_for_is_reported_as_untested(name, untested):
    report = RIGHT[name].check(seed=0, effort="quick")
    situations = {"termination", "truncation"}
    if RIGHT[name].algorithm in ("td0", "td_lambda"):
        situations.add("off-policy")
    assert situations & set(report.untested) == untested


@pytest.mark.parametrize("seed", range(1, 21))
def test_a_kink_in_the_value_function_is_no_fault(seed):
    report = RIGHT["step.relu_network"].check(seed=seed)
    assert report.passed, str(report)
