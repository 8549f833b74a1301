"""The model of one gradient step on a minibatch loss."""

import numpy as np

from tdcheck.models.tape import TIE, Moment, Part, Tape, Undefined
from tdref.arrays import Array


def batch(tape: Tape) -> Array:
    f, s = tape.formula, Moment(tape)
    s.w = s.w_before = s.w_episode = f.whole_start(tape.w)
    s.action = tape.case.action
    s.q, s.q_online = tape.x @ s.w.T, tape.x_next @ s.w.T
    s.q_next = tape.x_next @ f.next_weights(s).T
    s.policy = f.policy(s)
    s.v, s.v_next = (f.credit(s) * s.q).sum(axis=1), f.next_value(s)
    s.reward, s.discount = tape.reward, tape.gamma * tape.keep
    s.delta = (tape.alpha * tape.active * f.slope(f.error(s)))[:, None] / len(tape.x)
    return np.asarray(f.whole_weights(s.w + f.whole_increment(tape.gain * f.increment(s))))


def best_legal_action(s: Moment) -> Array:
    """Undefined if rounding or a tie-break could change the bootstrap."""
    scores = s.tape.formula.masked(s, s.tape.formula.chooser(s))
    best = s.only(scores.argmax(axis=1))
    if s.tape.formula.chooser(s) is not s.q_next:
        tie = TIE * (abs(s.tape.x_next) @ abs(s.w).T).max(axis=1, keepdims=True) / 16
        close = scores >= scores.max(axis=1, keepdims=True) - tie
        differs = abs(s.q_next - (best * s.q_next).sum(axis=1, keepdims=True)) > 2 * tie
        if (close & differs & np.isfinite(scores))[s.tape.keep != 0].any():
            raise Undefined
    return best


DQN: dict[str, Part] = {
    "next_weights": lambda s: s.tape.w_target,
    "policy": best_legal_action,
    "credit": lambda s: s.only(s.action),
    "increment": lambda s: (s.delta * s.tape.formula.credit(s)).T @ s.tape.x,
}
DOUBLE_DQN: dict[str, Part] = DQN | {"chooser": lambda s: s.q_online}
