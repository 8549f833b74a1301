"""Four SIMD primitives, for vectors whose length is 4 or a multiple of 8.

LLVM's own vectoriser guards each loop with tests for overlap and for leftover elements, which cost
more than the arithmetic of a short vector. These state the vectors outright, for any processor.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

Numba: TypeAlias = Any  # Numba's and LLVM's objects have no static types

_DOUBLE = ir.DoubleType()
_FMA = ("contract",)


def _inner(_: Numba, w: Numba, xs: Numba) -> Numba:
    """w·x for each x of a tuple, in one pass."""

    def generate(context: Numba, builder: Numba, signature: Numba, args: Numba) -> Numba:
        w, *xs = _arrays(context, builder, signature, args[0], args[1])
        results = [cgutils.alloca_once(builder, _DOUBLE) for _ in xs]

        def emit(lanes: int, blocks: Numba) -> None:
            def products(i: Numba) -> list[Numba]:
                weights = _load(builder, w, lanes, i)
                return [builder.fmul(weights, _load(builder, x, lanes, i), flags=_FMA) for x in xs]

            totals = [cgutils.alloca_once_value(builder, p) for p in products(blocks.type(0))]
            with cgutils.for_range(builder, blocks, start=blocks.type(1)) as loop:
                for total, more in zip(totals, products(loop.index), strict=True):
                    builder.store(builder.fadd(builder.load(total), more, flags=_FMA), total)
            for total, result in zip(totals, results, strict=True):
                builder.store(_sum(builder, builder.load(total)), result)

        _for_each_length(builder, w.nitems, emit)
        return context.make_tuple(
            builder, signature.return_type, [builder.load(r) for r in results]
        )

    return types.UniTuple(types.float64, len(xs))(w, xs), generate


def _blend(_: Numba, z: Numba, xs: Numba, c: Numba, factors: Numba) -> Numba:
    """z ← c·z + Σ a·x, over a tuple of vectors x and one of factors a, in one pass."""

    def generate(context: Numba, builder: Numba, signature: Numba, args: Numba) -> None:
        z, *xs = _arrays(context, builder, signature, args[0], args[1])

        def emit(lanes: int, blocks: Numba) -> None:
            c, factors = _splat(builder, args[2], lanes), _splats(builder, args[3], lanes)
            with cgutils.for_range(builder, blocks) as loop:
                total = builder.fmul(c, _load(builder, z, lanes, loop.index))
                for a, x in zip(factors, xs, strict=True):
                    total = _fma(builder, a, _load(builder, x, lanes, loop.index), total)
                builder.store(total, _block(builder, z, lanes, loop.index), align=8)

        _for_each_length(builder, z.nitems, emit)

    return types.none(z, xs, types.float64, types.UniTuple(types.float64, len(xs))), generate


def _scale_add_at(_: Numba, z: Numba, c: Numba, a: Numba, place: Numba) -> Numba:
    """z ← c·z, plus a at one place. A store of one number would stall the next load of a vector."""

    def generate(context: Numba, builder: Numba, signature: Numba, args: Numba) -> None:
        z = context.make_array(signature.args[0])(context, builder, args[0])

        def emit(lanes: int, blocks: Numba) -> None:
            c, a = (_splat(builder, number, lanes) for number in args[1:3])
            places = ir.Constant(ir.VectorType(blocks.type, lanes), list(range(lanes)))
            with cgutils.for_range(builder, blocks) as loop:
                place = builder.sub(args[3], builder.mul(loop.index, blocks.type(lanes)))
                here = builder.icmp_signed("==", places, _splat(builder, place, lanes))
                more = builder.select(here, a, ir.Constant(a.type, None))
                total = _fma(builder, c, _load(builder, z, lanes, loop.index), more)
                builder.store(total, _block(builder, z, lanes, loop.index), align=8)

        _for_each_length(builder, z.nitems, emit)

    return types.none(z, types.float64, types.float64, types.intp), generate


def _sweep_rows(_: Numba, left: Numba, vectors: Numba, shifts: Numba, factors: Numba) -> Numba:
    """With vectors (y, z, *rows), in one pass: row += shift·y; left += factor·row; each row·z."""
    lanes = 4  # with more, the running totals spill from AVX2's registers

    def generate(context: Numba, builder: Numba, signature: Numba, args: Numba) -> Numba:
        left, y, z, *rows = _arrays(context, builder, signature, args[0], args[1])
        shifts, factors = (_splats(builder, numbers, lanes) for numbers in args[2:])
        zero = ir.Constant(ir.VectorType(_DOUBLE, lanes), None)
        totals = [cgutils.alloca_once_value(builder, zero) for _ in rows]
        with cgutils.for_range(builder, builder.udiv(left.nitems, left.nitems.type(lanes))) as loop:
            i = loop.index
            left_i, y_i, z_i, *olds = (_load(builder, v, lanes, i) for v in (left, y, z, *rows))
            for j, old in enumerate(olds):
                new = _fma(builder, shifts[j], y_i, old)
                builder.store(new, _block(builder, rows[j], lanes, i), align=8)
                builder.store(_fma(builder, new, z_i, builder.load(totals[j])), totals[j])
                left_i = _fma(builder, factors[j], new, left_i)
            builder.store(left_i, _block(builder, left, lanes, i), align=8)
        sums = [_sum(builder, builder.load(total)) for total in totals]
        return context.make_tuple(builder, signature.return_type, sums)

    return shifts(left, vectors, shifts, factors), generate


inner, blend = intrinsic(_inner), intrinsic(_blend)
scale_add_at, sweep_rows = intrinsic(_scale_add_at), intrinsic(_sweep_rows)


def _for_each_length(builder: Numba, length: Numba, emit: Callable[[int, Numba], None]) -> None:
    """Emit the code for blocks of 4, 8 and 32 lanes, and run the widest that divides the length."""
    number = length.type
    with builder.if_else(builder.icmp_unsigned("==", length, number(4))) as (short, longer):
        with short:
            emit(4, number(1))
        with longer:
            rest = builder.icmp_unsigned("!=", builder.urem(length, number(32)), number(0))
            with builder.if_else(rest) as branches:
                for branch, lanes in zip(branches, (8, 32), strict=True):
                    with branch:
                        emit(lanes, builder.udiv(length, number(lanes)))


def _arrays(context: Numba, builder: Numba, signature: Numba, w: Numba, xs: Numba) -> list[Numba]:
    """The first argument, and each vector of the second."""
    kinds, vectors = (
        (signature.args[0], *signature.args[1]),
        (w, *cgutils.unpack_tuple(builder, xs)),
    )
    return [context.make_array(t)(context, builder, v) for t, v in zip(kinds, vectors, strict=True)]


def _block(builder: Numba, array: Numba, lanes: int, i: Numba) -> Numba:
    first = builder.gep(array.data, [builder.mul(i, i.type(lanes))])
    return builder.bitcast(first, ir.VectorType(_DOUBLE, lanes).as_pointer())


def _load(builder: Numba, array: Numba, lanes: int, i: Numba) -> Numba:
    return builder.load(_block(builder, array, lanes, i), align=8)


def _shuffle(builder: Numba, vector: Numba, picks: list[int]) -> Numba:
    mask = ir.Constant(ir.VectorType(cgutils.int32_t, len(picks)), picks)
    return builder.shuffle_vector(vector, vector, mask)


def _splat(builder: Numba, number: Numba, lanes: int) -> Numba:
    empty = ir.Constant(ir.VectorType(number.type, lanes), None)
    return _shuffle(builder, builder.insert_element(empty, number, cgutils.int32_t(0)), [0] * lanes)


def _splats(builder: Numba, numbers: Numba, lanes: int) -> list[Numba]:
    return [_splat(builder, number, lanes) for number in cgutils.unpack_tuple(builder, numbers)]


def _fma(builder: Numba, a: Numba, b: Numba, c: Numba) -> Numba:
    return builder.fadd(c, builder.fmul(a, b, flags=_FMA), flags=_FMA)


def _sum(builder: Numba, vector: Numba) -> Numba:
    while half := vector.type.count // 2:
        low, high = (_shuffle(builder, vector, list(range(i, i + half))) for i in (0, half))
        vector = builder.fadd(low, high)
    return builder.extract_element(vector, cgutils.int32_t(0))
