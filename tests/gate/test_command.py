"""The command line: finding code, and the forms that its answers take."""

import json
import os
import pty
import shutil
import termios
from xml.etree import ElementTree

import pytest

import tdcheck
from tests.conftest import ROOT
from tests.gate.sources import RIGHT, WRONG, target

UNDECORATED = """
def update(w, phi, reward, phi_next, terminated, alpha, gamma):
    return w + alpha * (reward + gamma * (w @ phi_next) - w @ phi) * phi
"""


def without_times(text):
    return [each | {"seconds": 0} for each in json.loads(text)["candidates"]]


def test_the_examples_pass(project):
    run = project.tdcheck("check", *ROOT.glob("examples/*.py"))
    assert run.returncode == 0, run.stdout
    assert run.stdout.endswith("7 passed, 0 failed\n")


def test_files_modules_packages_and_names(project):
    project.write("pack/__init__.py")
    project.write("pack/helper.py", "SCALE = 1")
    project.write("pack/agent.py", "from .helper import SCALE", RIGHT, WRONG)
    project.write("pack/train.py").write_text("raise SystemExit('a script must not be run')")
    project.write("env/pyvenv.cfg")
    project.write("env/lib/other.py", WRONG)
    for where, names in {
        "pack/agent.py": ["good", "bad"],
        "pack/agent.py:good": ["good"],
        "pack.agent:bad": ["bad"],
        ".": ["good", "bad"],
    }.items():
        run = project.tdcheck("check", where, "--json", "-")
        assert [each["name"] for each in without_times(run.stdout)] == names
    assert not any("pycache" in name for name in project.files())


def test_a_file_saved_on_windows(project):
    path = project.write("my agent.py", "# γ", RIGHT)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert project.tdcheck("check", path.name).returncode == 0


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["check", "missing.py"], "there is no file"),
        (["check", "agent.py:god"], "Did you mean 'good'?"),
        (["check", "agent.py", "--as", "tdo"], "unknown algorithm"),
        (["check", "agent.py", "--timeout", "0"], "timeout is 0"),
        (["check", "agent.py", "--seed", "-1"], "seed is -1"),
        (["check", "agent.py", "--json", "."], "is a folder"),
        (["check", "agent.py", "--json", "agent.py/report.json"], "agent.py"),
        (["replay", "agent.py"], "as JSON"),
        (["laws", "eror-bound"], "Did you mean 'error-bound'?"),
    ],
)
def test_bad_usage(project, arguments, said):
    project.write("agent.py", RIGHT)
    run = project.tdcheck(*arguments)
    assert run.returncode == 2
    assert said in run.stdout + run.stderr
    assert "Traceback" not in run.stderr


def test_a_counterexample_runs_again_elsewhere(project, tmp_path_factory):
    project.write("src/agent.py", UNDECORATED)
    options = ["--as", "td0", "--rename", "phi=x,phi_next=x_next", "--save", "out"]
    assert project.tdcheck("check", "src/agent.py", *options, "--json", "out/all").returncode == 1
    project.folder = shutil.move(project.folder, tmp_path_factory.mktemp("elsewhere") / "copy")
    for saved in ("out/update.json", "out/all"):
        assert project.tdcheck("replay", saved).returncode == 1
    project.write("src/agent.py", UNDECORATED.replace("gamma *", "gamma * (not terminated) *"))
    assert project.tdcheck("replay", "out/update.json").returncode == 0


def test_a_closed_pipe_loses_no_file_and_no_verdict(project):
    project.write("agent.py", WRONG)
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "w") as pipe:
        run = project.tdcheck(
            "check", "agent.py", "--save", "out", capture_output=False, stdout=pipe
        )
    assert run.returncode == 1
    assert "out/bad.json" in project.files()


def test_one_seed_gives_one_report_however_it_is_run(project):
    profile = "import hypothesis as h\nh.settings.register_profile('p', max_examples=1)\nh.settings.load_profile('p')"  # noqa: E501
    check = ["check", "agent.py", ROOT / "examples/mistakes/my_td.py", "--json", "-", "--seed"]
    project.write("agent.py", RIGHT, WRONG)
    serial, reseeded = (without_times(project.tdcheck(*check, seed).stdout) for seed in (5, 6))
    project.write("agent.py", RIGHT, WRONG, profile)
    parallel = project.tdcheck(*check, 5, "--jobs", 2, env=os.environ | {"CI": "true"})
    assert without_times(parallel.stdout) == serial
    assert reseeded[1]["effect"] != serial[1]["effect"]


def test_junit_keeps_users_text_as_text(project):
    rude = target("rude", "raise ValueError('</failure> & \\x00\\x1b[31m \\ud800')")
    known = target(
        "known", result="unmasked", options="expected_failures={'terminal-bootstrap': '<'}"
    )
    project.write("agent.py", RIGHT, rude, known, target("flat", result="right.sum()"))
    run = project.tdcheck("check", "agent.py", "--junit", "out/junit.xml")
    suites = {
        each.get("name"): each
        for each in ElementTree.parse(project.folder / "out/junit.xml").getroot()
    }
    assert [suites["good"].get(count) for count in ("failures", "errors", "skipped")] == ["0"] * 3
    assert "</failure> & \\x00" in suites["rude"].find("*/failure").get("message")
    assert suites["known"].find("*/skipped").get("message") == "<"
    assert suites["flat"].get("errors") == "1"
    assert "\x1b" not in run.stdout


def test_an_ascii_terminal_gets_the_formula_spelt_out(project):
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    run = project.tdcheck("check", ROOT / "examples/mistakes/my_td.py", env=ascii_only)
    assert "w += alpha*(r + gamma*v(s') - v(s))*x" in run.stdout
    assert project.tdcheck("list", env=ascii_only).stdout.isascii()


def test_a_terminal_gets_colour_and_progress(project):
    project.write("agent.py", target("slow", "time.sleep(0.02)"))
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    streams = {"capture_output": False, "stdout": terminal, "stderr": terminal}
    project.tdcheck("check", "agent.py", env=environment, **streams)
    os.close(terminal)
    shown = os.read(screen, 1 << 16).decode()
    os.close(screen)
    assert "\x1b[1;32mPASS" in shown
    assert "cases/s" in shown


def test_laws_and_list(project):
    laws = ["error-bound", "converges-to-fixed-point"]
    run = project.tdcheck("laws", *laws, "--effort", "quick", "--jobs", 2, "--json", "-")
    results = json.loads(run.stdout)["laws"]
    serial = tdcheck.check_laws(laws, effort="quick")
    assert [(r["id"], r["status"], r["examples"]) for r in results] == [
        (each.id, "pass", each.examples) for each in serial
    ]
    assert run.returncode == 0
    listed = project.tdcheck("list").stdout
    assert all(word in listed for word in ("vtrace", "long-run", "autoreset", "huber", "baird"))
    assert project.files() == []


def test_checking_stays_light(project):
    project.write("agent.py", RIGHT)
    heavy = "{'numba', 'matplotlib', 'gymnasium', 'scipy.linalg', 'hypothesis'}"
    script = (
        "import sys, tdcheck; assert 'numpy' not in sys.modules; import agent; "
        f"assert tdcheck.check(agent.good); print(sorted({heavy} & set(sys.modules)))"
    )
    assert project.python("-c", script).stdout == "[]\n"
