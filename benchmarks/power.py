"""How many mechanical mutants of right code the checker kills.

    python -m benchmarks.power [--count N] [--jobs N] [--seed N]

Cosmic Ray's operators mutate the right implementations of tests/zoo. The checker has no say in
which mutants are equivalent: those are the ones that answer as their original does on inputs of
the zoo's own, and the ones that power_labels.toml gives a reason for.
"""

import argparse
import ast
import os
import random
import resource
import secrets
import signal
import sys
import tomllib
import warnings
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names
from tqdm import tqdm

from tests.zoo.inputs import differ, outcome
from tests.zoo.right import WRITTEN

TARGET = 0.99
TRIALS = 300
CPU_SECONDS = 20  # for all the trials of one mutant
TIMEOUT = 30  # for one check
MEMORY = 3 << 30  # a mutant may ask for an array of size d ** d
LABELS = {
    mutant
    for label in tomllib.loads(Path(__file__).with_name("power_labels.toml").read_text())["right"]
    for mutant in label["mutants"]
}


@dataclass(frozen=True)
class Site:
    """One application of one operator to one right implementation."""

    specimen: str
    operator: str
    occurrence: int


@dataclass(frozen=True)
class Result:
    shape: str
    change: str  # the implementation's name and the mutated line
    behaviour: str  # "same", "labelled", "differs" or "breaks"
    killed: bool

    @property
    def equivalent(self):
        return self.behaviour in ("same", "labelled")


@cache
def operators():
    """All of Cosmic Ray's operators but the two that must be told a variable's name."""
    kinds = {name: get_operator(name) for name in operator_names()}
    return {name: kind() for name, kind in kinds.items() if not kind.arguments()}


def sites(specimen):
    nodes = list(ast_nodes(get_ast(specimen.source)))
    return [
        Site(specimen.name, name, occurrence)
        for name, operator in operators().items()
        for occurrence in range(sum(1 for n in nodes for _ in operator.mutation_positions(n)))
    ]


def behaviour(original, mutant):
    """Compare a mutant with its original. It "breaks" if it raises or never ends."""

    def give_up(*_):
        raise TimeoutError

    signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
    try:
        if not differ(original, mutant, TRIALS):
            return "same"
        for trial in range(10):
            outcome(mutant, trial)
        return "differs"
    except Exception:
        return "breaks"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def judge(site, seed):
    """The fate of one mutant, or None if it is not Python."""
    original = WRITTEN[site.specimen]
    source = mutate_code(original.source, operators()[site.operator], site.occurrence)
    try:
        ast.parse(source)
    except SyntaxError:
        return None
    mutant = replace(original, source=source)
    lines = zip(original.source.splitlines(), source.splitlines(), strict=False)
    line = next(new for old, new in lines if old != new)
    change = f"{original.name}: {' '.join(line.partition('#')[0].split())}"
    kind = "labelled" if change in LABELS else behaviour(original, mutant)
    report = mutant.check(seed=seed, effort="standard", timeout=TIMEOUT, diagnose=False)
    return Result(original.shape, change, kind, killed=not report.passed)


def confine():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    warnings.simplefilter("ignore")


def measure(seed, count, jobs=1):
    """Judge a random sample of the mutants."""
    chosen = [site for specimen in WRITTEN.values() for site in sites(specimen)]
    chosen = random.Random(seed).sample(chosen, min(count, len(chosen)))
    with ProcessPoolExecutor(jobs, initializer=confine) as pool:
        results = pool.map(partial(judge, seed=seed), chosen)
        return [result for result in tqdm(results, total=len(chosen), disable=None) if result]


def score(results):
    wrong = [result.killed for result in results if not result.equivalent]
    return sum(wrong) / len(wrong) if wrong else float("nan")


def table(results):
    lines = [
        "| Shape | Mutants | Same answers | Labelled right | Wrong | Killed | Score "
        "| Wrong without raising | Score on those |",
        "|---|" + "---:|" * 8,
    ]
    shapes = dict.fromkeys(specimen.shape for specimen in WRITTEN.values())
    groups = {shape: [r for r in results if r.shape == shape] for shape in shapes}
    for name, group in (groups | {"all": results}).items():
        kinds = [result.behaviour for result in group]
        wrong = [result for result in group if not result.equivalent]
        silent = [result for result in wrong if result.behaviour == "differs"]
        cells = [name, len(group), kinds.count("same"), kinds.count("labelled"), len(wrong)]
        cells += [sum(result.killed for result in wrong), f"{score(wrong):.2%}"]
        cells += [len(silent), f"{score(silent):.2%}"]
        lines.append(f"| {' | '.join(map(str, cells))} |")
    return "\n".join(lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--count", type=int, default=2000, help="mutants to sample, at most")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--seed", type=int, default=secrets.randbelow(2**31))
    arguments = parser.parse_args()
    print(f"Seed {arguments.seed}\n", flush=True)
    results = measure(arguments.seed, arguments.count, arguments.jobs)
    print(table(results))
    for title, killed in (("Wrong, but passed", False), ("Equivalent, but failed", True)):
        changes = sorted(r.change for r in results if r.killed == r.equivalent == killed)
        print(f"\n{title}: {len(changes)}", *(f"- `{change}`" for change in changes), sep="\n")
    return 0 if score(results) >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
