"""The families of problems that several laws share."""

from hypothesis import strategies as st

from tdcheck.strategies import CHAIN_KINDS, FeatureKind, off_policy_problems, on_policy_problems
from tdcheck.strategies.features import Features
from tdcheck.strategies.processes import Chains
from tdref.problems import Problem

INDEPENDENT: tuple[FeatureKind, ...] = ("dense", "aggregated", "tabular")

WELL_SCALED: tuple[FeatureKind, ...] = (*INDEPENDENT, "rank_deficient")
"""For laws that take steps: no one step size suits columns that are 2⁴⁶ apart."""


def small_problems(features: Features, chains: Chains = CHAIN_KINDS) -> st.SearchStrategy[Problem]:
    """On-policy and off-policy problems with few enough transitions to try each many times."""
    on_policy = on_policy_problems(chains, features, n_states=st.integers(2, 4))
    return on_policy | off_policy_problems(chains, features, n_states=st.integers(2, 3))
