"""Sampling a process. The same functions move one run, or many at once as columns."""

from typing import Any, NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from tdref.algorithms.operations import choose
from tdref.algorithms.steps import Step
from tdref.arguments import count
from tdref.processes import Process
from tdref.processes.chains import reachable
from tdref.processes.matrices import assemble
from tdref.simulation.alias import alias_table
from tdref.simulation.noise import STRIDE, scramble

Record: TypeAlias = Any  # one NumPy record, or an array of them: its fields have no static type
Records: TypeAlias = NDArray[np.void]

CURSOR = np.dtype(
    [
        ("counter", "u8"),
        ("state", "u8"),
        ("steps", "i8"),  # learned from so far
        ("episodes", "i8"),
        ("pause", "i8"),  # the number of episodes at which to hand back control
        ("phase", "u8"),  # the place in the window
    ],
    align=True,
)
_SPAN = np.dtype([("first", "u4"), ("count", "u4")], align=True)
_OUTCOME = np.dtype(
    [
        ("reward", "f8"),
        ("rho", "f8"),
        ("state", "u4"),
        ("successor", "u4"),
        ("threshold", "u4"),
        ("goes_on", "f4"),
    ],
    align=True,
)
_HALF, _LOW_HALF = np.uint64(32), np.uint64(2**32 - 1)


class Chain(NamedTuple):
    """A process laid out for sampling. One extra state, the last, leads to the start states."""

    spans: Records  # for each state, its columns of the alias table
    outcomes: Records  # for each column, its own outcome and then its alias
    gamma: float


_chains: WeakKeyDictionary[Process, Chain] = WeakKeyDictionary()


def chain_of(process: Process) -> Chain:
    if not isinstance(process, Process):
        raise TypeError(
            f"process is a {type(process).__name__}. Pass an MRP; from an MDP, pass "
            "mdp.induced(policy) or OffPolicy(mdp, behaviour, target)."
        )
    if process not in _chains:
        _chains[process] = _lay_out(process)
    return _chains[process]


def _lay_out(process: Process) -> Chain:
    steps, starts = process.outcomes, np.flatnonzero(process.start)
    offsets = np.append(steps.offsets, len(steps) + len(starts))
    threshold, alias = alias_table(offsets, np.append(steps.probability, process.start[starts]))
    own = np.zeros(offsets[-1], _OUTCOME)
    moves = own[: len(steps)]
    moves["reward"], moves["rho"], moves["state"] = steps.reward, steps.ratio, steps.state
    moves["goes_on"] = ~steps.terminated
    own["successor"] = np.append(np.where(steps.terminated, steps.state, steps.successor), starts)
    own["threshold"] = threshold
    spans = np.zeros(len(offsets) - 1, _SPAN)
    spans["first"], spans["count"] = offsets[:-1], np.diff(offsets)
    pairs = np.column_stack([np.arange(len(own)), alias]).ravel()
    return Chain(spans, own.take(pairs), process.gamma)


def budget(process: Process, steps: int | None, episodes: int | None) -> int:
    """The number of steps or of episodes, whichever was given."""
    if (steps is None) == (episodes is None):
        raise ValueError(f"steps is {steps} and episodes is {episodes}. Pass one of the two.")
    if episodes is None:
        return count("steps", steps, least=0)
    require_episodes(process, "a budget in episodes")
    return count("episodes", episodes, least=0)


def require_episodes(process: Process, purpose: str) -> None:
    """Refuse a process on which an episode might never end."""
    steps, n = process.outcomes, process.n_states
    on = ~steps.terminated
    P = assemble(steps.state[on], steps.successor[on], steps.probability[on], n, sparse=n > 256)
    endless = reachable(P, process.start > 0) & ~reachable(P.T, steps.mean(~on) > 0)
    if endless.any():
        raise ValueError(
            f"{purpose} needs episodes that end, but none does from state {endless.argmax()}. "
            "Give the process a termination, or use a budget in steps and a TD method."
        )


def cursors_at_start(chain: Chain, counters: NDArray[np.uint64]) -> Records:
    """A cursor for each run, in its first state."""
    cursors: Record = np.zeros(len(counters), CURSOR)
    cursors["counter"] = counters
    cursors["state"] = first_state(chain, cursors["counter"])
    return cursors  # type: ignore[no-any-return]


def draw(chain: Chain, state: int, bits: np.uint64) -> Record:
    """An outcome of the state. The high bits pick a column, and the low bits a side of it."""
    span: Record = chain.spans[state]
    column = span["first"] + ((bits >> _HALF) * span["count"] >> _HALF)
    own: Record = chain.outcomes[column + column]
    return chain.outcomes[column + column + np.uint64((bits & _LOW_HALF) >= own["threshold"])]


def first_state(chain: Chain, bits: np.uint64) -> Record:
    return draw(chain, len(chain.spans) - 1, scramble(bits))["successor"]


def walk(chain: Chain, cursor: Record) -> tuple[Step, bool]:
    """Take a step, with states in place of features, and say whether it ended the episode."""
    cursor["counter"] += STRIDE
    bits = scramble(cursor["counter"])
    to = draw(chain, cursor["state"], bits)
    ended = to["goes_on"] == 0
    cursor["state"] = to["successor"]
    if any_of(ended):
        cursor["state"] = choose(ended, first_state(chain, bits), to["successor"])
    discount = chain.gamma * np.float64(to["goes_on"])
    return Step(to["state"], to["reward"], discount, to["successor"], to["rho"]), ended


def any_of(flags: bool) -> bool:
    """Whether the flag is set in any run."""
    return bool(np.count_nonzero(flags) if isinstance(flags, np.ndarray) else flags)
