"""The Numba body of each operation, chosen by the types of its arguments."""

from collections.abc import Callable

from numba import types

from tdref.algorithms import operations
from tdref.algorithms.memory import Memory
from tdref.algorithms.operations import add, add_outer, clear, dot
from tdref.algorithms.steps import Step
from tdref.simulation import loops, tables, walk
from tdref.simulation.compiled.lanes import Numba, blend, inner
from tdref.simulation.compiled.sparse import (
    Active,
    Trace,
    entries_of,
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


def _dot(w, x):
    if _is(Trace, w):
        return lambda w, x: trace_dot(w, x)
    if _is(Active, x):
        return lambda w, x: gather(w, x)
    return lambda w, x: inner(w, (x,))[0]


def _add(w, a, x):
    if _is(Trace, x):
        return lambda w, a, x: scatter(w, a, entries_of(x))
    if _is(Active, x):
        return lambda w, a, x: scatter(w, a, x)
    return lambda w, a, x: blend(w, (x,), 1.0, (a,))


def _values(v, w, x, y):
    if _is(Active, x):
        return lambda v, w, x, y: (gather(w, x), gather(w, y))
    return lambda v, w, x, y: inner(w, (x, y))


def _add_both(w, a, x, b, y):
    if _is(Active, y):
        return operations.add_both
    return lambda w, a, x, b, y: blend(w, (x, y), 1.0, (a, b))


def _scale_add(z, c, a, x):
    def dense_with_sparse(z, c, a, x):
        blend(z, (z,), c, (0.0,))
        scatter(z, a, x)

    if _is(Trace, z):
        return lambda z, c, a, x: trace_scale_add(z, c, a, x)
    return dense_with_sparse if _is(Active, x) else lambda z, c, a, x: blend(z, (x,), c, (a,))


def _clear(z, where):
    def dense(z, where):
        for i in range(len(z) if where else 0):
            z[i] = 0.0

    return (lambda z, where: trace_clear(z) if where else None) if _is(Trace, z) else dense


def _add_outer(A, a, x, z):
    def dense(A, a, x, z):
        for i in range(len(x)):
            add(A[i], a * x[i], z)

    def sparse(A, a, x, z):
        for k in range(x.first, x.last):
            add(A[x.indices[k]], a * x.values[k], z)

    return sparse if _is(Active, x) else dense


def _add_outer_both(A, a, x, b, y, z):
    def dense(A, a, x, b, y, z):
        for i in range(len(x)):
            add(A[i], a * x[i] + b * y[i], z)

    def sparse(A, a, x, b, y, z):
        add_outer(A, a, x, z)
        add_outer(A, b, y, z)

    return sparse if _is(Active, x) else dense


def _multiply_both_ways(A, z, u, right, left):
    def in_one_pass(A, z, u, right, left):
        clear(left, True)
        for i in range(len(u)):
            right[i] = dot(A[i], z)
            add(left, u[i], A[i])

    return in_one_pass


def _with_features(table, step):
    def dense(table, step):
        return Step(table[step.x], step.reward, step.discount, table[step.x_next], step.rho)

    def sparse(table, step):
        x, x_next = row_of(table, step.x), row_of(table, step.x_next)
        return Step(x, step.reward, step.discount, x_next, step.rho)

    return dense if isinstance(table, types.Array) else sparse


def _memory_of(m, run):
    def with_trace(m, run):
        z = trace_of(m.z, run)
        return Memory(m.w[run], z, m.carry[run], m.h[run], m.A[run], m.b[run], m.u[run])

    return with_trace if any(_is(Trace, part) for part in m) else loops.memory_of


OVERLOADS: dict[Callable[..., object], Callable[..., object]] = {
    operations.dot: _dot,
    operations.add: _add,
    operations.scale_add: _scale_add,
    operations.clear: _clear,
    operations.add_outer: _add_outer,
    operations.add_outer_both: _add_outer_both,
    operations.multiply_both_ways: _multiply_both_ways,
    operations.choose: lambda condition, yes, no: (
        lambda condition, yes, no: yes if condition else no
    ),
    operations.values: _values,
    operations.add_both: _add_both,
    operations.gradient: lambda v, w, x: lambda v, w, x: x,
    tables.row: lambda table, state: row_of,
    tables.with_features: _with_features,
    loops.memory_of: _memory_of,
    walk.any_of: lambda flags: lambda flags: flags,
}
