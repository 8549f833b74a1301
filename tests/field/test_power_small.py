"""A small run of the mutation benchmark."""

import pytest

from benchmarks import power
from tests.zoo.right import RIGHT


def test_a_sample_of_mutants_is_killed():
    results = power.measure(seed=0, count=200, jobs=2)
    assert {result.shape for result in results} == {"step", "replay", "targets", "batch", "loop"}
    assert power.score(results) >= power.TARGET, power.table(results)
    assert [result.change for result in results if result.equivalent and result.killed] == []


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"alpha * delta * x": "x * delta * alpha"}, "same"),
        ({"gamma *": "gamma**2 *"}, "differs"),
        ({"gamma *": "gamma >>"}, "breaks"),
    ],
)
def test_equivalence_is_decided_by_the_answers(changes, expected):
    original = RIGHT["step.td0"]
    assert power.behaviour(original, original.edited(changes)) == expected


def test_only_wrong_mutants_count_towards_the_score():
    fates = [("same", False), ("labelled", False), ("differs", False), ("breaks", True)]
    assert power.score([power.Result("step", "", *fate) for fate in fates]) == 0.5
