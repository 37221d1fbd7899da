"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy.typing as npt

Array = npt.NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"cache": True, "nogil": True, "fastmath": {"reassoc", "contract", "arcp", "nsz"}, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Compile at the first call, keep the result on disk, and run without the GIL.

    Sums may be reordered so that they vectorise; infinities and NaN keep their meaning.
    """
    compiled: Any = numba.njit(**_OPTIONS)(function)
    return compiled


def leaf(function: Function) -> Function:
    """A kernel for inner loops. It may allocate nothing and return no array, and in exchange counts no references."""
    compiled: Any = numba.njit(**_OPTIONS, _nrt=False)(function)
    return compiled
