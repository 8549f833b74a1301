"""The time of everything else that users call: commands, pytest, frameworks and strategies.

python benchmarks/interfaces.py

Needs PyTorch and JAX. Times of processes are wall times, the best of two.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import tdcheck
import tdref
from tdcheck import strategies
from tdcheck.search import examples

HERE = Path(__file__).resolve().parent
SHAPES = ("step", "replay", "targets", "batch", "loop")
STRATEGIES = (
    "mrps",
    "mdps",
    "feature_matrices",
    "on_policy_problems",
    "off_policy_problems",
    "asymmetric_problems",
    "divergent_problems",
)
TEST = """import tdcheck
from frameworks import step

@tdcheck.parametrize(step)
def test_step(prop):
    prop()
"""


def seconds(*arguments, repeats=2, **environment):
    def once():
        began = time.perf_counter()
        command = [sys.executable, *arguments]
        subprocess.run(command, env=os.environ | environment, capture_output=True, check=True)
        return time.perf_counter() - began

    return min(once() for _ in range(repeats))


def table(header, rows):
    print(f"| {' | '.join(header)} |\n|---{'|--:' * (len(header) - 1)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
    print()


def commands():
    for text in ("--help", "list", "laws --effort quick", "laws", "laws --jobs 2"):
        yield f"`tdcheck {text}`", f"{seconds('-m', 'tdcheck', *text.split()):.2f}"
    for module in ("tdcheck", "tdref"):
        yield f"`import {module}`", f"{seconds('-c', f'import {module}'):.2f}"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "test_step.py").write_text(TEST)
        taken = seconds("-m", "pytest", "--rootdir", folder, folder, PYTHONPATH=str(HERE))
    yield "pytest, one TD(0) candidate", f"{taken:.2f}"


def checks():
    for name, framework, effort in (
        ("NumPy, quick", "numpy", "quick"),
        ("NumPy", "numpy", "standard"),
        ("NumPy, thorough", "numpy", "thorough"),
        ("PyTorch", "torch", "standard"),
        ("JAX", "jax", "standard"),
    ):
        targets = (f"{HERE / 'frameworks.py'}:{shape}" for shape in SHAPES)
        check = ("-m", "tdcheck", "check", "--effort", effort)
        yield name, *(f"{seconds(*check, each, FRAMEWORK=framework):.2f}" for each in targets)


def diagnoses():
    def each(model, distort, **options):
        def learn(w, episodes, alpha, gamma, lam):
            for episode in episodes:
                z = np.zeros_like(w)
                for s in episode:
                    z = gamma * lam * z + model.gradient(w, s.x)
                    target = s.reward + gamma * (not s.terminated) * model.value(w, s.x_next)
                    w = w + alpha * distort(target - model.value(w, s.x)) * z
            return w

        began = time.perf_counter()
        tdcheck.check(tdcheck.candidate("td_lambda", **options)(learn), seed=0)
        return f"{time.perf_counter() - began:.1f}"

    distortions = (lambda d: d, lambda d: d / 2, lambda d: d + np.sin(d) / 10)
    yield "linear", *(each(tdref.LINEAR, distort) for distort in distortions)
    for network in (tdref.MLP(4, 4), tdref.MLP(4, 32)):
        sizes = {"n_inputs": network.n_inputs, "n_weights": network.n_weights}
        times = (each(network, distort, value=network.value, **sizes) for distort in distortions)
        yield f"`value=`, {network.n_weights} weights", *times


def draws():
    def each(strategy):
        began = time.perf_counter()
        examples(strategy, 100, seed=0)
        return f"{10 * (time.perf_counter() - began):.2f}"

    for name in STRATEGIES:
        yield f"`{name}`", *(each(getattr(strategies, name)(n_states=n)) for n in (5, 50))


if __name__ == "__main__":
    table(("Command", "Seconds"), commands())
    table(("`tdcheck check`, seconds", *SHAPES), checks())
    table(("`tdcheck.check`, seconds", "Right", "A known fault", "No fault fits"), diagnoses())
    table(("Strategy, ms an example", "5 states", "50 states"), draws())
