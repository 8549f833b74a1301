"""Exact answers: fixed points, objectives, bounds and moments."""

from tdref.exact.basis import feature_matrix
from tdref.exact.bounds import scherrer_factor, worst_rewards
from tdref.exact.limits import emphasis, emphatic, least_bellman_error, least_td_error
from tdref.exact.moments import Moments, weight_moments
from tdref.exact.optimal import optimal_action_values
from tdref.exact.solution import Solution, sharp_bound, solve
from tdref.exact.system import NoFixedPointError

__all__ = [
    "Moments",
    "NoFixedPointError",
    "Solution",
    "emphasis",
    "emphatic",
    "feature_matrix",
    "least_bellman_error",
    "least_td_error",
    "optimal_action_values",
    "scherrer_factor",
    "sharp_bound",
    "solve",
    "weight_moments",
    "worst_rewards",
]
