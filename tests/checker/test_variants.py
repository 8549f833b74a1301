"""Each accepted variant passes and is named, alone and combined."""

import pytest

from tests.zoo.right import RIGHT


@pytest.mark.parametrize("name", [name for name, s in RIGHT.items() if s.variants])
def test_variant_passes_and_is_named(name):
    report = RIGHT[name].check(seed=0)
    assert report.passed, str(report)
    assert sorted(report.variants) == sorted(RIGHT[name].variants)
    assert not report.faults
