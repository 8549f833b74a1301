"""Value functions, and the features that they are built on."""

from tdref.approximators.features import Aggregation, Fourier, OneHot, Polynomial
from tdref.approximators.linear import LINEAR, Approximator, Linear, Network
from tdref.approximators.mlp import MLP
from tdref.approximators.sparse import SparseVector
from tdref.approximators.tiles import TileCoder

__all__ = [
    "LINEAR",
    "MLP",
    "Aggregation",
    "Approximator",
    "Fourier",
    "Linear",
    "Network",
    "OneHot",
    "Polynomial",
    "SparseVector",
    "TileCoder",
]
