"""A failing case in three forms: in words, as code to paste, and as data to run again."""

from typing import Any

import numpy as np

from tdcheck.cases.case import HYPERPARAMETERS, Case
from tdcheck.checking.candidate import Candidate
from tdcheck.checking.observer import Observation
from tdcheck.checking.trial import Trial
from tdcheck.readings import plain
from tdcheck.reporting.files import FORMAT
from tdref.arrays import Array

MOST_SHOWN, MOST_PASTED = 8, 300  # steps listed; numbers written out as code


def counterexample(
    trial: Trial,
    name: str,
    seen: Observation,
    expected: Array | None,
    allowance: float,
    under_variants: list[str] | None,
) -> dict[str, Any]:
    """`under_variants` is set if the case is wrong only given what other cases showed."""
    candidate, got = trial.candidate, seen.answer.result if seen.answer else None
    enough = {"format": FORMAT, "case": seen.case.to_json()}
    enough |= {} if under_variants is None else {"under_variants": under_variants}
    function = name if all(part.isidentifier() for part in name.split(".")) else "f"
    return enough | {
        "name": name,
        "algorithm": candidate.algorithm.id,
        "shape": candidate.shape.name,
        "expected": _finite(expected),
        "got": _finite(got),
        "summary": "\n".join([*_inputs(candidate, seen), *_outcome(got, expected)]),
        "code": _by_tdcheck(trial, function, seen.case, enough)
        or _direct_call(candidate, function, seen, expected, allowance),
    }


def _finite(array: Array | None) -> Any:
    """JSON has no NaN or infinity: they are stored as null."""
    return None if array is None else np.ma.masked_invalid(array).tolist()


def _arguments(candidate: Candidate, case: Case) -> dict[str, Any]:
    """By the function's own names. Step-shaped code is shown its first call."""
    arguments = candidate.shape.arguments(case)
    return {p.name: arguments[n] for n, p in candidate.asked.items() if n in arguments}


def _inputs(candidate: Candidate, seen: Observation) -> list[str]:
    domain, case = candidate.domain, seen.answer.case if seen.answer else seen.case
    listed = domain.has("replay|loop") or (domain.has("step") and len(case) > 1)
    hidden = {p.name for n, p in candidate.asked.items() if n not in ("w", *HYPERPARAMETERS)}
    arguments = _arguments(candidate, case)
    shown = [f"{n}={plain(v)}" for n, v in arguments.items() if not (listed and n in hidden)]
    lines = [f"Smallest case: {', '.join(shown)}"]
    for t in range(len(case)) if listed else ():
        if MOST_SHOWN // 2 <= t < len(case) - MOST_SHOWN // 2:
            lines += [f"  … {len(case) - MOST_SHOWN} more steps"] * (t == MOST_SHOWN // 2)
            continue
        x, x_next = (_state(row[t], domain.has("loop one-hot")) for row in (case.x, case.x_next))
        facts = [f"x={x}", f"reward={plain(case.reward[t])}", f"x_next={x_next}"]
        facts[1:1] = [f"action={case.action[t]}"] * (domain.has("actions") and bool(seen.answer))
        facts += [f"rho={plain(case.rho[t])}"] * domain.has("ratio")
        facts += [flag for flag in ("terminated", "truncated") if getattr(case, flag)[t]]
        lines.append(f"  step {t}: {', '.join(facts)}")
    return lines


def _state(x: Array, numbered: bool) -> str:
    return str(x.argmax()) if numbered else plain(x)


def _outcome(got: Array | None, expected: Array | None) -> list[str]:
    if got is None or expected is None:
        return [] if got is None else [f"got {plain(got)}"]
    where = ""
    if max(got.shape) > MOST_SHOWN:
        worst = np.unravel_index(abs(got - expected).argmax(), got.shape)
        got, expected, where = got[worst], expected[worst], f"at {plain(worst)}: "
    digits = 6 if plain(got) != plain(expected) else 16
    return [f"{where}expected {plain(expected, digits)}, got {plain(got, digits)}"]


def _by_tdcheck(trial: Trial, name: str, case: Case, stored: dict[str, Any]) -> str | None:
    """Code for the cases that one plain call cannot show."""
    domain, settings = trial.candidate.domain, trial.settings
    if case.size > MOST_PASTED:
        check = f"tdcheck.check({name}, seed={settings.seed}, effort={settings.effort!r})"
        return f"import tdcheck  # the case is too long to print\n{check}.raise_for_failures()"
    several_calls = trial.two_answers or (domain.has("step") and len(case) > 1)
    if several_calls or domain.has("loop") or domain.has("replay nonlinear"):
        return f"import tdcheck\ntdcheck.replay({stored}, {name}).raise_for_failures()"
    return None


def _direct_call(
    candidate: Candidate, name: str, seen: Observation, expected: Array | None, allowance: float
) -> str:
    domain, case = candidate.domain, seen.case
    lines = ["import numpy as np", *["from tdref import Transition"] * domain.has("replay")]
    arguments = {n: _literal(v) for n, v in _arguments(candidate, case).items()}
    weights = candidate.asked["w"].name if "w" in candidate.asked else None
    if weights:
        lines.append(f"w = {arguments[weights]}")
        arguments[weights] = "w"
    positional = {parameter.name for parameter in candidate.positional.values()}
    call = ", ".join(text if n in positional else f"{n}={text}" for n, text in arguments.items())
    lines.append(f"got = {name}({call})")
    if seen.answer and seen.answer.reading:
        lines.append(f"got = {seen.answer.reading}")
    if expected is not None:
        tolerance = f"rtol=0, atol={allowance:.0e}"
        lines.append(f"np.testing.assert_allclose(got, {expected.tolist()}, {tolerance})")
    elif seen.answer:
        lines.append("assert np.isfinite(got).all()")
    return "\n".join(lines)


def _literal(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"np.array({value.tolist()})"
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, tuple):
        return f"Transition({', '.join(map(_literal, value))})"
    return repr(value)
