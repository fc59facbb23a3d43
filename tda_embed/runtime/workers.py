"""Threads for kernels that release the GIL, and a process for library calls that ignore Ctrl-C."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar

import numba

from tda_embed.runtime.progress import task

Item = TypeVar("Item")
Result = TypeVar("Result")

# Follows CPU affinity and NUMBA_NUM_THREADS, which joblib lowers inside its workers.
THREADS: int = numba.config.NUMBA_NUM_THREADS


def in_threads(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """`map` over all cores, in order. Ctrl-C waits for the running items only, so keep each short."""
    if len(items) < 2 or THREADS < 2:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(THREADS)
    try:
        yield from pool.map(function, items)
    finally:
        pool.shutdown(cancel_futures=True)


def interruptibly(label: str, function: Callable[..., Result], *arguments: Any, long: bool) -> Result:
    """Call a library that ignores Ctrl-C. If it will be `long`, do so in a process that can be killed."""
    if not long:
        return function(*arguments)
    from joblib.externals.loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(max_workers=1)
    try:
        future = pool.submit(function, *arguments)
        with task(label) as advance:
            while not wait([future], timeout=0.25).done:
                advance()
        result: Result = future.result()
        return result
    finally:
        pool.shutdown(wait=False, kill_workers=True)
