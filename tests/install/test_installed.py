"""The project as users get it: from a wheel, from a git URL, and as a pre-commit hook."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import ROOT
from tests.gate.sources import RIGHT, WRONG

TYPED = """
from typing import assert_type
import tdref

@tdcheck.candidate("td_target", fixed={"gamma": 0.9}, without={"truncation"})
def target(rewards: float, next_values: float) -> float:
    return rewards + 0.9 * next_values

assert_type(target(rewards=1.0, next_values=2.0), float)
assert_type(tdcheck.check(target).faults, list[str])
assert_type(tdref.solve(tdref.MRP([[1.0]], [1.0], 0.5), [[1.0]]).ve_td, float)
"""
MISTYPED = (
    'target(rewards="one", next_values=2.0)',
    'tdcheck.candidate("td_lamda")',
    'tdcheck.candidate("td0", feature="binary")',
    'tdcheck.candidate("td0", features="onehot")',
    'tdcheck.candidate("td0", fixed={"gama": 0.9})',
    'tdcheck.candidate("td0", without={"truncated"})',
    'tdcheck.check(target, effort="fast")',
    "tdcheck.chek(target)",
)


def run(*command, **options):
    return subprocess.run([*map(str, command)], capture_output=True, text=True, **options)


def installed(folder, requirement):
    run(sys.executable, "-m", "venv", folder, check=True)
    run(folder / "bin/pip", "install", requirement, check=True)
    return folder / "bin"


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    """Built by way of the source distribution, with no extras."""
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT, check=True)
    return installed(folder / "venv", next(folder.glob("*.whl")))


def test_the_core_alone_checks_and_says_what_needs_an_extra(from_wheel, project):
    examples = shutil.copytree(ROOT / "examples", project.folder / "examples")
    tdcheck = from_wheel / "tdcheck"
    assert run(tdcheck, "check", "step.py", "replay.py", cwd=examples).returncode == 0
    assert run(tdcheck, "check", "mistakes/my_td.py", cwd=examples).returncode == 1
    assert run(tdcheck, "laws", "--effort", "quick", cwd=examples).returncode == 0
    assert run(tdcheck, "list", cwd=examples).returncode == 0
    for command, extra in ((["check", "loop.py"], "`gym`"), (["demo", "baird"], "`plot`")):
        refused = run(tdcheck, *command, cwd=examples)
        assert refused.returncode == 2
        assert extra in refused.stdout + refused.stderr


def test_users_code_type_checks_and_misspellings_do_not(from_wheel, project):
    path = project.write("user.py", TYPED, *MISTYPED)
    python = ["--python-executable", from_wheel / "python"]
    output = project.python("-m", "mypy", "--strict", *python, "user.py").stdout
    lines = path.read_text().splitlines()
    blamed = {
        lines[int(line.split(":")[1]) - 1] for line in output.splitlines() if ": error" in line
    }
    assert blamed == set(MISTYPED), output


def test_a_git_url_installs(tmp_path):
    tdcheck = installed(tmp_path / "venv", f"git+{ROOT.as_uri()}") / "tdcheck"
    assert run(tdcheck, "check", ROOT / "examples/targets.py", cwd=tmp_path).returncode == 0


@pytest.mark.parametrize("hook", ["local", "from-the-repository"])
def test_the_pre_commit_hook_blocks_wrong_code(project, tmp_path_factory, hook):
    config = (ROOT / "examples/ci/pre-commit-config.yaml").read_text()
    if hook != "local":
        revision = run("git", "rev-parse", "HEAD", cwd=ROOT).stdout.strip()
        config = f"repos: [{{repo: '{ROOT}', rev: '{revision}', hooks: [{{id: tdcheck, args: [checks]}}]}}]"  # noqa: E501
    (project.folder / ".pre-commit-config.yaml").write_text(config)
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PRE_COMMIT_HOME": str(tmp_path_factory.mktemp("pre-commit")),
    }
    run("git", "init", cwd=project.folder, check=True)
    for source, said in ((RIGHT, "Passed"), (WRONG, "terminal-bootstrap")):
        project.write("checks/agent.py", source)
        run("git", "add", ".", cwd=project.folder, check=True)
        result = project.python("-m", "pre_commit", "run", env=environment)
        assert said in result.stdout
        assert result.returncode == (source is WRONG)
