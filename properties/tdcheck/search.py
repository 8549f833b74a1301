"""Seeded search for a counterexample: the only module that drives Hypothesis's engine.

`@given` reads the user's profile, reseeds the global generators, mixes in literals from every
loaded module, writes a cache, shrinks against the clock and refuses to nest. So examples are drawn
straight from the strategy, and only a failure is handed to Hypothesis's shrinker.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import Generic, TypeVar

from hypothesis import HealthCheck, Phase, Verbosity, settings
from hypothesis._settings import local_settings
from hypothesis.control import BuildContext
from hypothesis.errors import Flaky, StopTest, UnsatisfiedAssumption
from hypothesis.internal.conjecture.data import ConjectureData, ConjectureResult, Status
from hypothesis.internal.conjecture.engine import ConjectureRunner
from hypothesis.internal.conjecture.providers import HypothesisProvider
from hypothesis.internal.escalation import InterestingOrigin
from hypothesis.strategies import SearchStrategy

__all__ = ["Failure", "Outcome", "examples", "search"]

T = TypeVar("T")

ATTEMPTS = 50  # draws allowed for each example, when the strategy or the property rejects some

# Every setting that the shrinker reads, so that none comes from the user's profile.
_SETTINGS = settings(
    backend="hypothesis",
    database=None,
    deadline=None,
    derandomize=False,
    max_examples=1,
    phases=[Phase.shrink],
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
    verbosity=Verbosity.quiet,
)


@dataclass(frozen=True)
class Failure(Generic[T]):
    """An example, and what the property raised on it."""

    example: T
    error: Exception


@dataclass(frozen=True)
class Outcome(Generic[T]):
    """How many examples the property judged, and the smallest failure found among them."""

    examples: int
    failure: Failure[T] | None = None

    @property
    def passed(self) -> bool:
        return self.failure is None and self.examples > 0


def examples(strategy: SearchStrategy[T], count: int, seed: int) -> list[T]:
    """`count` independent examples, which depend on nothing but the strategy and the seed."""
    found: list[T] = []
    search(found.append, strategy, count, seed)
    if len(found) < count:
        raise ValueError(
            f"strategy gave {len(found)} of {count} examples in {ATTEMPTS * count} draws. "
            "Construct valid cases instead of filtering."
        )
    return found


def search(
    prop: Callable[[T], object],
    strategy: SearchStrategy[T],
    count: int,
    seed: int,
    *,
    shrinks: int = 400,
) -> Outcome[T]:
    """Call `prop` on `count` examples. If it raises, shrink with at most `shrinks` more calls.

    An example that `prop` rejects with `hypothesis.assume` is not counted. Shrinking keeps the
    type of the error. Errors of the strategy itself, and `BaseException`s, propagate.
    """
    if count < 0:
        raise ValueError(f"count is {count}; pass the number of examples, 0 or more.")
    judged = 0
    for data in islice(_fresh_data(seed), ATTEMPTS * count):
        with suppress(StopTest, UnsatisfiedAssumption):
            error = _judge(prop, strategy, data)
            judged += 1
            if error is not None:
                return Outcome(judged, _shrink(prop, strategy, data, error, shrinks))
        if judged == count:
            break
    return Outcome(judged)


class _SeededProvider(HypothesisProvider):
    """Hypothesis's own distributions, without the literals that it collects from modules."""

    def _maybe_draw_constant(self, *args: object, **kwargs: object) -> None:
        return None


class _BudgetSpent(Exception):
    """Stops the shrinker."""


def _fresh_data(seed: int) -> Iterator[ConjectureData]:
    random = Random(str(seed))  # as text, because Random(-1) is Random(1)
    while True:
        yield ConjectureData(random=random, provider=_SeededProvider)


def _judge(
    prop: Callable[[T], object], strategy: SearchStrategy[T], data: ConjectureData
) -> Exception | None:
    with BuildContext(data, wrapped_test=prop):
        example = data.draw(strategy)
        try:
            prop(example)
        except UnsatisfiedAssumption:
            raise
        except Exception as error:
            return error
    return None


def _shrink(
    prop: Callable[[T], object],
    strategy: SearchStrategy[T],
    failing: ConjectureData,
    first_error: Exception,
    budget: int,
) -> Failure[T]:
    errors = {failing.choices: first_error}
    calls = iter(range(budget))

    def attempt(data: ConjectureData) -> None:
        if next(calls, None) is None:
            raise _BudgetSpent
        try:
            error = _judge(prop, strategy, data)
        except UnsatisfiedAssumption:
            data.mark_invalid()
        if error is not None and type(error) is type(first_error):
            errors[data.choices] = error
            data.mark_interesting(InterestingOrigin.from_exception(first_error))

    runner = ConjectureRunner(attempt, settings=_SETTINGS, random=Random(0), ignore_limits=True)
    runner.provider = _SeededProvider
    choices = failing.choices
    with local_settings(_SETTINGS), suppress(_BudgetSpent, Flaky):
        again = runner.cached_test_function(choices)
        if isinstance(again, ConjectureResult) and again.status is Status.INTERESTING:
            shrinker = runner.new_shrinker(again, lambda data: data.status is Status.INTERESTING)
            try:
                shrinker.shrink()
            finally:
                choices = shrinker.shrink_target.choices
    # Built anew, because the property may have changed the example that it was given.
    rebuilt: list[T] = []
    _judge(rebuilt.append, strategy, ConjectureData.for_choices(choices))
    return Failure(rebuilt[0], errors[choices])
