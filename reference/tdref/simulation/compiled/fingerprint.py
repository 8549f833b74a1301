"""What compiled code depends on: the functions that it reaches, and the constants they read."""

from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import cast

import numpy as np

from tdref.simulation.compiled.overloads import OVERLOADS

_LIBRARIES = {"math", "numpy", "numba", "llvmlite"}


def fingerprints(rule: object) -> dict[object, list[str]]:
    """A description of the rule and of each of its helpers, down to the operations."""
    reached: dict[object, None] = dict.fromkeys(OVERLOADS)
    found = {rule: list(describe(rule, reached))}
    for helper in reached.keys() - OVERLOADS.keys() - {rule}:
        found[helper] = list(describe(helper, dict.fromkeys(OVERLOADS)))
    return found


def describe(thing: object, reached: dict[object, None]) -> Iterator[str]:
    """All that the compiled code depends on, as it is loaded now. Notes each function reached."""
    thing = getattr(thing, "_defn", thing)  # an intrinsic's function
    if isinstance(thing, FunctionType):
        yield thing.__qualname__
        if thing not in reached:
            reached[thing] = None
            body = cast(FunctionType, OVERLOADS.get(thing, thing))
            if body is not thing:  # an overload may hand back the function itself
                yield from _describe_code(thing.__code__, {}, reached)
            yield repr(body.__defaults__)
            for cell in body.__closure__ or ():
                yield from describe(cell.cell_contents, reached)
            yield from _describe_code(body.__code__, body.__globals__, reached)
    elif isinstance(thing, type):
        yield f"{thing.__qualname__}{getattr(thing, '_fields', '')}"
    elif isinstance(thing, np.ndarray):
        yield repr(thing.tolist())
    elif isinstance(thing, np.generic | int | float | str | tuple):
        yield repr(thing)


def _describe_code(
    code: CodeType, names: dict[str, object], reached: dict[object, None]
) -> Iterator[str]:
    yield f"{code.co_code.hex()}{code.co_names}"
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _describe_code(constant, names, reached)
        else:
            yield repr(constant)
    for name in code.co_names:
        found = names.get(name)
        if not isinstance(found, ModuleType):
            yield from describe(found, reached)
        elif found.__name__.partition(".")[0] not in _LIBRARIES:
            for attribute in code.co_names:
                yield from describe(vars(found).get(attribute), reached)
