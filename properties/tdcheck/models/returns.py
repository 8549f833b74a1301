"""Models that look ahead: returns, advantages, and the methods that learn from them."""

import numpy as np

from tdcheck.models.online import online
from tdcheck.models.tape import Moment, Tape
from tdref.arrays import Array, Indices


def _windows(tape: Tape) -> tuple[Array, Array, Indices]:
    """For each step: its window's discounted rewards, its bootstrap's weight, and its last row."""
    s = Moment(tape)
    last = np.indices(tape.reward.shape)[0]
    first, alive = last, np.ones(last.shape, bool)
    total = tape.formula.whole_sum(tape.reward)
    for k in range(1, min(tape.n, len(last))):
        alive = alive & (_at(tape.carry, last) > 0) & (last + 1 < len(last))
        last = last + alive
        total = tape.formula.whole_sum(total + alive * tape.decay**k * _at(tape.reward, last))
    s.steps_ahead = last - first + 1
    return total, tape.formula.bootstrap_discount(s) * _at(tape.keep, last), last


def _at(array: Array, rows: Indices) -> Array:
    return np.take_along_axis(array, rows, axis=0)


def n_step_return(tape: Tape) -> Array:
    total, weight, last = _windows(tape)
    target = total + weight * _at(tape.x_next, last)
    return np.asarray(tape.formula.whole_sum(target) * tape.active)


def n_step_td(tape: Tape) -> Array:
    tape.reward, tape.keep, last = _windows(tape)
    tape.x_next, tape.gamma, tape.decay = tape.x_next[last], 1.0, 0.0
    return online(tape)


def _sum_backward(tape: Tape, terms: Array, carry: Array, offset: Array) -> Array:
    """A + offset, where A[t] = terms[t] + carry[t]·A[t + 1]."""
    terms, carry, offset = (a.swapaxes(tape.backward, 0) for a in (terms, carry, offset))
    sums, later = np.zeros(terms.shape), 0.0
    for t in reversed(range(len(terms))):
        sums[t] = tape.formula.whole_sum(terms[t] + carry[t] * later + offset[t])
        later = sums[t] - offset[t]
    return sums.swapaxes(0, tape.backward)


def monte_carlo(tape: Tape) -> Array:
    tape.reward = _sum_backward(tape, tape.reward, tape.decay * tape.carry, 0 * tape.reward)
    tape.gamma = tape.decay = 0.0
    return online(tape)


def _recursion(tape: Tape) -> Array:
    """Returns if the tape is nested, else advantages."""
    rho, c = tape.formula.clipped(tape.rho)
    carry = tape.decay * tape.carry * c
    target = tape.formula.whole_target(tape.reward + tape.gamma * tape.keep * tape.x_next)
    delta = tape.formula.whole_increment(rho * (target - tape.own * tape.x)) * tape.active
    if tape.nested:
        # Zero on valid inputs: it matters only once a fault has parted v(x′) from the next v(x).
        delta[:-1] += carry[:-1] * (tape.x[1:] - tape.x_next[:-1])
    return _sum_backward(tape, delta, carry, tape.x * tape.nested)


def advantages(tape: Tape) -> Array:
    return tape.gain * (_recursion(tape) - tape.x * tape.nested)


def returns(tape: Tape) -> Array:
    return _recursion(tape) + tape.x * (not tape.nested)
