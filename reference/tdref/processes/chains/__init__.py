"""The numerics of Markov chains: who reaches whom, (I − γP)⁻¹, and long-run visits."""

from tdref.processes.chains.graph import reachable
from tdref.processes.chains.visits import Resolvent, resolvent, visit_distribution

__all__ = ["Resolvent", "reachable", "resolvent", "visit_distribution"]
