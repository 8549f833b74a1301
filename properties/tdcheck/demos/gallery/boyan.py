"""LSTD beside TD on the chain of Boyan (2002), whose values the features fit exactly."""

import numpy as np

import tdref
from tdcheck.demos import drawing as draw
from tdcheck.demos import theory
from tdcheck.demos.parameters import Count, Positives, Seed, Unit, demonstration, each_of, progress
from tdcheck.demos.result import KeyFigure, Result
from tdref import problems
from tdref.arrays import Array


@demonstration
def boyan(
    *,
    lam: Unit = 0.0,
    alpha: Positives = (0.02, 0.1, 0.5),
    steps: Count = 10_000,
    runs: Count = 200,
    seed: Seed = 0,
) -> Result:
    """The value error of LSTD(λ), and of TD(λ) with each step size, on the same experience."""
    problem = problems.boyan()
    solution = problem.solve(lam)
    figure, (axes,) = draw.picture("Boyan's chain: what LSTD and TD make of the same data")
    figures: list[KeyFigure] = []
    data: dict[str, Array] = {}
    for i, size in progress(enumerate([None, *each_of(alpha)]), "methods"):
        run = tdref.simulate(
            "td_lambda" if size else "recursive_lstd", problem.process, problem.features,
            steps=steps, alpha=size, lam=lam, runs=runs, seed=seed, every=theory.stride(steps, 500),
        )  # fmt: skip
        times, paths = theory.history(run)
        kept = np.unique(np.geomspace(1, len(times) - 1, 50).round().astype(int))
        times, errors = times[kept], theory.value_errors(solution, paths[:, kept])
        name = f"TD({lam:g}), alpha={size:g}" if size else f"LSTD({lam:g})"
        data[name] = errors
        draw.sampled(axes, times, errors.mean(axis=0), i, name.replace("alpha", "α"))
        name, last = f"{name}: value error", errors[:, -1]
        if size is None:
            constant = _lstd_constant(solution)
            figures.append(KeyFigure.mean(name, last, constant / steps, "asymptotic"))
            draw.exact(axes, times, constant / times, f"LSTD's asymptote, {constant:.3g}/step", ":")
        elif lam:  # a trace breaks the recursion for the exact moments
            figures.append(KeyFigure.mean(name, last))
        else:
            moments = (theory.moments(problem, size, t) for t in times)
            mean = [theory.mean_value_error(solution, each) for each in moments]
            figures.append(KeyFigure.mean(name, last, mean[-1], "exact"))
            draw.exact(axes, times, mean, "TD's exact mean")

    axes.set(xlabel="step", ylabel=f"value error, mean of {runs} runs", xscale="log", yscale="log")
    axes.set_ylim(constant / steps / 2, 3 * solution.value_error(problem.w0))
    draw.legend(figure, 3)
    return Result(figures, {**data, "times": times}, figure)


def _lstd_constant(solution: tdref.Solution) -> float:
    """The limit of steps × E[VE]. The weights' covariance tends to A⁻¹ΣA⁻ᵀ/steps.

    Σ = E[δ²zzᵀ] at the true values, where the TD errors are uncorrelated. Here γ = 1.
    """
    mrp, lam, v, X = solution.mrp, solution.lam, solution.v_true, np.asarray(solution.features)
    steps = mrp.outcomes
    variance = steps.mean((steps.reward + steps.at_successor(v) - v[steps.state]) ** 2)
    ahead = mrp.resolvent(lam**2).solve(variance)  # the variance of each state's λ-return
    pairs = solution.mu[:, None] * mrp.resolvent(lam).solve(np.diag(ahead))
    noise = X.T @ (pairs + pairs.T - np.diag(solution.mu * ahead)) @ X
    inverse = np.linalg.inv(solution.A)
    spread = tdref.Moments(solution.w_td, inverse @ noise @ inverse.T)
    return theory.mean_value_error(solution, spread)
