"""The three central laws, held against any code that makes one linear step."""

from contextlib import suppress

from hypothesis import strategies as st

from tdcheck import strategies
from tdcheck.laws import theorems
from tdcheck.laws.law import (
    Effort,
    LawResult,
    Undecided,
    Violation,
    at_effort,
    own_seed,
    without_violation,
)
from tdcheck.laws.subject import Subject
from tdcheck.search import examples
from tdref.problems import Problem

__all__ = ["CENTRAL", "Subject", "applicable", "check_subject"]

CONVERGES, BOUND, NOT_GRADIENT = CENTRAL = (
    "converges-to-fixed-point",
    "error-bound",
    "semi-gradient-is-not-gradient",
)


def applicable(subject: Subject) -> list[str]:
    """The central laws whose hypotheses the subject can meet, and its precision can decide."""
    gamma = 0.5 if subject.gamma is None else subject.gamma
    alpha = 0.25 if subject.alpha is None else subject.alpha
    step = min(alpha, 0.25) if subject.one_hot or alpha <= 0 else 0.25
    contraction = max(1 - gamma, 1 / 16) if subject.terminates else 1 - gamma
    signal = step * contraction ** (1 if subject.algorithm == "td0" else 2)
    room = signal / (256 * subject.roundoff)
    holds = {
        CONVERGES: room > 1,
        BOUND: room > 1 and gamma < 1 and subject.algorithm == "td0",
        NOT_GRADIENT: room * gamma > 1,
    }
    return [id for id in CENTRAL if holds[id]]


_PROBLEMS: dict[str, dict[Effort, int]] = {
    CONVERGES: {"quick": 1, "standard": 3, "thorough": 30},
    BOUND: {"quick": 1, "standard": 3, "thorough": 30},
    NOT_GRADIENT: {"quick": 1, "standard": 2, "thorough": 20},
}
_SPARE = 100  # further problems, for those that rounding leaves undecided


def check_subject(
    id: str, subject: Subject, seed: int = 0, effort: Effort = "standard"
) -> LawResult:
    """Hold the subject to one central law on small problems. What its update raises propagates."""
    if id not in (laws := applicable(subject)):
        raise ValueError(f"id is {id!r}. For this subject, pass one of {laws}.")
    wanted, decided = at_effort(_PROBLEMS[id], effort), 0
    for attempt in range(wanted + _SPARE):
        draw = own_seed(id, seed) << 16 | attempt
        (problem,) = examples(_problems(id, subject, attempt), 1, draw)
        try:
            with suppress(Undecided):
                _check(id, subject, problem, abs(draw))
                decided += 1
        except Violation as violation:
            problem, alpha = subject.fitted(problem)
            code = strategies.as_code(problem=problem, alpha=alpha)
            return LawResult(id, False, decided + 1, str(violation), code)
        if decided == wanted:
            break
    return without_violation(id, decided)


def _check(id: str, subject: Subject, problem: Problem, seed: int) -> None:
    if id == CONVERGES:
        theorems.converges(subject, problem, seed)
    elif id == BOUND:
        theorems.error_bound(subject, problem)
    else:
        theorems.not_gradient(subject, problem)


def _problems(id: str, subject: Subject, attempt: int) -> st.SearchStrategy[Problem]:
    """Problems with few transitions. They take turns, so that even two or three cover the cases."""
    gamma = st.sampled_from([0.5, 0.75, 0.9]) if subject.gamma is None else subject.gamma
    episodic = subject.terminates and (attempt % 2 == 0 or (subject.gamma or 0) > 15 / 16)
    chain: strategies.ChainKind = "episodic" if episodic else "sparse"
    features: strategies.FeatureKind = "aggregated" if subject.one_hot else "dense"
    if id == CONVERGES and subject.off_policy and attempt % 3 == 1:
        return strategies.off_policy_problems(chain, features, n_states=3, gamma=gamma)
    family = strategies.asymmetric_problems if id == NOT_GRADIENT else strategies.on_policy_problems
    return family(chain, features, n_states=st.integers(3, 4), gamma=gamma)
