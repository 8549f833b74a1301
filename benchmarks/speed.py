"""Every table of speed in docs/measurements.md, one after another. Run it on a quiet machine.

python benchmarks/speed.py
"""

import subprocess
import sys
from pathlib import Path

for name in ("simulate", "solve", "peers", "interfaces", "gym_learners", "demos"):
    print(f"\n## {name}\n", flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
