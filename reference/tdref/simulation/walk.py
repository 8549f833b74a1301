"""Sampling a process. The same functions move one run, or many at once as columns."""

from typing import Any, NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from tdref.algorithms.operations import choose
from tdref.algorithms.steps import Step
from tdref.arguments import count
from tdref.arrays import Matrix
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
        ("move", "u8"),  # the next one, drawn ahead so that learning never waits for it
        ("side", "u8"),
        ("steps", "i8"),  # learned from so far
        ("episodes", "i8"),
        ("pause", "i8"),  # the number of episodes at which to hand back control
        ("phase", "u8"),  # the place in the window
    ],
    align=True,
)
_ZERO, _ONE, _HALF, _LOW_HALF = (np.uint64(number) for number in (0, 1, 32, 2**32 - 1))


class Chain(NamedTuple):
    """A process as an alias table, kept small because each draw waits for the one before.

    One extra state, the last, leads to the start states. A move is twice the successor or, if it
    terminates, twice the state plus 1.
    """

    spans: NDArray[np.uint32]  # for each state, its first column and how many it has
    columns: NDArray[np.uint32]  # a threshold, and the move on either side of it
    payments: Matrix  # reward and ρ, for each side of each column
    by_state: bool  # or, if that is all they depend on, for each state going on and ending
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
    ended = steps.terminated
    moves = np.append(np.where(ended, 2 * steps.state + 1, 2 * steps.successor), 2 * starts)
    columns = np.empty((len(moves), 3), np.uint32)
    columns[:, 0], columns[:, 1], columns[:, 2] = threshold, moves, moves[alias]
    spans = np.column_stack([offsets[:-1], np.diff(offsets)]).astype(np.uint32)
    kinds, paid = 2 * steps.state + ended, (steps.reward, steps.ratio)
    payments = np.zeros((2 * process.n_states, 2))
    payments[kinds, 0], payments[kinds, 1] = paid
    by_state = all(np.array_equal(payments[kinds, i], paid[i]) for i in (0, 1))
    if not by_state:
        sides = np.column_stack([np.arange(len(steps)), alias[: len(steps)]]).ravel()
        payments = np.column_stack(paid)[sides]
    return Chain(spans, columns, payments, by_state, process.gamma)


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
    _enter(chain, cursors, first_state(chain, cursors["counter"]))
    return cursors  # type: ignore[no-any-return]


def draw(chain: Chain, state: Record, bits: np.uint64) -> tuple[Record, Record]:
    """A move, and the number of its side. The high bits pick a column and the low bits a side."""
    column = chain.spans[state, 0] + ((bits >> _HALF) * chain.spans[state, 1] >> _HALF)
    side = np.uint64((bits & _LOW_HALF) >= chain.columns[column, 0])
    return np.uint64(chain.columns[column, _ONE + side]), column + column + side


def first_state(chain: Chain, bits: np.uint64) -> Record:
    return draw(chain, len(chain.spans) - 1, scramble(bits))[0] >> _ONE


def walk(chain: Chain, cursor: Record) -> tuple[Step, bool]:
    """Take a step, with states in place of features, and say whether it ended the episode."""
    # Adding zero makes copies of what would be views.
    state, move, side = cursor["state"] + _ZERO, cursor["move"] + _ZERO, cursor["side"] + _ZERO
    successor, ended = move >> _ONE, (move & _ONE) == _ONE
    entered, discount = successor, chain.gamma
    if any_of(ended):
        entered = choose(ended, first_state(chain, scramble(cursor["counter"])), successor)
        discount = choose(ended, 0.0, discount)
    _enter(chain, cursor, entered)
    paid = state + state + (move & _ONE) if chain.by_state else side
    reward: Record = chain.payments[paid, 0]
    rho: Record = chain.payments[paid, 1]
    return Step(state, reward, discount, successor, rho), ended


def _enter(chain: Chain, cursor: Record, state: Record) -> None:
    cursor["counter"] += STRIDE
    cursor["state"] = state
    cursor["move"], cursor["side"] = draw(chain, state, scramble(cursor["counter"]))


def any_of(flags: bool) -> bool:
    """Whether the flag is set in any run."""
    return bool(np.count_nonzero(flags) if isinstance(flags, np.ndarray) else flags)
