"""Generated cases as Python source, for a person to read and to paste."""

from dataclasses import fields

import numpy as np

from tdcheck.strategies.experience import Recording
from tdref import LINEAR, MDP, MRP, OffPolicy, Outcomes, Transition, dense
from tdref.problems import Problem

IMPORTS = """\
from numpy import array
from tdcheck.strategies import Recording
from tdref import MDP, MRP, OffPolicy, Outcomes, Transition
from tdref.problems import Problem"""

_WIDTH = 80


def as_code(**cases: object) -> str:
    """A script that rebuilds each case under its name: `as_code(problem=problem, lam=0.5)`."""
    lines = [f"{name} = {_source(case)}" for name, case in cases.items()]
    return "\n".join([*_imports("\n".join(lines)), *lines])


def _imports(body: str) -> list[str]:
    lines = []
    for line in IMPORTS.splitlines():
        module, names = line.split(" import ")
        used = [name for name in names.split(", ") if f"{name}(" in body or f"{name}." in body]
        lines += [f"{module} import {', '.join(used)}"] if used else []
    return lines


def _source(case: object) -> str:
    match case:
        case Problem():
            return _call(
                "Problem",
                process=case.process,
                features=case.features.tolist(),
                w0=case.w0.tolist() if case.w0.any() else None,
                mu=case.mu,
                approximator=None if case.approximator == LINEAR else case.approximator,
            )
        case MRP() | MDP():
            return _process(case)
        case OffPolicy():
            policies = {"behaviour": case.behaviour.tolist(), "target": case.target.tolist()}
            return _call("OffPolicy", mdp=case.mdp, **policies)
        case Recording() | Outcomes():
            parts = {field.name: getattr(case, field.name) for field in fields(case)}
            return _call(type(case).__name__, **parts)
        case Transition():
            usual = Transition._field_defaults
            parts = {k: v for k, v in case._asdict().items() if k not in usual or v != usual[k]}
            return _call("Transition", **parts)
        case np.ndarray():
            return f"array({_source(case.tolist())})"
        case np.generic():
            return repr(case.item())
        case list():
            return _wrapped("[", [_source(item) for item in case], "]")
    return repr(case)


def _process(process: MRP | MDP) -> str:
    steps, shape = process.outcomes, process.r.shape
    rewards = np.zeros((process.r.size, process.n_states + 1))
    rewards[steps.state, steps.successor] = steps.reward
    first = steps.reward[steps.offsets[:-1]]
    if (steps.reward == first[steps.state]).all():
        r, last = first.reshape(shape), None
    elif (steps.reward == rewards[steps.state, steps.successor]).all():
        r, last = rewards[:, :-1].reshape(*shape, -1), rewards[:, -1].reshape(shape)
    elif isinstance(process, MRP):
        return _call("MRP.from_outcomes", outcomes=steps, gamma=process.gamma, start=process.start)
    else:
        raise ValueError("This MDP lists a successor twice. Pass mdp.induced(policy) instead.")
    return _call(
        type(process).__name__,
        P=dense(process.P).tolist(),
        r=r.tolist(),
        gamma=process.gamma,
        termination=process.termination.tolist() if process.termination.any() else None,
        start=process.start.tolist(),
        terminal_reward=last.tolist() if last is not None and last.any() else None,
    )


def _call(name: str, /, **arguments: object) -> str:
    given = [f"{key}={_source(value)}" for key, value in arguments.items() if value is not None]
    return _wrapped(f"{name}(", given, ")")


def _wrapped(opening: str, items: list[str], closing: str) -> str:
    line = opening + ", ".join(items) + closing
    if len(line) <= _WIDTH and "\n" not in line:
        return line
    return "\n    ".join([opening, *(f"{item},".replace("\n", "\n    ") for item in items)]) + (
        f"\n{closing}"
    )
