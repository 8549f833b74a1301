"""Sarsa with tile coding on the mountain car. Sutton & Barto (2018), figures 10.1 and 10.2."""

import numpy as np
from matplotlib.axes import Axes

import tdref
from tdcheck.demos import drawing as draw
from tdcheck.demos.parameters import Count, Positives, Seed, Unit, demonstration, each_of, progress
from tdcheck.demos.result import KeyFigure, Result
from tdref.arrays import Array, Matrix, Vector
from tdref.simulation.car import GOAL, LEFT, TOP_SPEED

TILINGS, MOST_STEPS = 8, 10_000
STARTS = np.linspace(-0.59, -0.41, 10)


@demonstration
def mountain_car(
    *,
    gamma: Unit = 1.0,
    lam: Unit = 0.0,
    alpha: Positives = (0.1, 0.2, 0.5),
    episodes: Count = 500,
    runs: Count = 20,
    seed: Seed = 0,
) -> Result:
    """Learning curves for each α, which the eight tilings share, and the last α's cost-to-go.

    The states are continuous, so nothing is exact. The prediction is the learner's own: its
    cost-to-go at the start, beside what its last episodes did cost.
    """
    figure, (surface, curves) = draw.picture(f"Semi-gradient Sarsa({lam:g}) on the mountain car", 2)
    figures, lengths = [], []
    blocks = np.array_split(np.arange(episodes), min(episodes, 50))
    for i, size in progress(enumerate(each_of(alpha)), "step sizes"):
        run = tdref.mountain_car(
            episodes=episodes, alpha=size / TILINGS, lam=lam, gamma=gamma, tilings=TILINGS,
            max_steps=MOST_STEPS, runs=runs, seed=seed,
        )  # fmt: skip
        lengths.append(run.steps)
        late = run.steps[:, -max(episodes // 20, 1) :]
        paid = (late if gamma == 1 else (1 - gamma**late) / (1 - gamma)).mean(axis=1)
        paid = np.where(run.diverged, np.inf, paid)
        believed = np.mean([-_q(run.coder, run.weights, x, 0).max(axis=-1) for x in STARTS])
        name = f"alpha={size:g}: cost of the last episodes"
        figures.append(KeyFigure.mean(name, paid, float(believed), "learned values"))
        label = f"α = {size:g}/{TILINGS}" + " (diverged)" * bool(run.diverged.any())
        means = [run.steps[:, block].mean() for block in blocks]
        draw.sampled(curves, [block.mean() + 1 for block in blocks], means, i, label)

    curves.set(xlabel=f"episode, in blocks of {len(blocks[0])}", ylabel="steps per episode")
    curves.set(yscale="log", title=f"Learning curves, mean of {runs} runs")
    draw.plain_log_ticks(curves)
    positions, velocities = np.linspace(LEFT, GOAL, 60), np.linspace(-TOP_SPEED, TOP_SPEED, 60)
    w = run.weights[0]
    cost = np.array([[-_q(run.coder, w, x, v).max() for x in positions] for v in velocities])
    mesh = surface.pcolormesh(positions, velocities, draw.drawable(cost), cmap="cividis_r")
    figure.colorbar(mesh, ax=surface, label="cost-to-go, −max q̂")
    _drive(surface, run.coder, w)
    surface.set(xlabel="position", ylabel="velocity", title=f"One run's values, {label}")
    figure.set_figwidth(10.5)
    draw.legend(figure, 5)
    data = {"positions": positions, "velocities": velocities, "cost_to_go": cost}
    return Result(figures, data | {"steps": np.array(lengths)}, figure)


def _q(coder: tdref.TileCoder, weights: Array, position: float, velocity: float) -> Vector:
    values: Vector = weights[..., coder((position, velocity)).indices].sum(axis=-1)
    return values


def _drive(axes: Axes, coder: tdref.TileCoder, w: Matrix) -> None:
    """Draw what the greedy policy does from the middle of the valley."""
    track, arrived = [(-0.5, 0.0)], False
    while not arrived and len(track) < 1000:
        action = int(_q(coder, w, *track[-1]).argmax())
        position, velocity, arrived = tdref.mountain_car_step(*track[-1], action)
        track.append((position, velocity))
    x, v = np.array(track).T
    axes.plot(x, v, color="white", linewidth=3.5, scalex=False, scaley=False)
    draw.exact(axes, x, v, "a greedy episode", "-")
    draw.points(axes, x[0], v[0], 3, "its start")
