"""The kinds of parameter, and the decorator that checks each against its annotation."""

import inspect
import math
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from numbers import Real
from typing import Annotated, ParamSpec, TypeVar

import numpy as np
from tqdm import tqdm

from tdcheck.demos.result import Result
from tdcheck.errors import UsageError
from tdref import DivergenceWarning

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True)
class Kind:
    wanted: str
    allows: Callable[[float], bool]
    whole: bool = False
    several: bool = False

    def clean(self, name: str, value: object) -> object:
        listed = isinstance(value, Iterable) and not isinstance(value, str) and self.several
        given = list(value) if isinstance(value, Iterable) and listed else [value]
        numbers = [float(each) if isinstance(each, Real) else math.nan for each in given]
        if not numbers or not all(map(self._fits, numbers)):
            more = ", or several" * self.several
            raise UsageError(f"{name} is {value!r}. Pass {self.wanted}{more}.")
        clean = sorted({int(each) if self.whole else each for each in numbers})
        return tuple(clean) if self.several else clean[0]

    def _fits(self, x: float) -> bool:
        return math.isfinite(x) and self.allows(x) and (x.is_integer() or not self.whole)


_UNIT = Kind("a number from 0 to 1", lambda x: 0 <= x <= 1)
_POSITIVE = Kind("a positive number", lambda x: x > 0)
_COUNT = Kind("a whole number of at least 1", lambda x: x >= 1, whole=True)

Unit = Annotated[float, _UNIT]
BelowOne = Annotated[float, Kind("a number from 0 to just below 1", lambda x: 0 <= x < 1)]
Chance = Annotated[float, Kind("a number above 0 and below 1", lambda x: 0 < x < 1)]
Positive = Annotated[float, _POSITIVE]
Count = Annotated[int, _COUNT]
Seed = Annotated[int, Kind("a whole number from 0 to 2**53 - 1", lambda x: 0 <= x < 2**53, True)]
Units = Annotated[float | Sequence[float], replace(_UNIT, several=True)]
Positives = Annotated[float | Sequence[float], replace(_POSITIVE, several=True)]
Counts = Annotated[int | Sequence[int], replace(_COUNT, several=True)]


def checked(function: Callable[..., Result], given: dict[str, object]) -> dict[str, object]:
    """Every parameter of a demonstration, with the given values in place of the defaults."""
    signature = inspect.signature(function)
    bound = signature.bind(**given)
    bound.apply_defaults()
    return {
        name: signature.parameters[name].annotation.__metadata__[0].clean(name, value)
        for name, value in bound.arguments.items()
    }


def demonstration(function: Callable[P, Result]) -> Callable[P, Result]:
    """Check and record the parameters. Divergence is a finding here, so it raises no warning."""
    call: Callable[..., Result] = function

    @wraps(function)
    def run(*positional: P.args, **given: P.kwargs) -> Result:
        parameters = checked(function, given)
        with warnings.catch_warnings(action="ignore", category=DivergenceWarning):  # noqa: SIM117
            with np.errstate(all="ignore"):
                return replace(call(*positional, **parameters), parameters=parameters)

    return run


def each_of(values: T | Sequence[T]) -> list[T]:
    return list(values) if isinstance(values, Sequence) else [values]


def progress(items: Iterable[T], unit: str) -> Iterable[T]:
    """With a bar, if standard error is a terminal."""
    return tqdm(list(items), unit=f" {unit}", leave=False, disable=None)
