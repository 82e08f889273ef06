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
    """Mark a function that kernels call. It must not create or return an array."""
    _helpers.append(function)
    return function


def kernel(
    cost: Callable[..., float], *, borrows: bool = False
) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Mark a hot loop. ``cost`` takes its arguments and guesses its interpreted microseconds.

    Kernels take positional arguments. An array that a kernel writes to must be contiguous. If it
    ``borrows`` its first argument, that is a user's array, which is only read and is not copied.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        compiled: Callable[..., R] | None = None

        @functools.wraps(function)
        def run(*args: P.args, **kwargs: P.kwargs) -> R:
            global _work_done
            nonlocal compiled
            if _work_done < PRICE_OF_COMPILING:
                _work_done += cost(*args)
                if _work_done < PRICE_OF_COMPILING:
                    with np.errstate(all="ignore"):
                        return function(*args, **kwargs)
            if compiled is None:
                with _lock:
                    from slopewise.numerics.kernels.compiler import compile_kernel

                    compiled = compiled or compile_kernel(function, _helpers)
            # For a read-only or a strided array, Numba would compile all over again.
            plain: list[Any] = [*args]
            for position in range(borrows, len(plain)):
                if isinstance(given := plain[position], np.ndarray) and not given.flags.carray:
                    plain[position] = given.copy()
            if borrows:
                plain[0] = _read_only(plain[0])
            return compiled(*plain)

        return run

    return decorate


def _read_only(values: Any) -> Any:
    view = np.require(values, requirements=["C", "A"]).view()
    view.flags.writeable = False
    return view
