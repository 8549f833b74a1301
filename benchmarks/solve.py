"""Time `solve`: dense beside QuantEcon and SciPy, and sparse beside itself at a tenth of the size.

    python benchmarks/solve.py [dense] [sparse]

Each timing builds the process and reads mu, v_true, w_td, ve_td, ve_min and stable, on one thread.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import resource
import sys
import time
import timeit
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import scipy

import tdref

GAMMA = 0.99
FEATURES = 10


def ours(P, r, X, gamma=GAMMA, termination=None):
    s = tdref.solve(tdref.MRP(P, r, gamma, termination), X)
    return s.mu, s.v_true, s.w_td, s.ve_td, s.ve_min, s.stable


def peer(P, r, X):
    import quantecon

    mu = quantecon.MarkovChain(P).stationary_distributions[0]
    v = scipy.linalg.solve(np.eye(len(P)) - GAMMA * P, r)
    A = (X.T * mu) @ (X - GAMMA * (P @ X))
    w = scipy.linalg.solve(A, (X.T * mu) @ r)
    best = scipy.linalg.lstsq(np.sqrt(mu)[:, None] * X, np.sqrt(mu) * v)[0]
    stable = (scipy.linalg.eigvals(A).real > 0).all()
    return mu, v, w, mu @ (v - X @ w) ** 2, mu @ (v - X @ best) ** 2, stable


def reversible(n, kind, rng):
    """A chain from whole-number symmetric flows, so that its stationary distribution is known."""
    flows = rng.integers(1, 1000, (n, n)).astype(float)
    flows = flows + flows.T
    if kind == "banded":
        flows = np.triu(np.tril(flows, 5), -5)
    total = flows.sum(axis=1)
    return flows / total[:, None], total / total.sum()


def dense_table():
    print("| Chain | States | tdref, ms | QuantEcon + SciPy, ms | Speed-up | ", end="")
    print("Error in μ, tdref / peer | Error in v, tdref / peer |\n" + "|---" * 7 + "|")
    rng = np.random.default_rng(0)
    for kind in ("full", "banded"):
        for n in (100, 300, 1000, 3000):
            P, mu = reversible(n, kind, rng)
            v, X = rng.normal(size=n), rng.normal(size=(n, FEATURES))
            r = (v - GAMMA * (P.astype(np.longdouble) @ v)).astype(float)
            times, errors = {ours: [], peer: []}, {}
            for _ in range(max(2, 3000 // n)):
                for solver, taken in times.items():
                    began = time.process_time()
                    result = solver(P, r, X)
                    taken.append(time.process_time() - began)
                    errors[solver] = abs(result[0] / mu - 1).max(), abs(result[1] - v).max()
            a, b = min(times[ours]), min(times[peer])
            accuracy = " | ".join(
                f"{x:.0e} / {y:.0e}" for x, y in zip(*errors.values(), strict=True)
            )
            print(f"| {kind} | {n:,} | {a * 1e3:.2f} | {b * 1e3:.2f} | {b / a:.1f}× | {accuracy} |")


def random_successors(n, rng):
    rows, columns = np.arange(n).repeat(5), rng.integers(n, size=5 * n)
    return scipy.sparse.csr_array((np.full(5 * n, 0.2), (rows, columns)), shape=(n, n)), GAMMA, None


def walk(n, rng):
    P = scipy.sparse.diags_array([0.5, 0.5], offsets=[-1, 1], shape=(n, n), format="csr")
    return P, 1.0, 1 - P.sum(axis=1)


def grid(n, rng):
    side = walk(round(n**0.5), rng)[0]
    P = scipy.sparse.kronsum(side, side, format="csr") / 2
    return P, 1.0, 1 - P.sum(axis=1)


def time_sparse(chain, n):
    rng = np.random.default_rng(0)
    P, gamma, termination = chain(n, rng)
    r, X = rng.normal(size=P.shape[0]), rng.normal(size=(P.shape[0], FEATURES))
    timer = timeit.Timer(lambda: ours(P, r, X, gamma, termination), timer=time.process_time)
    seconds = min(timer.repeat(1 if n > 10**5 else 2, number=1))
    unit = 2**30 if sys.platform == "darwin" else 2**20
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit


def sparse_table():
    print("| Chain | 100,000 states, s | 1,000,000 states, s | Ratio | Peak memory, GiB |")
    print("|---" * 5 + "|")
    chains = {
        "5 random successors, γ = 0.99 (fast mixing)": random_successors,
        "walk on a line, γ = 1 (slow mixing)": walk,
        "walk on a square grid, γ = 1 (slow mixing)": grid,
    }
    with ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as fresh:
        for name, chain in chains.items():
            (small, _), (large, memory) = fresh.map(time_sparse, [chain] * 2, [10**5, 10**6])
            print(f"| {name} | {small:.2f} | {large:.1f} | {large / small:.0f}× | {memory:.1f} |")


if __name__ == "__main__":
    tables = {"dense": dense_table, "sparse": sparse_table}
    for name in sys.argv[1:] or tables:
        tables[name]()
        print(flush=True)
