"""Compile kernels with Numba. The runner imports this module only once that is worth the wait."""

import functools
import inspect
import sys
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from types import CodeType
from typing import Any, cast

import numba
from llvmlite import ir
from numba import extending
from numba.core import cgutils
from numba.core.caching import FunctionCache

from slopewise.numerics.kernels import primitives

Function = Callable[..., Any]


def compile_kernel(function: Function, helpers: Iterable[Function]) -> Function:
    for helper in helpers:
        _register(helper)
    # Numba's cache notices edits to the kernel's own file only. Naming the cached code after the
    # files of all that it calls makes it notice theirs too.
    modules = sorted({called.__module__ for called in _reachable(function, set())})
    digest = zlib.crc32(b"".join(map(_contents, modules)))
    function.__qualname__ = f"{function.__name__}_{digest:08x}"
    # No fastmath: it would simplify the error terms of double-double arithmetic away.
    jit = functools.partial(numba.njit, function, nogil=True, error_model="numpy")
    try:
        compiled = jit(cache=True)
        compiled._cache = _ForgivingCache(function)
    except (RuntimeError, OSError):  # no folder is writable
        compiled = jit()
    return cast(Function, compiled)


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, but a damaged entry is compiled anew, and a failure to save is no error."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # Unpickling damaged bytes can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, data)


def _contents(name: str) -> bytes:
    """A module's file, even in a zip."""
    module: Any = sys.modules[name]
    return bytes(module.__loader__.get_data(module.__file__))


@functools.cache
def _register(helper: Function) -> None:
    # Helpers allocate nothing, so they can do without counting references to their arrays.
    extending.register_jitable(error_model="numpy", _nrt=False, forceinline=True)(helper)


def _reachable(function: Function, found: set[Function]) -> set[Function]:
    """The function and all of this package's functions that it calls, however indirectly."""
    found.add(function)
    code: CodeType = function.__code__
    named = [function.__globals__.get(name) for name in code.co_names]
    for module in filter(inspect.ismodule, tuple(named)):
        named += [vars(module).get(name) for name in code.co_names]
    for called in filter(inspect.isfunction, named):
        if called.__module__.startswith("slopewise.") and called not in found:
            _reachable(called, found)
    return found


def _fma(context: Any, a: Any, b: Any, c: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fma(*arguments)

    return numba.float64(numba.float64, numba.float64, numba.float64), emit


def _bit_cast(source: Any, target: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(target))

    return extending.intrinsic(lambda context, value: (target(source), emit))


def _prefetch(context: Any, matrix: Any, row: Any, column: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        element = cgutils.get_item_pointer(
            context, builder, signature.args[0], array, arguments[1:]
        )
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        fetch = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        options = map(cgutils.int32_t, (0, 3, 1))  # to read, into every level of the data cache
        builder.call(fetch, [builder.bitcast(element, cgutils.voidptr_t), *options])

    return numba.void(matrix, numba.intp, numba.intp), emit


_fetch = extending.intrinsic(_prefetch)
_fused = extending.intrinsic(_fma)
_to_bits = _bit_cast(numba.float64, numba.int64)
_from_bits = _bit_cast(numba.int64, numba.float64)

extending.overload(primitives.product_plus)(lambda a, b, c: lambda a, b, c: _fused(a, b, c))
extending.overload(primitives.to_bits)(lambda value: lambda value: _to_bits(value))
extending.overload(primitives.from_bits)(lambda bits: lambda bits: _from_bits(bits))
extending.overload(primitives.prefetch, jit_options={"_nrt": False})(
    lambda matrix, row, column: lambda matrix, row, column: _fetch(matrix, row, column)
)
