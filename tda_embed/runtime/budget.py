"""The memory budget."""

import re
import sys
from dataclasses import dataclass
from math import inf
from pathlib import Path

import psutil

from tda_embed.errors import BudgetError, InputError

DEFAULT_CEILING = 4 * 10**9
_UNITS = {"": 1, "K": 10**3, "M": 10**6, "G": 10**9, "T": 10**12}
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


@dataclass(frozen=True)
class Budget:
    """How many bytes one step of the work may allocate, and how many additions a reduction may make."""

    limit: float
    effort: float = inf

    @classmethod
    def of(cls, max_memory: "float | str | Budget | None" = None) -> "Budget":
        """From bytes or text such as "500MB". None is 4 GB, or 60% of what is free if that is less."""
        if isinstance(max_memory, Budget):
            return max_memory
        if max_memory is None:
            return cls(min(DEFAULT_CEILING, 0.6 * _free_bytes()))
        size = re.fullmatch(r"(\d+\.?\d*(?:E\+?\d+)?|INF)\s*([KMGT]?)(?:I?B)?", str(max_memory).upper())
        if size is None or float(size[1]) == 0:
            raise InputError(
                f"max_memory must be a number of bytes or a size like '2GB', not {max_memory!r}."
            )
        return cls(float(size[1]) * _UNITS[size[2]])

    def require(self, needed: float, work: str, advice: str) -> None:
        """Refuse `work` if it needs more than the limit. `advice` says what to change, as an imperative."""
        if needed > self.limit:
            raise BudgetError(
                f"{work} needs about {_size(needed)}, and the budget is {_size(self.limit)}. "
                f"{advice}, or raise max_memory."
            )


def _free_bytes() -> float:
    """Free memory, within the caps set by `ulimit -v` and by a container."""
    free = [psutil.virtual_memory().available]
    if sys.platform == "linux":
        process = psutil.Process()
        used = process.memory_info()
        address_space = process.rlimit(psutil.RLIMIT_AS)[0]
        if address_space != psutil.RLIM_INFINITY:
            free.append(address_space - used.vms)
        if _CONTAINER_LIMIT.exists() and (cap := _CONTAINER_LIMIT.read_text().strip()).isdigit():
            free.append(int(cap) - used.rss)
    return float(min(free))


def _size(count: float) -> str:
    unit = next((name for name in "TGMK" if count >= _UNITS[name]), "")
    return f"{count / _UNITS[unit]:.3g} {unit}B"
