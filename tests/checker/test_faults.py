"""Wrong code fails, with exactly the names that describe it."""

from operator import attrgetter

import pytest

from tests.zoo.wrong import PAIRS, SINGLES, UNEXPLAINED
from tests.zoo.wrong.impostors import IMPOSTORS


@pytest.mark.parametrize("mistake", SINGLES + PAIRS + UNEXPLAINED, ids=attrgetter("name"))
def test_wrong_code_fails_with_its_own_name(mistake):
    report = mistake.specimen.check(seed=0)
    assert report.verdict == "fail", str(report)
    assert sorted(report.faults) in mistake.diagnoses, str(report)
    assert report.behaves_as == mistake.behaves_as, str(report)


@pytest.mark.parametrize(
    ("specimen", "algorithm"), IMPOSTORS, ids=[f"{s.name}-as-{s.algorithm}" for s, _ in IMPOSTORS]
)
def test_another_algorithm_is_recognised(specimen, algorithm):
    report = specimen.check(seed=0)
    assert report.verdict == "fail", str(report)
    assert report.behaves_as == algorithm, str(report)
