"""Recorded episodes, as the prediction algorithms and the targets read them."""

from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st

from tdcheck.strategies.features import independent
from tdcheck.strategies.numbers import digits, numbers
from tdref import Transition
from tdref.arrays import Vector

_ENDINGS = [(True, False), (False, True), (True, True)]
_RATIOS = [1.0, 0.5, 2.0, 0.0, 1.5, 0.25]


@dataclass(frozen=True, eq=False)
class Recording:
    """Episodes to learn from, and the weights to start with."""

    episodes: list[list[Transition]]
    w0: Vector

    @property
    def steps(self) -> list[Transition]:
        return [step for episode in self.episodes for step in episode]


@st.composite
def recordings(draw: st.DrawFn, *, off_policy: bool = False, truncation: bool = True) -> Recording:
    """One to three episodes of one to five steps, among four states, so that states recur.

    Each episode ends with a flag set, and a terminal `x_next` is a state's features, not zero.
    """
    d = draw(st.integers(1, 3))
    X = independent(numbers(draw, 4, d))
    episodes = []
    for _ in range(draw(st.integers(1, 3))):
        length = draw(st.integers(1, 5))
        ending = draw(st.sampled_from(_ENDINGS)) if truncation else _ENDINGS[0]
        xs, rewards = X[digits(draw, 1, length + 1, 4)[0]], numbers(draw, 1, length)[0].tolist()
        ratios = digits(draw, 1, length, len(_RATIOS))[0] if off_policy else np.zeros(length, int)
        flags = [(False, False)] * (length - 1) + [ending]
        episodes.append(
            [
                Transition(xs[t], rewards[t], xs[t + 1], *flags[t], _RATIOS[ratios[t]])
                for t in range(length)
            ]
        )
    return Recording(episodes, numbers(draw, 1, d)[0])
