"""A worker process for library calls that heed neither Ctrl-C nor the budget."""

import ctypes
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import wait
from functools import cache, partial
from time import sleep
from typing import Any, TypeVar

import psutil

from tda_embed.errors import BudgetError
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.progress import task

Result = TypeVar("Result")

# A Python process with numpy, scipy, numba and scikit-learn loaded, and joblib's helper beside it.
WORKER_BYTES = 250e6
_POLL_SECONDS = 0.01
_UNSEEN_BYTES = 80e6  # joblib's helper, and the growth between two polls
_PR_SET_PDEATHSIG = 1

# A worker is kept for a minute, so that the next call need not import its library again.
_idle = threading.local()


def interruptibly(
    label: str, budget: Budget, function: Callable[..., Result], *arguments: Any, long: bool
) -> Result:
    """Call a library that ignores Ctrl-C: in a worker, if it will be `long` and there is room for one."""
    if long and budget.limit > 3 * WORKER_BYTES:
        return in_worker(label, budget, "Use fewer points", partial(function, *arguments))
    return function(*arguments)


def in_worker(label: str, budget: Budget, advice: str, call: Callable[[], Result]) -> Result:
    """Make the call in a process that is killed on Ctrl-C, or when it is about to pass the budget."""
    pool = vars(_idle).pop("pool", None) or _new_worker()
    try:
        worker = psutil.Process(pool.submit(os.getpid).result())
        future = pool.submit(call)
        with task(label) as advance:
            while not wait([future], timeout=_POLL_SECONDS).done:
                used = worker.memory_info().rss + _UNSEEN_BYTES
                budget.require(used, f"{label} was stopped, as it", advice)
                advance()
        result: Result = future.result()
    except BaseException as error:
        pool.shutdown(kill_workers=True)
        if isinstance(error, psutil.NoSuchProcess):
            raise BudgetError(f"{label} was killed, most likely for lack of memory. {advice}.") from error
        raise
    _idle.pool = pool
    return result


def _new_worker() -> Any:
    from joblib.externals.loky import ProcessPoolExecutor

    return ProcessPoolExecutor(max_workers=1, timeout=60, initializer=_start_worker, initargs=(os.getpid(),))


def _start_worker(parent: int) -> None:
    end_with(parent)
    if sys.platform == "linux":  # ripser holds the GIL, so that no thread of ours can act while it runs
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


@cache
def end_with(parent: int) -> None:
    """In a worker: exit once that process has ended, however it did."""

    def watch() -> None:
        try:
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                sleep(0.25)
        except psutil.NoSuchProcess:
            pass
        os._exit(1)

    if parent != os.getpid():
        threading.Thread(target=watch, daemon=True).start()
