"""Whether an account of a candidate explains what it returned."""

import math
from dataclasses import dataclass, field
from enum import Enum

import numpy as np

import tdref
from tdcheck.cases.case import Case
from tdcheck.cases.draw import SHORT
from tdcheck.checking import tolerance
from tdcheck.checking.candidate import Candidate
from tdcheck.checking.observer import Observation
from tdcheck.models.account import Account, Choices
from tdcheck.models.numeric import NumericValue
from tdcheck.models.tape import Raises, Undefined
from tdcheck.shapes.shape import Answer
from tdref.arrays import Array

OVERFLOW = 1e30  # beyond this, float32 code may rightly return infinity
SHAKES, MARGIN = 8, 16  # a result may differ by 16 times the widest of 8 disturbed runs
FALSE_ALARM = 1e-10  # for one comparison
FAR_OFF = 2.0**-5  # of the weights
SMALLEST_SHAKE = 2.0**-48  # clear of the model's own rounding, yet small enough to act linearly


class Fit(Enum):
    MATCHES = "matches"
    DIFFERS = "differs"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Ruling:
    fit: Fit
    expected: Array | None = None
    choices: Choices = ()


@dataclass(frozen=True)
class Judge:
    """`hasty` rejects gross differences unexamined: good for a search, never to convict."""

    candidate: Candidate
    approximator: tdref.Approximator
    roundoff: float
    hasty: bool = False
    _rulings: dict[tuple[Account, Observation], Ruling] = field(default_factory=dict, init=False)

    def __call__(self, account: Account, observation: Observation) -> Ruling:
        if (account, observation) not in self._rulings:
            answer = None if observation.mishap else observation.answer
            ruling = self._rule(account, answer) if answer else Ruling(Fit.UNDECIDED)
            self._rulings[account, observation] = ruling
        return self._rulings[account, observation]

    def refutes(self, account: Account, observation: Observation) -> bool:
        return self(account, observation).fit is Fit.DIFFERS

    def foresees_mishap(self, account: Account, observation: Observation) -> bool:
        """Whether code that follows the account would raise or overflow on this case too."""
        met = observation.mishap.met if observation.mishap else None
        case = observation.answer.case if observation.answer else met or observation.case
        try:
            if self.candidate.domain.has("least-squares") and self._may_divide_by_zero(
                account, case
            ):
                return True
            return not abs(account.run(account.tape(case, self.approximator))).max() < OVERFLOW
        except Undefined as reason:
            return isinstance(reason, Raises)

    def allowance(self, answer: Answer, expected: Array) -> float:
        """The tolerance that needs no further runs: rounding that is not amplified."""
        case, domain = answer.case, self.candidate.domain
        size = tolerance.size_of_terms(case, expected, domain)
        return self.roundoff * tolerance.accumulated(case, domain) * size

    def reference(self, account: Account, case: Case) -> Array | None:
        """tdref's own result, where the account is the unaltered algorithm."""
        if account.variants or account.faults or account.algorithm is not self.candidate.algorithm:
            return None
        rule = account.algorithm.rule or account.algorithm.id
        try:
            return self.candidate.shape.reference(rule, case, self.approximator)
        except np.linalg.LinAlgError:
            return None

    def _rule(self, account: Account, answer: Answer) -> Ruling:
        def gap(expected: Array) -> float:
            return float(abs(self.read_out(answer, expected) - answer.result).max())

        def close(expected: Array) -> bool:
            return abs(expected).max() < OVERFLOW and gap(expected) <= (
                self.allowance(answer, expected) + self._lost_in_differencing(answer.case, expected)
            )

        kinks = self._kinks_met()
        reference = self.reference(account, answer.case)
        if reference is not None and close(reference):
            return Ruling(Fit.MATCHES, self.read_out(answer, reference))
        outcomes = []
        try:
            for choices, outcome in account.outcomes(answer.case, self.approximator):
                if not abs(outcome).max() < OVERFLOW:
                    return Ruling(Fit.UNDECIDED)
                if reference is None and close(outcome):
                    return Ruling(Fit.MATCHES, self.read_out(answer, outcome), choices)
                outcomes.append((choices, outcome))
        except Undefined:
            return Ruling(Fit.UNDECIDED)
        if self._kinks_met() > kinks:  # there, any slope between the two sides is right
            return Ruling(Fit.UNDECIDED)

        choices, modelled = min(outcomes, key=lambda outcome: gap(outcome[1]))
        expected = modelled if reference is None else reference
        fit = self._despite_amplification(account, answer, choices, modelled, gap(expected))
        return Ruling(fit, self.read_out(answer, expected), choices)

    def _despite_amplification(
        self, account: Account, answer: Answer, choices: Choices, modelled: Array, gap: float
    ) -> Fit:
        """Measure how much this case amplifies rounding, by running it on disturbed numbers."""
        case, domain = answer.case, self.candidate.domain
        allowance = self.allowance(answer, modelled)
        if domain.has("least-squares"):
            # In a search, a result that is far off is not put down to a recursion's rounding.
            far_off = gap > FAR_OFF * abs(modelled).max()
            lost, weights = self._lost_in_solving(account, case, not (self.hasty and far_off))
            if lost >= 1 and far_off:  # singular, as far as this arithmetic can tell
                return Fit.UNDECIDED
            allowance += lost * weights
        gross = gap > 2**10 * allowance and gap > 2**-20 * abs(modelled).max()
        if self.hasty and gross and len(case) <= SHORT:
            return Fit.DIFFERS

        rng, widest = np.random.default_rng(0), 0.0
        magnified = max(1.0, SMALLEST_SHAKE / self.roundoff)
        by = magnified * self.roundoff * math.sqrt(tolerance.roundings_per_step(case, domain))
        for count in range(1, SHAKES + 1):
            if gap <= allowance + MARGIN * widest:
                return Fit.MATCHES
            approximator = self.approximator
            if isinstance(approximator, NumericValue):
                approximator = approximator.shaken(rng, magnified)
            tape = account.tape(case, approximator, choices)
            tape.shake(rng, by)
            try:
                moved = self.read_out(answer, account.run(tape)) - self.read_out(answer, modelled)
            except Undefined:
                return Fit.UNDECIDED
            if not np.isfinite(moved).all():
                return Fit.UNDECIDED
            widest = max(widest, float(abs(moved).max()) / magnified)
            if (widest / (gap - allowance)) ** count < FALSE_ALARM:
                break
        return Fit.MATCHES if gap <= allowance + MARGIN * widest else Fit.DIFFERS

    def _lost_in_solving(
        self, account: Account, case: Case, recursive: bool = True
    ) -> tuple[float, float]:
        """The relative error that LSTD's conditioning allows, and the size of its weights."""
        try:
            condition, weights = tolerance.least_squares_sizes(
                account.tape(case, self.approximator), recursive
            )
        except np.linalg.LinAlgError:
            return math.inf, 1.0
        return self.roundoff * tolerance.ROUNDINGS * condition, weights

    def _may_divide_by_zero(self, account: Account, case: Case) -> bool:
        """A recursion's divisor can be as small as a built-in ridge, and lost in earlier errors."""
        domain = self.candidate.domain
        least = min(1, domain.fixed.get("ridge", 1)) if domain.has("binary") else 1
        return self._lost_in_solving(account, case)[0] > least

    def _lost_in_differencing(self, case: Case, expected: Array) -> float:
        """The usual error of numerical gradients. Disturbed runs allow more, but are slow."""
        if not isinstance(self.approximator, NumericValue):
            return 0.0
        return self.approximator.relative_error * float(abs(expected - case.w).max())

    def _kinks_met(self) -> int:
        return self.approximator.kinks["met"] if isinstance(self.approximator, NumericValue) else 0

    def read_out(self, answer: Answer, w: Array) -> Array:
        if answer.probes is None:
            return w
        return np.array([self.approximator.value(w, x) for x in answer.probes])
