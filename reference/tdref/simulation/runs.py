"""`simulate`: sampled learning on a finite process, in independent runs."""

import math
from threading import Event

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tdref.algorithms.method import RIDGE, Method, finite
from tdref.approximators import LINEAR, Approximator
from tdref.arguments import count, numbers, unit_interval
from tdref.arrays import Array, Indices, Matrix
from tdref.exact import feature_matrix
from tdref.processes import Process
from tdref.processes.matrices import DenseOrSparse, MatrixLike, require_memory
from tdref.simulation.backend import use_numba
from tdref.simulation.batches import in_batches
from tdref.simulation.job import Job, WindowTooShortError
from tdref.simulation.layout import Layout
from tdref.simulation.noise import counters
from tdref.simulation.results import Run, report_divergence
from tdref.simulation.schedules import StepSize
from tdref.simulation.walk import budget, chain_of, require_episodes
from tdref.simulation.window import LINK

_FIRST_WINDOW = 256


def simulate(
    algorithm: str,
    process: Process,
    features: MatrixLike,
    *,
    steps: int | None = None,
    episodes: int | None = None,
    alpha: StepSize | None = None,
    lam: float = 0.0,
    beta: StepSize | None = None,
    n: int = 1,
    ridge: float = RIDGE,
    approximator: Approximator = LINEAR,
    w0: ArrayLike | None = None,
    runs: int = 1,
    seed: int = 0,
    every: int | None = None,
    threads: int = 1,
    compiled: bool | None = None,
) -> Run:
    """Learn from sampled experience, in independent runs.

    Args:
        algorithm: an id in `ALGORITHMS`. Settings that it does not use are ignored.
        process: an `MRP`, or `OffPolicy(mdp, behaviour, target)`.
        features: (states, d), dense or SciPy sparse; for an approximator, its inputs.
        steps, episodes: each run's budget. Give one of the two.
        alpha, beta: a number, a `Decay`, or a function of the step's number, counted from 0.
            `beta` follows `alpha` unless it is given.
        w0: the first weights, (d,) or (runs, d). Default: zeros.
        seed: run i's experience depends only on the process, the seed and i.
        every: keep a history of the weights, every so many steps or episodes.
        threads: for the compiled loop. The results do not depend on it.
        compiled: whether to use Numba. Default: if it is installed and the values are linear.
    """
    method, chain = Method(algorithm, n, ridge, approximator), chain_of(process)
    X, runs = feature_matrix(features, process.n_states), count("runs", runs)
    if algorithm == "recursive_lstd" and _ridge_is_lost(method.ridge, X):
        method = Method("lstd", n, ridge, approximator)
    total = budget(process, steps, episodes)
    if method.span == math.inf:
        require_episodes(process, algorithm)
    linear = method.approximator is None
    if compiled and not linear:
        raise ValueError("compiled is True, but only linear values compile. Leave it out.")
    first = _first_weights(w0, runs, X.shape[1] if linear else None)
    job = Job(
        chain=chain,
        layout=Layout(method, X, first.shape[1], linear and use_numba(compiled)),
        alpha=method.required_alpha(alpha),
        beta=beta,
        lam=unit_interval("lam", finite("lam", lam)),
        marks=_marks(total, every, runs * first.shape[1]),
        in_episodes=episodes is not None,
    )
    records, counts = _execute(job, counters(seed, runs), first, count("threads", threads))
    horizon = counts[0] if chain.gamma == 1 else np.minimum(counts[0], 1 / (1 - chain.gamma))
    largest_return = horizon * np.abs(process.outcomes.reward).max()
    bounded = linear and not method.algorithm.least_squares
    diverged = report_divergence(algorithm, records, first, X if bounded else None, largest_return)
    if every is None:
        return Run(records[:, 0], diverged, counts[0], counts[1], None, None)
    return Run(records[:, -1].copy(), diverged, counts[0], counts[1], records, job.marks)


def _ridge_is_lost(ridge: float, X: DenseOrSparse) -> bool:
    """The recursion cancels 1/ridge down to 1/‖x‖². Would that cost half of its digits?"""
    return bool((X**2).sum(axis=1).max() > 2**26 * ridge)


def _first_weights(w0: ArrayLike | None, runs: int, d: int | None) -> Matrix:
    if w0 is None and d is None:
        raise ValueError("w0 is missing. Pass the approximator's first weights.")
    given = np.zeros(d or 0) if w0 is None else np.atleast_1d(numbers("w0", w0))
    d = d or given.shape[-1]
    if given.shape not in ((d,), (runs, d)):
        raise ValueError(f"w0 has shape {given.shape}. Pass shape ({d},) or ({runs}, {d}).")
    return np.atleast_2d(given)


def _marks(total: int, every: int | None, size: int) -> Indices:
    """The counts at which all the weights, so many numbers, are recorded."""
    stride = None if every is None else count("every", every)
    records = 1 if stride is None else total // stride + 2
    require_memory(
        2 * records * size, "keeping the weights", "Use fewer runs, or a larger value of every."
    )
    return np.array([total]) if stride is None else np.append(np.arange(0, total, stride), total)


def _execute(
    job: Job, starts: NDArray[np.uint64], w0: Matrix, threads: int
) -> tuple[Array, Indices]:
    """Every run's records, and its counts of steps and episodes.

    A long lookahead starts with a short window. If an episode outlasts it, all the runs start
    again with a longer one, and meet the same experience.
    """
    runs, d, method, compiled = len(starts), job.layout.d, job.layout.method, job.layout.compiled
    w0 = np.broadcast_to(w0, (runs, d))
    records, counts = np.empty((runs, len(job.marks), d)), np.empty((2, runs), np.intp)
    window = int(min(method.span, _FIRST_WINDOW))

    def drive(batch: slice, stop: Event) -> None:
        counts[:, batch] = job.drive(starts[batch], w0[batch], window, records[batch], stop)

    while True:
        size = job.layout.size + window * LINK.itemsize // 8
        require_memory(size, f"one run of {method.name}", "Use td_lambda, or fewer features.")
        try:
            # Compiled batches stay in the cache; NumPy's must be wide to pay for each call.
            numbers, most = (2**18, 64) if compiled else (2**22, 1024)
            in_batches(drive, runs, min(max(numbers // size, 1), most), threads if compiled else 1)
        except WindowTooShortError:
            window = int(min(method.span, 8 * window))
        else:
            return records, counts
