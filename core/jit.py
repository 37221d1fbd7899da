"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy.typing as npt

Array = npt.NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile at the first call, keep the result on disk, and run without the GIL.

    Sums may be reordered so that they vectorise; infinities and NaN keep their meaning.
    """
    relaxed = {"reassoc", "contract", "arcp", "nsz"}
    compiled: Any = numba.njit(cache=True, nogil=True, fastmath=relaxed, error_model="numpy")(function)
    return compiled
