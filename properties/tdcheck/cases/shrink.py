"""Make a failing case small and its numbers plain, to show it."""

from collections.abc import Callable, Iterator

import numpy as np

from tdcheck.cases.case import PER_STEP, Case
from tdcheck.cases.domain import Domain

MOST_TRIALS = 250
MOST_STEPS = 80_000
PLAIN = {
    "alpha": (1.0, 0.5, 0.1),
    "beta": (1.0, 0.5, 0.1),
    "gamma": (0.5, 1.0),
    "lam": (0.5, 1.0),
    "n": (1, 2, 3),
    "ridge": (1.0,),
    "epsilon": (0.0, 0.5, 1.0),
}


def shrink(case: Case, domain: Domain, fails: Callable[[Case], bool]) -> Case:
    """Greedily take simpler cases that still fail, within a budget that ignores the clock."""
    tried = {_fingerprint(case)}
    steps = 0
    for simplify in (_fewer_steps, _narrower, _fewer_steps, _plainer, _fewer_steps, _narrower):
        improved = True
        while improved:
            improved = False
            for simpler in map(domain.tidy, simplify(case, domain)):
                if len(tried) > MOST_TRIALS or steps > MOST_STEPS:
                    return case
                if (fingerprint := _fingerprint(simpler)) in tried:
                    continue
                tried.add(fingerprint)
                steps += len(simpler)
                if fails(simpler):
                    case, improved = simpler, True
                    break
    return case


def _fingerprint(case: Case) -> bytes:
    return b"".join(np.asarray(value).tobytes() for value in vars(case).values())


def _without_a_stretch(length: int) -> Iterator[np.ndarray]:
    """Indices that leave out the end, the start or, of a short range, any one stretch."""
    everything = np.arange(length)
    width = length // 2
    while width:
        starts = range(length - width, -1, -width) if length <= 32 else (length - width, 0)
        for start in starts:
            yield np.delete(everything, slice(start, start + width))
        width //= 2


def _fewer_steps(case: Case, _: Domain) -> Iterator[Case]:
    for kept in _without_a_stretch(len(case)):
        fewer = case.rows(kept)
        yield fewer
        if case.ended[-1].any() and not fewer.ended[-1].any():
            fewer.terminated[-1], fewer.truncated[-1] = case.terminated[-1], case.truncated[-1]
            yield fewer


def _narrower(case: Case, domain: Domain) -> Iterator[Case]:
    if domain.has("actions") and not domain.n_actions and len(case.w) > 2:
        fewer = {"w": case.w[:-1], "w_target": case.w_target[:-1], "legal": case.legal[:, :-1]}
        yield case.but(**fewer, action=case.action % (len(case.w) - 1))
    if domain.n_inputs or case.x.ndim == 1:
        return
    columns = PER_STEP[:6] if domain.has("batched") else ("w", "w_target", "x", "x_next")
    for kept in _without_a_stretch(case.x.shape[1]):
        narrower = case.but(**{name: getattr(case, name)[..., kept] for name in columns})
        if domain.has("binary"):
            for rows in (narrower.x, narrower.x_next):
                rows[~rows.any(axis=1), 0] = 1
        yield narrower


def _plainer(case: Case, domain: Domain) -> Iterator[Case]:
    for name, plain in PLAIN.items():
        now = getattr(case, name)
        if name not in domain.fixed and now not in plain:
            yield from (case.but(**{name: value}) for value in (*plain, _digits(now, 1)))
    for name in ("truncated", "terminated"):
        yield case.but(**{name: getattr(case, name) & False})
    yield case.but(legal=case.legal | True)

    numbers = ("rho", "reward", "w", "w_target", *(() if domain.has("binary") else ("x", "x_next")))
    for name in numbers:
        array = getattr(case, name)
        ladder = [np.ones_like(array), np.round(array), np.sign(array) * np.ceil(abs(array))]
        ladder += [_digits(array, digits) for digits in (1, 2, 4)]
        if name != "rho":
            ladder.insert(0, np.zeros_like(array))
        for rung in ladder:
            if np.array_equal(rung, array):
                break
            yield case.but(**{name: rung + 0.0})


def _digits(numbers: np.ndarray, digits: int) -> object:
    if isinstance(numbers, int):
        return numbers
    rounded = [float(f"{number:.{digits}g}") for number in np.ravel(numbers)]
    return np.reshape(rounded, np.shape(numbers)) if np.ndim(numbers) else rounded[0]
