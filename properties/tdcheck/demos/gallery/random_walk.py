"""State aggregation on the 1000-state walk. Sutton & Barto (2018), figures 9.1 and 9.2."""

import numpy as np

import tdref
from tdcheck.demos import drawing as draw
from tdcheck.demos import theory
from tdcheck.demos.parameters import Count, Positive, Seed, Unit, demonstration, progress
from tdcheck.demos.result import KeyFigure, Result
from tdref.problems import random_walk_1000


@demonstration
def random_walk(
    *,
    gamma: Unit = 1.0,
    lam: Unit = 0.0,
    alpha: Positive = 0.01,
    steps: Count = 2_000_000,
    runs: Count = 10,
    seed: Seed = 0,
) -> Result:
    """Gradient Monte Carlo and TD(λ) with ten groups of states, each beside its exact limit.

    TD's step size starts at `alpha` and falls elevenfold. Monte Carlo's is a twentieth of it.
    """
    problem = random_walk_1000()
    mrp, X = problem.mrp.with_gamma(gamma), problem.features
    solution, states = tdref.solve(mrp, X, lam), np.arange(1, 1001)
    methods = [
        ("Monte Carlo", "gradient_mc", alpha / 20, solution.w_best),
        (f"TD({lam:g})", "td_lambda", alpha, solution.w_td),
    ]
    figure, (values, curve) = draw.picture("The 1000-state walk in ten groups: two limits", 2)
    values.plot(states, solution.v_true, color=draw.FAINT, linewidth=3, label="true values")
    figures, data = [], {"v_true": solution.v_true}
    for i, (name, rule, first, limit) in progress(enumerate(methods), "methods"):
        run = tdref.simulate(
            rule, mrp, X, steps=steps, alpha=tdref.Decay(first, steps / 10), lam=lam, runs=runs,
            seed=seed, every=theory.stride(steps, 100),
        )  # fmt: skip
        times, paths = theory.history(run)
        errors = theory.value_errors(solution, paths.mean(axis=0))
        least = solution.value_error(limit)
        figures += [
            KeyFigure(f"{name}: value error of the mean weights", errors[-1], least, "limit"),
            KeyFigure.mean(f"{name}: last group's value", run.weights[:, -1], limit[-1], "limit"),
        ]
        data |= {f"{rule}_weights": run.weights, f"{rule}_limit": limit, f"{rule}_errors": errors}
        dashes = ("-", "--")[i]
        draw.points(values, np.arange(50, 1000, 100), run.weights.mean(axis=0), i)
        draw.exact(values, states, X @ limit, f"{name}, exact limit", dashes)
        draw.sampled(curve, times, errors, i, f"{name}, mean of {runs} runs")
        draw.level(curve, least, dashes=dashes)

    values.set(xlabel="state", ylabel="value", title="What each learns")
    curve.set(xlabel="step", ylabel="value error", yscale="log", title="Error of the mean weights")
    curve.set_ylim(solution.ve_min / 1.5, 1.5 * solution.value_error(problem.w0))
    draw.plain_log_ticks(curve)
    draw.legend(figure, 3)
    return Result(figures, {**data, "times": times}, figure)
