"""Running a candidate on one case and recording what came of it."""

import math
import time
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from tdcheck.cases.case import Case
from tdcheck.checking.candidate import Candidate
from tdcheck.checking.guard import Expired, time_limit
from tdcheck.errors import UsageError
from tdcheck.shapes.shape import Answer, Misconduct, RaisedMidway

PATIENCE, PATIENCE_PER_STEP = 30.0, 0.02  # seconds for one case, when no timeout is given
PACKAGE = Path(__file__).parents[1]


class Halted(BaseException):
    """The candidate will not be called again: it hung, it died, or its time is up."""


@dataclass(frozen=True)
class Mishap:
    text: str  # completes "Your code ..."
    fault: str | None
    met: Case | None = None  # in a loop, the steps that led to it


@dataclass(frozen=True, eq=False)
class Observation:
    case: Case
    answer: Answer | None
    mishap: Mishap | None = None


@dataclass(frozen=True)
class Supervision:
    """The link to a process that watches this one, and can outlive what cannot be caught."""

    # Told the number of the case about to run (0 once it has) and the seconds that it may take.
    announce: Callable[[int, float], None] = lambda number, seconds: None
    # The cases that ended the process in earlier attempts, and how.
    fatal: Mapping[int, str] = field(default_factory=dict)


class Observer:
    def __init__(self, candidate: Candidate, timeout: float | None, supervision: Supervision):
        self.candidate, self.timeout, self.supervision = candidate, timeout, supervision
        self.deadline = time.monotonic() + (timeout or math.inf)
        self.halted = self.out_of_time = False
        self._count = 0
        self._call_began = 0.0
        self._slowest_step = 0.0

    def __call__(self, case: Case) -> Observation:
        self.mind_the_time()
        if self.halted:
            raise Halted
        self._count += 1
        if self._count in self.supervision.fatal:
            self.halted = True
            return Observation(case, None, Mishap(self.supervision.fatal[self._count], "crash"))

        began = self._call_began = time.monotonic()
        allowed = (
            self.deadline - began if self.timeout else PATIENCE + PATIENCE_PER_STEP * len(case)
        )
        self.supervision.announce(self._count, allowed)
        observation = self._attempt(case, allowed)
        self.supervision.announce(0, self.deadline - time.monotonic())
        if self._count > 1:  # the first call may compile
            self._slowest_step = max(self._slowest_step, (time.monotonic() - began) / len(case))
        return observation

    def _attempt(self, case: Case, seconds: float) -> Observation:
        try:
            with time_limit(max(seconds, 1e-3)):
                answer = self.candidate.shape.run(self._call, case, self.candidate.domain)
        except Expired:
            return self._expired(case)
        except (KeyboardInterrupt, UsageError):
            raise
        except Misconduct as misconduct:
            self.halted = misconduct.fault == "crash"  # it never finishes, which is slow to see
            return Observation(case, None, Mishap(misconduct.text, misconduct.fault))
        except RaisedMidway as raised:
            text = _describe(raised.__cause__ or raised)
            return Observation(case, None, Mishap(text, "crash", raised.met))
        except BaseException as error:
            return Observation(case, None, Mishap(_describe(error), "crash"))
        if not np.isfinite(answer.result).all():
            return Observation(case, answer, Mishap("returns NaN or infinity", "not-finite"))
        return Observation(case, answer)

    def mind_the_time(self) -> None:
        if time.monotonic() > self.deadline and not self.halted:
            self.out_of_time = True
            raise Halted

    def _call(self, inputs: Mapping[str, Any]) -> Any:
        self._call_began = time.monotonic()
        return self.candidate.call(inputs)

    def _expired(self, case: Case) -> Observation:
        """Code that is merely slow has not been checked; code that has stalled is wrong."""
        stalled = time.monotonic() - self._call_began
        steps = 1 if self.candidate.domain.has("step") else len(case)
        if self.timeout and stalled < max(
            min(1, self.timeout / 2), 10 * self._slowest_step * steps
        ):
            self.out_of_time = True
            raise Halted
        self.halted = True
        return Observation(case, None, Mishap("hangs: it did not return in time", "crash"))


def _describe(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if PACKAGE not in Path(frame.filename).parents]
    ends = [f"{Path(each.filename).name}, line {each.lineno}" for each in theirs[:1] + theirs[-1:]]
    place = f" ({', in '.join(dict.fromkeys(ends))})" if ends else ""
    if isinstance(error, SystemExit):
        return f"exits with status {error.code}{place}"
    said = "".join(traceback.format_exception_only(error)).strip().splitlines()[0]
    return f"raises {said[:300]}{place}"
