"""How often the checker fails right code, each check under a seed of its own.

python -m benchmarks.false_alarms [--count N] [--jobs N] [--seed N] [--built-in]

With --built-in, each check also declares some settings as fixed, may narrow its features, and may
round its settings to float32, as code that holds them in tensors does.
"""

import argparse
import functools
import inspect
import os
import random
import secrets
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import cycle

import numpy as np
from tqdm import tqdm

import tdcheck
from tdcheck.models.catalogue import ALGORITHMS
from tests.zoo.right import RIGHT
from tests.zoo.specimen import seed_global_generators

BUILT_IN = {
    "alpha": (1, 0.5, 0.1, 1e-3, 1e-5),
    "beta": (0.5, 1e-2, 1e-4),
    "gamma": (0, 0.9, 0.99, 0.999, 1),
    "lam": (0, 0.5, 0.95, 1),
    "ridge": (1, 1e-3, 1e-6),
    "epsilon": (0, 0.1, 0.25, 1),
}


@dataclass(frozen=True)
class Result:
    name: str
    seed: int
    passed: bool
    variants_right: bool
    report: str


def judge(name, seed):
    specimen = RIGHT[name]
    report = specimen.check(seed=seed, effort="standard")
    return Result(name, seed, report.passed, set(report.variants) == specimen.variants, str(report))


def judge_built_in(name, seed):
    """Variants are not compared, since a built-in setting can make two of them one."""
    rng, specimen = random.Random(seed), RIGHT[name]
    function = specimen.build()
    free = set(inspect.signature(function).parameters) - set(ALGORITHMS[specimen.algorithm].pins)
    fixed = {n: rng.choice(BUILT_IN[n]) for n in BUILT_IN if n in free and rng.random() < 0.6}
    options = specimen.options | {"fixed": fixed | specimen.options.get("fixed", {})}
    if specimen.shape != "targets" and not {"features", "value"} & set(options):
        one_hot = ["one_hot"] * (specimen.shape != "loop")  # a loop would get a state's number
        options["features"] = rng.choice(["dense", "binary", *one_hot])
    rounded = set(BUILT_IN) if rng.random() < 0.5 and "precision" not in options else set()

    @functools.wraps(function)
    def wrapped(**inputs):
        return function(**inputs | {n: float(np.float32(inputs[n])) for n in rounded & {*inputs}})

    seed_global_generators(seed)
    report = tdcheck.check(tdcheck.candidate(specimen.algorithm, **options)(wrapped), seed=seed)
    return Result(name, seed, report.passed, True, f"{options}, rounded: {bool(rounded)}\n{report}")


def measure(seed, count, jobs=1, built_in=False):
    """Check the right implementations in turn, under consecutive seeds."""
    with ProcessPoolExecutor(jobs) as pool:
        results = pool.map(
            judge_built_in if built_in else judge, cycle(RIGHT), range(seed, seed + count)
        )
        return list(tqdm(results, total=count, disable=None))


def table(results):
    lines = [
        "| Shape | Implementations | Checks | In float32 | False alarms | Variants misnamed |",
        "|---|" + "---:|" * 5,
    ]
    shapes = dict.fromkeys(specimen.shape for specimen in RIGHT.values())
    groups = {shape: [r for r in results if RIGHT[r.name].shape == shape] for shape in shapes}
    for name, group in (groups | {"all": results}).items():
        cells = [name, len({result.name for result in group}), len(group)]
        cells += [sum("float32" in result.name for result in group)]
        cells += [sum(not result.passed for result in group)]
        cells += [sum(result.passed and not result.variants_right for result in group)]
        lines.append(f"| {' | '.join(map(str, cells))} |")
    return "\n".join(lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--seed", type=int, default=secrets.randbelow(2**31), help="the first seed")
    parser.add_argument("--built-in", action="store_true")
    arguments = parser.parse_args()
    print(f"Base seed {arguments.seed}\n", flush=True)
    results = measure(arguments.seed, arguments.count, arguments.jobs, arguments.built_in)
    print(table(results))
    for result in results:
        if not (result.passed and result.variants_right):
            print(f"\n{result.name}, seed {result.seed}:\n\n```text\n{result.report}\n```")
    return 0 if all(result.passed for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
