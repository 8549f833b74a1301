"""What every shape does: hand a case to a function, and read the answer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

import tdref
from tdcheck.cases.case import Case
from tdcheck.cases.domain import Domain
from tdcheck.errors import UsageError
from tdcheck.readings import FLOAT32, FLOAT64, as_array
from tdref.arrays import Array

Call = Callable[[Mapping[str, Any]], Any]  # passes on the inputs that the function asks for
OWN_TIME_LIMIT = 20  # a loop that leaves an episode after this many steps has truncated it


class Misconduct(BaseException):
    """The code broke its shape's rules. Not an Exception, so that the code cannot swallow it."""

    def __init__(self, text: str, fault: str | None = None) -> None:
        self.text, self.fault = text, fault


class RaisedMidway(BaseException):
    """The code raised `__cause__` after meeting this much of a case."""

    def __init__(self, met: Case) -> None:
        self.met = met


@dataclass(frozen=True)
class Answer:
    case: Case  # as the code met it: in a loop, with the actions that it took
    result: Array
    roundoff: float  # of the result's type
    probes: Array | None = None  # if set, `result` holds the values at these inputs
    reading: str = ""  # code that turns what was returned, `got`, into `result`


class Shape(ABC):
    name: ClassVar[str]
    selector: ClassVar[str]
    inputs: ClassVar[tuple[str, ...]]
    needs: ClassVar[tuple[str, ...]]
    returns: ClassVar[str] = "the weights"

    @abstractmethod
    def arguments(self, case: Case) -> dict[str, Any]:
        """Fresh values for every input."""

    def run(self, call: Call, case: Case, domain: Domain) -> Answer:
        return self.read(call(self.arguments(case)), case)

    def reference(self, rule: str, case: Case, approximator: tdref.Approximator) -> Array | None:
        """What tdref computes; None if that cannot be known from the case alone."""
        return case.replayed(rule, approximator)

    def read(self, returned: Any, case: Case, shape: tuple[int, ...] | None = None) -> Answer:
        shape = case.w.shape if shape is None else shape
        wanted = f"The {self.name} shape returns {self.returns}, here of shape {shape}."
        try:
            array = as_array(returned)
        except Exception as error:
            raise UsageError(f"it returned {type(returned).__name__}. {wanted}") from error
        if array.shape != shape and not (array.ndim == 0 and shape == (1,)):
            raise UsageError(f"it returned an array of shape {array.shape}. {wanted}")
        if array.dtype == np.float16:
            raise UsageError("it returned float16, too coarse to check. Run it in float32.")
        roundoff = FLOAT32 if array.dtype == np.float32 else FLOAT64
        reading = "got.detach()" if hasattr(returned, "detach") else ""
        return Answer(case, array.astype(np.float64).reshape(shape), roundoff, reading=reading)


def call_by_name(function: Callable[..., Any], arguments: Mapping[str, Any]) -> Any:
    """Call one of tdref's functions with those of the arguments that it takes."""
    code = function.__code__
    taken = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    return function(**{name: arguments[name] for name in taken if name in arguments})
