"""What only a fresh interpreter can show: the cache, a missing Numba, and Ctrl-C."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import tdref

PRELUDE = """
import sys, tdref
mrp = tdref.MRP([[1]], [1], 0)
def learn(name="td0", **options):
    return tdref.simulate(name, mrp, [1], alpha=0.25, **{"steps": 1, **options}).weights[0, 0]
"""


def python(script, folder, **variables):
    env = {k: v for k, v in os.environ.items() if not k.startswith("NUMBA_")} | variables
    command = [sys.executable, "-B", "-c", PRELUDE + script]
    return subprocess.check_output(command, cwd=folder, env=env, text=True, timeout=120).split()


@pytest.fixture
def copy(tmp_path):
    """A folder with its own copy of the package, which Python started there imports."""
    skip = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(tdref.__file__).parent, tmp_path / "tdref", ignore=skip)
    return tmp_path


def test_the_cache_is_used_until_a_callee_changes(copy):
    def loaded(output):
        return "loaded" in output

    assert not loaded(python("print(learn())", copy, NUMBA_DEBUG_CACHE="1"))
    again = python("print(learn())", copy, NUMBA_DEBUG_CACHE="1")
    assert loaded(again)
    assert again[-1] == "0.25"
    rules = copy / "tdref/algorithms/rules/one_step.py"
    source = rules.read_text(encoding="utf-8")
    rules.write_text(source.replace("return step.reward", "return 3 * step.reward"), "utf-8")
    assert python("print(learn())", copy) == ["0.75"]


def test_a_rule_follows_the_globals_that_it_reads(copy):
    (copy / "mine.py").write_text("""
import tdref
from tdref.algorithms.catalogue import Algorithm
from tdref.algorithms.operations import add
GAIN = 1.0
def error(step): return GAIN * step.reward
def rule(m, step, p): add(m.w, p.alpha * error(step), step.x)
tdref.ALGORITHMS["mine"] = Algorithm(rule)
""")
    script = """
import mine
print(learn("mine"))
mine.GAIN = 2.0
print(learn("mine"))
mine.error = lambda step: -1.0
print(learn("mine"))
"""
    assert python(script, copy) == ["0.25", "0.5", "-0.25"]
    assert python("import mine; mine.GAIN = 2.0; print(learn('mine'))", copy) == ["0.5"]


def test_each_kind_of_loop_runs_straight_from_the_cache(tmp_path):
    script = """
import numpy as np
line = tdref.MRP(np.eye(60, k=1), np.ones(60), 1, np.eye(60)[-1])
for name in "gradient_mc", "td_lambda":
    print(tdref.simulate(name, line, np.eye(60), episodes=2, alpha=0.1, lam=0.5).weights.sum())
print(tdref.mountain_car(episodes=1, alpha=0.05, lam=0.9).weights.sum())
"""
    assert python(script, tmp_path) == python(script, tmp_path)


def test_it_compiles_with_nowhere_to_keep_a_cache(copy):
    blocked = copy / "tdref/simulation/__pycache__"
    blocked.touch()  # a file where the folder would go, which stops even the superuser
    homes = {"HOME": str(blocked), "XDG_CACHE_HOME": str(blocked)}
    assert python("print(learn(compiled=True))", copy, **homes) == ["0.25"]
    assert not list(copy.rglob("*.nbi"))


def test_without_numba(tmp_path):
    script = """
print("numba" in sys.modules)
sys.modules["numba"] = None
print(learn())
try:
    learn(compiled=True)
except ImportError as error:
    print("tdcheck[fast]" in str(error))
"""
    assert python(script, tmp_path) == ["False", "0.25", "True"]


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_ends_a_long_run(tmp_path):
    script = f"""
import os, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
learn()
for threads in 1, 2:
    threading.Timer(0.2, os.kill, (os.getpid(), {int(signal.SIGINT)})).start()
    try:
        learn(steps=10**15, runs=2, threads=threads)
    except KeyboardInterrupt:
        print("stopped")
"""
    assert python(script, tmp_path) == ["stopped", "stopped"]
