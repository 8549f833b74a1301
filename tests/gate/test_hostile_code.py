"""Nothing that a candidate does turns the gate green, or stops the others from being checked."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.gate.sources import RIGHT, WRONG, target

SWALLOWS = "while True:\n        try: time.sleep(9)\n        except BaseException: pass"
HABITS = {
    "exits": ("sys.exit(0)", ["crash"]),
    "exits_hard": ("os._exit(0)", ["crash"]),
    "exits_from_c": ("__import__('ctypes').CDLL(None)._exit(0)", ["crash"]),
    "segfaults": ("os.kill(os.getpid(), signal.SIGSEGV)", ["crash"]),
    "interrupts": ("raise KeyboardInterrupt", ["crash"]),
    "reads_input": ("input()", ["crash"]),
    "assumes": ("__import__('hypothesis').assume(len(rewards) > 1)", ["crash"]),
    "skips": ("__import__('pytest').skip()", ["crash"]),
    "returns_nan": ("right[terminated] = np.nan", ["not-finite"]),
    "is_random": ("right += 1e-9 * np.random.rand()", ["nondeterministic"]),
    "prints": ("print('{'); os.write(1, b'{'); sys.stdout.buffer.write(b'{')", []),
    "closes_output": ("sys.stdout.close()", []),
    "overwrites": ("rewards[:] = next_values[:] = np.nan", []),
    "reuses_buffer": ("BUFFER[: len(right)] = right; right = BUFFER[: len(right)]", []),
    "moves": ("os.chdir('/')", []),
}


def test_each_habit_gets_its_verdict(project):
    habits = [target(name, line) for name, (line, _) in HABITS.items()]
    project.write("habits.py", "BUFFER = np.zeros(10**5)", *habits, RIGHT)
    project.write("other.py", WRONG)
    run = project.tdcheck("check", "habits.py", "other.py", "--json", "-")
    reports = json.loads(run.stdout)["candidates"]
    wanted = {name: faults for name, (_, faults) in HABITS.items()}
    wanted |= {"good": [], "bad": ["terminal-bootstrap"]}
    assert {each["name"]: each["faults"] for each in reports} == wanted
    assert all((each["verdict"] == "fail") == bool(each["faults"]) for each in reports)
    assert all(each["counterexample"]["case"] for each in reports if each["faults"])
    assert run.returncode == 1
    assert project.files() == ["habits.py", "other.py"]


@pytest.mark.parametrize("hang", ["time.sleep(999)", SWALLOWS], ids=["sleeps", "swallows"])
def test_a_hang_is_a_crash(project, hang):
    project.write("agent.py", target("hangs", hang))
    run = project.tdcheck("check", "agent.py", "--timeout", 1, "--json", "-")
    assert json.loads(run.stdout)["candidates"][0]["faults"] == ["crash"]
    assert run.returncode == 1


def test_slow_code_is_unchecked_not_wrong(project):
    project.write("slow.py", target("slow", "time.sleep(0.1)"))
    run = project.tdcheck("check", "slow.py", "--timeout", 2)
    assert run.returncode == 2
    assert "Raise the timeout" in run.stdout


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("", "no candidate was found"),
        ("sys.exit(0)", "SystemExit"),
        ("os._exit(0)", "exits with status 0"),
        ("import no_such_module", "no_such_module"),
        ("def broken(:", "SyntaxError"),
        (target("column", result="right[:, None]"), "shape"),
        (target("typo").replace("gamma", "gama"), "Did you mean 'gamma'?"),
    ],
)
def test_what_cannot_be_checked_wins_over_a_failure(project, source, cause):
    project.write("first.py", source)
    project.write("second.py", WRONG)
    run = project.tdcheck("check", "first.py", "second.py", "--json", "-")
    first, second = json.loads(run.stdout)["candidates"]
    assert (run.returncode, first["verdict"], second["verdict"]) == (2, "error", "fail")
    assert cause in first["error"]


def is_running(process):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(process)], capture_output=True).stdout
    return state.strip()[:1] not in (b"", b"Z")


@pytest.mark.parametrize(
    ("sent", "jobs"),
    [(signal.SIGINT, 1), (signal.SIGINT, 2), (signal.SIGTERM, 1), (signal.SIGKILL, 1)],
)
def test_an_interrupt_leaves_no_process_and_no_file(project, sent, jobs):
    starts_a_child = (
        "child = __import__('subprocess').Popen(['sleep', '999']); "
        "open('draft', 'w').write(f'{os.getpid()} {child.pid}'); os.rename('draft', 'pids'); "
        "time.sleep(999)"
    )
    project.write("agent.py", target("hangs", starts_a_child))
    command = subprocess.Popen(
        [
            sys.executable,
            "-m",
            "tdcheck",
            "check",
            "agent.py",
            "--json",
            "out",
            "--jobs",
            str(jobs),
        ],
        cwd=project.folder,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    pids = Path(project.folder, "pids")
    while not pids.exists() and command.poll() is None:
        time.sleep(0.02)
    os.kill(command.pid, sent)
    assert command.wait(20) != 0
    deadline = time.monotonic() + 20
    while any(map(is_running, pids.read_text().split())):
        assert time.monotonic() < deadline, "a process was left running"
    assert project.files() == ["agent.py", "pids"]
