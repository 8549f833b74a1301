"""The `candidate` decorator, and what users can say about their code and about a run."""

import functools
import math
import numbers
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal, ParamSpec, TypedDict, TypeVar, cast, get_args

from tdcheck.errors import UsageError, require_known

AlgorithmId = Literal[
    "td0", "residual_gradient", "gradient_mc", "n_step_td", "td_lambda", "true_online_td",
    "lstd", "gtd2", "tdc", "emphatic_td",
    "sarsa", "sarsa_lambda", "expected_sarsa", "q_learning", "watkins_q_lambda",
    "td_target", "n_step_return", "lambda_return", "gae", "vtrace",
    "dqn", "double_dqn",
]  # fmt: skip
Precision = Literal["float32", "float64"]
Features = Literal["dense", "binary", "one_hot"]
Without = Literal["truncation", "termination"]
Also = Literal["integer-rewards", "reused-observations"]
Effort = Literal["quick", "standard", "thorough"]

P = ParamSpec("P")
R = TypeVar("R")
MARK = "__tdcheck__"
LARGEST = {"n": 10**9, "n_inputs": 20_000, "n_weights": 2_000, "n_actions": 200}


class Fixed(TypedDict, total=False):
    """Hyperparameters that the code has built in."""

    alpha: float
    beta: float
    gamma: float
    lam: float
    n: int
    ridge: float
    epsilon: float


@dataclass(frozen=True)
class Options:
    """The arguments of `candidate`, validated."""

    algorithm: AlgorithmId
    rename: Mapping[str, str]
    fixed: Mapping[str, float]
    precision: Precision | None
    features: Features
    off_policy: bool
    without: frozenset[Without]
    also: frozenset[Also]
    batched: bool
    value: Callable[[Any, Any], Any] | None
    n_inputs: int | None
    n_weights: int | None
    n_actions: int | None
    expected_failures: Mapping[str, str]

    def __post_init__(self) -> None:
        if callable(self.algorithm):
            raise UsageError('name the algorithm: write @tdcheck.candidate("td0").')
        require_known("algorithm", [self.algorithm], get_args(AlgorithmId))
        require_known("precision", [self.precision or "float64"], get_args(Precision))
        require_known("kind of features", [self.features], get_args(Features))
        require_known("entry of without=", self.without, get_args(Without))
        require_known("entry of also=", self.also, get_args(Also))
        require_known("hyperparameter in fixed=", self.fixed, Fixed.__annotations__)
        for name, number in self.fixed.items():
            require_range(name, number)
        for name in ("n_inputs", "n_weights", "n_actions"):
            if getattr(self, name) is not None:
                require_range(name, getattr(self, name))
        if self.value and not (callable(self.value) and self.n_inputs and self.n_weights):
            raise UsageError("value= takes a function f(w, x), with n_inputs= and n_weights=.")
        if self.n_weights and not self.value:
            raise UsageError("n_weights= goes with value=. For linear code, pass n_inputs=.")


def require_range(name: str, number: float) -> None:
    is_number = isinstance(number, numbers.Real) and math.isfinite(number)
    if name in ("gamma", "lam", "epsilon"):
        valid, wanted = is_number and 0 <= number <= 1, "a number from 0 to 1"
    elif name in ("alpha", "beta", "ridge"):
        valid, wanted = is_number and number > 0, "a positive number"
    else:
        valid = is_number and number == int(number) and 1 <= number <= LARGEST[name]
        wanted = f"a whole number from 1 to {LARGEST[name]:,}"
    if not valid:
        raise UsageError(f"{name} is {number!r}; it must be {wanted}.")


@dataclass(frozen=True)
class Settings:
    """How a check is run."""

    seed: int = 0
    effort: Effort = "standard"
    timeout: float | None = None
    diagnose: bool = True

    def __post_init__(self) -> None:
        require_known("effort", [self.effort], get_args(Effort))
        if not isinstance(self.seed, numbers.Integral) or self.seed < 0:
            raise UsageError(f"seed is {self.seed!r}; it must be a whole number, 0 or more.")
        if self.timeout is not None and not 0 < self.timeout <= 1e6:
            raise UsageError(f"timeout is {self.timeout!r}; it must be 0 to 1e6 seconds, not 0.")


def candidate(
    algorithm: AlgorithmId,
    *,
    rename: Mapping[str, str] | None = None,
    fixed: Fixed | None = None,
    precision: Precision | None = None,
    features: Features = "dense",
    off_policy: bool = False,
    without: Collection[Without] = (),
    also: Collection[Also] = (),
    batched: bool = False,
    value: Callable[[Any, Any], Any] | None = None,
    n_inputs: int | None = None,
    n_weights: int | None = None,
    n_actions: int | None = None,
    expected_failures: Mapping[str, str] | None = None,
) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Declare that a function implements `algorithm`. It stays callable as it was.

    The function asks for its inputs by parameter name. docs/checking.md describes each option.
    """
    options = Options(
        algorithm=algorithm,
        rename=dict(rename or {}),
        fixed=dict(cast("Mapping[str, float]", fixed or {})),
        precision=precision,
        features=features,
        off_policy=off_policy,
        without=_as_set(without),
        also=_as_set(also),
        batched=batched,
        value=value,
        n_inputs=n_inputs,
        n_weights=n_weights,
        n_actions=n_actions,
        expected_failures=dict(expected_failures or {}),
    )

    def mark(function: Callable[P, R]) -> Callable[P, R]:
        # A wrapper, so that one function can be declared twice with different options.
        @functools.wraps(function)
        def marked(*args: P.args, **kwargs: P.kwargs) -> R:
            return function(*args, **kwargs)

        setattr(marked, MARK, options)
        return marked

    return mark


def _as_set(names: Collection[Any]) -> frozenset[Any]:
    return frozenset([names] if isinstance(names, str) else names)


def options_of(thing: object) -> Options | None:
    """What `candidate` recorded on `thing`, if it is a candidate."""
    options = vars(thing).get(MARK) if callable(thing) and hasattr(thing, "__dict__") else None
    return options if isinstance(options, Options) else None
