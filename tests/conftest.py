import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
HEADER = "import os, signal, sys, time\nimport numpy as np\nimport tdcheck\n"


class Project:
    """A user's folder, with the command line run inside it."""

    def __init__(self, folder):
        self.folder = folder

    def write(self, name, *sources):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(HEADER + "\n".join(map(textwrap.dedent, sources)), encoding="utf-8")
        return path

    def python(self, *arguments, **options):
        options = {"capture_output": True, "encoding": "utf-8", "timeout": 300} | options
        return subprocess.run([sys.executable, *map(str, arguments)], cwd=self.folder, **options)

    def tdcheck(self, *arguments, **options):
        return self.python("-P", "-m", "tdcheck", *arguments, **options)

    def files(self):
        return sorted(path.relative_to(self.folder).as_posix() for path in self.folder.rglob("*"))


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
