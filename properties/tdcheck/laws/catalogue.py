"""Every law by id. A new one is a function under `@law` in one of these modules."""

from difflib import get_close_matches
from importlib.util import find_spec

from tdcheck.laws.law import Effort, Law, LawResult
from tdcheck.laws.statements import control, geometry, methods, reductions, td0, triad

_ALL = [
    each
    for module in (td0, methods, geometry, reductions, control, triad)
    for each in vars(module).values()
    if isinstance(each, Law)
]

UNAVAILABLE: dict[str, str] = (
    {} if find_spec("gymnasium") else {control.sarsa_loop.id: "needs tdcheck[gym]"}
)
"""The laws that cannot be run in this environment, each with the reason."""

LAWS: dict[str, Law] = {each.id: each for each in _ALL if each.id not in UNAVAILABLE}


def run_law(id: str, seed: int = 0, effort: Effort = "standard") -> LawResult:
    """Hold the reference to one law. The result depends only on the arguments."""
    if id not in LAWS:
        nearest = get_close_matches(str(id), LAWS, n=1, cutoff=0)[0]
        problem = UNAVAILABLE.get(id, f"is unknown. Did you mean {nearest!r}? See `tdcheck list`")
        raise ValueError(f"law {id!r} {problem}.")
    return LAWS[id].run(seed, effort)
