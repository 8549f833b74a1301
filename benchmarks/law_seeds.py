"""Run every law under many fresh seeds, and print a Markdown table. Exits with 1 on a failure."""

import argparse
import secrets
import sys
import time

from tqdm import tqdm

from tdcheck.laws import LAWS, run_law


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("laws", nargs="*", default=list(LAWS), help="default: all")
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--first", type=int, default=secrets.randbits(31), help="default: fresh")
    parser.add_argument("--effort", choices=["quick", "standard", "thorough"], default="standard")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.seeds)

    print(f"Seeds {seeds[0]} to {seeds[-1]}, {options.effort} effort.\n")
    print("| Law | Problems | Failed seeds | CPU ms for each seed |\n|---|--:|--:|--:|")
    problems, failures, began = 0, 0, time.process_time()
    for id in options.laws:
        start = time.process_time()
        progress = tqdm(seeds, desc=id, leave=False, disable=None)
        results = {seed: run_law(id, seed, options.effort) for seed in progress}
        failed = {seed: result for seed, result in results.items() if not result.passed}
        for seed, result in failed.items():
            print(f"{id}, seed {seed}: {result.message}\n{result.code}\n", file=sys.stderr)
        count = sum(result.examples for result in results.values())
        milliseconds = 1000 * (time.process_time() - start) / len(seeds)
        print(f"| `{id}` | {count:,} | {len(failed)} | {milliseconds:.0f} |", flush=True)
        problems, failures = problems + count, failures + len(failed)
    milliseconds = 1000 * (time.process_time() - began) / len(seeds)
    print(f"| all | {problems:,} | {failures} | {milliseconds:.0f} |")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
