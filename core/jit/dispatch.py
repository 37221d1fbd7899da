"""numba's dispatcher, fitted to many small kernels that are called often and compiled on the user's machine.

It builds on numba's internals, which is why `pyproject.toml` caps numba's version.
"""

from collections.abc import Callable
from functools import partial
from types import FunctionType
from typing import Any
from zlib import crc32

import numba
import numpy as np
from llvmlite import binding
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.pythonapi import PythonAPI
from numba.core.registry import CPUDispatcher

_NDARRAY = "tagloom_ndarray_type"
binding.add_symbol(_NDARRAY, id(np.ndarray))


class _Arrays(PythonAPI):
    """How arrays pass between Python and a kernel.

    A kernel borrows its arguments, so their views need no reference counts, which are atomic and slow in a loop.
    A view of an argument could then outlive it, so one that is returned to Python is copied.
    """

    def nrt_adapt_ndarray_from_python(self, array: Any, native: Any) -> Any:
        return PythonAPI(self.context.subtarget(enable_nrt=False), self.builder).numba_array_adaptor(array, native)

    def nrt_adapt_ndarray_to_python(self, kind: Any, native: Any, dtype: Any) -> Any:
        builder, array = self.builder, super().nrt_adapt_ndarray_to_python(kind, native, dtype)
        result, owner = cgutils.alloca_once_value(builder, array), self.context.nrt.get_meminfos(builder, kind, native)
        with builder.if_then(cgutils.is_null(builder, owner[0][1]), likely=False):
            builder.store(self.call_method(array, "copy"), result)
            self.decref(array)
        return builder.load(result)

    def serialize_object(self, value: Any) -> Any:
        """numba would call into Python to unpickle the type of each array that it returns."""
        return value if value is np.ndarray else super().serialize_object(value)

    def unserialize(self, value: Any) -> Any:
        return self.get_c_object(_NDARRAY) if value is np.ndarray else super().unserialize(value)


class _Library(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """Each function would be optimised by itself, and then again with the whole module."""
        module.data_layout = self._codegen._data_layout


class _Compiler(Compiler):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        context = self.state.targetctx  # a copy, for this function alone
        context.get_python_api = partial(_Arrays, context)
        self.state.library = _Library(context.codegen(), "kernel")
        self.state.library.enable_object_caching()


class _Cached(CPUDispatcher):
    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function, targetoptions=options, pipeline_class=_Compiler)

    def compile(self, signature: Any) -> Any:
        """Each signature is cached under a name of its own. Under one, two processes could swap their entries."""
        namesake = FunctionType(self.py_func.__code__, self.py_func.__globals__, closure=self.py_func.__closure__)
        namesake.__qualname__ += f"{type(self).__name__}-{crc32(str(signature).encode()):x}"
        self._cache = FunctionCache(namesake)
        return super().compile(signature)


class _Callee(_Cached):
    """A kernel as other kernels call it. numba would compile it anew for each literal and each width of integer."""

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template([_widened(arg) for arg in args], kws)


def _widened(kind: Any) -> Any:
    is_narrow = isinstance(kind, numba.types.Integer) and kind != numba.uint64
    return numba.int64 if is_narrow else numba.types.unliteral(kind)


class Kernel(_Cached):
    """A kernel as Python calls it. Its callee is spared the code to unpack arguments, which is slow to compile."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function, options)
        self._callee = _Callee(function, options | {"no_cpython_wrapper": True})

    @property
    def _numba_type_(self) -> Any:
        return self._callee._numba_type_
