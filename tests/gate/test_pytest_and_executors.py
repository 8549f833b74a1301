"""The same verdicts through pytest and through executors."""

import importlib.util
import multiprocessing
import re
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import tdcheck
from tests.gate.sources import RIGHT, WRONG, target

TEST = """
@tdcheck.parametrize(good, bad, known, exits, typo)
def test_it(prop):
    prop()
"""


def test_parametrize_under_xdist(project):
    known = target(
        "known", result="unmasked", options="expected_failures={'terminal-bootstrap': 'why'}"
    )
    typo = target("typo").replace("gamma", "gama")
    exits = target("exits", "_exit(0)")
    project.write("test_mine.py", "from os import _exit", RIGHT, WRONG, known, exits, typo, TEST)
    run = project.python("-m", "pytest", "-n", 2, "-rA", "-W", "error")
    found = re.findall(r"^([A-Z]+) test_mine.py::test_it\[(.*?)\]", run.stdout, re.MULTILINE)
    outcomes = {id: outcome for outcome, id in found}
    assert {outcome for id, outcome in outcomes.items() if id.startswith("good-")} == {"PASSED"}
    assert outcomes["bad-matches-reference"] == outcomes["exits-runs"] == "FAILED"
    assert outcomes["typo-signature"] == "FAILED"
    assert outcomes["known-matches-reference"] == "XFAIL"
    assert "bad (td_target): FAIL  terminal-bootstrap" in run.stdout
    assert run.returncode == 1


def closures():
    def made(scale):
        @tdcheck.candidate("td_target")
        def scaled(rewards, next_values, terminated, gamma):
            return rewards + scale * gamma * ~terminated * next_values

        return scaled

    return [made(1), made(0.5)]


@pytest.mark.parametrize(
    "executor",
    [ThreadPoolExecutor, lambda n: ProcessPoolExecutor(n, multiprocessing.get_context("spawn"))],
    ids=["threads", "processes"],
)
def test_an_executor_gives_the_serial_reports(executor):
    serial = tdcheck.check_all(closures(), seed=3)
    laws = ["error-bound", "converges-to-fixed-point"]
    with executor(2) as pool:
        assert tdcheck.check_all(closures(), seed=3, executor=pool) == serial
        assert tdcheck.check_laws(laws, effort="quick", executor=pool) == tdcheck.check_laws(
            laws, effort="quick"
        )
    assert [report.verdict for report in serial] == ["pass", "fail"]


def test_a_module_that_cannot_be_imported_by_name_reaches_an_executor(project, monkeypatch):
    spec = importlib.util.spec_from_file_location("unlisted", project.write("agent.py", RIGHT))
    module = importlib.util.module_from_spec(spec)
    monkeypatch.setitem(sys.modules, "unlisted", module)
    spec.loader.exec_module(module)
    with ThreadPoolExecutor(1) as executor:
        assert tdcheck.check(module.good, executor=executor)


def test_nothing_to_check_is_an_error():
    with pytest.raises(tdcheck.UsageError):
        tdcheck.check_all([])
    with pytest.raises(tdcheck.UsageError):
        tdcheck.parametrize()
    with pytest.raises(tdcheck.UsageError):
        tdcheck.check_laws([])
