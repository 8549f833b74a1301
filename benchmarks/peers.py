"""tdcheck beside tsuite and probing-environments, on the same learners and the same faults.

    python benchmarks/peers.py

Each tool gets a virtual environment of its own, made on the first run, and each verdict is one
whole process. The peers are given their best: a tabular agent, settings under which the right
learners pass on small budgets, and a stop at the first check that fails.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import NamedTuple

from peers_kit.seeded import FAULTY, RIGHT, SHAPES, VARIANTS, Learner
from tqdm import tqdm

ROOT = Path(__file__).resolve().parents[1]
KIT = ROOT / "benchmarks" / "peers_kit"
ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class Outcome(NamedTuple):
    failed: bool
    said: str
    seconds: float


def timed(command: Sequence[str | Path], statuses: Sequence[int] = (0,)) -> tuple[str, float]:
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, env=ONE_THREAD)
    if done.returncode not in statuses:
        sys.exit(f"{' '.join(map(str, command))} broke:\n{done.stdout}{done.stderr}")
    return done.stdout, time.perf_counter() - start


def code_lines(path: Path) -> int:
    lines = map(str.strip, path.read_text().splitlines())
    return sum(bool(line) and not line.startswith(("#", '"""')) for line in lines)


@dataclass
class Tool:
    name: str
    requirements: list[str]
    home: Path
    adapter: Path | None = None
    # A peer names a fault when its first failing check is the one that its docs give to the fault.
    names: dict[str, str] = field(default_factory=dict)

    @property
    def python(self) -> Path:
        return self.home / self.name / "bin" / "python"

    def install(self) -> None:
        if not self.python.exists():
            venv.create(self.home / self.name, with_pip=True, symlinks=True)
        timed([self.python, "-m", "pip", "install", *self.requirements])

    def megabytes(self) -> float:
        """The tool and what it depends on, without the installer that every environment has."""
        (packages,) = (self.home / self.name).glob("lib/python*/site-packages")
        installer = ("pip", "setuptools", "pkg_resources")
        folders = [path for path in packages.iterdir() if path.name not in installer]
        files = (file for path in folders for file in (path, *path.rglob("*")) if file.is_file())
        return sum(file.stat().st_size for file in files) / 1e6

    def adapter_lines(self) -> str:
        if not self.adapter:
            return "0"
        return f"{code_lines(self.adapter)}, and {code_lines(KIT / 'agents.py')} for the agents"

    def judge(self, learner: Learner, seed: int) -> Outcome:
        function, algorithm = SHAPES[learner.shape]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "learner.py")
            path.write_text(learner.source())
            if self.adapter:
                said, seconds = timed([self.python, self.adapter, path, function, str(seed)])
                return Outcome(bool(said), said.strip(), seconds)
            command = [str(self.python.with_name("tdcheck")), "check", f"{path}:{function}"]
            options = ["--as", algorithm, "--seed", str(seed), "--json", "-"]
            output, seconds = timed([*command, *options], statuses=(0, 1))
        (report,) = json.loads(output)["candidates"]
        return Outcome(report["verdict"] != "pass", ", ".join(report["faults"]), seconds)


def tools(home: Path) -> list[Tool]:
    tsuite_names = dict.fromkeys(["discount-missing", "discount-misplaced"], "discount@0.5")
    probing_names = dict.fromkeys(tsuite_names, "check_reward_discounting")
    probing_names["sign-flipped"] = "check_loss_or_optimizer_value_net"
    probing = ["probing-environments==0.5.1", "six"]  # its gymnax imports six without declaring it
    return [
        Tool("tdcheck", [f"{ROOT}[gym]"], home),
        Tool("tsuite", ["tsuite==1.0"], home, KIT / "with_tsuite.py", tsuite_names),
        Tool("probing-environments", probing, home, KIT / "with_probing.py", probing_names),
    ]


Results = dict[Learner, list[Outcome]]


def seconds(outcomes: Iterable[Outcome]) -> float:
    return median(outcome.seconds for outcome in outcomes)


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")


def summary(tool: Tool, results: Results) -> list[str]:
    faulty = {learner.name: results[learner][0] for learner in FAULTY}
    right = [outcome for learner in RIGHT + VARIANTS for outcome in results[learner]]
    named = sum(outcome.said == tool.names.get(name, name) for name, outcome in faulty.items())
    return [
        tool.name,
        f"{sum(outcome.failed for outcome in faulty.values())} of {len(faulty)}",
        f"{named} of {len(faulty)}",
        f"{sum(outcome.failed for outcome in right)} of {len(right)}",
        tool.adapter_lines(),
        f"{seconds(right):.2f} s",
        f"{seconds(faulty.values()):.2f} s",
        f"{tool.megabytes():.0f} MB",
    ]


def fault_row(learner: Learner, results: Iterable[Results]) -> list[str]:
    outcomes = (each[learner][0] for each in results)
    cells = [(each.said or "unnamed") if each.failed else "missed" for each in outcomes]
    return [learner.name, learner.shape, *cells]


def shape_row(learner: Learner, results: Iterable[Results]) -> list[str]:
    ours, *peers = times = [seconds(each[learner]) for each in results]
    return [learner.shape, *(f"{each:.2f} s" for each in times), f"{ours / min(peers):.2f}"]


def start_up_rows(tdcheck: Tool, results: Results, repeats: int) -> list[list[str]]:
    imports = "import scipy, hypothesis"
    floor = median(timed([tdcheck.python, "-c", imports])[1] for _ in range(repeats))
    failing = (results[learner][0] for learner in FAULTY if learner.shape == "step")
    times = {
        f'`python -c "{imports}"`': floor,
        "`tdcheck check`, TD(0) passes": seconds(results[Learner("step")]),
        "`tdcheck check`, TD(0) fails": seconds(failing),
    }
    return [[name, f"{each:.2f} s", f"{each / floor:.1f}"] for name, each in times.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--venvs", type=Path, default=ROOT / "build" / "peers")
    parser.add_argument("--seeds", type=int, default=3, help="runs of each right learner")
    arguments = parser.parse_args()

    rivals = tools(arguments.venvs.resolve())
    for tool in tqdm(rivals, desc="installing", disable=None):
        tool.install()
    runs = [(learner, seed) for learner in RIGHT for seed in range(arguments.seeds)]
    runs += [(learner, 0) for learner in VARIANTS + FAULTY]
    results: list[Results] = [{} for _ in rivals]
    for learner, seed in tqdm(runs, desc="learners", disable=None):
        for tool, each in zip(rivals, results, strict=True):
            each.setdefault(learner, []).append(tool.judge(learner, seed))

    names = [tool.name for tool in rivals]
    counts = ["Faults caught", "Faults named", "False alarms", "Adapter lines"]
    costs = ["Median time, right", "Median time, faulty", "Install size"]
    table("Beside the peers", ["Tool", *counts, *costs], map(summary, rivals, results))
    faults = (fault_row(learner, results) for learner in FAULTY)
    table("What each tool says of each fault", ["Fault", "Shape", *names], faults)
    shapes = (shape_row(learner, results) for learner in RIGHT)
    table("Whole process, right learner", ["Shape", *names, "tdcheck ÷ faster peer"], shapes)
    start_up = start_up_rows(rivals[0], results[0], repeats=2 * arguments.seeds + 1)
    table("Beside the imports", ["Command", "Time", "÷ imports"], start_up)


if __name__ == "__main__":
    main()
