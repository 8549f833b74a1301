"""The small numbers that every case is built from, and the arguments that choose among them."""

from collections.abc import Sequence
from typing import TypeAlias, TypeVar

import numpy as np
from hypothesis import strategies as st
from numpy.typing import ArrayLike

from tdref.arguments import count
from tdref.arrays import Indices, Matrix, Vector

T = TypeVar("T")
Kind = TypeVar("Kind", bound=str)

Given: TypeAlias = T | st.SearchStrategy[T]
"""An argument that is either a value or a strategy for one."""

# Simplest first. Each is exact in float32, and so are their short sums and products.
_NUMBERS = np.array([0, 1, -1, 2, -2, 3, -3, 0.5, -0.5, 1.5, -1.5, 2.5, -2.5, 0.25, -0.25, 0.75])
_SIDE = 8  # tables up to this size shrink entry by entry; larger ones come from a drawn seed

_ROW = st.binary(min_size=_SIDE, max_size=_SIDE)
SEEDS = st.binary(min_size=8, max_size=8).map(int.from_bytes)


def digits(draw: st.DrawFn, rows: int, columns: int, base: int) -> Indices:
    """A table of whole numbers below `base`, which shrink to 0.

    A row is one draw of fixed length, which is quick and survives a change in the table's width.
    """
    if max(rows, columns) > _SIDE:
        return np.random.default_rng(draw(SEEDS)).integers(base, size=(rows, columns))
    table = np.frombuffer(b"".join([draw(_ROW) for _ in range(rows)]), np.uint8)
    return table.reshape(rows, _SIDE)[:, :columns].astype(np.intp) % base


def numbers(draw: st.DrawFn, rows: int, columns: int) -> Matrix:
    """A table of quarters between −3 and 3."""
    return _NUMBERS[digits(draw, rows, columns, len(_NUMBERS))]


def drawn(draw: st.DrawFn, given: Given[T]) -> T:
    return draw(given) if isinstance(given, st.SearchStrategy) else given


def chosen(name: str, kinds: Kind | Sequence[Kind], known: Sequence[Kind]) -> list[Kind]:
    """The kinds asked for, as a list, in the order in which they shrink."""
    asked = [kinds] if isinstance(kinds, str) else list(kinds)
    if not asked or not set(asked) <= set(known):
        raise ValueError(f"{name} is {kinds!r}. Pass one or more of {', '.join(known)}.")
    return [kind for kind in known if kind in asked]


def normalised(weights: ArrayLike) -> Matrix:
    """Each row divided by its sum."""
    table = np.asarray(weights, dtype=np.float64)
    shares: Matrix = table / table.sum(axis=-1, keepdims=True)
    return shares


@st.composite
def vectors(draw: st.DrawFn, size: int) -> Vector:
    """Vectors of quarters between −3 and 3, such as weights or rewards."""
    return numbers(draw, 1, count("size", size)).ravel()


def discounts(*, zero: bool = True, one: bool = False) -> st.SearchStrategy[float]:
    """Values of γ from 0 to 0.999, or to 1, which only episodic processes can take."""
    return st.sampled_from([0.5, 0.75, 0.9, 0.25, 0.99, 0.999] + [0.0] * zero + [1.0] * one)


def trace_decays() -> st.SearchStrategy[float]:
    """Values of λ from 0 to 1."""
    return st.sampled_from([0.0, 0.5, 1.0, 0.25, 0.75, 0.9])
