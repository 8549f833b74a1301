"""An account of what some code computes: an algorithm, and the ways in which it departs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tdcheck.cases.case import Case
from tdcheck.models.alteration import Alteration
from tdcheck.models.catalogue import Algorithm
from tdcheck.models.online import replayed
from tdcheck.models.tape import Formula, Tape, Undefined
from tdref import Approximator
from tdref.arrays import Array

MOST_STEPS = 3000  # over all the outcomes of one case
Choices = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Account:
    algorithm: Algorithm
    variants: tuple[Alteration, ...] = ()
    faults: tuple[Alteration, ...] = ()

    @property
    def variant_ids(self) -> set[str]:
        return {each.id for each in self.variants if each.id}

    def tape(self, case: Case, approximator: Approximator, choices: Choices = ()) -> Tape:
        if any(getattr(case, name) != value for name, value in self.algorithm.pins.items()):
            case = case.but(**self.algorithm.pins)
        if "off-policy" not in self.algorithm.traits:
            case = case.but(rho=np.ones_like(case.rho)) if (case.rho != 1).any() else case
        tape = Tape(case, Formula(**self.algorithm.parts), approximator)
        remaining = iter(choices)
        tape.choose = lambda ways: next(remaining, 0)
        for alteration in sorted(self.variants + self.faults, key=lambda each: each.stage):
            alteration.edit(tape)
        return tape

    def run(self, tape: Tape) -> Array:
        try:
            result = (self.algorithm.model or replayed(self.algorithm.id))(tape)
        except np.linalg.LinAlgError:
            result = np.full_like(tape.w, np.nan)
        return np.asarray(tape.formula.whole_result(result))

    def outcomes(self, case: Case, approximator: Approximator) -> Iterator[tuple[Choices, Array]]:
        """The result for each way in which unobservable events may have gone, likeliest first."""
        choices: Choices = ()
        for _ in range(1 + MOST_STEPS // len(case)):
            tape = self.tape(case, approximator, choices)
            forks = _record_forks(tape)
            yield choices, self.run(tape)
            while forks and forks[-1][0] + 1 == forks[-1][1]:
                forks.pop()
            if not forks:
                return
            choices = (*(taken for taken, _ in forks[:-1]), forks[-1][0] + 1)
        raise Undefined


def _record_forks(tape: Tape) -> list[tuple[int, int]]:
    """A list that the run will fill with each choice taken, and how many ways there were."""
    forks: list[tuple[int, int]] = []
    choose = tape.choose

    def recorded(ways: int) -> int:
        forks.append((choose(ways), ways))
        return forks[-1][0]

    tape.choose = recorded
    return forks
