"""Vector instructions, for the few inner loops that the compiler does not vectorise well by itself.

The vectors are LLVM's generic ones, which it lowers to whatever the processor has.
"""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

intrinsic: Any = extending.intrinsic

INT, LONG, FLOAT = ir.IntType(32), ir.IntType(64), ir.FloatType()


class Vectors:
    """Shorthand for the code that an intrinsic emits, on vectors of so many `lanes`."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any, lanes: int) -> None:
        self.builder, self.lanes = builder, lanes
        self.ints, self.floats = ir.VectorType(INT, lanes), ir.VectorType(FLOAT, lanes)
        self.arguments = [
            context.make_array(kind)(context, builder, value) if isinstance(kind, types.Array) else value
            for kind, value in zip(signature.args, arguments, strict=True)
        ]

    def width(self, matrix: Any) -> Any:
        return self.builder.extract_value(matrix.shape, 1)

    def row(self, matrix: Any, index: Any, width: Any) -> Any:
        return self.builder.gep(matrix.data, [self.builder.mul(index, width)])

    def load(self, row: Any, offset: Any, vector: Any = None) -> Any:
        vector = vector or self.floats
        return self.builder.load(self._at(row, offset, vector), align=4, typ=vector)

    def store(self, values: Any, row: Any, offset: Any) -> None:
        self.builder.store(values, self._at(row, offset, values.type), align=4)

    def multiply_add(self, one: Any, other: Any, total: Any) -> Any:
        return self.builder.fadd(total, self.builder.fmul(one, other, flags=["contract"]), flags=["contract"])

    def positive_part(self, values: Any) -> Any:
        zeros = self.floats(None)
        return self.builder.select(self.builder.fcmp_ordered("<", values, zeros), zeros, values)

    def prefix_sums(self, values: Any) -> Any:
        for power in range(self.lanes.bit_length() - 1):
            values = self.builder.fadd(values, self.shift(values, 2**power))
        return values

    def shuffle(self, vector: Any, lanes: list[int]) -> Any:
        """The lane after the last is zero."""
        return self.builder.shuffle_vector(vector, self.floats(None), self.ints(lanes))

    def shift(self, vector: Any, by: int) -> Any:
        return self.shuffle(vector, [self.lanes] * by + list(range(self.lanes - by)))

    def splat(self, scalar: Any) -> Any:
        return self.shuffle(self.builder.insert_element(self.floats(None), scalar, INT(0)), [0] * self.lanes)

    def prefetch(self, row: Any, offset: Any) -> None:
        address = self.builder.bitcast(self.builder.gep(row, [offset]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, INT, INT, INT])
        function = cgutils.get_or_insert_function(self.builder.module, kind, "llvm.prefetch.p0")
        self.builder.call(function, [address, INT(0), INT(3), INT(1)])

    def _at(self, row: Any, offset: Any, vector: Any) -> Any:
        return self.builder.bitcast(self.builder.gep(row, [offset]), vector.as_pointer())


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start fetching the start of `array[index]` into the processor's cache. The index need not be in bounds."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        v = Vectors(context, builder, signature, arguments, 1)
        array, index = v.arguments
        v.prefetch(
            builder.bitcast(array.data, cgutils.voidptr_t), builder.mul(index, builder.extract_value(array.strides, 0))
        )

    return types.void(array, types.int64), emit
