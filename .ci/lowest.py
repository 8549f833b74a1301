"""Print each declared lower bound as an exact requirement."""

import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
extras = project["optional-dependencies"]
for requirement in project["dependencies"] + [each for extra in extras.values() for each in extra]:
    if ">=" in requirement:
        print(requirement.split(",")[0].replace(">=", "=="))
