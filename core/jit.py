"""How kernels are compiled."""

from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar, cast
from zlib import crc32

import numba
import numpy as np
import numpy.typing as npt
from llvmlite import ir
from numba.core.caching import FunctionCache
from numba.core.registry import CPUDispatcher
from numba.extending import intrinsic

Array = npt.NDArray[Any]
Int32s = npt.NDArray[np.int32]
Int64s = npt.NDArray[np.int64]
Float32s = npt.NDArray[np.float32]
Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {
    "nopython": True,
    "nogil": True,
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


class _Callee(CPUDispatcher):
    """A kernel as other kernels call it. numba would compile it anew for each literal and each width of integer."""

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template([_widened(arg) for arg in args], kws)


def _widened(kind: Any) -> Any:
    return (
        numba.int64 if isinstance(kind, numba.types.Integer) and kind != numba.uint64 else numba.types.unliteral(kind)
    )


class _Kernel(CPUDispatcher):
    """A kernel as Python calls it. Its callee is spared the code to unpack arguments, which is slow to compile."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        super().__init__(function, targetoptions=_OPTIONS | options)
        self._callee = _Callee(function, targetoptions=_OPTIONS | options | {"no_cpython_wrapper": True})

    def compile(self, signature: Any) -> Any:
        """Each signature is cached under a name of its own. Under one, two processes could swap their entries."""
        namesake = FunctionType(self.py_func.__code__, self.py_func.__globals__, closure=self.py_func.__closure__)
        namesake.__qualname__ += f"-{crc32(str(signature).encode()):x}"
        self._cache = FunctionCache(namesake)
        return super().compile(signature)

    @property
    def _numba_type_(self) -> Any:
        return self._callee._numba_type_


def kernel(function: Function) -> Function:
    """Compile at the first call, keep the result on disk, and run without the GIL.

    Sums may be reordered so that they vectorise; infinities and NaN keep their meaning. numba cannot type `:=`.
    """
    return cast(Function, _Kernel(function))


def leaf(function: Function) -> Function:
    """A kernel for inner loops. It may allocate nothing and return no array, and in exchange counts no references."""
    return cast(Function, _Kernel(function, _nrt=False))


def _float_bits(_: object, value: object) -> Any:
    """In a kernel: a float32's bits, as an int32."""
    return numba.int32(numba.float32), lambda _, builder, __, values: builder.bitcast(values[0], ir.IntType(32))


def _float_of_bits(_: object, bits: object) -> Any:
    """In a kernel: the reverse."""
    return numba.float32(numba.int32), lambda _, builder, __, values: builder.bitcast(values[0], ir.FloatType())


def _trailing_zeros(_: object, bits: object) -> Any:
    """In a kernel: the number of an int64's lowest bit that is set."""
    return numba.int64(numba.int64), lambda _, builder, __, values: builder.cttz(values[0], ir.IntType(1)(0))


trailing_zeros: Any = intrinsic(_trailing_zeros)
float_bits: Any = intrinsic(_float_bits)
float_of_bits: Any = intrinsic(_float_of_bits)

unsigned: Any = np.uint64
"""An unsigned index spares an access the check for a negative one."""
