"""The named examples. Each is a function that returns a small frozen problem."""

from tdref.problems.continuing import five_cycle, sticky_two_state, three_cycle, two_cycle
from tdref.problems.counterexamples import (
    Spiral,
    baird,
    emphatic_two_state,
    kolter,
    sarsa_chattering,
    spiral,
    w_to_2w,
)
from tdref.problems.episodic import (
    a_split,
    boyan,
    line,
    random_walk,
    random_walk_19,
    random_walk_1000,
)
from tdref.problems.problem import ControlProblem, Problem

__all__ = [
    "ControlProblem",
    "Problem",
    "Spiral",
    "a_split",
    "baird",
    "boyan",
    "emphatic_two_state",
    "five_cycle",
    "kolter",
    "line",
    "random_walk",
    "random_walk_19",
    "random_walk_1000",
    "sarsa_chattering",
    "spiral",
    "sticky_two_state",
    "three_cycle",
    "two_cycle",
    "w_to_2w",
]
