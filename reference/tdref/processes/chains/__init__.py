"""The numerics of Markov chains: who reaches whom, (I − γP)⁻¹, and long-run visits."""

from tdref.processes.chains.certified import UncertifiedError
from tdref.processes.chains.graph import reachable
from tdref.processes.chains.visits import (
    Resolvent,
    discounted_sum,
    require_finite,
    resolvent,
    visit_distribution,
)

__all__ = [
    "Resolvent",
    "UncertifiedError",
    "discounted_sum",
    "reachable",
    "require_finite",
    "resolvent",
    "visit_distribution",
]
