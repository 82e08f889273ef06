"""One kernel, two speeds.

A kernel is a plain Python loop over arrays. It runs as written, with NumPy doing each inner loop
at a stroke, until the time so spent would have paid for compiled code. Both ways give the same
bits, so a single job never waits for the compiler and a long one never waits for the interpreter.
"""

import contextlib
import functools
import os
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Literal, ParamSpec, TypeVar

import numpy as np

if TYPE_CHECKING:
    from slopewise.numerics.kernels.compiler import Compiled

P = ParamSpec("P")
R = TypeVar("R")
Borrowed = Literal["array", "columns"] | None

# Multiplies every price. At 0 all kernels are compiled at once, and at infinity none ever is.
PATIENCE = 1.0
# The seconds that it takes to load Numba, after which a kernel in its cache is all but free.
_LOADING = 0.45
# A call counts for this much more: many short ones are a loop, which is likely to go on.
_FOR_A_CALL = 0.0005

_helpers: list[Callable[..., Any]] = []
_seconds_in_all = 0.0
# Threads that take turns at the interpreter between short NumPy calls are slower than one alone.
_lock = threading.RLock()


def helper(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a function that kernels call. It must not create or return an array."""
    _helpers.append(function)
    return function


@contextlib.contextmanager
def uncompiled() -> Iterator[None]:
    """For calling a helper directly, as a kernel that is not compiled would."""
    with _lock, np.errstate(all="ignore"):
        yield


def kernel(
    cost: Callable[..., float], *, compiling: float = 1.0, borrows: Borrowed = None
) -> Callable[[Callable[P, R]], "Kernel[P, R]"]:
    """Mark a hot loop, which takes about ``compiling`` seconds to compile.

    ``cost`` takes its arguments and guesses its uncompiled microseconds. Kernels take positional
    arguments. An array that a kernel writes to must be contiguous. If it ``borrows`` its first
    argument, that is a user's, which is only read and is not copied: an array, or columns of
    doubles that it reaches through ``column``.
    """
    return functools.partial(Kernel, cost=cost, compiling=compiling, borrows=borrows)


class Kernel(Generic[P, R]):
    def __init__(
        self,
        function: Callable[P, R],
        cost: Callable[..., float],
        compiling: float,
        borrows: Borrowed,
    ) -> None:
        self._function, self._cost = function, cost
        self._compiling, self._borrows = compiling, borrows
        self._seconds = 0.0
        self._compiled: Compiled | None = None
        self._earned_at = -1.0  # the greatest patience that has run out

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if self._earned_at < PATIENCE and not self.is_worth_compiling(self._cost(*args)):
            with _lock, np.errstate(all="ignore"):
                return self._function(*args, **kwargs)
        # For a read-only or a strided array, Numba would compile all over again.
        plain: list[Any] = [*args]
        for position in range(bool(self._borrows), len(plain)):
            if isinstance(given := plain[position], np.ndarray) and not given.flags.carray:
                plain[position] = given.copy()
        if self._borrows == "array":
            plain[0] = _read_only(plain[0])
        elif self._borrows == "columns":
            _alive, plain[0] = _with_addresses(plain[0])
        result: R = self._compiled.run(*plain)  # type: ignore[union-attr]
        return result

    def is_worth_compiling(self, microseconds: float) -> bool:
        """Whether it has earned compiled code, counting this much more work without it."""
        global _seconds_in_all
        if self._earned_at >= PATIENCE:
            return True
        self._seconds += microseconds / 1e6 + _FOR_A_CALL
        _seconds_in_all += microseconds / 1e6
        if _seconds_in_all < PATIENCE * _LOADING:
            return False
        has_waited = self._seconds >= PATIENCE * self._compiling
        if self._compiled is None:
            if not (has_waited or self._may_be_cached):
                return False
            with _lock:
                from slopewise.numerics.kernels.compiler import Compiled

                self._compiled = self._compiled or Compiled(self._function, _helpers)
        if has_waited or self._compiled.is_cached:
            self._earned_at = PATIENCE
        return self._earned_at >= PATIENCE

    @functools.cached_property
    def _may_be_cached(self) -> bool:
        """False if Numba's usual folder lacks it, which takes no loading of Numba to see."""
        source = Path(self._function.__code__.co_filename)
        index = f"{source.stem}.{self._function.__name__}_*.nbi"
        if chosen := os.environ.get("NUMBA_CACHE_DIR"):
            return any(Path(chosen).glob(f"*/{index}"))
        return not os.access(source.parent, os.W_OK) or any(source.parent.glob(f"*/{index}"))


def _read_only(values: Any) -> Any:
    view = np.require(values, requirements=["C", "A"]).view()
    view.flags.writeable = False
    return view


def _with_addresses(columns: Any) -> tuple[Any, Any]:
    """Contiguous columns, and their addresses, which are of one type however many they are."""
    if isinstance(columns, np.ndarray):
        matrix = np.ascontiguousarray(columns, np.float64)
        first, step = matrix.ctypes.data, 8 * matrix.shape[1] or 1
        return matrix, np.arange(first, first + step * len(matrix), step)
    held = [np.require(each, np.float64, ["C", "A"]) for each in columns]
    return held, np.array([each.ctypes.data for each in held])
