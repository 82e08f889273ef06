"""Compile kernels with Numba. The runner imports this module only once that is worth the wait."""

import functools
import inspect
import sys
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from types import CodeType
from typing import Any

import numba
from llvmlite import ir
from numba import extending
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.core.registry import cpu_target

from slopewise.numerics.kernels import primitives

Function = Callable[..., Any]

_NOTICE = "Compiling faster code, which later runs will reuse..."
_FIRST_RUNS = threading.Lock()


class Compiled:
    """A kernel's machine code, which is loaded or compiled when it is first run."""

    def __init__(self, function: Function, helpers: Iterable[Function]) -> None:
        for helper in helpers:
            _register(helper)
        # Numba's cache notices edits to the kernel's own file only. Naming the cached code after
        # the files of all that it calls makes it notice theirs too.
        modules = sorted({called.__module__ for called in _reachable(function, set())})
        digest = zlib.crc32(b"".join(map(_contents, [*modules, __name__])))
        function.__qualname__ = f"{function.__name__}_{digest:08x}"
        # No fastmath: it would simplify the error terms of double-double arithmetic away.
        self._code = numba.njit(function, nogil=True, error_model="numpy")
        self.run: Function = self._first_run
        self.is_cached = False
        with suppress(RuntimeError, OSError):  # no folder is writable
            self._code._cache = cache = _ForgivingCache(function)
            self.is_cached = cache.has_entry()

    def _first_run(self, *arguments: Any) -> Any:
        with _FIRST_RUNS:
            if not self._code.signatures:
                with nullcontext() if self.is_cached else _announced():
                    self._code.compile(tuple(map(numba.typeof, arguments)))
        self.run = self._code
        return self._code(*arguments)


@contextmanager
def _announced() -> Iterator[None]:
    """Tell a terminal why it waits, and leave no trace."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield
        return
    print(_NOTICE, end="\r", file=sys.stderr, flush=True)
    try:
        yield
    finally:
        print(" " * len(_NOTICE), end="\r", file=sys.stderr, flush=True)


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, but a damaged entry is compiled anew, and a failure to save is no error."""

    def has_entry(self) -> bool:
        """Whether this processor's code is there. Loading it to see would take a quarter second."""
        with suppress(Exception):
            processor = cpu_target.target_context.codegen().magic_tuple()
            return any(key[1] == processor for key in self._cache_file._load_index())
        return False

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


def _address(context: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], ir.DoubleType().as_pointer())

    return numba.types.CPointer(numba.float64)(numba.int64), emit


def _side_effect(context: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)

    return numba.void(), emit


def _add_at(totals: Any, positions: Any, values: Any) -> None:
    totals[positions] += values


_opaque = extending.intrinsic(_side_effect)
_pointer = extending.intrinsic(_address)
_fetch = extending.intrinsic(_prefetch)
_fused = extending.intrinsic(_fma)
_to_bits = _bit_cast(numba.float64, numba.int64)
_from_bits = _bit_cast(numba.int64, numba.float64)

_COMPILED_FORMS: dict[Function, Function] = {
    # An index that cannot be negative needs no test, which would hinder vectorising.
    primitives.each: lambda start, stop: range(numba.uint64(start), numba.uint64(stop)),
    primitives.column: lambda columns, position, start: _pointer(columns[position] + 8 * start),
    primitives.total: lambda values, turn: values,
    primitives.running: lambda start, values: start + values,
    primitives.last: lambda values: values,
    primitives.add_at: _add_at,
    primitives.lowest: lambda least, values, turn: min(least, values),
    primitives.highest: lambda greatest, values, turn: max(greatest, values),
    primitives.greater: lambda a, b: max(a, b),
    primitives.everywhere: lambda condition: condition,
    primitives.choose: lambda condition, if_true, if_false: if_true if condition else if_false,
    primitives.product_plus: lambda a, b, c: _fused(a, b, c),
    primitives.to_bits: lambda value: _to_bits(value),
    primitives.from_bits: lambda bits: _from_bits(bits),
    primitives.one_at_a_time: lambda: _opaque(),
    primitives.prefetch: lambda matrix, row, column: _fetch(matrix, row, column),
}


def _stand_in(primitive: Function, form: Function) -> None:
    options = {"_nrt": False, "forceinline": True}
    extending.overload(primitive, jit_options=options, strict=False)(lambda *_: form)


for _primitive, _form in _COMPILED_FORMS.items():
    _stand_in(_primitive, _form)
