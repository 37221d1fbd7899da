"""Drawing a topic, with vector instructions.

A row of weights is read as a grid 16 lanes wide. `weigh` sums down the lanes and keeps the running sums; `pick_lane`
chooses a lane by a prefix sum across their totals, and `pick_topic` bisects it. That reads single values of
vectors just stored, so a sampler is quickest if it works on other tokens in between.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from core.arrays.simd import FLOAT, INT, LONG, Vectors, intrinsic
from core.jit import kernel, unsigned

LANES = 16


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

    `counts` is int16 or int32 and the other matrices float32, all of one padded width.
    `counts[upcoming]` is fetched meanwhile.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        v = Vectors(context, builder, signature, arguments, LANES)
        sums, documents, slot, counts, row, upcoming, prior, scales, kind = v.arguments
        width, prior = v.width(sums), v.splat(prior)
        sums, document, scale = v.row(sums, slot, width), v.row(documents, slot, width), v.row(scales, kind, width)
        count, upcoming = v.row(counts, row, width), v.row(counts, upcoming, width)
        ints = ir.VectorType(ir.IntType(signature.args[3].dtype.bitwidth), LANES)
        running = cgutils.alloca_once_value(builder, v.floats(None))
        with cgutils.for_range_slice(builder, LONG(0), width, LONG(LANES)) as (k, _):
            v.prefetch(upcoming, k)
            smoothed = builder.fadd(builder.sitofp(v.load(count, k, ints), v.floats), prior)
            total = v.multiply_add(smoothed, builder.fmul(v.load(document, k), v.load(scale, k)), builder.load(running))
            builder.store(total, running)
            v.store(total, sums, k)

    index = types.int64
    return types.void(sums, documents, index, counts, index, index, types.float32, scales, index), emit


@intrinsic
def pick_lane(typing: Any, sums: Any, slot: Any, fraction: Any) -> Any:
    """The lane that lies `fraction` of the way through the weights in `sums[slot]`, and the weights' total.

    Each lane's total is replaced with how far into that lane the point lies.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        v = Vectors(context, builder, signature, arguments, LANES)
        sums, slot, fraction = v.arguments
        sums, last = v.row(sums, slot, v.width(sums)), builder.sub(v.width(sums), LONG(LANES))
        prefix = v.prefix_sums(v.load(sums, last))
        target = builder.fmul(v.shuffle(prefix, [LANES - 1] * LANES), v.splat(fraction))
        v.store(builder.fsub(target, v.shift(prefix, 1)), sums, last)
        passed = builder.bitcast(builder.fcmp_ordered("<=", prefix, target), ir.IntType(LANES))
        lane = builder.ctpop(builder.and_(builder.zext(passed, LONG), LONG(2 ** (LANES - 1) - 1)))
        total = builder.extract_element(prefix, INT(LANES - 1))
        return context.make_tuple(builder, signature.return_type, [lane, total])

    return types.Tuple((types.int64, types.float32))(sums, types.int64, types.float32), emit


@intrinsic
def pick_topic(typing: Any, sums: Any, slot: Any, lane: Any) -> Any:
    """The topic at the point that `pick_lane` chose. Rounding can, very rarely, give one in the padding: clamp it."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        v = Vectors(context, builder, signature, arguments, LANES)
        sums, slot, lane = v.arguments
        width = v.width(sums)
        sums = v.row(sums, slot, width)
        rest = v.load(sums, builder.add(lane, builder.sub(width, LONG(LANES))), FLOAT)
        topic, span = cgutils.alloca_once_value(builder, lane), cgutils.alloca_once_value(builder, width)
        bisect, done = builder.append_basic_block(), builder.append_basic_block()
        builder.cbranch(builder.icmp_signed(">", width, LONG(LANES)), bisect, done)
        with builder.goto_block(bisect):
            half = builder.and_(builder.lshr(builder.load(span), LONG(1)), LONG(-LANES))
            middle = builder.add(builder.load(topic), half)
            below = builder.load(builder.gep(sums, [builder.sub(middle, LONG(LANES))]))
            beyond = builder.select(builder.fcmp_ordered("<=", below, rest), middle, builder.load(topic))
            beyond.set_metadata("unpredictable", builder.module.add_metadata([]))
            builder.store(beyond, topic)
            builder.store(builder.sub(builder.load(span), half), span)
            builder.cbranch(builder.icmp_signed(">", builder.load(span), LONG(LANES)), bisect, done)
        builder.position_at_end(done)
        return builder.load(topic)

    return types.int64(sums, types.int64, types.int64), emit
