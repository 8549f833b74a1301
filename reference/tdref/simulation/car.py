"""The mountain car, with tile-coded Sarsa(λ) in one loop that Numba can compile.

The dynamics are those of Gymnasium's MountainCar-v0. Sutton & Barto (2018), example 10.1.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from threading import Event
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tdref.algorithms.catalogue import Rule
from tdref.algorithms.memory import Memory, Settings, restart
from tdref.algorithms.method import RIDGE, Method, finite
from tdref.algorithms.operations import dot
from tdref.algorithms.steps import Step
from tdref.approximators import LINEAR, TileCoder
from tdref.approximators.tiles import active_tiles
from tdref.arguments import count, numbers, step_size, unit_interval
from tdref.arrays import Array, Flags, Indices, Matrix, Vector
from tdref.processes.matrices import require_memory
from tdref.simulation import backend
from tdref.simulation.batches import in_batches
from tdref.simulation.loops import memory_of
from tdref.simulation.noise import STRIDE, counters, scramble, uniform
from tdref.simulation.results import report_divergence
from tdref.simulation.tables import aligned_zeros, binary
from tdref.simulation.walk import Record

LEFT, GOAL, RIGHT, TOP_SPEED = -1.2, 0.5, 0.6, 0.07
ACTIONS = 3
_STRETCH = 2**16  # the steps between two looks for Ctrl-C

_CAR = np.dtype(
    [
        ("counter", "u8"),
        ("point", "f8", 2),
        ("slope", "f8"),
        ("action", "i8"),
        ("steps", "i8"),
        ("episodes", "i8"),
    ],
    align=True,
)


@dataclass(frozen=True, eq=False)
class MountainCarRun:
    """q̂(s, a) is `coder((position, velocity)).dot(weights[run, a])`."""

    weights: Array  # (runs, actions, coder.size)
    steps: Indices  # (runs, episodes): the length of each episode
    diverged: Flags  # (runs,)
    coder: TileCoder


class _Agent(NamedTuple):
    low: Vector
    scale: Vector
    tiles: Vector
    offsets: Matrix
    strides: Indices
    ones: Vector
    epsilon: float
    max_steps: int
    settings: Settings


def mountain_car_step(position: float, velocity: float, action: int) -> tuple[float, float, bool]:
    """The next position and velocity, and whether the goal is reached. Action 1 coasts."""
    return _move(position, velocity, action, _slope(position))


def _slope(position: float) -> float:
    return math.cos(3 * position)


def _move(position: float, velocity: float, action: int, slope: float) -> tuple[float, float, bool]:
    velocity += (action - 1) * 0.001 - 0.0025 * slope
    velocity = min(max(velocity, -TOP_SPEED), TOP_SPEED)
    position = min(max(position + velocity, LEFT), RIGHT)
    if position == LEFT:
        velocity = max(velocity, 0.0)
    return position, velocity, position >= GOAL and velocity >= 0


def mountain_car(
    *,
    episodes: int,
    alpha: float,
    lam: float = 0.0,
    gamma: float = 1.0,
    epsilon: float = 0.0,
    tiles: ArrayLike = 8,
    tilings: int = 8,
    max_steps: int = 10_000,
    w0: ArrayLike | None = None,
    runs: int = 1,
    seed: int = 0,
    threads: int = 1,
    compiled: bool | None = None,
) -> MountainCarRun:
    """Episodic semi-gradient Sarsa, or Sarsa(λ) with accumulating traces if `lam` is positive.

    `alpha` applies to each active feature, so divide it by `tilings`. Every reward is −1, so the
    default weights, zeros, are optimistic and explore without ε. An episode is truncated after
    `max_steps`. The next action is chosen before the update, and ties are broken at random.
    """
    coder = TileCoder((LEFT, -TOP_SPEED), (RIGHT, TOP_SPEED), tiles, tilings)
    runs, episodes, d = count("runs", runs), count("episodes", episodes, 0), ACTIONS * coder.size
    gamma, lam, epsilon = (
        unit_interval(name, finite(name, value))
        for name, value in (("gamma", gamma), ("lam", lam), ("epsilon", epsilon))
    )
    settings = Settings(step_size("alpha", finite("alpha", alpha)), 0.0, gamma, lam, None)
    grid = coder.low.copy(), coder.scale, coder.tiles, coder.offsets, coder.strides
    agent = _Agent(*grid, np.ones(coder.tilings), epsilon, count("max_steps", max_steps), settings)
    require_memory(runs * (d + episodes) + 6 * d, "the weights", "Use fewer runs or tiles.")
    first = np.zeros(d) if w0 is None else numbers("w0", w0, (ACTIONS, coder.size)).ravel()
    method = Method("td_lambda" if lam else "td0", 1, RIDGE, LINEAR)
    fast, starts = backend.use_numba(compiled), counters(seed, runs)
    loop = backend.prepared(_sarsa(method.algorithm.rule, coder.tilings), fast)
    weights, lengths = np.empty((runs, d)), np.zeros((runs, episodes), np.intp)

    def drive(batch: slice, stop: Event) -> None:
        active = np.zeros((2, coder.tilings), np.intp)
        for run in range(runs)[batch]:
            memory = backend.suited(method.memory(first[None], aligned_zeros), True, fast)
            car, by_action = np.zeros(1, _CAR), memory.w.reshape(ACTIONS, -1)
            car["counter"] = starts[run]
            while car[0]["episodes"] < episodes and not stop.is_set():
                loop(car, agent, active, memory, by_action, lengths[run])
            weights[run] = memory.w[0]

    in_batches(drive, runs, runs, count("threads", threads) if fast else 1)
    longest, binary = lengths.max(axis=1, initial=0).astype(float), np.ones((1, d))
    diverged = report_divergence("Sarsa", weights[:, None], first[None], binary, longest)
    return MountainCarRun(weights.reshape(runs, ACTIONS, -1), lengths, diverged, coder)


def _sarsa(rule: Rule, tilings: int) -> Callable[..., None]:
    def loop(
        cars: Record, agent: _Agent, active: Indices, memory: Memory, w: Matrix, lengths: Indices
    ) -> None:
        """`active` holds x for even and for odd steps, and `w` is the memory's, by action."""
        assert active.shape[1] == tilings  # lets the compiler unroll
        assert agent.offsets.shape == (tilings, 2)
        car, m = cars[0], memory_of(memory, np.uint64(0))
        point, d = car["point"], len(m.w)
        for _ in range(_STRETCH):
            now, after = active[car["steps"] & 1], active[~car["steps"] & 1]
            if car["steps"] == 0:
                point[0], point[1] = -0.6 + 0.2 * _random(car), 0.0
                _act(car, agent, w, now)
            point[0], point[1], arrived = _move(point[0], point[1], car["action"], car["slope"])
            _act(car, agent, w, after)
            x, x_next = binary(now, agent.ones, d), binary(after, agent.ones, d)
            discount = 0.0 if arrived else agent.settings.gamma
            rule(m, Step(x, -1.0, discount, x_next, 1.0), agent.settings)
            car["steps"] += 1
            if arrived or car["steps"] == agent.max_steps:
                restart(m, True)
                lengths[car["episodes"]], car["steps"] = car["steps"], 0
                car["episodes"] += 1
                if car["episodes"] == len(lengths):
                    return

    return loop


def _act(car: Record, agent: _Agent, w: Matrix, active: Indices) -> None:
    """Choose the car's action, and write the active features of its state and that action."""
    car["slope"] = _slope(car["point"][0])  # early, so that it overlaps with the choice
    low, scale, tiles, offsets, strides = agent[:5]
    active_tiles(car["point"], low, scale, tiles, offsets, strides, active)
    car["action"] = action = _epsilon_greedy(car, agent, w, active)
    for tiling in range(len(active)):
        active[tiling] += action * w.shape[1]


def _epsilon_greedy(car: Record, agent: _Agent, w: Matrix, active: Indices) -> int:
    if agent.epsilon and _random(car) < agent.epsilon:
        return int(ACTIONS * _random(car))
    x, best, highest, ties = binary(active, agent.ones, w.shape[1]), 0, -np.inf, 0
    for action, q in enumerate((dot(w[0], x), dot(w[1], x), dot(w[2], x))):
        ties = 1 if q > highest else ties + (q == highest)
        if q > highest or (q == highest and ties * _random(car) < 1):
            best, highest = action, q
    return best


def _random(car: Record) -> float:
    car["counter"] += STRIDE
    return uniform(scramble(car["counter"]))
