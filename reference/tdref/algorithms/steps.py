"""Experience: what an environment reports, and the form in which the rules read it."""

from typing import NamedTuple

from tdref.algorithms.operations import choose
from tdref.arrays import Vector


class Transition(NamedTuple):
    """One step of experience. If both flags are set, termination wins.

    `rho` is the importance ratio π(a|s)/b(a|s) of the action taken.
    """

    x: Vector
    reward: float
    x_next: Vector
    terminated: bool = False
    truncated: bool = False
    rho: float = 1.0


class Step(NamedTuple):
    """A transition, or several in a row, whose target is reward + discount·v̂(x_next).

    One transition's discount is γ, or 0 on termination. Truncation does not change it.
    """

    x: Vector
    reward: float
    discount: float
    x_next: Vector
    rho: float


def join(first: Step, rest: Step) -> Step:
    """Consecutive steps as one: (R₁ + γ₁R₂) + γ₁γ₂·v̂(x″), with ratio ρ₁ρ₂ unless γ₁ is 0."""
    reward = first.reward + first.discount * rest.reward
    rho = first.rho * choose(first.discount == 0, 1.0, rest.rho)
    return Step(first.x, reward, first.discount * rest.discount, rest.x_next, rho)
