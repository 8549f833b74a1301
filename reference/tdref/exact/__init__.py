"""Exact answers: fixed points, objectives, bounds and moments."""

from tdref.exact.basis import feature_matrix
from tdref.exact.solution import Solution, sharp_bound, solve
from tdref.exact.system import NoFixedPointError

__all__ = ["NoFixedPointError", "Solution", "feature_matrix", "sharp_bound", "solve"]
