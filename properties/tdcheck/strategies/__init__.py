"""Hypothesis strategies for processes, policies, features, problems and recorded experience.

Each constructs valid cases instead of filtering, from small numbers that shrink to 0 and ±1.
"""

from tdcheck.strategies.code import as_code
from tdcheck.strategies.experience import Recording, recordings
from tdcheck.strategies.features import FEATURE_KINDS, FeatureKind, feature_matrices
from tdcheck.strategies.numbers import discounts, trace_decays, vectors
from tdcheck.strategies.problems import (
    asymmetric_problems,
    divergent_problems,
    off_policy_problems,
    on_policy_problems,
)
from tdcheck.strategies.processes import (
    CHAIN_KINDS,
    POLICY_KINDS,
    ChainKind,
    PolicyKind,
    mdps,
    mrps,
    policies,
)

__all__ = [
    "CHAIN_KINDS",
    "FEATURE_KINDS",
    "POLICY_KINDS",
    "ChainKind",
    "FeatureKind",
    "PolicyKind",
    "Recording",
    "as_code",
    "asymmetric_problems",
    "discounts",
    "divergent_problems",
    "feature_matrices",
    "mdps",
    "mrps",
    "off_policy_problems",
    "on_policy_problems",
    "policies",
    "recordings",
    "trace_decays",
    "vectors",
]
