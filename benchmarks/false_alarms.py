"""How often the checker fails right code, each check under a seed of its own.

python -m benchmarks.false_alarms [--count N] [--jobs N] [--seed N]
"""

import argparse
import os
import secrets
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import cycle

from tqdm import tqdm

from tests.zoo.right import RIGHT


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


def measure(seed, count, jobs=1):
    """Check the right implementations in turn, under consecutive seeds."""
    with ProcessPoolExecutor(jobs) as pool:
        results = pool.map(judge, cycle(RIGHT), range(seed, seed + count))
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
    arguments = parser.parse_args()
    print(f"Base seed {arguments.seed}\n", flush=True)
    results = measure(arguments.seed, arguments.count, arguments.jobs)
    print(table(results))
    for result in results:
        if not (result.passed and result.variants_right):
            print(f"\n{result.name}, seed {result.seed}:\n\n```text\n{result.report}\n```")
    return 0 if all(result.passed for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
