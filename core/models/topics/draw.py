"""Drawing a topic, with vector instructions.

A row of weights is read as a grid 16 lanes wide. `weigh` sums down the lanes and keeps the running sums; `pick` chooses
a lane by a prefix sum across their totals, then bisects that lane. The vectors are LLVM's generic ones, which it
lowers to whatever the processor has.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from core.jit import kernel, unsigned

LANES = 16

intrinsic: Any = extending.intrinsic

_INT, _LONG, _FLOAT = ir.IntType(32), ir.IntType(64), ir.FloatType()
_INTS, _FLOATS = ir.VectorType(_INT, LANES), ir.VectorType(_FLOAT, LANES)


def padded(topics: int) -> int:
    """The width of a row that holds this many topics."""
    return -(-topics // LANES) * LANES


@kernel
def advance(state: int) -> int:
    """One step of Knuth's 64-bit linear congruential generator."""
    return int(np.int64(unsigned(state) * unsigned(6364136223846793005) + unsigned(1442695040888963407)))


@kernel
def uniform(state: int) -> np.float32:
    """A number in [0, 1), from the state's best bits."""
    return np.float32(state >> 40 & 0xFFFFFF) * np.float32(2.0**-24)


class _Vectors:
    """Shorthand for the code that the intrinsics emit."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        self.builder = builder
        self.arguments = [
            context.make_array(kind)(context, builder, value) if isinstance(kind, types.Array) else value
            for kind, value in zip(signature.args, arguments, strict=True)
        ]

    def width(self, matrix: Any) -> Any:
        return self.builder.extract_value(matrix.shape, 1)

    def row(self, matrix: Any, index: Any, width: Any) -> Any:
        return self.builder.gep(matrix.data, [self.builder.mul(index, width)])

    def at(self, row: Any, offset: Any, vector: Any) -> Any:
        return self.builder.bitcast(self.builder.gep(row, [offset]), vector.as_pointer())

    def load(self, row: Any, offset: Any, vector: Any = _FLOATS) -> Any:
        return self.builder.load(self.at(row, offset, vector), align=4, typ=vector)

    def shuffle(self, vector: Any, lanes: list[int]) -> Any:
        """Lane `LANES` is zero."""
        return self.builder.shuffle_vector(vector, _FLOATS(None), _INTS(lanes))

    def shift(self, vector: Any, by: int) -> Any:
        return self.shuffle(vector, [LANES] * by + list(range(LANES - by)))

    def splat(self, scalar: Any) -> Any:
        return self.shuffle(self.builder.insert_element(_FLOATS(None), scalar, _INT(0)), [0] * LANES)

    def prefetch(self, row: Any, offset: Any) -> None:
        address = self.builder.bitcast(self.builder.gep(row, [offset]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(self.builder.module, kind, "llvm.prefetch.p0")
        self.builder.call(function, [address, _INT(0), _INT(3), _INT(1)])


@intrinsic
def weigh(
    typing: Any,
    sums: Any,
    documents: Any,
    slot: Any,
    counts: Any,
    row: Any,
    upcoming: Any,
    prior: Any,
    scales: Any,
    kind: Any,
) -> Any:
    """Fill `sums[slot]` with the lanes' running sums of `documents[slot] * (counts[row] + prior) * scales[kind]`.

    `counts` is int32 and the other matrices float32, all of one padded width. `counts[upcoming]` is fetched meanwhile.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        v = _Vectors(context, builder, signature, arguments)
        sums, documents, slot, counts, row, upcoming, prior, scales, kind = v.arguments
        width, prior = v.width(sums), v.splat(prior)
        sums, document, scale = v.row(sums, slot, width), v.row(documents, slot, width), v.row(scales, kind, width)
        count, upcoming = v.row(counts, row, width), v.row(counts, upcoming, width)
        running = cgutils.alloca_once_value(builder, _FLOATS(None))
        with cgutils.for_range_slice(builder, _LONG(0), width, _LONG(LANES)) as (k, _):
            v.prefetch(upcoming, k)
            smoothed = builder.fadd(builder.sitofp(v.load(count, k, _INTS), _FLOATS), prior)
            weights = builder.fmul(smoothed, builder.fmul(v.load(document, k), v.load(scale, k)))
            total = builder.fadd(builder.load(running), weights)
            builder.store(total, running)
            builder.store(total, v.at(sums, k, _FLOATS), align=4)

    index = types.int64
    return types.void(sums, documents, index, counts, index, index, types.float32, scales, index), emit


@intrinsic
def pick(typing: Any, sums: Any, slot: Any, fraction: Any) -> Any:
    """The topic that lies `fraction` of the way through the weights in `sums[slot]`, and the weights' total.

    Rounding can, very rarely, give a topic in the padding: clamp it.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        v = _Vectors(context, builder, signature, arguments)
        sums, slot, fraction = v.arguments
        width = v.width(sums)
        sums = v.row(sums, slot, width)
        prefix = v.load(sums, builder.sub(width, _LONG(LANES)))
        for by in (1, 2, 4, 8):
            prefix = builder.fadd(prefix, v.shift(prefix, by))
        target = builder.fmul(v.shuffle(prefix, [LANES - 1] * LANES), v.splat(fraction))
        passed = builder.bitcast(builder.fcmp_ordered("<=", prefix, target), ir.IntType(LANES))
        lane = builder.ctpop(builder.and_(builder.zext(passed, _LONG), _LONG(2 ** (LANES - 1) - 1)))
        rest = builder.extract_element(builder.fsub(target, v.shift(prefix, 1)), lane)

        topic, span = cgutils.alloca_once_value(builder, lane), cgutils.alloca_once_value(builder, width)
        bisect, done = builder.append_basic_block(), builder.append_basic_block()
        builder.cbranch(builder.icmp_signed(">", width, _LONG(LANES)), bisect, done)
        with builder.goto_block(bisect):
            half = builder.and_(builder.lshr(builder.load(span), _LONG(1)), _LONG(-LANES))
            middle = builder.add(builder.load(topic), half)
            below = builder.load(builder.gep(sums, [builder.sub(middle, _LONG(LANES))]))
            beyond = builder.select(builder.fcmp_ordered("<=", below, rest), middle, builder.load(topic))
            beyond.set_metadata("unpredictable", builder.module.add_metadata([]))
            builder.store(beyond, topic)
            builder.store(builder.sub(builder.load(span), half), span)
            builder.cbranch(builder.icmp_signed(">", builder.load(span), _LONG(LANES)), bisect, done)
        builder.position_at_end(done)
        total = builder.extract_element(prefix, _INT(LANES - 1))
        return context.make_tuple(builder, signature.return_type, [builder.load(topic), total])

    return types.Tuple((types.int64, types.float32))(sums, types.int64, types.float32), emit
