"""One BLAS thread for work on small or thin matrices, where idle BLAS threads only spin."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any

# OpenBLAS has one limit for the whole process, and threadpoolctl lets only the thread that set it lift it.
_limited = Lock()


@cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS inside the block, unless another block is doing so already."""
    if not _limited.acquire(blocking=False):
        yield
        return
    try:
        with _libraries().limit(limits=1, user_api="blas"):
            yield
    finally:
        _limited.release()
