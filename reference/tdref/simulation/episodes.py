"""Sampled experience, as transitions to read or to replay."""

from __future__ import annotations

import numpy as np

from tdref.algorithms.steps import Transition
from tdref.arguments import count
from tdref.exact import feature_matrix
from tdref.processes import Process
from tdref.processes.matrices import MatrixLike
from tdref.processes.validation import read_only
from tdref.simulation.noise import counters
from tdref.simulation.tables import Table, row, sparse_table
from tdref.simulation.walk import budget, chain_of, cursors_at_start, walk


def sample_episodes(
    process: Process,
    features: MatrixLike,
    *,
    steps: int | None = None,
    episodes: int | None = None,
    seed: int = 0,
    run: int = 0,
) -> list[list[Transition]]:
    """The experience that run number `run` of `simulate` meets with this seed.

    An episode that the budget in steps cuts short is truncated. Features are read-only, zero
    after termination, and `SparseVector`s if the matrix is sparse.
    """
    chain, X = chain_of(process), feature_matrix(features, process.n_states)
    total, (n, d) = budget(process, steps, episodes), X.shape
    if isinstance(X, np.ndarray):
        table: Table = read_only(np.vstack([X, np.zeros(d)]))
    else:
        table = sparse_table(X, d, rows=n + 1)
    cursor = cursors_at_start(chain, counters(seed, count("run", run, least=0) + 1)[-1:])[0]
    sampled: list[list[Transition]] = [[]]
    taken = 0
    with np.errstate(over="ignore"):  # the counter wraps round
        while (len(sampled) - 1 if steps is None else taken) < total:
            step, ended = walk(chain, cursor)
            taken += 1
            x, x_next = row(table, step.x), row(table, n if ended else step.x_next)
            cut = steps is not None and taken == total and not ended
            sampled[-1].append(
                Transition(x, float(step.reward), x_next, bool(ended), cut, float(step.rho))
            )
            if ended:
                sampled.append([])
    return sampled if sampled[-1] else sampled[:-1]
