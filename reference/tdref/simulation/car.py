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

_CAR = np.dtype(
    [("counter", "u8"), ("point", "f8", 2), ("pair", "i8"), ("steps", "i8"), ("episodes", "i8")],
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
    offsets: Matrix
    strides: Indices
    ones: Vector
    epsilon: float
    max_steps: int
    settings: Settings


def mountain_car_step(position: float, velocity: float, action: int) -> tuple[float, float, bool]:
    """The next position and velocity, and whether the goal is reached. Action 1 coasts."""
    velocity += (action - 1) * 0.001 - 0.0025 * math.cos(3 * position)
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
    grid = coder.low.copy(), coder.scale, coder.offsets, coder.strides
    agent = _Agent(*grid, np.ones(coder.tilings), epsilon, count("max_steps", max_steps), settings)
    require_memory(runs * (d + episodes) + 6 * d, "the weights", "Use fewer runs or tiles.")
    first = np.zeros(d) if w0 is None else numbers("w0", w0, (ACTIONS, coder.size)).ravel()
    method = Method("td_lambda" if lam else "td0", 1, RIDGE, LINEAR)
    fast, starts = backend.use_numba(compiled), counters(seed, runs)
    loop = backend.prepared(_sarsa(method.algorithm.rule, coder.tilings), fast)
    weights, lengths = np.empty((runs, d)), np.zeros((runs, episodes), np.intp)

    def drive(batch: slice, stop: Event) -> None:
        pairs = np.zeros((2 * ACTIONS, coder.tilings), np.intp)
        for run in range(runs)[batch]:
            memory = backend.suited(method.memory(first[None], aligned_zeros), True, fast)
            car = np.zeros(1, _CAR)
            car["counter"] = starts[run]
            while car[0]["episodes"] < episodes and not stop.is_set():
                loop(car, agent, pairs, memory, lengths[run], 2**16)
            weights[run] = memory.w[0]

    in_batches(drive, runs, runs, count("threads", threads) if fast else 1)
    longest, binary = lengths.max(axis=1, initial=0).astype(float), np.ones((1, d))
    diverged = report_divergence("Sarsa", weights[:, None], first[None], binary, longest)
    return MountainCarRun(weights.reshape(runs, ACTIONS, -1), lengths, diverged, coder)


def _sarsa(rule: Rule, tilings: int) -> Callable[..., None]:
    def loop(
        cars: Record, agent: _Agent, pairs: Indices, memory: Memory, lengths: Indices, most: int
    ) -> None:
        """At most so many steps. `pairs` holds the tiles of each action in the last two states."""
        assert pairs.shape[1] == tilings  # lets the compiler unroll
        assert agent.offsets.shape == (tilings, 2)
        car, m = cars[0], memory_of(memory, np.uint64(0))
        point, d = car["point"], len(m.w)
        for _ in range(most):
            if car["steps"] == 0:
                point[0], point[1] = -0.6 + 0.2 * _random(car), 0.0
                car["pair"] = _choose(car, agent, pairs, m.w, 0)
            pair = car["pair"]
            point[0], point[1], arrived = mountain_car_step(point[0], point[1], pair % ACTIONS)
            car["pair"] = _choose(car, agent, pairs, m.w, ACTIONS if pair < ACTIONS else 0)
            x, x_next = (
                binary(pairs[pair], agent.ones, d),
                binary(pairs[car["pair"]], agent.ones, d),
            )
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


def _choose(car: Record, agent: _Agent, pairs: Indices, w: Vector, base: int) -> int:
    """Code the car's state into the rows from `base` on, and pick one of them ε-greedily."""
    active_tiles(car["point"], agent.low, agent.scale, agent.offsets, agent.strides, pairs[base])
    for tiling in range(pairs.shape[1]):
        tile = pairs[base, tiling]
        for action in range(1, ACTIONS):
            pairs[base + action, tiling] = tile + action * (len(w) // ACTIONS)
    if agent.epsilon and _random(car) < agent.epsilon:
        return base + int(ACTIONS * _random(car))
    best, highest, ties = base, -np.inf, 0
    for pair in range(base, base + ACTIONS):
        q = dot(w, binary(pairs[pair], agent.ones, len(w)))
        ties = 1 if q > highest else ties + (q == highest)
        if q > highest or (q == highest and ties * _random(car) < 1):
            best, highest = pair, q
    return best


def _random(car: Record) -> float:
    car["counter"] += STRIDE
    return uniform(scramble(car["counter"]))
