"""Time and peak memory of a call, and the table that they go into."""

import ctypes
import gc
import re
from collections.abc import Callable
from dataclasses import dataclass
from math import nan
from pathlib import Path
from time import perf_counter
from typing import Any

_PROCESS = Path("/proc/self")


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    result: Any


def measure(call: Callable[[], Any], repeats: int = 3, patience: float = 3.0) -> Timing:
    """The best of some runs, or of fewer once `patience` seconds have gone. Warm the call up first.

    Memory is the rise of the process's peak resident size, which only Linux lets us reset.
    """
    resettable = (_PROCESS / "clear_refs").exists()
    if resettable:
        gc.collect()
        getattr(ctypes.CDLL(None), "malloc_trim", int)(0)  # or freed memory would hide the rise
        (_PROCESS / "clear_refs").write_text("5")
    before = _peak_megabytes() if resettable else nan
    times: list[float] = []
    while len(times) < repeats and sum(times) < patience:
        started = perf_counter()
        result = call()
        times.append(perf_counter() - started)
    return Timing(min(times), _peak_megabytes() - before if resettable else nan, result)


def _peak_megabytes() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", (_PROCESS / "status").read_text())[0]) / 1000


def table(*columns: str) -> Callable[..., None]:
    """Print the head of a Markdown table, and return the function that prints a row."""

    def row(*cells: object) -> None:
        print("|", " | ".join(f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells), "|", flush=True)

    print()
    row(*columns)
    row(*["---"] * len(columns))
    return row
