"""How much worse than the best the TD fixed point can be, on-policy."""

import numpy as np

import tdref
from tdcheck import strategies
from tdcheck.demos import drawing as draw
from tdcheck.demos.parameters import Chance, Count, Seed, Unit, demonstration, progress
from tdcheck.demos.result import KeyFigure, Result
from tdcheck.search import examples
from tdref.problems import five_cycle, two_cycle

BATCH = 100


@demonstration
def error_bound(
    *, gamma: Chance = 0.95, lam: Unit = 0.0, problems: Count = 2000, seed: Seed = 0
) -> Result:
    """VE_TD/VE_min on generated problems with discounts up to `gamma`, under both bounds."""
    gammas, ratios = np.array(_generated(gamma, lam, problems, seed)).T
    share = ratios / [tdref.sharp_bound(each, lam) for each in gammas]
    marks = np.linspace(0, gamma, 9)[1:]
    attained = np.array([_ratio(two_cycle(each, lam).solve(lam)) for each in marks])
    grid = np.linspace(0, gamma, 200)
    sharp = np.array([tdref.sharp_bound(each, lam) for each in grid])
    textbook = (1 - grid * lam) / (1 - grid)
    of_textbook = ratios * (1 - gammas) / (1 - gammas * lam)
    whole = _ratio(five_cycle().solve())
    figures = [
        KeyFigure("problems above the sharp bound", int((share > 1 + 1e-9).sum()), 0, "exact"),
        KeyFigure("largest share of the sharp bound", share.max(), 1, "upper bound"),
        KeyFigure("largest share of the textbook's", of_textbook.max(), 1, "upper bound"),
        KeyFigure("median ratio", float(np.median(ratios))),
        KeyFigure(f"2-cycle's ratio at gamma={gamma:g}", attained[-1], sharp[-1], "exact"),
        KeyFigure("5-cycle's ratio at gamma=0.75, lam=0", whole, 16 / 7, "exact"),
    ]

    figure, (axes,) = draw.picture(f"The error of TD({lam:g})'s fixed point is bounded on-policy")
    label = f"{problems:,} generated problems"
    axes.plot(gammas, ratios, ".", color=draw.colour(0), markersize=4, alpha=0.5, label=label)
    draw.points(axes, marks, attained, 1, "the 2-cycle, which attains it")
    draw.exact(axes, grid, textbook, "textbook bound " + ("(1−γλ)/(1−γ)" if lam else "1/(1−γ)"))
    draw.exact(axes, grid, sharp, "sharp bound" + ("" if lam else " 1/(1−γ²)"), "-")
    axes.set(xlabel="discount γ", ylabel="value error ÷ least possible", yscale="log")
    draw.plain_log_ticks(axes)
    draw.legend(figure, 2)
    data = {"gammas": gammas, "ratios": ratios, "grid": grid, "sharp": sharp, "textbook": textbook}
    return Result(figures, data, figure)


def _generated(most: float, lam: float, count: int, seed: int) -> list[tuple[float, float]]:
    """Discounts and ratios. Where the features are exact the ratio is noise, so that is skipped."""
    strategy = strategies.on_policy_problems(features=["dense", "aggregated"], gamma=0.5)
    rng = np.random.default_rng(seed)
    found: list[tuple[float, float]] = []
    for goal in progress([*range(BATCH, count, BATCH), count], "batches"):
        while len(found) < goal:
            for problem in examples(strategy, goal - len(found), int(rng.integers(2**62))):
                gamma = rng.uniform(0, most)
                solution = tdref.solve(problem.mrp.with_gamma(gamma), problem.features, lam)
                if solution.ve_min > 1e-8 * solution.norm2(solution.v_true):
                    found.append((gamma, _ratio(solution)))
    return found


def _ratio(solution: tdref.Solution) -> float:
    return solution.ve_td / solution.ve_min
