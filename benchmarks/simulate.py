"""Sampled learning beside JAX: throughput, threads, the mountain car and start-up.

    python benchmarks/simulate.py
    python benchmarks/simulate.py --parts grid --algorithms td0 --features 4 --runs 1 256

Needs Numba, JAX and Linux. Throughput is in CPU time on one core, best of five, compilation
excluded and sampling included; each side does the same number of steps. JAX gets the best of
`scan` under `map` and under `vmap`, and its forms are first checked against `tdref.replay`.
It also gets tdref's own shortcuts: alias sampling, and LSTD summed over states, not features.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from statistics import geometric_mean

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
CORES = os.sched_getaffinity(0)
os.sched_setaffinity(0, {max(CORES)})

import numpy as np  # noqa: E402
import simulate_jax as peer  # noqa: E402

import tdref  # noqa: E402
from tdref.simulation.alias import alias_table  # noqa: E402

SETTINGS = {"alpha": peer.ALPHA, "lam": peer.LAM, "n": peer.N, "ridge": peer.RIDGE}


def problem(d):
    """A dense 64-state chain with episodes of about 64 steps: for tdref, and for the peer."""
    rng, n = np.random.default_rng(0), peer.STATES
    moves, r = rng.dirichlet(np.ones(n), n), rng.normal(size=n)
    X = rng.normal(size=(n, d)) / np.sqrt(d)
    mrp = tdref.MRP(moves * (np.arange(n) > 0), r, peer.GAMMA, moves[:, 0], np.eye(n)[0])
    threshold, alias = alias_table(np.arange(n + 1) * n, moves.ravel())
    table = (threshold >> 6).astype(np.uint32), (alias % n).astype(np.uint32)
    return mrp, X, peer.jax.device_put((table, r, X))


def seconds(calls, clock=time.process_time, rounds=5):
    """Each call's best time, after one call that compiles.

    The calls take turns, so that a slow spell of a shared core does not fall on one side alone.
    """

    def timed(call):
        time.sleep(0.02)  # JAX's threads tidy up after they return, which the clock would count
        start = clock()
        peer.jax.block_until_ready(call())
        return clock() - start

    return np.min([[timed(call) for call in calls] for _ in range(1 + rounds)][1:], axis=0)


def verify(algorithm):
    """The peer computes what tdref does, on its own experience."""
    mrp, X, (table, r, features) = problem(8)
    bits = np.random.default_rng(0).integers(2**32, size=500, dtype=np.uint32)
    states, after = map(np.asarray, peer.path(table, bits))
    ends = np.flatnonzero(after == 0) + 1
    steps = [
        tdref.Transition(X[s], mrp.r[s], X[t], t == 0) for s, t in zip(states, after, strict=True)
    ]
    episodes = [steps[a:b] for a, b in zip([0, *ends], ends, strict=False)]
    expected = tdref.replay(algorithm, episodes, np.zeros(8), gamma=peer.GAMMA, **SETTINGS)
    for form in peer.forms(algorithm, 8):
        got = peer.jax.jit(form)(table, r, features, bits[: ends[-1]])
        np.testing.assert_allclose(got, expected, atol=1e-10)


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def summarise(ratios):
    worst = min(ratios, key=ratios.get)
    print(
        f"\nGeometric mean {geometric_mean(ratios.values()):.2f}×; worst {ratios[worst]:.2f}× "
        f"({worst}); {sum(r < 2 for r in ratios.values())} of {len(ratios)} cells under 2×."
    )


def cell(algorithm, d, runs):
    """Millions of steps a second, for tdref and for JAX."""
    mrp, X, arrays = problem(d)
    cost = {"recursive_lstd": d * d, "lstd": min(d * d, 50)}.get(algorithm, d)
    steps = max(2 * 10**8 // ((cost + 25) * runs), 8 if algorithm == "recursive_lstd" else 1000)
    ours = partial(tdref.simulate, algorithm, mrp, X, steps=steps, runs=runs, **SETTINGS)
    vmaps = [False, True] if runs > 1 and runs * cost < 2**24 else [False]
    theirs = [
        partial(peer.simulation(form, steps, runs, vmap), 0, *arrays)
        for form, vmap in product(peer.forms(algorithm, d), vmaps)
    ]
    speeds = steps * runs / seconds([ours, *theirs]) / 1e6
    return speeds[0], max(speeds[1:])


def grid(args):
    title = "simulate: times JAX's speed (million steps a second, tdref / JAX)"
    heading(
        title, "Algorithm", "Features", *(f"{runs} run{'s' * (runs > 1)}" for runs in args.runs)
    )
    ratios = {}
    for algorithm in args.algorithms:
        verify(algorithm)
        for d in args.features:
            cells = []
            for runs in args.runs:
                ours, theirs = cell(algorithm, d, runs)
                ratios[f"{algorithm}, {d} features, runs={runs}"] = ours / theirs
                cells.append(f"{ours / theirs:.1f}× ({ours:.3g} / {theirs:.3g})")
            row(algorithm, d, *cells)
    summarise(ratios)


def threads(_):
    """Two processes with half the runs each share nothing, so they show what the machine gives."""
    columns = "Algorithm", "Features", "Two threads", "Two processes", "Same results"
    heading("Speed-up over one thread, 256 runs", *columns)
    os.sched_setaffinity(0, CORES)
    with ProcessPoolExecutor(2, get_context("spawn"), os.sched_setaffinity, (0, CORES)) as pool:
        for algorithm, d in product(("td0", "td_lambda"), (4, 64, 1024)):
            mrp, X, _ = problem(d)
            steps = 2 * 10**9 // (256 * (d + 25))
            run = partial(tdref.simulate, algorithm, mrp, X, steps=steps, runs=256, **SETTINGS)
            calls = [partial(run, threads=1), partial(run, threads=2), partial(halves, pool, run)]
            one, *two = seconds(calls, time.perf_counter)
            same = np.array_equal(run(threads=1).weights, run(threads=2).weights)
            row(algorithm, d, *(f"{one / each:.2f}×" for each in two), "yes" if same else "NO")
    os.sched_setaffinity(0, {max(CORES)})


def halves(pool, run):
    for half in [pool.submit(run, runs=128) for _ in range(2)]:
        half.result()


def car(_):
    title = "Mountain car, 8 tilings (million steps a second)"
    heading(title, "Algorithm", "Weights", "Runs", "tdref", "JAX", "Ratio")
    ratios = {}
    for lam, tiles, runs in product((0.0, 0.9), (8, 32), (1, 16)):
        alpha, name = 0.3 / 8, "Sarsa(λ)" if lam else "Sarsa"
        settings = {"alpha": alpha, "lam": lam, "tiles": tiles, "runs": runs}
        learn = partial(tdref.mountain_car, episodes=4000 // runs, **settings)
        run = learn()
        steps = int(run.steps.mean() * run.steps.shape[1]) // (tiles if lam else 1)
        forms = [
            partial(peer.mountain_car(alpha, lam, tiles, 8, steps, runs, vmap), 0)
            for vmap in {False, runs > 1}
        ]
        times = seconds([learn, *forms])
        ours, theirs = run.steps.sum() / times[0] / 1e6, steps * runs / min(times[1:]) / 1e6
        ratios[f"{name}, {run.weights[0].size} weights, runs={runs}"] = ours / theirs
        row(
            name, run.weights[0].size, runs, f"{ours:.3g}", f"{theirs:.3g}", f"{ours / theirs:.1f}×"
        )
    summarise(ratios)


OURS = """
import numpy as np, tdref
mrp = tdref.MRP(np.full((64, 64), 1 / 64), np.ones(64), 0.9)
tdref.simulate("td_lambda", mrp, np.ones((64, 8)) / 8, steps={steps}, alpha=0.002, lam=0.8)
"""
THEIRS = """
import numpy as np, simulate_jax as peer
peer.jax.config.update("jax_compilation_cache_dir", {cache!r})
peer.jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
table = np.zeros(4096, np.uint32), np.arange(4096, dtype=np.uint32) % 64
run = peer.simulation(peer.forms("td_lambda", 8)[0], {steps}, 1, False)
run(0, table, np.ones(64), np.ones((64, 8)) / 8).block_until_ready()
"""


def start(_):
    title = "First result in a new process, both caches warm (seconds)"
    heading(title, "Steps", "tdref", "JAX", "Ratio")
    with tempfile.TemporaryDirectory() as cache:
        env = {**os.environ, "PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}
        run = partial(subprocess.run, cwd=Path(__file__).parent, env=env, check=True)
        for steps in (10**3, 10**6):
            scripts = [script.format(steps=steps, cache=cache) for script in (OURS, THEIRS)]
            calls = [partial(run, [sys.executable, "-c", script]) for script in scripts]
            times = seconds(calls, time.perf_counter)
            row(f"{steps:,}", *(f"{t:.2f}" for t in times), f"{times[1] / times[0]:.1f}×")


def main():
    parts = {part.__name__: part for part in (grid, threads, car, start)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument(
        "--algorithms", nargs="+", choices=tdref.ALGORITHMS, default=tdref.ALGORITHMS
    )
    parser.add_argument("--features", nargs="+", type=int, default=[4, 16, 128, 1024])
    parser.add_argument("--runs", nargs="+", type=int, default=[1, 16, 256])
    args = parser.parse_args()
    for name in args.parts:
        parts[name](args)


if __name__ == "__main__":
    main()
