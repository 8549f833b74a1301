"""Nonlinear TD can diverge on-policy. Tsitsiklis & Van Roy (1997)."""

import numpy as np

import tdref
from tdcheck.demos import drawing as draw
from tdcheck.demos import theory
from tdcheck.demos.parameters import BelowOne, Chance, Count, Positive, Seed, demonstration
from tdcheck.demos.result import KeyFigure, Result
from tdref import problems
from tdref.arrays import Matrix, Vector

STOP = 4.0  # the flow blows up in finite time, so a run is followed up to this amplitude
PLANE = np.array([[2, -1, -1], [0, np.sqrt(3), -np.sqrt(3)]]).T / 3  # the values sum to 0


@demonstration
def spiral(
    *,
    gamma: BelowOne = 0.9,
    epsilon: Chance = 0.05,
    alpha: Positive = 0.01,
    steps: Count = 7000,
    runs: Count = 5,
    seed: Seed = 0,
) -> Result:
    """TD(0) with one weight θ, whose values have amplitude exp(εθ). The true values are 0."""
    problem = problems.spiral(gamma, epsilon)
    run = tdref.simulate(
        "td0", problem.process, problem.features, steps=steps, alpha=alpha, w0=problem.w0,
        approximator=problem.approximator, runs=runs, seed=seed, every=theory.stride(steps, 700),
    )  # fmt: skip
    times, paths = theory.history(run)
    theta = paths[..., 0]
    amplitude = np.exp(epsilon * theta)
    beyond = ~(amplitude < STOP)
    last = np.where(beyond.any(axis=1), beyond.argmax(axis=1), len(times) - 1)

    # dθ/dt = drift·amplitude², so 1/amplitude² falls in a straight line.
    drift = (3 * gamma - epsilon * (8 - 2 * gamma)) / 16
    flow = np.maximum(1 - 2 * epsilon * drift * alpha * times, 0) ** -0.5
    fallen = 1 - amplitude[np.arange(runs), last] ** -2.0
    slopes = fallen / (2 * epsilon * alpha * times[last])
    at_0, at_1 = _drift(gamma, 0), _drift(gamma, 1)
    figures = [
        KeyFigure("mean step of theta, at theta=0", _drift(gamma, epsilon), drift, "exact"),
        KeyFigure.mean("the same, from the runs' growth", slopes, drift, "expected update"),
        KeyFigure("epsilon below which TD diverges", at_0 / (at_0 - at_1),
                  3 * gamma / (8 - 2 * gamma), "exact"),
        KeyFigure(f"runs that reach amplitude {STOP:g}", int(beyond.any(axis=1).sum()),
                  runs * int(flow[-1] >= STOP), "expected update"),
    ]  # fmt: skip
    if drift > 0 and beyond.any(axis=1).all():
        arrival = (1 - STOP**-2) / (2 * epsilon * drift * alpha)
        figures.append(KeyFigure.mean("steps to reach it", times[last], arrival, "expected update"))

    figure, (plane, curve) = draw.picture("Nonlinear TD on-policy: the spiral", 2)
    followed = theta[0, : last[0] + 1]
    followed = followed[np.isfinite(amplitude[0, : last[0] + 1])]
    path = _values(problem, np.linspace(0, followed[-1], 400))
    draw.sampled(plane, path[:, 0], path[:, 1], 0, "the path of one run")
    draw.points(plane, path[0, 0], path[0, 1], 2, "start")
    draw.landmark(plane, [0, 0], "*", "true values")
    plane.set(xlabel="v̂(1)", ylabel="(v̂(2) − v̂(3))/√3", title="The learned values")
    plane.set_aspect(1, "datalim")
    for i, (row, stop) in enumerate(zip(amplitude[:20], last, strict=False)):
        curve.plot(
            times[: stop + 1], draw.drawable(row[: stop + 1]), color=draw.colour(5 if i else 0),
            linewidth=1, zorder=1 if i else 2, label="other runs" if i else "",
        )  # fmt: skip
    draw.exact(curve, times, flow, "expected update")
    curve.set(xlabel="step", ylabel="amplitude of the values", title="Their size")
    curve.set_ylim(0, min(STOP, 1.3 * flow.max()))
    draw.legend(figure, 5)
    return Result(figures, {"times": times, "theta": theta, "expected_amplitude": flow}, figure)


def _drift(gamma: float, epsilon: float) -> float:
    problem = problems.spiral(gamma, epsilon)
    return float(theory.mean_step(tdref.td0, problem, problem.w0)[0])


def _values(problem: problems.Problem, thetas: Vector) -> Matrix:
    value = problem.approximator.value
    values = np.array([[value(w, x) for x in problem.features] for w in thetas[:, None]])
    return np.asarray(values @ PLANE)
