"""The executor for this machine: a thread for each core."""

import functools
import itertools
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

from slopewise.data.batch import Batch, Reducer, Summary

if TYPE_CHECKING:
    from concurrent.futures import Future

Item = TypeVar("Item")
Result = TypeVar("Result")


def reduce_locally(reducer: Reducer[Summary], batches: Iterable[Batch]) -> Summary:
    return functools.reduce(reducer.merge, in_threads(reducer.summarise, batches))


def in_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """``map`` on all cores: in order, and taking only a few items ahead of the results."""
    remaining = iter(items)
    first = list(itertools.islice(remaining, 2))
    if len(first) < 2:
        yield from map(function, first)
        return

    from concurrent.futures import ThreadPoolExecutor

    threads = cores()
    pending: deque[Future[Result]] = deque()
    # A pool for each call, because one that outlived it would hang a forked child.
    pool = ThreadPoolExecutor(threads)
    try:
        for item in itertools.chain(first, remaining):
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
