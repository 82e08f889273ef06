"""One kernel, two speeds.

A kernel is a plain Python loop over arrays. It runs as written until the work done so far would
have paid for loading Numba, and compiled from then on. Both ways give the same bits, so textbook
data never waits for a compiler and large data never waits for the interpreter.
"""

import functools
import threading
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numpy as np

P = ParamSpec("P")
R = TypeVar("R")

# What loading Numba and its cache costs, in microseconds of interpreted work.
PRICE_OF_COMPILING = 300_000.0

_helpers: list[Callable[..., Any]] = []
_work_done = 0.0
_lock = threading.Lock()


def helper(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a function that kernels call."""
    _helpers.append(function)
    return function


def kernel(cost: Callable[..., float]) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Mark a hot loop. ``cost`` takes its arguments and guesses its interpreted microseconds.

    Kernels take positional arguments. An array that a kernel writes to must be contiguous.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        @functools.wraps(function)
        def run(*args: P.args, **kwargs: P.kwargs) -> R:
            global _work_done
            if _work_done < PRICE_OF_COMPILING:
                _work_done += cost(*args)
            if _work_done < PRICE_OF_COMPILING:
                with np.errstate(all="ignore"):
                    return function(*args, **kwargs)
            with _lock:
                compiled: Callable[..., R] = _compiled(function)
            return compiled(*map(_plain, args))

        return run

    return decorate


@functools.cache
def _compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    from slopewise.numerics.compiler import compile_kernel

    return compile_kernel(function, _helpers)


def _plain(argument: object) -> object:
    """Copy a read-only or strided array, for which Numba would compile all over again."""
    if isinstance(argument, np.ndarray) and not argument.flags.carray:
        return argument.copy()
    return argument
