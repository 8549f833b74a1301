"""Tile coding: overlapping grids, with one active feature in each."""

import math

import numpy as np
from numpy.typing import ArrayLike

from tdref.approximators.features import Box, limited
from tdref.approximators.sparse import SparseVector
from tdref.arguments import count
from tdref.arrays import Indices, Matrix, Vector


def active_tiles(
    point: Vector,
    low: Vector,
    scale: Vector,
    tiles: Vector,
    offsets: Matrix,
    strides: Indices,
    out: Indices | list[int],
) -> None:
    """Write into `out` the number of the tile that holds `point`, for each tiling.

    `strides[k]` is the number of tiles in a tiling's first k dimensions. A point outside the
    box counts as the nearest one inside. These are plain loops, which Numba compiles unchanged.
    """
    size = strides[len(point)]
    for tiling in range(len(out)):
        out[tiling] = tiling * size
    for k in range(len(point)):
        stride, position = strides[k], min(max((point[k] - low[k]) * scale[k], 0.0), tiles[k])
        for tiling in range(len(out)):
            out[tiling] += stride * int(position + offsets[tiling][k])


class TileCoder:
    """Binary features of a point in the box from `low` to `high`, one active in each tiling.

    `tiles` grid cells span each dimension (one number, or one for each), plus one more to cover
    the shift. Tiling t is shifted by t·(1, 3, 5, ...)/`tilings` of a tile, which avoids the
    diagonal artefacts of equal shifts. Nothing is hashed. Sutton & Barto (2018), section 9.5.4.
    """

    def __init__(
        self, low: ArrayLike, high: ArrayLike, tiles: ArrayLike = 8, tilings: int = 8
    ) -> None:
        self._box = Box(low, high)
        self.low = self._box.low
        cells = [count("tiles", each) for each in np.ravel(tiles).tolist()]
        if len(cells) == 1:
            cells *= len(self.low)
        if len(cells) != len(self.low):
            raise ValueError(f"tiles is {cells}. Pass one number, or {len(self.low)} of them.")
        self.tilings = count("tilings", tilings)
        self.size = limited(self.tilings * math.prod(n + 1 for n in cells), "tiles or tilings")
        self.tiles = np.array(cells, np.float64)
        self.scale = self.tiles / self._box.width
        self.strides = np.cumprod([1, *(n + 1 for n in cells)], dtype=np.intp)
        shifts = np.outer(np.arange(self.tilings), 2 * np.arange(len(cells)) + 1)
        self.offsets = shifts % self.tilings / self.tilings
        self._ones = np.ones(self.tilings)
        self._ones.flags.writeable = False
        # Plain loops run several times faster over lists than over arrays.
        grid = self.low, self.scale, self.tiles, self.offsets, self.strides
        self._grid = [array.tolist() for array in grid]

    def __call__(self, point: ArrayLike) -> SparseVector:
        active = [0] * self.tilings
        low, scale, tiles, offsets, strides = self._grid
        active_tiles(self._box.point(point).tolist(), low, scale, tiles, offsets, strides, active)
        return SparseVector(np.array(active), self._ones, self.size)
