"""How large a score or a delay gets by chance. `benchmarks/calibrate.py` simulates the table.

For each view, degree and sample size, the table says where the top tenth of the simulated values starts,
and by how much they exceed that on average. Beyond that point the tail is taken as exponential.
"""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from math import inf, log
from typing import Literal

import numpy as np

from tda_embed.arrays import Floats

TAIL = 0.1
_HIGHEST_DEGREE = 2  # that is simulated; higher ones share its row


@dataclass(frozen=True)
class Null:
    start: float
    mean_excess: float

    @classmethod
    def of(cls, view: str, statistic: Literal["score", "delay"], degree: int, size: int) -> "Null | None":
        """None where the view does not test this. Between the simulated sizes, it is linear in log size."""
        if (row := _table().get(f"{view} {statistic} {min(degree, _HIGHEST_DEGREE)}")) is None:
            return None
        sizes, *columns = np.array(row).T
        return cls(*(float(np.interp(log(size), np.log(sizes), column)) for column in columns))

    def chance(self, values: Floats) -> Floats:
        """Of each value or a greater one."""
        excess = np.nan_to_num((values - self.start) / self.mean_excess, nan=-inf)
        return np.asarray(TAIL * np.exp(-np.maximum(excess, log(TAIL))))

    def value(self, chance: float) -> float:
        """The one that is exceeded with this chance."""
        return self.start + self.mean_excess * log(TAIL / chance)


@cache
def _table() -> dict[str, list[list[float]]]:
    return dict(json.loads((files("tda_embed.estimation") / "null.json").read_bytes()))
