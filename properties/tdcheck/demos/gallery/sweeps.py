"""Early error against the step size on the 19-state walk.

Sutton & Barto (2018), figures 7.2, 12.6 and 12.8.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from matplotlib.axes import Axes

import tdref
from tdcheck.demos import drawing as draw
from tdcheck.demos import theory
from tdcheck.demos.parameters import (
    Count,
    Counts,
    Positives,
    Seed,
    Unit,
    Units,
    demonstration,
    each_of,
    progress,
)
from tdcheck.demos.result import KeyFigure, Result
from tdref.arrays import Array
from tdref.problems import Problem, random_walk_19

ALPHAS = (0.01, 0.02, 0.03, 0.05, 0.075, *(k / 20 for k in range(2, 21)))


@demonstration
def n_step(
    *,
    n: Counts = (1, 2, 4, 8, 16, 32, 64, 128, 256, 512),
    alpha: Positives = ALPHAS,
    gamma: Unit = 1.0,
    episodes: Count = 10,
    runs: Count = 100,
    seed: Seed = 0,
) -> Result:
    """The RMS error of n-step TD, averaged over the first episodes, for each n and α."""
    sweep, ns = _Sweep(_walk(gamma), [0, *each_of(alpha)], episodes, runs, seed), each_of(n)
    errors = sweep.errors("n_step_td", [(each, 0.0) for each in ns])
    names = [f"n={each}" for each in ns]
    figure, (axes,) = draw.picture("n-step TD on the 19-state walk")
    figure.set_figheight(5.6)
    sweep.draw(axes, errors, names)
    draw.legend(figure)
    figures = [*sweep.anchors("n_step_td", errors), *sweep.best(errors, names)]
    data = {"n": np.array(ns), "alpha": np.array(sweep.alphas), "errors": errors}
    return Result(figures, data, figure)


@demonstration
def lambda_(
    *,
    lam: Units = (0, 0.4, 0.8, 0.9, 0.95, 0.975, 0.99, 1),
    alpha: Positives = ALPHAS,
    gamma: Unit = 1.0,
    episodes: Count = 10,
    runs: Count = 100,
    seed: Seed = 0,
) -> Result:
    """The same for TD(λ) and true online TD(λ), for each λ and α."""
    sweep, lams = _Sweep(_walk(gamma), [0, *each_of(alpha)], episodes, runs, seed), each_of(lam)
    methods = {"td_lambda": "accumulating", "true_online_td": "true online"}
    errors = {rule: sweep.errors(rule, [(1, each) for each in lams]) for rule in methods}
    figure, panels = draw.picture("TD(λ) on the 19-state walk", 2)
    figure.set_figheight(5.2)
    figures = sweep.anchors("td_lambda", errors["td_lambda"])
    for axes, (rule, name) in zip(panels, methods.items(), strict=True):
        sweep.draw(axes, errors[rule], [f"λ={each:g}" for each in lams])
        axes.set_title(f"{name.capitalize()} traces")
        figures += sweep.best(errors[rule], [f"{name}, lam={each:g}" for each in lams])
    panels[0].sharey(panels[1])
    draw.legend(figure, 5)
    data = {"lam": np.array(lams), "alpha": np.array(sweep.alphas), **errors}
    return Result(figures, data, figure)


def _walk(gamma: float) -> Problem:
    walk = random_walk_19()
    return Problem(walk.mrp.with_gamma(gamma), walk.features)


@dataclass(frozen=True)
class _Sweep:
    """Every setting meets the same walks. `errors` are (settings, alphas, runs)."""

    problem: Problem
    alphas: Sequence[float]
    episodes: int
    runs: int
    seed: int

    @property
    def untrained(self) -> float:
        return float(np.sqrt(np.mean(self.problem.mrp.values**2)))

    def errors(self, rule: str, settings: Sequence[tuple[int, float]]) -> Array:
        mrp, cells = self.problem.mrp, []
        for (n, lam), alpha in progress(product(settings, self.alphas), "settings"):
            run = tdref.simulate(
                rule, mrp, self.problem.features, episodes=self.episodes, alpha=alpha, n=n,
                lam=lam, runs=self.runs, seed=self.seed, every=1,
            )  # fmt: skip
            gaps = theory.history(run)[1][:, 1:] - mrp.values
            cells.append(np.sqrt(np.mean(gaps**2, axis=2)).mean(axis=1))
        return np.reshape(cells, (len(settings), len(self.alphas), self.runs))

    def anchors(self, rule: str, errors: Array) -> list[KeyFigure]:
        """The curves have no closed form, except at α = 0 and where the rule is TD(0)."""
        problem, alpha, steps = self.problem, self.alphas[len(self.alphas) // 2], 1000
        solution = problem.solve()
        run = tdref.simulate(
            rule, problem.mrp, problem.features, steps=steps, alpha=alpha, runs=self.runs,
            seed=self.seed,
        )  # fmt: skip
        predicted = theory.mean_value_error(solution, theory.moments(problem, alpha, steps))
        name = f"as TD(0): value error at step {steps}, alpha={alpha:g}"
        return [
            KeyFigure("error at alpha=0", errors[:, 0].mean(), self.untrained, "exact"),
            KeyFigure.mean(name, theory.value_errors(solution, run.weights), predicted, "exact"),
        ]

    def best(self, errors: Array, names: Sequence[str]) -> list[KeyFigure]:
        least = errors.mean(axis=2).argmin(axis=1)
        return [
            KeyFigure.mean(f"{name}: least error, at alpha={self.alphas[i]:g}", row[i])
            for name, row, i in zip(names, errors, least, strict=True)
        ]

    def draw(self, axes: Axes, errors: Array, names: Sequence[str]) -> None:
        means = errors.mean(axis=2)
        for i, (name, row) in enumerate(zip(names, means, strict=True)):
            axes.plot(
                self.alphas, np.minimum(row, 10 * self.untrained), color=draw.colour(i),
                linestyle=draw.DASHES[i % 4], marker=draw.marker(i), markevery=[int(row.argmin())],
                markersize=8, markeredgecolor="black", linewidth=1.8, label=name,
            )  # fmt: skip
        draw.level(axes, self.untrained, "before learning (exact)")
        axes.set_ylim(means.min() - 0.04 * self.untrained, 1.03 * self.untrained)
        axes.set_xlabel("step size α (a marker shows each curve's best)")
        axes.set_ylabel(f"RMS error, first {self.episodes} episodes of {self.runs} runs")
