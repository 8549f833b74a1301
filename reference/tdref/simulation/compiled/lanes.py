"""Two SIMD primitives, for vectors whose length is 4 or a multiple of 8.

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
_FUSED = ("contract",)


def _inner(_: Numba, u: Numba, v: Numba) -> Numba:
    """u·v"""

    def generate(context: Numba, builder: Numba, signature: Numba, args: Numba) -> Numba:
        u, v = _arrays(context, builder, signature, args)
        result = cgutils.alloca_once(builder, _DOUBLE)

        def emit(lanes: int, blocks: Numba) -> None:
            def product(i: Numba) -> Numba:
                return builder.fmul(*(_load(builder, a, lanes, i) for a in (u, v)), flags=_FUSED)

            total = cgutils.alloca_once(builder, ir.VectorType(_DOUBLE, lanes))
            builder.store(product(blocks.type(0)), total)
            with cgutils.for_range(builder, blocks, start=blocks.type(1)) as loop:
                more = builder.fadd(builder.load(total), product(loop.index), flags=_FUSED)
                builder.store(more, total)
            builder.store(_sum(builder, builder.load(total)), result)

        _for_each_length(builder, u.nitems, emit)
        return builder.load(result)

    return types.float64(u, v), generate


def _blend(_: Numba, z: Numba, c: Numba, a: Numba, x: Numba) -> Numba:
    """z ← c·z + a·x"""

    def generate(context: Numba, builder: Numba, signature: Numba, args: Numba) -> None:
        z, x = _arrays(context, builder, signature, args)

        def emit(lanes: int, blocks: Numba) -> None:
            c, a = (_splat(builder, number, lanes) for number in args[1:3])
            with cgutils.for_range(builder, blocks) as loop:
                kept = builder.fmul(c, _load(builder, z, lanes, loop.index))
                new = builder.fmul(a, _load(builder, x, lanes, loop.index), flags=_FUSED)
                place = _block(builder, z, lanes, loop.index)
                builder.store(builder.fadd(kept, new, flags=_FUSED), place, align=8)

        _for_each_length(builder, z.nitems, emit)

    return types.none(z, types.float64, types.float64, x), generate


inner, blend = intrinsic(_inner), intrinsic(_blend)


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


def _arrays(context: Numba, builder: Numba, signature: Numba, args: Numba) -> list[Numba]:
    pairs = zip(signature.args, args, strict=True)
    return [context.make_array(t)(context, builder, a) for t, a in pairs if t != types.float64]


def _block(builder: Numba, array: Numba, lanes: int, i: Numba) -> Numba:
    first = builder.gep(array.data, [builder.mul(i, i.type(lanes))])
    return builder.bitcast(first, ir.VectorType(_DOUBLE, lanes).as_pointer())


def _load(builder: Numba, array: Numba, lanes: int, i: Numba) -> Numba:
    return builder.load(_block(builder, array, lanes, i), align=8)


def _shuffle(builder: Numba, vector: Numba, picks: list[int]) -> Numba:
    mask = ir.Constant(ir.VectorType(cgutils.int32_t, len(picks)), picks)
    return builder.shuffle_vector(vector, vector, mask)


def _splat(builder: Numba, number: Numba, lanes: int) -> Numba:
    empty = ir.Constant(ir.VectorType(_DOUBLE, lanes), None)
    return _shuffle(builder, builder.insert_element(empty, number, cgutils.int32_t(0)), [0] * lanes)


def _sum(builder: Numba, vector: Numba) -> Numba:
    while half := vector.type.count // 2:
        low, high = (_shuffle(builder, vector, list(range(i, i + half))) for i in (0, half))
        vector = builder.fadd(low, high)
    return builder.extract_element(vector, cgutils.int32_t(0))
