"""Wrong code fails, with exactly the names that describe it.

By default each fault is tried once in each shape. TDCHECK_FULL_ZOO=1 tries every form of it.
"""

import os
from operator import attrgetter

import pytest

from tests.zoo.wrong import PAIRS, SINGLES, UNEXPLAINED
from tests.zoo.wrong.impostors import IMPOSTORS


def chosen(cases, kind):
    """The first case of each kind, or all of them."""
    if os.environ.get("TDCHECK_FULL_ZOO") == "1":
        return cases
    first = {}
    for case in cases:
        first.setdefault(kind(case), case)
    return list(first.values())


@pytest.mark.parametrize(
    "mistake",
    chosen(SINGLES, lambda mistake: (mistake.faults[0][0], mistake.original.shape))
    + chosen(PAIRS, attrgetter("original.shape"))
    + chosen(UNEXPLAINED, attrgetter("original.shape")),
    ids=attrgetter("name"),
)
def test_wrong_code_fails_with_its_own_name(mistake):
    report = mistake.specimen.check(seed=0)
    assert report.verdict == "fail", str(report)
    assert sorted(report.faults) in mistake.diagnoses, str(report)
    assert report.behaves_as == mistake.behaves_as, str(report)


@pytest.mark.parametrize(
    ("specimen", "algorithm"),
    [
        pytest.param(specimen, algorithm, id=f"{specimen.name}-as-{specimen.algorithm}")
        for specimen, algorithm in chosen(IMPOSTORS, lambda impostor: impostor[0].shape)
    ],
)
def test_another_algorithm_is_recognised(specimen, algorithm):
    report = specimen.check(seed=0)
    assert report.verdict == "fail", str(report)
    assert report.behaves_as == algorithm, str(report)
