"""Linear TD reaches its fixed point, which is not where the value error is least."""

import numpy as np

import tdref
from tdcheck.demos import drawing as draw
from tdcheck.demos import theory
from tdcheck.demos.parameters import BelowOne, Count, Positive, Seed, Unit, demonstration
from tdcheck.demos.result import Basis, KeyFigure, Result


@demonstration
def fixed_point(
    *,
    gamma: BelowOne = 0.9,
    lam: Unit = 0.0,
    alpha: Positive = 0.003,
    steps: Count = 3000,
    runs: Count = 100,
    seed: Seed = 0,
) -> Result:
    """Sampled and expected paths of TD(λ) on three states, over the value error's contours."""
    problem = theory.triangle(gamma)
    solution = problem.solve(lam)
    run = tdref.simulate(
        "td_lambda", problem.process, problem.features, steps=steps, alpha=alpha, lam=lam,
        runs=runs, seed=seed, every=theory.stride(steps, 1000),
    )  # fmt: skip
    times, paths = theory.history(run)
    expected = theory.expected_path(alpha * solution.A, alpha * solution.b, problem.w0, times)
    errors = theory.value_errors(solution, paths)

    basis: Basis = "expected update" if lam else "exact"
    moments = tdref.Moments(expected[-1], np.zeros((2, 2)))
    if not lam:
        moments = theory.moments(problem, alpha, steps)
    end, mean_error = run.weights, theory.mean_value_error(solution, moments)
    settled = float(theory.value_errors(solution, end.mean(axis=0)))
    figures = [
        *(KeyFigure.mean(f"w{i + 1}", end[:, i], moments.mean[i], basis) for i in range(2)),
        KeyFigure.mean("value error", errors[:, -1], mean_error, basis),
        KeyFigure("value error of the mean weights", settled, solution.ve_td, "limit"),
        KeyFigure("the same, over the least possible", settled / solution.ve_min,
                  solution.ve_td / solution.ve_min, "limit"),
    ]  # fmt: skip

    figure, (plane, curve) = draw.picture(f"Where TD({lam:g}) settles, and where error is least", 2)
    grid = draw.frame(plane, [problem.w0, solution.w_td, solution.w_best], 0.2)
    height = theory.value_errors(solution, np.stack(grid, axis=-1))
    plane.contour(*grid, np.sqrt(height - solution.ve_min), 9, colors=draw.FAINT, linewidths=0.6)
    plane.plot(*draw.drawable(paths[0].T), color=draw.colour(0), linewidth=0.9, label="one run")
    draw.exact(plane, expected[:, 0], expected[:, 1], "expected update")
    draw.points(plane, problem.w0[0], problem.w0[1], 2, "start")
    draw.landmark(plane, solution.w_td, "o", "TD fixed point")
    draw.landmark(plane, solution.w_best, "*", "least value error")
    plane.set_title("Paths over the contours of value error")

    draw.sampled(curve, times, errors.mean(axis=0), 1, f"mean of {runs} runs")
    draw.exact(curve, times, theory.value_errors(solution, expected))
    draw.level(curve, solution.ve_td, f"error at the fixed point, {solution.ve_td:.3g}", "-.")
    draw.level(curve, solution.ve_min, f"least error, {solution.ve_min:.3g}")
    curve.set(xlabel="step", ylabel="value error", title="Error along the way")
    curve.set_ylim(0, 1.2 * max(solution.value_error(problem.w0), solution.ve_td))
    curve.locator_params(axis="x", nbins=5)
    draw.legend(figure)
    data = {"times": times, "paths": paths, "expected": expected}
    return Result(figures, data | {"w_td": solution.w_td, "w_best": solution.w_best}, figure)
