"""Putting a candidate through every property, and recording what breaks."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, islice

import numpy as np

import tdref
from tdcheck.cases.case import Case
from tdcheck.cases.draw import SHORT, Dealer
from tdcheck.cases.suites import MATCHES, ROUNDS, suites
from tdcheck.checking import exploration, precision
from tdcheck.checking.candidate import Candidate
from tdcheck.checking.central import central_laws, hold_to_law
from tdcheck.checking.guard import Expired, time_limit
from tdcheck.checking.judge import Judge
from tdcheck.checking.observer import PATIENCE, Halted, Observation, Observer
from tdcheck.errors import UsageError
from tdcheck.models import variants
from tdcheck.models.account import Account
from tdcheck.models.numeric import NumericValue
from tdcheck.options import Settings
from tdcheck.readings import FLOAT32, FLOAT64

RUNS, DETERMINISTIC, EXPLORES = "runs", "deterministic", "explores"
EXPECTATIONS = "expected-failures"
SAMPLE = 28  # the first cases hold every size with every ending
PROPERTIES = {
    RUNS: "returns finite numbers on every valid input, and keeps its shape's rules",
    DETERMINISTIC: "gives one answer to one input",
    MATCHES: "equals the reference on generic inputs",
    "edge-cases": "also with γ or λ at 0 or 1, zeros, ties, self-loops and one-step episodes",
    "extreme-values": "also with very large and very small numbers",
    "many-features": "also with thousands of features",
    "long-run": "also over thousands of steps",
    EXPLORES: "a control loop acts ε-greedily on its current weights",
    EXPECTATIONS: "every entry of expected_failures is known, and still fails",
}


def property_ids(candidate: Candidate) -> list[str]:
    domain = candidate.domain
    return [
        RUNS,
        *[DETERMINISTIC] * domain.has("-loop"),
        *suites(domain),
        *[EXPLORES] * domain.has("loop actions explores"),
        *central_laws(candidate),
    ]


@dataclass
class Trial:
    """The evidence about one candidate, and the right account that fits it best."""

    candidate: Candidate
    settings: Settings
    observe: Observer
    evidence: dict[str, list[Observation]] = field(default_factory=dict)  # by property
    exploring: list[Observation] = field(default_factory=list)
    laws: dict[str, str] = field(default_factory=dict)  # each one's complaint, or ""
    two_answers: tuple[Observation, Observation] | None = None
    repeated: bool = False
    judge: Judge = field(init=False)
    account: Account = field(init=False)

    def __post_init__(self) -> None:
        options = self.candidate.options
        roundoff = FLOAT32 if options.precision == "float32" else FLOAT64
        approximator: tdref.Approximator = tdref.LINEAR
        if options.value and options.n_weights and options.n_inputs:
            try:
                with time_limit(self.settings.timeout or PATIENCE):
                    approximator = NumericValue.of(
                        options.value, options.n_weights, options.n_inputs
                    )
            except Expired:
                raise UsageError("its value= function did not return in time.") from None
            roundoff = max(roundoff, approximator.roundoff)
        self.judge = Judge(self.candidate, approximator, roundoff)
        self.account = Account(self.candidate.algorithm)

    @property
    def observations(self) -> list[Observation]:
        return [each for group in self.evidence.values() for each in group]

    def mismatches(self) -> dict[str, Observation]:
        """For each property that the best account fails, the first case that shows it."""
        return {
            name: each
            for name, group in self.evidence.items()
            for each in islice((e for e in group if self.judge.refutes(self.account, e)), 1)
        }

    def is_wrong(self, observation: Observation, judge: Judge) -> bool:
        """Whether this case alone convicts the code, whichever variants it follows."""
        return all(judge.refutes(account, observation) for account in self._right_accounts)

    def lost_to_its_ridge(self) -> bool:
        """Whether results are far off, and excused only by what a tiny built-in ridge may cost."""
        domain, hasty = self.candidate.domain, replace(self.judge, hasty=True)
        return (
            domain.has("least-squares binary")
            and domain.fixed.get("ridge", 1) < 2**14 * self.judge.roundoff
            and any(hasty.refutes(self.account, each) for each in self.observations)
        )

    def dealer(self, purpose: str) -> Dealer:
        """Each purpose has its own stream of the seed, so none depends on another's draws."""
        rng = np.random.default_rng([self.settings.seed, *purpose.encode()])
        return Dealer(self.candidate.domain, rng)

    def run(self) -> None:
        rounds = ROUNDS[self.settings.effort]
        with suppress(Halted):
            for name, suite in suites(self.candidate.domain).items():
                self._record(self.evidence.setdefault(name, []), suite(self.dealer(name), rounds))
            if self.candidate.domain.has("loop actions explores"):
                self._record(
                    self.exploring, exploration.exploring_runs(self.dealer(EXPLORES), rounds)
                )
        self._weigh()
        if not self.two_answers:
            with suppress(Halted):
                self._settle_doubts_about_exploring()
                self._hold_to_laws()

    def run_case(self, case: Case, under: Collection[str] | None) -> None:
        """Try one case alone, under any variants or just these. A random loop gets many goes."""
        if under is not None:
            accounts = self._right_accounts
            self._right_accounts = [a for a in accounts if a.variant_ids == set(under)] or accounts
        domain = self.candidate.domain
        with suppress(Halted):
            goes = 200 if domain.has("loop actions") and len(case) <= SHORT else 1
            self._record(self.evidence.setdefault(MATCHES, []), [case] * goes)
            if domain.has("loop actions explores") and len(case) > SHORT:
                self.exploring += self.observations
        self._weigh()

    def _record(self, into: list[Observation], cases: Iterable[Case]) -> None:
        for case in cases:
            into.append(self.observe(case))

    def _weigh(self) -> None:
        answers = [each.answer for each in self.observations if each.answer]
        if not self.candidate.options.precision and any(a.roundoff == FLOAT32 for a in answers):
            self.judge = replace(self.judge, roundoff=FLOAT32)
        self.account = self._best_account(self.judge)
        with suppress(Halted):
            if not self.candidate.domain.has("loop"):
                self._repeat()
            if not self.two_answers and not self.candidate.options.precision:
                self._allow_for_float32_inside()

    def _best_account(self, judge: Judge) -> Account:
        """The one with the fewest variants that nothing refutes or, failing that, the least."""
        observations = self.observations
        for account in self._right_accounts:
            if not any(judge.refutes(account, each) for each in observations):
                return account
        hasty = replace(judge, hasty=True)
        return min(
            self._right_accounts,
            key=lambda account: sum(hasty.refutes(account, each) for each in observations[:SAMPLE]),
        )

    @cached_property
    def _right_accounts(self) -> list[Account]:
        with_variants = variants.combinations(self.candidate.domain)[1:]
        return [self.account, *(Account(self.candidate.algorithm, each) for each in with_variants)]

    def _repeat(self) -> None:
        """Ask again: cases from the start, which hidden state would change, and wrong ones."""
        short = [each for each in self.observations if len(each.case) <= SHORT]
        again = [*short[:4], *short[-2:], *self.mismatches().values()]
        self.two_answers = precision.second_answer(again, self.judge, self.observe)
        self.repeated = True

    def _allow_for_float32_inside(self) -> None:
        if self.judge.roundoff == FLOAT32 or not self.mismatches():
            return
        coarse = replace(self.judge, roundoff=FLOAT32)
        hasty = replace(coarse, hasty=True)
        refuted = (each for each in self.observations if self.judge.refutes(self.account, each))
        tiny = (
            (account, each)
            for each in islice(refuted, SAMPLE)
            if (account := self._closest(each, hasty)) and self.judge.refutes(account, each)
        )
        noisy = [
            precision.is_rounding_noise(account, each, self.judge, self.observe)
            for account, each in islice(tiny, 7)
        ]
        if 2 * sum(noisy) > len(noisy):
            self.judge, self.account = coarse, self._best_account(coarse)

    def _closest(self, observation: Observation, judge: Judge) -> Account | None:
        """Of the right accounts that match, the one with the least error."""
        errors = {a: precision.error_of(a, observation, judge) for a in self._right_accounts}
        gaps = {a: abs(error).max() for a, error in errors.items() if error is not None}
        return min(gaps, key=gaps.__getitem__, default=None)

    def _settle_doubts_about_exploring(self) -> None:
        """Where a count of actions is unusual but proves nothing, try a run of full length."""

        def skewed(run: Observation, threshold: float | None = None) -> bool:
            found = exploration.skew(run, self.account, self.judge, threshold=threshold)
            return isinstance(found, exploration.Skew)

        doubtful = [skewed(run, exploration.DOUBTFUL) for run in self.exploring]
        if any(doubtful) and not any(map(skewed, self.exploring)):
            longer = exploration.exploring_runs(self.dealer("doubts"), ROUNDS["thorough"])
            self._record(self.exploring, compress(longer, doubtful))

    def _hold_to_laws(self) -> None:
        for law in central_laws(self.candidate):
            result, seen = hold_to_law(
                law, self.candidate, self.observe, self.judge.roundoff, self.settings
            )
            if result and result.examples:
                self.laws[law] = "" if result.passed else result.message
            if not result or (not result.passed and not self.mismatches()):
                self.evidence[law] = seen
