"""The choice between Numba and plain NumPy, and what follows from it."""

from collections.abc import Callable
from importlib import import_module
from typing import TypeVar

from tdref.algorithms.memory import Memory

F = TypeVar("F", bound=Callable[..., object])


def use_numba(compiled: bool | None) -> bool:
    """Yes if asked for, no if declined, and otherwise whenever it can be imported."""
    if compiled is None or compiled:
        try:
            return not import_module("numba").config.DISABLE_JIT
        except ImportError as error:
            if compiled:
                raise ImportError(
                    "compiled is True, but Numba cannot be imported. "
                    "Install tdcheck[fast], or leave compiled out."
                ) from error
    return False


def prepared(function: F, compiled: bool, variant: str = "") -> F:
    """The function as it is, or compiled for arguments of the types that `variant` names."""
    if not compiled:
        return function
    from tdref.simulation.compiled import compile_loop

    return compile_loop(function, variant)


def padded(d: int, compiled: bool) -> int:
    """The length at which vectors are stored: whole SIMD registers, for compiled code."""
    lanes = 1 if not compiled else 4 if d <= 4 else 8 if d <= 16 else 32
    return -(-d // lanes) * lanes


def suited(memory: Memory, sparse: bool, compiled: bool) -> Memory:
    """Compiled code keeps the trace of sparse features sparse, unless a matrix needs it dense."""
    if not (compiled and sparse and memory.z.size and not memory.A.size):
        return memory
    from tdref.simulation.compiled import sparse_traces

    return memory._replace(z=sparse_traces(*memory.z.shape))
