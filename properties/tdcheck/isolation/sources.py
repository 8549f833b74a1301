"""Finding users' functions in their files and modules. This runs in a worker."""

import importlib
import inspect
import sys
import traceback
import types
from collections.abc import Callable
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Any

from tdcheck.errors import UsageError, unknown
from tdcheck.options import options_of


def candidate_names(source: str, undecorated: bool) -> list[str]:
    """The candidates in a source; or, if `undecorated`, its one public function."""
    module = load(source)
    if undecorated:
        own = [
            name
            for name, value in vars(module).items()
            if inspect.isfunction(value) and value.__module__ == module.__name__ and name[0] != "_"
        ]
        if len(own) != 1:
            raise UsageError(
                f"say which function: {source}:NAME. It has: {', '.join(own) or 'none'}."
            )
        return own
    marked = [(name, value) for name, value in vars(module).items() if options_of(value)]
    return list({id(value): name for name, value in reversed(marked)}.values())[::-1]


def find(source: str, name: str) -> Callable[..., Any]:
    module = load(source)
    try:
        function: Callable[..., Any] = attrgetter(name)(module)
    except AttributeError:
        raise UsageError(f"in {source}: {unknown('function', name, vars(module))}") from None
    if not callable(function):
        raise UsageError(f"{name} in {source} is not a function.")
    return function


@cache
def load(source: str) -> types.ModuleType:
    path = Path(source)
    is_file = path.suffix == ".py" or len(path.parts) > 1 or path.is_file()
    if is_file and not path.is_file():
        raise UsageError(f"there is no file {source}.")
    sys.argv[:] = [source]
    sys.path.append(str(Path.cwd()))
    was, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        return _run_file(path.resolve()) if is_file else importlib.import_module(source)
    except BaseException as error:
        said = "".join(traceback.format_exception_only(error)).strip()
        lines = [
            f.lineno for f in traceback.extract_tb(error.__traceback__) if f.name == "<module>"
        ]
        advice = ' Put scripts under `if __name__ == "__main__":`.' * isinstance(error, SystemExit)
        place = f" at line {lines[0]}" if lines else ""
        raise UsageError(f"importing {source} failed{place}: {said}{advice}") from None
    finally:
        sys.dont_write_bytecode = was


def _run_file(path: Path) -> types.ModuleType:
    """As Python would run it, beside its siblings, and inside its package if it has one."""
    package: list[str] = []
    root = path.parent
    while (root / "__init__.py").is_file() and root.name.isidentifier():
        package, root = [root.name, *package], root.parent
    if package:
        sys.path.insert(0, str(root))
        sys.path.append(str(path.parent))
        parent = importlib.import_module(".".join(package))
    else:
        sys.path.insert(0, str(path.parent))
    name = ".".join([*package, path.stem])
    if package and (path.stem == "__init__" or name in sys.modules):
        return sys.modules.get(name, parent)
    module = types.ModuleType(f"{name}_checked" if name in sys.modules else name)
    module.__file__, module.__package__ = str(path), ".".join(package)
    sys.modules[module.__name__] = module
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    return module
