"""Sampled runs, held to the exact mean and spread of the weights."""

import math
from bisect import bisect

import numpy as np

import tdref
from tdcheck.laws.comparisons import EXACT, at_most
from tdcheck.laws.dynamics import Steps
from tdcheck.laws.law import Violation
from tdcheck.laws.subject import Subject
from tdref.arrays import Matrix
from tdref.problems import Problem

STEPS = 64
BATCH = 32
RADIUS = 2
RUNS = 20
FALSE_ALARM = float(RADIUS) ** (-2 * RUNS)
"""For each problem. By Chebyshev a right run ends beyond kσ with probability at most 1/k²."""


def stays_near_its_mean(subject: Subject, problem: Problem, alpha: float, seed: int) -> None:
    """Some run of RUNS ends within RADIUS·σ of the exact mean. Stops at the first that does."""
    length, moments = _longest_run(subject, problem, alpha)
    steps, rng = Steps.of(problem.solve()), np.random.default_rng(seed)
    radius = RADIUS * (moments.sigma + _blur(moments, problem))
    for _ in range(RUNS):
        taken, path = _sample(problem.process, length, rng), [problem.w0]
        for i in taken:
            path.append(steps.take(subject.update, i, path[-1], alpha))
        with np.errstate(all="ignore"):
            beyond = np.linalg.norm(path[-1] - moments.mean) - radius
            if (
                beyond <= 0
                or beyond <= _rounding(subject, steps, taken, np.array(path), alpha) < np.inf
            ):
                return
    raise Violation(
        f"After {length} sampled steps of size {alpha:g}, each of {RUNS} runs ended more than "
        f"{RADIUS}σ = {RADIUS * moments.sigma:.3g} from the exact mean {moments.mean.round(4)}; "
        f"the last at {path[-1].round(4)}. Right code does so with probability under "
        f"{FALSE_ALARM:.0e}."
    )


def simulation_has_its_mean(subject: Subject, problem: Problem, seed: int) -> None:
    """Of RUNS batches from `simulate`, one has its mean within RADIUS·σ/√BATCH of the exact."""
    problem, alpha = subject.fitted(problem)
    name, process, X, w0 = subject.algorithm, problem.process, problem.features, problem.w0
    moments = tdref.weight_moments(name, process, X, alpha=alpha, steps=STEPS // 4, w0=w0)
    run = tdref.simulate(
        name,
        process,
        X,
        alpha=alpha,
        steps=STEPS // 4,
        w0=w0,
        runs=RUNS * BATCH,
        seed=seed,
        compiled=False,
    )
    means = run.weights.reshape(RUNS, BATCH, -1).mean(axis=1)
    at_most(
        f"The least distance of {RUNS} batches' means from the exact mean",
        np.linalg.norm(means - moments.mean, axis=1).min(),
        RADIUS * moments.sigma / math.sqrt(BATCH),
        _blur(moments, problem),
    )


def _blur(moments: tdref.Moments, problem: Problem) -> float:
    """σ² may be a difference of moments, whose rounding reaches σ through the square root."""
    size = np.linalg.norm(moments.mean) + np.linalg.norm(problem.w0) + moments.sigma
    return float(math.sqrt(EXACT * STEPS) * size)


def _longest_run(subject: Subject, problem: Problem, alpha: float) -> tuple[int, tdref.Moments]:
    """STEPS, or fewer if a built-in α overshoots, which magnifies the moments' rounding too."""
    X, ratios = problem.features, problem.process.outcomes.ratio
    size = alpha * ratios.max() * (X**2).sum(axis=1).max()
    # A step magnifies by at most 1 + 4·size, and `_blur` has room for a factor of 256.
    length = STEPS if size <= 1 else max(1, int(math.log(256, 1 + 4 * size)))
    return length, tdref.weight_moments(
        subject.algorithm, problem.process, X, alpha=alpha, steps=length, w0=problem.w0
    )


def _sample(process: tdref.Process, length: int, rng: np.random.Generator) -> list[int]:
    """The numbers of the outcomes along one run, which restarts after each termination."""
    outcomes = process.outcomes
    offsets, successors = outcomes.offsets.tolist(), outcomes.successor.tolist()
    totals = outcomes.probability.cumsum().tolist()  # those of state s lie between s and s + 1
    starts = rng.choice(process.n_states, length, p=process.start).tolist()
    taken, state = [], tdref.END
    for start, uniform in zip(starts, rng.random(length).tolist(), strict=True):
        state = start if state == tdref.END else state
        taken.append(bisect(totals, state + uniform, offsets[state], offsets[state + 1] - 1))
        state = successors[taken[-1]]
    return taken


def _rounding(
    subject: Subject, steps: Steps, taken: list[int], path: Matrix, alpha: float
) -> float:
    """Each step's rounding error, carried to the end through the linear steps that follow."""
    errors = steps.rounding(path[:-1], alpha, subject.roundoff, taken)
    difference = steps.x - steps.bootstrap
    direction = alpha * steps.rho[:, None] * subject.direction(steps)
    carry, total = np.eye(path.shape[1]), np.zeros(path.shape[1])
    for i, error in zip(reversed(taken), errors[::-1], strict=True):
        total += np.abs(carry) @ error
        carry -= np.outer(carry @ direction[i], difference[i])
    return float(np.linalg.norm(total))
