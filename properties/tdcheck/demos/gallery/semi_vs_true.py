"""The semi-gradient is the gradient of nothing, and the true gradient leads somewhere else."""

import numpy as np
from matplotlib.axes import Axes

import tdref
from tdcheck.demos import drawing as draw
from tdcheck.demos import theory
from tdcheck.demos.parameters import BelowOne, Count, Positive, Seed, demonstration, progress
from tdcheck.demos.result import KeyFigure, Result
from tdref.arrays import Array, Matrix, Vector
from tdref.problems import Problem, a_split

RULES: dict[str, tuple[theory.Rule, theory.Update]] = {
    "semi-gradient": ("td0", tdref.td0),
    "true gradient": ("residual_gradient", tdref.residual_gradient),
}
SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]]) / 2  # anticlockwise


@demonstration
def semi_vs_true(
    *,
    gamma: BelowOne = 0.9,
    alpha: Positive = 0.005,
    steps: Count = 20_000,
    runs: Count = 50,
    seed: Seed = 0,
) -> Result:
    """Both mean updates as vector fields, and both on the A-split, whose γ is always 1."""
    ring, split = theory.triangle(gamma), a_split()
    solution = ring.solve()
    limits = np.array([solution.w_td, tdref.least_td_error(solution)])
    split_limits = [split.solve().w_td, tdref.least_td_error(split.solve())]
    square = limits.mean(axis=0) + SQUARE
    curls = solution.A[0, 1] - solution.A[1, 0], 0.0
    figure, panels = draw.picture("The semi-gradient is not the gradient of the TD error", 3)
    figures, data = [], {"limits": limits}
    for i, (name, (rule, update)) in progress(enumerate(RULES.items()), "methods"):
        ends, values = (
            tdref.simulate(
                rule, each.process, each.features, steps=steps, alpha=alpha, runs=runs, seed=seed
            ).weights
            for each in (ring, split)
        )
        mean, split_mean = (theory.moments(each, alpha, steps, rule).mean for each in (ring, split))
        turn = _circulation(update, ring, square)
        figures += [
            KeyFigure(f"{name}: circulation", turn, curls[i], "exact"),
            *(KeyFigure.mean(f"{name}: w{j + 1}", ends[:, j], mean[j], "exact") for j in range(2)),
            KeyFigure.mean(f"{name}: A-split v(B)", values[:, 1], split_mean[1], "exact"),
        ]
        data |= {f"{rule}_ends": ends, f"{rule}_a_split": values}

        plane = panels[i]
        _field(plane, draw.frame(plane, [*limits, *square], 0.35), update, ring)
        draw.exact(plane, square[:, 0], square[:, 1], "unit square", "-")
        draw.points(plane, ends[:, 0].mean(), ends[:, 1].mean(), i, f"{name}, mean of {runs} runs")
        draw.landmark(plane, limits[0], "o", "TD fixed point")
        draw.landmark(plane, limits[1], "s", "least mean squared TD error")
        plane.set_title(f"{name.capitalize()}\ncirculation round the square: {turn:.2g}")
        places = np.arange(3) + 0.3 * (i - 0.5)
        draw.points(panels[2], places, values.mean(axis=0), i)
        draw.landmark(panels[2], [places, split_limits[i]], draw.marker(i), "")

    left = np.arange(3) - 0.4
    panels[2].hlines(split.mrp.values, left, left + 0.8, "black", ":", label="true values")
    panels[2].set_xticks(range(3), ["A", "B", "C"])
    panels[2].set(xlabel="state", ylabel="value", ylim=(-0.1, 1.1))
    panels[2].set_title("A-split: A leads to B or C,\nwhich pay 1 and 0")
    draw.legend(figure, 3)
    return Result(figures, data, figure)


def _circulation(update: theory.Update, problem: Problem, corners: Matrix) -> float:
    """By the midpoint rule, which is exact for a linear field."""
    sides, middles = np.diff(corners, axis=0), (corners[1:] + corners[:-1]) / 2
    pushes = np.array([theory.mean_step(update, problem, w) for w in middles])
    return round(float((pushes * sides).sum()), 12) + 0.0


def _field(axes: Axes, grid: tuple[Array, Array], update: theory.Update, problem: Problem) -> None:
    """The mean update is affine in w, so three probes give all of it."""
    probes: list[Vector] = [theory.mean_step(update, problem, w) for w in np.eye(3, 2, k=-1)]
    push = probes[0] + np.stack(grid, axis=-1) @ (np.array(probes[1:]) - probes[0])
    axes.streamplot(*grid, push[..., 0], push[..., 1], color=draw.FAINT, density=0.6, linewidth=0.7)
