"""What a rule is given besides a step: the arrays that it updates, and its settings."""

from typing import NamedTuple

from tdref.algorithms.operations import clear
from tdref.approximators import Approximator
from tdref.arrays import Matrix, Vector


class Memory(NamedTuple):
    """All that a learner remembers. What its rule does not use is empty."""

    w: Vector  # the weights
    z: Vector  # the trace, which lasts one episode
    carry: Vector  # one number handed from step to step, which lasts one episode
    h: Vector  # secondary weights
    A: Matrix  # least squares: the matrix,
    b: Vector  # and vectors of the same size
    u: Vector
    spare: Vector


class Settings(NamedTuple):
    """The hyperparameters at one step. No approximator means the linear one."""

    alpha: float
    beta: float
    gamma: float
    lam: float
    approximator: Approximator | None


def restart(m: Memory, ended: bool) -> None:
    """Forget what lasts one episode, if the episode has ended."""
    clear(m.z, ended)
    clear(m.carry, ended)
