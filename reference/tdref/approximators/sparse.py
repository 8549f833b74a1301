"""A feature vector that stores only its active entries."""

from dataclasses import dataclass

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
