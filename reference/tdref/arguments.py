"""Turn arguments as people write them into clean arrays and numbers, or say what is wrong."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from tdref.arrays import Array, Flags, Indices

Shape = tuple[int, ...]


def numbers(
    name: str, value: ArrayLike, shape: Shape | None = None, unread: Flags | None = None
) -> Array:
    """Finite float64 numbers. Entries marked `unread` may hold anything, and come back as 0."""
    array = _shaped(name, value, shape)
    if unread is not None:
        array = np.where(unread, 0.0, array)
    _require(name, array, np.isfinite(array), "finite numbers")
    return array


def flags(name: str, value: ArrayLike, shape: Shape) -> Flags:
    """Booleans, which may be written as 0 and 1."""
    if isinstance(value, np.ndarray) and value.dtype == bool and value.shape == shape:
        return value
    array = _shaped(name, value, shape)
    _require(name, array, (array == 0) | (array == 1), "booleans, or 0 and 1")
    return array.astype(bool)


def indices(name: str, value: ArrayLike, shape: Shape, size: int) -> Indices:
    """Whole numbers from 0 to `size` − 1."""
    array = _shaped(name, value, shape)
    valid = (array >= 0) & (array < size) & (array == np.floor(array))
    _require(name, array, valid, f"whole numbers from 0 to {size - 1}")
    return array.astype(np.intp)


def unit_interval(name: str, value: float) -> float:
    if not 0 <= _scalar(name, value) <= 1:
        raise ValueError(f"{name} is {value}. Pass a number from 0 to 1.")
    return float(value)


def step_size(name: str, value: float) -> float:
    if not 0 <= _scalar(name, value) < np.inf:
        raise ValueError(f"{name} is {value}. Pass a finite step size of at least 0.")
    return float(value)


def count(name: str, value: object, least: int = 1) -> int:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} is {value!r}. Pass a whole number of at least {least}.")
    return int(value)


def _scalar(name: str, value: float) -> float:
    if not hasattr(value, "__float__") or np.ndim(value) > 0:
        raise ValueError(f"{name} is {value!r}. Pass one number.")
    return float(value)


def _shaped(name: str, value: ArrayLike, shape: Shape | None) -> Array:
    try:
        array = np.asarray(value, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a rectangular array of numbers: {error}") from None
    if shape is not None and array.shape != shape:
        raise ValueError(f"{name} has shape {array.shape}. Pass an array of shape {shape}.")
    return array


def _require(name: str, array: Array, valid: Flags, remedy: str) -> None:
    if np.count_nonzero(valid) < valid.size:
        where = np.argwhere(~valid)[0].tolist()
        raise ValueError(f"{name}{where or ''} is {array[tuple(where)]}. Pass {remedy}.")
