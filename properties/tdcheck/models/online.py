"""Models that update their weights step by step."""

from collections.abc import Callable, Iterator

import numpy as np

from tdcheck.models.tape import Moment, Part, Tape, tie_width
from tdref.arrays import Array

HIDDEN = -1  # an action that the environment never saw


def moments(tape: Tape) -> Iterator[Moment]:
    """Each step with its δ and trace worked out. The caller updates `w`."""
    f, s = tape.formula, Moment(tape)
    s.w = s.w_before = s.w_episode = f.whole_start(tape.w)
    s.z = s.h = np.zeros_like(tape.w)
    s.v_old = s.follow_on = s.rho_before = 0.0
    s.explored = False
    columns = (tape.alpha, tape.beta, tape.rho, tape.reward, tape.gamma * tape.keep)
    rows = list(zip(*(column.tolist() for column in columns), strict=True))
    ended, active = tape.case.ended.tolist(), tape.active.tolist()

    for position, s.t in enumerate(tape.order):
        w = s.w
        if active[s.t]:
            s.alpha, s.beta, s.rho, s.reward, s.discount = rows[s.t]
            _evaluate(s)
            s.delta = f.error(s)
            s.direction = f.direction(s)
            if f.follow_on:
                s.follow_on = f.follow_on(s)
                s.direction = (tape.lam + (1 - tape.lam) * s.follow_on) * s.direction
            s.z_before = s.z
            if f.cut:
                s.explored_before, s.explored = s.explored, explores(s, s.t)
                if f.cut(s):
                    s.z_before = 0 * s.z
            s.decayed = f.decayed(s)
            s.z = f.trace(s)
            yield s
            s.v_old, s.rho_before = f.remembered(s), s.rho
        s.w_before = w
        if tape.carry[position] != 1:
            s.z = tape.carry[position] * s.z
        if ended[position]:
            s.w_before = s.w_episode = s.w
            s.explored = False
            s.v_old *= tape.carry_scalars[position]
            s.follow_on *= tape.carry_scalars[position]
            s.h = tape.carry_secondary[position] * s.h


def _evaluate(s: Moment) -> None:
    tape, f = s.tape, s.tape.formula
    x, x_next = tape.x[s.t], tape.x_next[s.t]
    if s.w.ndim == 1:
        s.v = tape.approximator.value(f.value_weights(s), x)
        s.v_next = tape.approximator.value(f.next_weights(s), x_next)
        s.g = tape.approximator.gradient(s.w, x)
        return
    s.action = tape.case.action[s.t]
    if s.action == HIDDEN:
        s.action = tape.choose(len(s.w))
    s.v = f.value_weights(s)[s.action] @ x
    s.g = np.zeros(s.w.shape)
    s.g[s.action] = x
    s.q_next = f.next_weights(s) @ x_next
    s.policy = f.policy(s)
    s.v_next = f.next_value(s)


def update(s: Moment) -> None:
    tape, f = s.tape, s.tape.formula
    h = s.h + f.secondary(s) if f.secondary else s.h
    if tape.sequential:
        s.h = h
    change = f.increment(s)
    if f.correction:
        change = change + f.correction(s)
    s.w, s.h = f.whole_weights(s.w + f.whole_increment(tape.gain * change)), h


def online(tape: Tape) -> Array:
    w = tape.w
    for s in moments(tape):
        update(s)
        w = s.w
    return w


def least_squares_terms(tape: Tape) -> tuple[Array, Array, Array]:
    """Each step's trace, feature difference and reward."""
    d = len(tape.w)
    rows = [
        (*tape.formula.credit(s), *(tape.own * s.g - s.discount * s.g_next), s.reward)
        for s in moments(tape)
    ]
    table = np.reshape(rows, (-1, 2 * d + 1))
    return table[:, :d], table[:, d:-1], table[:, -1]


def least_squares(tape: Tape) -> Array:
    z, difference, reward = least_squares_terms(tape)
    A = tape.case.ridge * np.eye(len(tape.w)) + z.T @ difference
    return tape.gain * np.linalg.solve(A, reward @ z)


def replayed(algorithm: str) -> Callable[[Tape], Array]:
    """The model of any rule that has none of its own: the reference, on the edited inputs."""

    def model(tape: Tape) -> Array:
        stops, cut = tape.keep == 0, tape.carry == 0
        edited = tape.case.but(
            w=tape.w,
            x=tape.x,
            reward=tape.reward,
            x_next=tape.x_next * tape.keep[:, None],
            rho=tape.rho,
            terminated=cut & stops,
            truncated=cut & ~stops,
            alpha=tape.gain * tape.alpha[0],
            gamma=tape.gamma,
        )
        return edited.replayed(algorithm)

    return model


# The parts in which algorithms differ from TD(λ).


def explores(s: Moment, t: int) -> bool:
    """Whether step t's action is not maximal. On a tie, code may decide either way."""
    w = s.tape.formula.choosing_weights(s) if t == s.t else s.w
    x, action = s.tape.x[t], s.tape.case.action[t]
    q, tie = (w @ x).tolist(), tie_width(s.tape.case, w, x).item()
    lead = q.pop(action) - max(q, default=-np.inf)
    return bool(lead < -tie or (lead <= tie and s.z.any() and s.tape.choose(2)))


def any_action(s: Moment) -> Array:
    """An action that cannot be observed; the greedy one is tried first."""
    rank = s.tape.choose(len(s.w)) if s.discount else 0
    return s.only(np.argsort(-s.q_next)[rank])


def action_taken_next(s: Moment) -> Array:
    case = s.tape.case
    if case.terminated[s.t] or case.truncated[s.t]:
        return any_action(s)
    return s.only(case.action[s.t + 1])


def epsilon_greedy(s: Moment) -> Array:
    epsilon = s.tape.case.epsilon
    return (1 - epsilon) * s.only(s.tape.formula.chooser(s).argmax()) + epsilon / len(s.w)


RESIDUAL: dict[str, Part] = {"direction": lambda s: s.g - s.discount * s.g_next}
EMPHATIC: dict[str, Part] = {
    "follow_on": lambda s: s.tape.case.gamma * s.rho_before * s.follow_on + 1
}
TRUE_ONLINE: dict[str, Part] = {
    "trace": lambda s: s.decayed + (1 - s.alpha * s.decayed @ s.g) * s.direction,
    "correction": lambda s: s.alpha * (s.v - s.v_old) * (s.tape.formula.credit(s) - s.direction),
}
TDC: dict[str, Part] = {
    "correction": lambda s: -s.alpha * s.rho * s.discount * (s.g @ s.h) * s.g_next,
    "secondary": lambda s: s.beta * (s.rho * s.delta - s.g @ s.h) * s.g,
}
GTD2: dict[str, Part] = TDC | {"increment": lambda s: s.alpha * (s.g @ s.h) * s.z}
SARSA: dict[str, Part] = {"policy": action_taken_next}
EXPECTED_SARSA: dict[str, Part] = {"policy": epsilon_greedy}
WATKINS: dict[str, Part] = {"cut": lambda s: s.explored}
