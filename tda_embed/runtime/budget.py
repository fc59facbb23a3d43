"""The memory budget."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path

import psutil

from tda_embed.errors import BudgetError, InputError

DEFAULT_CEILING = 4 * 10**9
_NO_LIMIT = 1e18  # finite, so that shares and counts can be worked out from it
_UNITS = {"": 1, "K": 10**3, "M": 10**6, "G": 10**9, "T": 10**12}
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")

_in_force: "ContextVar[Budget | None]" = ContextVar("budget", default=None)


@dataclass(frozen=True)
class Budget:
    """How many bytes the rest of a call may allocate, and how much it may do.

    Attributes:
        effort: The most simplices that a complex may have, and the most additions in its reduction.
        held: The bytes that earlier steps still hold. With `limit` they make up the user's budget.
    """

    limit: float
    effort: float = inf
    held: float = 0.0

    @classmethod
    def of(cls, max_memory: "float | str | Budget | None" = None) -> "Budget":
        """From bytes or text such as "500MB". None is the budget in force, or else the default."""
        if isinstance(max_memory, Budget):
            return max_memory
        if max_memory is None:
            return _in_force.get() or cls(min(DEFAULT_CEILING, spare_bytes()))
        size = re.fullmatch(r"(\d+\.?\d*(?:E\+?\d+)?|INF)\s*([KMGT]?)(?:I?B)?", str(max_memory).upper())
        if size is None or float(size[1]) == 0:
            raise InputError(
                f"max_memory must be a number of bytes or a size like '2GB', not {max_memory!r}."
            )
        return cls(min(float(size[1]) * _UNITS[size[2]], _NO_LIMIT))

    @contextmanager
    def in_force(self) -> Iterator[None]:
        """Make this the budget of every step inside the block that is not handed one."""
        token = _in_force.set(self)
        try:
            yield
        finally:
            _in_force.reset(token)

    def less(self, held: float) -> "Budget":
        """What is left while this many more bytes are held."""
        return replace(self, limit=self.limit - held, held=self.held + held)

    def require(self, needed: float, work: str, advice: str) -> None:
        """Refuse `work` if it needs more than the limit. `advice` says what to change, as an imperative."""
        if needed > self.limit:
            beside = f" beside the {_size(self.held)} in use" if self.held > self.limit / 100 else ""
            whole = _size(self.limit + self.held)
            problem = f"{work} needs about {_size(needed)}{beside}, and the budget is {whole}."
            raise BudgetError(f"{problem} {advice}, or raise max_memory.", problem, needed + self.held)


def spare_bytes() -> float:
    """60% of the free memory, within the caps set by `ulimit -v` and by a container."""
    free = [psutil.virtual_memory().available]
    if sys.platform == "linux":
        process = psutil.Process()
        used = process.memory_info()
        address_space = process.rlimit(psutil.RLIMIT_AS)[0]
        if address_space != psutil.RLIM_INFINITY:
            free.append(address_space - used.vms)
        if _CONTAINER_LIMIT.exists() and (cap := _CONTAINER_LIMIT.read_text().strip()).isdigit():
            free.append(int(cap) - used.rss)
    return 0.6 * float(min(free))


def _size(count: float) -> str:
    unit = next((name for name in "TGMK" if count >= _UNITS[name]), "")
    return f"{count / _UNITS[unit]:.3g} {unit}B"
