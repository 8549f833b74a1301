"""Vectors that store only their active entries."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import DTypeLike

from tdref.arrays import Indices, Vector


@dataclass(slots=True, eq=False)
class SparseVector:
    """A vector of length `size` that holds `values` at the distinct `indices`, and 0 elsewhere."""

    indices: Indices
    values: Vector
    size: int

    def dot(self, w: Vector) -> float:
        return float(self.values.dot(w[self.indices]))

    def __len__(self) -> int:
        return self.size

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Vector:
        dense = np.zeros(self.size, dtype)
        dense[self.indices] = self.values
        return dense


class SparseTrace(SparseVector):
    """An eligibility trace of sparse features: it stores the entries used since it was cleared."""

    ndim = 1

    def __init__(self, size: int) -> None:
        super().__init__(np.zeros(0, np.intp), np.zeros(0), size)
        self._slots = np.full(size, -1)  # where each index is stored

    def __getitem__(self, where: Indices) -> Vector:
        slots = self._stored(where)
        return self.values[slots]

    def __setitem__(self, where: Indices, values: Vector) -> None:
        slots = self._stored(where)
        self.values[slots] = values

    def __imul__(self, factor: float) -> Self:
        self.values *= factor
        return self

    def clear(self) -> None:
        self._slots[self.indices] = -1
        self.indices, self.values = self.indices[:0], self.values[:0]

    def _stored(self, where: Indices) -> Indices:
        new = where[self._slots[where] < 0]
        if len(new):
            self._slots[new] = np.arange(len(self.indices), len(self.indices) + len(new))
            self.indices = np.concatenate([self.indices, new])
            self.values = np.concatenate([self.values, np.zeros(len(new))])
        return self._slots[where]
