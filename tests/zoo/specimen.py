"""An implementation kept as source text, so that it can be edited and mutated."""

import ast
import inspect
import random
import re
import sys
from dataclasses import dataclass, replace

import numpy as np

import tdcheck


def seed_global_generators(seed):
    """Some specimens explore with them."""
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002


@dataclass(frozen=True)
class Specimen:
    """A function and its helpers, with the arguments that its author gives to `candidate`."""

    module: str
    function: str
    source: str
    algorithm: str
    options: dict
    variants: frozenset

    @property
    def shape(self):
        return self.module.rpartition(".")[2]

    @property
    def name(self):
        return f"{self.shape}.{self.function}"

    def build(self):
        """A fresh copy of the function, with no state from earlier calls."""
        namespace = dict(vars(sys.modules[self.module]))
        exec(compile(self.source, f"<{self.name}>", "exec"), namespace)
        return namespace[self.function]

    def check(self, seed, **settings):
        seed_global_generators(seed)
        marked = tdcheck.candidate(self.algorithm, **self.options)(self.build())
        return tdcheck.check(marked, seed=seed, **settings)

    def edited(self, changes):
        """Replace each key, which must occur once, by its value. Indentation follows the code."""
        source = self.source
        for old, new in changes.items():
            pattern = r"\n *".join(re.escape(line) for line in old.split("\n"))
            matches = list(re.finditer(pattern, source))
            if len(matches) != 1:
                raise LookupError(f"{old!r} occurs {len(matches)} times in {self.name}")
            before, after = source[: matches[0].start()], source[matches[0].end() :]
            line = before.rpartition("\n")[2]
            indent = line[: len(line) - len(line.lstrip())]
            source = before + new.replace("\n", "\n" + indent) + after
        return replace(self, source=source)


def right(algorithm, *variants, **options):
    """Turn a function into a specimen that must pass, with exactly these variants named."""

    def collect(function):
        source = "\n\n".join(_sources(function))
        return Specimen(
            function.__module__, function.__name__, source, algorithm, options, frozenset(variants)
        )

    return collect


def _sources(function):
    """The helpers that a function calls in its own module, then the function, undecorated."""
    source = inspect.getsource(function)
    source = source[re.search("^def ", source, re.MULTILINE).start() :]
    names = {node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)}
    used = [function.__globals__.get(name) for name in sorted(names)]
    helpers = [f for f in used if inspect.isfunction(f) and f.__module__ == function.__module__]
    return [*dict.fromkeys(text for helper in helpers for text in _sources(helper)), source]
