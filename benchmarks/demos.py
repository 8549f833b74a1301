"""The time of each demonstration at its defaults, picture included, and of all twelve.

python benchmarks/demos.py

A first, untimed process fills Numba's cache. The timed one loads from it, as a user's would.
"""

import subprocess
import sys
import tempfile
import time

from tdcheck.demos import DEMOS

TARGET = 60


def main():
    with tempfile.TemporaryDirectory() as folder:
        warm_up = [sys.executable, "-m", "tdcheck", "demo", "all", "--out", folder]
        subprocess.run(warm_up, check=True, stdout=subprocess.DEVNULL)

    print("| Demo | Seconds | CPU seconds |\n|---|--:|--:|")
    wall_total = cpu_total = 0.0
    for name, demo in DEMOS.items():
        wall, cpu = time.perf_counter(), time.process_time()
        demo.load()().figure.encoded("png")
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        wall_total, cpu_total = wall_total + wall, cpu_total + cpu
        print(f"| `{name}` | {wall:.1f} | {cpu:.1f} |", flush=True)
    print(f"| all twelve (target: under {TARGET}) | {wall_total:.1f} | {cpu_total:.1f} |")


if __name__ == "__main__":
    main()
