"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
import numpy.typing as npt
from llvmlite import ir
from numba.extending import intrinsic

from core.jit.dispatch import Kernel

Array = npt.NDArray[Any]
Int32s = npt.NDArray[np.int32]
Int64s = npt.NDArray[np.int64]
Float32s = npt.NDArray[np.float32]
Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {
    "nopython": True,
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def kernel(function: Function) -> Function:
    """Compile at the first call, and keep the result on disk.

    Sums may be reordered so that they vectorise; infinities and NaN keep their meaning. numba cannot type `:=`.
    If it returns a view of an argument, Python gets a copy.
    """
    return cast(Function, Kernel(function, _OPTIONS))


def threaded(function: Function) -> Function:
    """A kernel that may run for long, and so releases the GIL.

    Short ones keep it. A request calls dozens, and would wait to get it back after each while another thread is busy.
    """
    return cast(Function, Kernel(function, _OPTIONS | {"nogil": True}))


def leaf(function: Function) -> Function:
    """A kernel for inner loops. It may allocate nothing and return no array, and in exchange counts no references."""
    return cast(Function, Kernel(function, _OPTIONS | {"_nrt": False}))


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
