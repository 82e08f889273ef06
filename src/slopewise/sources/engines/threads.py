"""The executor for this machine: a thread for each core."""

import contextlib
import functools
import itertools
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

from slopewise.sources.batch import Batch, Reducer, Summary

if TYPE_CHECKING:
    from concurrent.futures import Future

Item = TypeVar("Item")
Output = TypeVar("Output")

_is_sharing_cores = ContextVar("is_sharing_cores", default=False)


def reduce_locally(reducer: Reducer[Summary], batches: Iterable[Batch]) -> Summary:
    if reducer.fold is not None:
        return reducer.fold(batches)
    return functools.reduce(reducer.merge, in_threads(reducer.summarise, batches))


def in_threads(
    function: Callable[[Item], Output], items: Iterable[Item], threads: int | None = None
) -> Iterator[Output]:
    """``map`` on all cores: in order, and taking only a few items ahead of the results."""
    remaining = iter(items)
    first = list(itertools.islice(remaining, 2))
    remaining, is_single = itertools.chain(iter(first), remaining), len(first) < 2
    del first  # so that those two items are freed like the rest
    if is_single or cores() == 1:
        yield from map(function, remaining)
        return

    from concurrent.futures import ThreadPoolExecutor

    threads = threads or cores()
    pending: deque[Future[Output]] = deque()
    # A pool for each call, because one that outlived it would hang a forked child.
    pool = ThreadPoolExecutor(threads)
    try:
        for item in remaining:
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def cores() -> int:
    if _is_sharing_cores.get():
        return 1
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    """Start no threads, as on a cluster, whose engine already runs a task on each core."""
    token = _is_sharing_cores.set(True)
    try:
        yield
    finally:
        _is_sharing_cores.reset(token)
