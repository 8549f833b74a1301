"""A small run of the false-alarm benchmark."""

from dataclasses import replace

from benchmarks import false_alarms
from tests.zoo.right import RIGHT


def test_no_false_alarm_with_built_in_settings():
    results = [
        false_alarms.judge_built_in(name, seed) for seed, name in enumerate(RIGHT) if seed % 4 == 0
    ]
    assert not [result.report for result in results if not result.passed]


def test_no_false_alarm_in_one_round():
    results = false_alarms.measure(seed=1000, count=len(RIGHT), jobs=2)
    assert {result.name for result in results} == set(RIGHT)
    assert [result.report for result in results if not result.passed] == []
    assert false_alarms.table(results).endswith("| 0 | 0 |")


def test_a_failure_and_a_misnamed_variant_are_counted(monkeypatch):
    td0 = RIGHT["step.td0"]
    monkeypatch.setitem(RIGHT, "step.td0", td0.edited({"w + alpha": "w - alpha"}))
    monkeypatch.setitem(RIGHT, "step.sarsa", replace(td0, variants={"huber"}))
    results = [false_alarms.judge(name, seed=0) for name in ("step.td0", "step.sarsa")]
    assert false_alarms.table(results).endswith("| all | 2 | 2 | 0 | 1 | 1 |")
