"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np
import numpy.typing as npt
from llvmlite import ir
from numba.extending import intrinsic

Array = npt.NDArray[Any]
Int32s = npt.NDArray[np.int32]
Int64s = npt.NDArray[np.int64]
Float32s = npt.NDArray[np.float32]
Function = TypeVar("Function", bound=Callable[..., Any])

_njit: Any = numba.njit
_OPTIONS = {"cache": True, "nogil": True, "fastmath": {"reassoc", "contract", "arcp", "nsz"}, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Compile at the first call, keep the result on disk, and run without the GIL.

    Sums may be reordered so that they vectorise; infinities and NaN keep their meaning. numba cannot type `:=`.
    """
    return _njit(**_OPTIONS)(function)


def leaf(function: Function) -> Function:
    """A kernel for inner loops. It may allocate nothing and return no array, and in exchange counts no references."""
    return _njit(**_OPTIONS, _nrt=False)(function)


def _float_bits(_: object, value: object) -> Any:
    """In a kernel: a float32's bits, as an int32."""
    return numba.int32(numba.float32), lambda _, builder, __, values: builder.bitcast(values[0], ir.IntType(32))


float_bits: Any = intrinsic(_float_bits)
