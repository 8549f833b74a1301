"""Compiling a plain function and all that it calls, with a disk cache that cannot go stale."""

import hashlib
from collections.abc import Callable, Iterator
from threading import Lock
from types import CodeType, FunctionType, ModuleType
from typing import TypeVar, cast

import numba
import numpy as np
from numba.extending import overload, register_jitable

from tdref.simulation.compiled.overloads import OVERLOADS

F = TypeVar("F", bound=Callable[..., object])

# No flag that assumes finite numbers, so divergence shows. The loops allocate nothing, so they
# need no reference counts.
_OPTIONS = {"fastmath": {"contract"}, "error_model": "numpy", "_nrt": False}
_CALLEE = {**_OPTIONS, "forceinline": True, "no_cfunc_wrapper": True}

_LIBRARIES = {"math", "numpy", "numba", "llvmlite"}

_lock = Lock()
_known: set[object] = set()
_loops: dict[tuple[object, ...], object] = {}


def compile_loop(function: F, variant: str) -> F:
    """The function, compiled on first use to run without the interpreter's lock.

    `variant` names the types of its arguments. Each variant has cache files of its own, so that
    processes that compile at the same time cannot mix theirs up.
    """
    assert isinstance(function, FunctionType)
    key = (variant, function.__code__, *(cell.cell_contents for cell in function.__closure__ or ()))
    with _lock:
        if key not in _loops:
            _loops[key] = _compile(function, variant)
    return cast(F, _loops[key])


def _compile(function: FunctionType, variant: str) -> object:
    """Numba's cache notices no change in a callee, so the name carries a digest of them all."""
    reached: dict[object, None] = {}
    description = [variant, repr(_CALLEE), *_describe(function, reached)]
    digest = hashlib.sha256("\n".join(description).encode()).hexdigest()
    for callee in reached.keys() - _known - {function}:
        if callee in OVERLOADS:
            overload(callee, jit_options=_CALLEE, strict=False)(OVERLOADS[callee])
        elif isinstance(callee, FunctionType):
            register_jitable(**_CALLEE)(callee)
        _known.add(callee)
    function.__qualname__ = f"{function.__name__}_{digest[:20]}"
    try:
        loop = numba.njit(function, cache=True, nogil=True, no_cfunc_wrapper=True, **_OPTIONS)
    except RuntimeError:  # nowhere to keep a cache
        return numba.njit(function, nogil=True, no_cfunc_wrapper=True, **_OPTIONS)
    # Numba sets up its whole compiler before it reads the cache, which doubles the time to a first
    # result. These loops use nothing of its runtime, and a miss sets the compiler up anyway.
    cache = loop._cache
    cache.load_overload = getattr(cache, "_load_overload", cache.load_overload)
    return loop


def _describe(thing: object, reached: dict[object, None]) -> Iterator[str]:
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
                yield from _describe(cell.cell_contents, reached)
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
            yield from _describe(found, reached)
        elif found.__name__.partition(".")[0] not in _LIBRARIES:
            for attribute in code.co_names:
                yield from _describe(vars(found).get(attribute), reached)
