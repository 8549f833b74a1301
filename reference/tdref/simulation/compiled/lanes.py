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

        _for_each_length(builder, w.nitems, (32, 8, 4), emit)
        return context.make_tuple(
            builder, signature.return_type, [builder.load(r) for r in results]
        )

    return types.UniTuple(types.float64, len(xs))(w, xs), generate


def _blend(_: Numba, z: Numba, xs: Numba, c: Numba, factors: Numba) -> Numba:
    """z ← c·z + Σ a·x, over a tuple of vectors x and one of factors a, in one pass."""

    def generate(context: Numba, builder: Numba, signature: Numba, args: Numba) -> None:
        z, *xs = _arrays(context, builder, signature, args[0], args[1])

        def block(lanes: int, i: Numba) -> Numba:
            total = builder.fmul(_splat(builder, args[2], lanes), _load(builder, z, lanes, i))
            for a, x in zip(_splats(builder, args[3], lanes), xs, strict=True):
                total = _fma(builder, a, _load(builder, x, lanes, i), total)
            return total

        _overwrite(builder, z, block)

    return types.none(z, xs, types.float64, types.UniTuple(types.float64, len(xs))), generate


def _scale_add_at(_: Numba, z: Numba, c: Numba, a: Numba, place: Numba) -> Numba:
    """z ← c·z, plus a at one place. A store of one number would stall the next load of a vector."""

    def generate(context: Numba, builder: Numba, signature: Numba, args: Numba) -> None:
        z = context.make_array(signature.args[0])(context, builder, args[0])

        def block(lanes: int, i: Numba) -> Numba:
            c, a, place = (_splat(builder, number, lanes) for number in args[1:])
            first = _splat(builder, builder.mul(i, i.type(lanes)), lanes)
            places = builder.add(first, ir.Constant(place.type, list(range(lanes))))
            here = builder.icmp_signed("==", places, place)
            more = builder.select(here, a, ir.Constant(a.type, None))
            return _fma(builder, c, _load(builder, z, lanes, i), more)

        _overwrite(builder, z, block)

    return types.none(z, types.float64, types.float64, types.intp), generate


def _sweep_rows(_: Numba, left: Numba, vectors: Numba, shifts: Numba, factors: Numba) -> Numba:
    """With vectors (y, z, *rows), in one pass: row += shift·y; left += factor·row; each row·z."""

    def generate(context: Numba, builder: Numba, signature: Numba, args: Numba) -> Numba:
        left, y, z, *rows = _arrays(context, builder, signature, args[0], args[1])
        sums = [cgutils.alloca_once(builder, _DOUBLE) for _ in rows]

        def emit(lanes: int, blocks: Numba) -> None:
            shifts, factors = (_splats(builder, numbers, lanes) for numbers in args[2:])
            zero = ir.Constant(ir.VectorType(_DOUBLE, lanes), None)
            totals = [cgutils.alloca_once_value(builder, zero) for _ in rows]
            with cgutils.for_range(builder, blocks) as loop:
                i = loop.index
                left_i, y_i, z_i, *olds = (_load(builder, v, lanes, i) for v in (left, y, z, *rows))
                for j, old in enumerate(olds):
                    new = _fma(builder, shifts[j], y_i, old)
                    builder.store(new, _block(builder, rows[j], lanes, i), align=8)
                    builder.store(_fma(builder, new, z_i, builder.load(totals[j])), totals[j])
                    left_i = _fma(builder, factors[j], new, left_i)
                builder.store(left_i, _block(builder, left, lanes, i), align=8)
            for total, result in zip(totals, sums, strict=True):
                builder.store(_sum(builder, builder.load(total)), result)

        # A block fills one register: with more, the running totals would spill.
        avx512 = "+avx512f" in context.codegen().magic_tuple()[2]
        _for_each_length(builder, left.nitems, (8, 4) if avx512 else (4,), emit)
        return context.make_tuple(builder, signature.return_type, [builder.load(s) for s in sums])

    return shifts(left, vectors, shifts, factors), generate


inner, blend = intrinsic(_inner), intrinsic(_blend)
scale_add_at, sweep_rows = intrinsic(_scale_add_at), intrinsic(_sweep_rows)


def _for_each_length(
    builder: Numba, length: Numba, choices: tuple[int, ...], emit: Callable[[int, Numba], None]
) -> None:
    """Emit code for blocks of each number of lanes, and run the first that divides the length."""
    lanes, number = choices[0], length.type
    if len(choices) == 1:
        emit(lanes, builder.udiv(length, number(lanes)))
        return
    divides = builder.icmp_unsigned("==", builder.urem(length, number(lanes)), number(0))
    with builder.if_else(divides) as (then, otherwise):
        with then:
            _for_each_length(builder, length, choices[:1], emit)
        with otherwise:
            _for_each_length(builder, length, choices[1:], emit)


def _overwrite(builder: Numba, z: Numba, block: Callable[[int, Numba], Numba]) -> None:
    """Store the blocks of z, a cache line each. LLVM would split wider ones out of order."""

    def emit(span: int, spans: Numba) -> None:
        lanes, number = min(span, 8), spans.type
        with cgutils.for_range(builder, spans) as loop:
            first = builder.mul(loop.index, number(span // lanes))
            places = [builder.add(first, number(k)) for k in range(span // lanes)]
            for i, new in [(i, block(lanes, i)) for i in places]:
                builder.store(new, _block(builder, z, lanes, i), align=8)

    _for_each_length(builder, z.nitems, (32, 8, 4), emit)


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
