"""Finite reward and decision processes: frozen, and validated when built."""

from tdref.processes.chains import UncertifiedError
from tdref.processes.matrices import TooLargeError, dense
from tdref.processes.mdp import MDP, OffPolicy, Process
from tdref.processes.mrp import MRP
from tdref.processes.outcomes import END, Outcomes
from tdref.processes.policies import greedy_policy, uniform_policy

__all__ = [
    "END",
    "MDP",
    "MRP",
    "OffPolicy",
    "Outcomes",
    "Process",
    "TooLargeError",
    "UncertifiedError",
    "dense",
    "greedy_policy",
    "uniform_policy",
]
