"""Off-policy, the fixed point can be arbitrarily bad. Kolter (2011)."""

import numpy as np
import scipy

import tdref
from tdcheck.demos import drawing as draw
from tdcheck.demos.parameters import BelowOne, Chance, Count, Seed, demonstration, progress
from tdcheck.demos.result import KeyFigure, Result
from tdref import problems

SAMPLED = (0.3, 0.5, 0.65, 0.69, 0.73, 0.77, 0.9)


@demonstration
def kolter(
    *,
    gamma: BelowOne = 0.99,
    p: Chance = 0.7,
    steps: Count = 200_000,
    runs: Count = 32,
    seed: Seed = 0,
) -> Result:
    """The fixed point against the share `p` of time in the first state, and LSTD's estimate."""
    example = problems.kolter()
    X, v, P = example.features, example.mrp.values, np.asarray(example.mrp.P)
    # Action a leads to state a. The target policy tosses a coin, and the behaviour a biased one.
    mdp = tdref.MDP([np.eye(2)] * 2, np.column_stack([v - gamma * P @ v] * 2), gamma)
    mrp = mdp.induced(P)

    def solved(share: float) -> tdref.Solution:
        return tdref.solve(mrp, X, mu=[share, 1 - share])

    shares = sorted({*SAMPLED, p})
    learned = np.array([
        tdref.simulate(
            "lstd", tdref.OffPolicy(mdp, [[share, 1 - share]] * 2, P), X, steps=steps, runs=runs,
            seed=seed,
        ).weights[:, 0]
        for share in progress(shares, "weightings")
    ])  # fmt: skip
    here, fair = solved(p), solved(0.5)
    at = dict(zip(shares, learned, strict=True))
    figures = [
        KeyFigure.mean("LSTD's weight on-policy", at[0.5], fair.w_td[0], "limit"),
        KeyFigure.mean(f"LSTD's weight at p={p:g}", at[p], here.w_td[0], "limit"),
        KeyFigure("error ratio on-policy", fair.ve_td / fair.ve_min, fair.bound, "upper bound"),
        KeyFigure(f"error ratio at p={p:g}", here.ve_td / here.ve_min),
    ]

    figure, (error, weight) = draw.picture("Kolter's example: the fixed point off-policy", 2)
    grid = np.linspace(0.02, 0.98, 193)
    first, second = X[:, 0] * (X - gamma * P @ X)[:, 0]  # A = p·first + (1 − p)·second
    pole = second / (second - first) if first < 0 else np.inf
    if pole < 1:
        root = scipy.optimize.brentq(lambda share: solved(share).A[0, 0], 0, 1)
        figures.append(KeyFigure("p at which A vanishes", root, pole, "exact"))
        near = pole + np.outer([-1, 1], np.geomspace(1e-4, 0.02, 20)).ravel()
        grid = np.union1d(grid[abs(grid - pole) > 1e-4], near[(near > 0) & (near < 1)])
    solutions = [solved(share) for share in grid]
    ratios = np.array([each.ve_td / each.ve_min for each in solutions])
    weights = np.array([each.w_td[0] for each in solutions])
    for axes, curve in ((error, ratios), (weight, weights)):
        for side in (grid < pole, grid > pole):
            draw.exact(axes, grid[side], curve[side], "fixed point (exact)", "-")
        if pole < 1:
            axes.axvspan(pole, 1, color="0.9", label="TD is unstable")
        axes.set(xlabel="share p of the time in state 1", xlim=(0, 1))
    draw.level(error, tdref.sharp_bound(gamma), "on-policy bound", "--")
    draw.landmark(error, [0.5, fair.ve_td / fair.ve_min], "o", "on-policy")
    error.set(ylabel="value error ÷ least possible", yscale="log", title="Its error")
    draw.exact(weight, grid, [each.w_best[0] for each in solutions], "best weight", ":")
    draw.points(weight, shares, learned.mean(axis=1), 0, f"LSTD, mean of {runs} runs")
    weight.set(ylabel="weight", ylim=(0.3, 1.7), title="Its one weight")
    draw.legend(figure, 3)
    data = {"p": grid, "ratios": ratios, "w_td": weights, "sampled_p": np.array(shares)}
    return Result(figures, data | {"lstd": learned}, figure)
