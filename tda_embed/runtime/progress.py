"""Progress bars: shown in terminals and notebooks for work that lasts, silent in pipes."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic
from typing import TypeVar

Item = TypeVar("Item")

SECONDS_BEFORE_A_BAR = 1.0

logger = logging.getLogger("tda_embed")
_wanted: ContextVar[bool | None] = ContextVar("progress", default=None)


@contextmanager
def showing(progress: bool | None) -> Iterator[None]:
    """Force bars on or off inside the block. None keeps the surrounding choice."""
    token = _wanted.set(_wanted.get() if progress is None else progress)
    try:
        yield
    finally:
        _wanted.reset(token)


def _visible() -> bool:
    wanted = _wanted.get()
    if wanted is not None:
        return wanted
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


def announce(message: str) -> None:
    """Say one thing that explains a wait: on the screen if bars are shown, else in the log."""
    if _visible():
        print(message, file=sys.stderr, flush=True)
    else:
        logger.info(message)


def tracked(items: Iterable[Item], label: str, total: int) -> Iterator[Item]:
    """The items, as a task of one step each."""
    with task(label, total) as advance:
        for item in items:
            yield item
            advance()


@contextmanager
def task(label: str, total: int | None = None) -> Iterator[Callable[..., None]]:
    """Yield `advance(steps=1, note="")`. A bar appears once the task has lasted a second."""
    started, done, bar = monotonic(), 0, None

    def advance(steps: int = 1, note: str = "") -> None:
        nonlocal done, bar
        done += steps
        if bar is not None:
            bar.set_postfix_str(note, refresh=False)
            bar.update(steps)
        elif monotonic() - started > SECONDS_BEFORE_A_BAR and _visible():
            from tqdm import tqdm

            bar = tqdm(desc=label, total=total, initial=done, leave=False, postfix=note or None)

    try:
        yield advance
    finally:
        if bar is not None:
            bar.close()
