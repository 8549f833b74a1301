"""Baird's star. Sutton & Barto (2018), figures 11.2, 11.5 and 11.6."""

import numpy as np
import scipy
from matplotlib.axes import Axes

import tdref
from tdcheck.demos import drawing as draw
from tdcheck.demos import theory
from tdcheck.demos.parameters import BelowOne, Count, Positive, Seed, demonstration, progress
from tdcheck.demos.result import KeyFigure, Result
from tdref import problems
from tdref.arrays import Array, Indices, Matrix, Vector

METHODS = {"td0": "TD", "tdc": "TDC", "gtd2": "GTD2", "emphatic_td": "emphatic TD"}
THRESHOLD = 15 / 17


@demonstration
def baird(
    *,
    gamma: BelowOne = 0.99,
    alpha: Positive = 0.005,
    beta: Positive = 0.05,
    steps: Count = 1000,
    runs: Count = 100,
    seed: Seed = 0,
) -> Result:
    """Off-policy TD beside three methods that are stable, and the discount at which TD breaks.

    Emphatic TD is drawn in expectation only. Its follow-on trace has unbounded variance here, and
    its sampled runs, which the key figures report, do not follow the expected update.
    """
    problem = problems.baird(gamma)
    solution = problem.solve()
    figure, (value, projected, growth) = draw.picture("Baird's star: off-policy learning", 3)
    figures: list[KeyFigure] = []
    data: dict[str, Array] = {}
    # The features span every value function, so Π = I and the PBE is the size of (I − γP)Xw.
    measures = {
        "VE": (value, problem.features),
        "PBE": (projected, np.asarray(solution.one_step(problem.features))),
    }
    for i, (rule, name) in progress(enumerate(METHODS.items()), "methods"):
        run = tdref.simulate(
            rule, problem.process, problem.features, steps=steps, alpha=alpha, beta=beta,
            w0=problem.w0, runs=runs, seed=seed, every=theory.stride(steps, 100),
        )  # fmt: skip
        times, paths = theory.history(run)
        expected = _expected(rule, problem, alpha, beta, times)
        data |= {rule: paths, f"{rule}_expected": expected}
        for what, (axes, X) in measures.items():
            median, mean = np.median(_size(X, paths), axis=0), _size(X, expected)
            if rule == "emphatic_td":
                draw.sampled(axes, times, mean, i, f"{name}, expected update only", "--")
            else:
                draw.sampled(axes, times, median, i, f"{name}, median of {runs} runs")
                axes.plot(
                    times, draw.drawable(mean), "k--", linewidth=1, marker=draw.marker(i),
                    markerfacecolor="white", markersize=5, markevery=(5 * i, 20),
                    label=f"{name}, expected update",
                )  # fmt: skip
            caveat = " (unbounded variance)" * (rule == "emphatic_td")
            row = f"{name}{caveat}: median root {what}"
            figures.append(KeyFigure(row, median[-1], mean[-1], "expected update"))

    mean_w8 = theory.moments(problem, alpha, steps).mean[-1]
    threshold = scipy.optimize.brentq(_growth, 0.5, 0.99)
    figures += [
        KeyFigure.mean("TD: w8", data["td0"][:, -1, -1], mean_w8, "exact"),
        KeyFigure("gamma above which TD diverges", threshold, THRESHOLD, "exact"),
    ]
    value.set(xlabel="step", ylabel="√VE", yscale="log", title="Value error")
    projected.set(xlabel="step", ylabel="√PBE", yscale="log", title="Projected Bellman error")
    _draw_threshold(growth, gamma)
    draw.legend(figure, 5)
    return Result(figures, {**data, "times": times}, figure)


def _expected(
    rule: str, problem: problems.Problem, alpha: float, beta: float, times: Indices
) -> Matrix:
    """The mean dynamics of (w, h), from A and C = XᵀDX. Every reward is 0, so b is too."""
    solution, X = problem.solve(), problem.features
    A, C = solution.A, (X.T * solution.mu) @ X
    on_w = {
        "td0": [A, 0 * A],
        "tdc": [A, (C - A).T],
        "gtd2": [0 * A, -A.T],
        "emphatic_td": [tdref.emphatic(solution).A, 0 * A],
    }[rule]
    on_h = beta * np.hstack([A, C]) * ("h" in tdref.ALGORITHMS[rule].uses)
    start: Vector = np.append(problem.w0, 0 * problem.w0)
    both = theory.expected_path(np.vstack([alpha * np.hstack(on_w), on_h]), 0 * start, start, times)
    return both[:, : len(A)]


def _size(X: Matrix, weights: Array) -> Array:
    """‖Xw‖ under the uniform μ. The true values are 0, so with the features this is √VE."""
    size = np.sqrt(np.mean((weights @ X.T) ** 2, axis=-1))
    return np.where(np.isfinite(size), size, np.inf)


def _growth(gamma: float) -> float:
    return float(-problems.baird(gamma).solve().eigenvalues[0].real)


def _draw_threshold(axes: Axes, gamma: float) -> None:
    grid = np.linspace(min(0.75, gamma), max(0.995, gamma), 60)
    axes.axvspan(THRESHOLD, 1, color="0.9", label="TD diverges: γ > 15/17")
    draw.exact(axes, grid, [_growth(each) for each in grid], dashes="-")
    draw.level(axes, 0)
    draw.landmark(axes, [gamma, _growth(gamma)], "o", f"γ = {gamma:g}")
    axes.set(xlabel="discount γ", ylabel="TD's growth rate, −min Re eig(A)", title="The threshold")
    axes.margins(y=0.08)
