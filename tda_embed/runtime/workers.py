"""Threads for kernels and library calls that release the GIL."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from itertools import chain, islice
from typing import Any, TypeVar

import numba
import numpy as np

from tda_embed.runtime.progress import task

Item = TypeVar("Item")
Result = TypeVar("Result")

# Follows CPU affinity and NUMBA_NUM_THREADS, which joblib lowers inside its workers.
THREADS: int = numba.config.NUMBA_NUM_THREADS
MOST_UNDER_WAY = 4 * THREADS + 1


def in_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map` over all cores, in order. Ctrl-C waits for the running items only, so keep each short."""
    first = list(islice(items := iter(items), 2))
    items = chain(first, items)
    if len(first) < 2 or THREADS < 2:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(THREADS)
    try:
        running: deque[Future[Result]] = deque()
        for item in items:  # only a few ahead, so that results do not pile up behind a slow reader
            running.append(pool.submit(function, item))
            if len(running) >= MOST_UNDER_WAY:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def supervised(
    label: str, total: int, function: Callable[..., Result], *arguments: Any, long: bool
) -> Result:
    """Run a kernel that cannot be cut into pieces, with progress and Ctrl-C.

    The kernel gets one more argument, `control`. It counts its steps in `control[0]`,
    and returns early once `control[1]` is set.
    """
    control = np.zeros(2, np.int64)
    if not long:
        return function(*arguments, control)
    with ThreadPoolExecutor(1) as pool, task(label, total) as advance:
        future, shown = pool.submit(function, *arguments, control), 0
        try:
            while not wait([future], timeout=0.1).done:
                advance(step := int(control[0]) - shown)
                shown += step
            return future.result()
        finally:
            control[1] = 1
