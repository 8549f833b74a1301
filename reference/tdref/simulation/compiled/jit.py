"""Compiling a plain function and all that it calls, with a disk cache that cannot go stale."""

import hashlib
from collections.abc import Callable
from threading import Lock
from types import FunctionType
from typing import TypeVar, cast

import numba
from numba.core.registry import cpu_target
from numba.extending import overload, register_jitable

from tdref.simulation.compiled.fingerprint import describe, fingerprints
from tdref.simulation.compiled.overloads import OVERLOADS

F = TypeVar("F", bound=Callable[..., object])

# No flag that assumes finite numbers, so divergence shows. The loops allocate nothing, so they
# need no reference counts.
_OPTIONS = {"fastmath": {"contract"}, "error_model": "numpy", "_nrt": False}
_CALLEE = {**_OPTIONS, "forceinline": True, "no_cfunc_wrapper": True}

_lock = Lock()
_known: set[object] = set()
_fingerprints: dict[object, list[str]] = {}
_loops: dict[tuple[object, ...], object] = {}


def compile_loop(function: F, variant: str) -> F:
    """The function, compiled on first use to run without the interpreter's lock.

    `variant` names the types of its arguments. Each variant has cache files of its own, so that
    processes that compile at the same time cannot mix theirs up.
    """
    assert isinstance(function, FunctionType)
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    key = (variant, function.__code__, *enclosed)
    with _lock:
        for rule in filter(callable, enclosed):
            _forget_what_changed(rule)
        if key not in _loops:
            _loops[key] = _compile(function, variant)
    return cast(F, _loops[key])


def _forget_what_changed(rule: object) -> None:
    """Numba freezes the globals that a function reads, and a notebook may rebind them."""
    for function, now in fingerprints(rule).items():
        if _fingerprints.setdefault(function, now) != now:
            _loops.clear()
            cpu_target.typing_context.refresh()
            for template in cpu_target.typing_context.resolve_value_type(function).templates:
                template._impl_cache.clear()
            _fingerprints[function] = now


def _compile(function: FunctionType, variant: str) -> object:
    """Numba's cache notices no change in a callee, so the name carries a digest of them all."""
    reached: dict[object, None] = {}
    description = [variant, repr(_CALLEE), *describe(function, reached)]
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
