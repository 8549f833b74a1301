"""The Numba body of each operation, chosen by the types of its arguments."""

from collections.abc import Callable

import numpy as np
from numba import types

from tdref.algorithms import operations
from tdref.algorithms.memory import Memory
from tdref.algorithms.operations import add, add_outer, clear, dot
from tdref.algorithms.steps import Step
from tdref.simulation import loops, tables, walk
from tdref.simulation.compiled.lanes import Numba, blend, inner, scale_add_at, sweep_rows
from tdref.simulation.compiled.sparse import (
    Active,
    Trace,
    entries_of,
    entry_of,
    gather,
    row_of,
    scatter,
    trace_clear,
    trace_dot,
    trace_of,
    trace_scale_add,
)


def _is(kind: type, argument: Numba) -> bool:
    return getattr(argument, "instance_class", None) is kind


def _dense(*arguments: Numba) -> bool:
    return all(isinstance(argument, types.Array) for argument in arguments)


def _dot(w: Numba, x: Numba) -> Numba:
    if _is(Trace, x):
        return lambda w, x: dot(w, entries_of(x))
    if _is(Trace, w):
        return (lambda w, x: trace_dot(w, x)) if _is(Active, x) else lambda w, x: dot(x, w)
    if _is(Active, x):
        return lambda w, x: gather(w, x)
    return lambda w, x: inner(w, (x,))[0]


def _add(w: Numba, a: Numba, x: Numba) -> Numba:
    if _is(Trace, x):
        return lambda w, a, x: add(w, a, entries_of(x))
    if _is(Trace, w):
        return lambda w, a, x: trace_scale_add(w, 1.0, a, x)
    if _is(Active, x):
        return lambda w, a, x: scatter(w, a, x)
    return lambda w, a, x: blend(w, (x,), 1.0, (a,))


def _values(v: Numba, w: Numba, x: Numba, y: Numba) -> Numba:
    if _is(Active, x):
        return lambda v, w, x, y: (gather(w, x), gather(w, y))
    return lambda v, w, x, y: inner(w, (x, y))


def _gradient(v: Numba, w: Numba, x: Numba) -> Numba:
    if not _dense(v):
        return lambda v, w, x: x
    # A table's row for a one-hot x, in a tuple: without its runtime, Numba returns no bare view.
    return lambda v, w, x: (v[np.uint64(x.indices[x.first])],)


def _add_both(w: Numba, a: Numba, x: Numba, b: Numba, y: Numba) -> Numba:
    if not _dense(w, x, y):
        return operations.add_both
    return lambda w, a, x, b, y: blend(w, (x, y), 1.0, (a, b))


def _scale_add(z: Numba, c: Numba, a: Numba, x: Numba) -> Numba:
    def dense_with_sparse(z: Numba, c: Numba, a: Numba, x: Numba) -> Numba:
        if x.last - x.first == 1:
            scale_add_at(z, c, a * x.values[x.first], x.indices[x.first])
        else:
            blend(z, (z,), c, (0.0,))
            add(z, a, x)

    if _is(Trace, z):
        return lambda z, c, a, x: trace_scale_add(z, c, a, x)
    if isinstance(x, types.UniTuple):
        return lambda z, c, a, x: blend(z, x, c, (a,))
    return (lambda z, c, a, x: blend(z, (x,), c, (a,))) if _dense(x) else dense_with_sparse


def _clear(z: Numba, where: Numba) -> Numba:
    def dense(z: Numba, where: Numba) -> Numba:
        for i in range(len(z) if where else 0):
            z[i] = 0.0

    return (lambda z, where: trace_clear(z) if where else None) if _is(Trace, z) else dense


def _add_outer(A: Numba, a: Numba, x: Numba, z: Numba) -> Numba:
    def dense(A: Numba, a: Numba, x: Numba, z: Numba) -> Numba:
        for i in range(len(x) - 1, -1, -1):  # the rows last read are still in the cache
            add(A[np.uint64(i)], a * x[np.uint64(i)], z)

    def sparse(A: Numba, a: Numba, x: Numba, z: Numba) -> Numba:
        for k in range(x.first, x.last):
            add(A[np.uint64(x.indices[k])], a * x.values[k], z)

    return sparse if _is(Active, x) else dense


def _add_outer_both(A: Numba, a: Numba, x: Numba, b: Numba, y: Numba, z: Numba) -> Numba:
    def dense(A: Numba, a: Numba, x: Numba, b: Numba, y: Numba, z: Numba) -> Numba:
        for i in range(len(x)):
            add(A[i], a * x[i] + b * y[i], z)

    def sparse(A: Numba, a: Numba, x: Numba, b: Numba, y: Numba, z: Numba) -> Numba:
        add_outer(A, a, x, z)
        add_outer(A, b, y, z)

    return sparse if _is(Active, x) else dense


def _sweep(A: Numba, right: Numba, left: Numba, z: Numba, u: Numba, spare: Numba) -> Numba:
    def in_one_pass(A: Numba, right: Numba, left: Numba, z: Numba, u: Numba, spare: Numba) -> Numba:
        blend(spare, (left,), 0.0, (-1.0,))
        clear(left, True)
        for i in range(0, len(u), 4):
            j, k, m = i + 1, i + 2, i + 3
            vectors = spare, z, A[i], A[j], A[k], A[m]
            shifts, factors = (right[i], right[j], right[k], right[m]), (u[i], u[j], u[k], u[m])
            right[i], right[j], right[k], right[m] = sweep_rows(left, vectors, shifts, factors)

    return in_one_pass


def _binary(active: Numba, ones: Numba, size: Numba) -> Numba:
    return lambda active, ones, size: Active(active, ones, np.uint64(0), np.uint64(len(active)))


def _width_of(table: Numba) -> Numba:
    return (lambda table: table.shape[1]) if _dense(table) else lambda table: table.width


def _with_features(table: Numba, step: Numba) -> Numba:
    row = entry_of if _is(tables.OneHotTable, table) else row_of

    def dense(table: Numba, step: Numba) -> Numba:
        return Step(table[step.x], step.reward, step.discount, table[step.x_next], step.rho)

    def sparse(table: Numba, step: Numba) -> Numba:
        x, x_next = row(table, step.x), row(table, step.x_next)
        return Step(x, step.reward, step.discount, x_next, step.rho)

    return dense if _dense(table) else sparse


def _memory_of(m: Numba, run: Numba) -> Numba:
    def with_trace(m: Numba, run: Numba) -> Numba:
        z = trace_of(m.z, run)
        return Memory(
            m.w[run], z, m.carry[run], m.h[run], m.A[run], m.b[run], m.u[run], m.spare[run]
        )

    return with_trace if any(_is(Trace, part) for part in m) else loops.memory_of


OVERLOADS: dict[Callable[..., object], Callable[..., object]] = {
    operations.dot: _dot,
    operations.add: _add,
    operations.scale_add: _scale_add,
    operations.clear: _clear,
    operations.add_outer: _add_outer,
    operations.add_outer_both: _add_outer_both,
    operations.sweep: _sweep,
    operations.choose: lambda condition, yes, no: (
        lambda condition, yes, no: yes if condition else no
    ),
    operations.values: _values,
    operations.add_both: _add_both,
    operations.gradient: _gradient,
    tables.width_of: _width_of,
    tables.binary: _binary,
    tables.with_features: _with_features,
    loops.memory_of: _memory_of,
    walk.any_of: lambda flags: lambda flags: flags,
}
