"""One BLAS thread for small problems, where waking a second costs more than the work that it would share."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock
from typing import Any

LEAST_SIZE_FOR_THREADS = 1500

# The limit is the whole process's, so solves that overlap in threads share one, and the last lifts it.
_lock, _limit, _users = Lock(), ExitStack(), 0


@cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def blas_threads_for(size: int) -> Iterator[None]:
    """Limit BLAS inside the block, if a problem of `size` points is small."""
    global _users
    if size >= LEAST_SIZE_FOR_THREADS:
        yield
        return
    with _lock:
        if not _users:
            _limit.enter_context(_libraries().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()
