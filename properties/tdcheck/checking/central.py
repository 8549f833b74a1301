"""A candidate as the subject of the three central laws."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from tdcheck.cases.case import Case
from tdcheck.checking.candidate import Candidate
from tdcheck.checking.observer import Observation
from tdcheck.options import Settings
from tdcheck.readings import FLOAT32
from tdref import Transition
from tdref.arrays import Vector

if TYPE_CHECKING:
    from tdcheck.laws import LawResult
    from tdcheck.laws.central import Subject


class _Stumbled(BaseException):
    """The candidate gave no usable result, so the law cannot go on."""


def central_laws(candidate: Candidate) -> list[str]:
    """The laws that its one-step update can be held to, whatever its precision turns out to be."""
    domain = candidate.domain
    steps_on = domain.has("step") or domain.has("replay truncates")
    if not (domain.has("central weights -nonlinear") and steps_on) or domain.n_inputs:
        return []
    from tdcheck.laws.central import applicable  # only these candidates pay for Hypothesis

    return applicable(_subject(candidate, lambda w, *_: w, FLOAT32))


def hold_to_law(
    law: str,
    candidate: Candidate,
    observe: Callable[[Case], Observation],
    roundoff: float,
    settings: Settings,
) -> tuple[LawResult | None, list[Observation]]:
    """The law's result, or None if the candidate stumbled; and what the candidate returned."""
    from tdcheck.laws.central import check_subject

    observations = []

    def update(w: Vector, step: Transition, alpha: float, gamma: float) -> Vector:
        case = candidate.domain.tidy(Case.of(np.array(w, np.float64), step, alpha, gamma))
        observations.append(observation := observe(case))
        if observation.mishap or not observation.answer:
            raise _Stumbled
        return observation.answer.result

    try:
        subject = _subject(candidate, update, roundoff)
        return check_subject(law, subject, settings.seed, settings.effort), observations
    except _Stumbled:
        return None, observations[-1:]


def _subject(
    candidate: Candidate,
    update: Callable[[Vector, Transition, float, float], Vector],
    roundoff: float,
) -> Subject:
    from tdcheck.laws.central import Subject

    domain = candidate.domain
    return Subject(
        update=update,
        algorithm="residual_gradient" if domain.has("residual") else "td0",
        roundoff=roundoff,
        one_hot=domain.has("binary"),
        gamma=domain.fixed.get("gamma"),
        alpha=domain.fixed.get("alpha"),
        terminates=domain.has("terminates"),
        off_policy=domain.has("ratio"),
    )
