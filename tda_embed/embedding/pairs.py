"""One pass over all pairs: what a set of points achieves, and which constraints are close to binding.

A pair counts only if its length, or its floor, is positive and finite.
"""

from dataclasses import dataclass
from math import inf, sqrt

import numpy as np

from tda_embed.arrays import Floats, Integers, read_only
from tda_embed.embedding.program import Program
from tda_embed.runtime.compiled import kernel
from tda_embed.runtime.workers import in_threads

PAIRS_PER_BLOCK = 2**19


@dataclass(frozen=True)
class Survey:
    """The extremes of the squared ratios, and the pairs asked for, as keys i·n + j with i < j.

    Attributes:
        least, greatest: The extremes of |x_i − x_j|² / length² over the near pairs; 1 if there are none.
        clearance: The least |x_i − x_j|² / floor² over all pairs.
    """

    least: float
    greatest: float
    clearance: float
    near: Integers
    low: Integers

    @property
    def distortion(self) -> float:
        """t of the points as they stand."""
        return max(self.greatest - 1, 1 - self.least)

    @property
    def lift(self) -> float:
        """The least factor on the points that makes every floor hold, with room for rounding."""
        return (1 + 1e-12) / sqrt(self.clearance) if self.clearance > 0 else inf

    @property
    def best_scale(self) -> float:
        """The factor on the points that gives the least t with every floor holding."""
        return max(sqrt(2 / (self.least + self.greatest)), self.lift) if self.greatest > 0 else inf

    @property
    def best_distortion(self) -> float:
        """t after that scaling, or more if it inflates the whole to mend near pairs that have collapsed."""
        square = self.best_scale**2
        return max(square * max(self.greatest, 0.5) - 1, 1 - square * self.least) if square < inf else inf

    def rescale(self, points: Floats) -> Floats:
        """The surveyed points at that scale. If a pair coincides, no scale helps."""
        return points * (self.best_scale if self.best_scale < inf else 1)


def for_kernel(matrix: Floats) -> Floats:
    """The one array type that kernels see, so that each is compiled once."""
    return read_only(np.ascontiguousarray(matrix, dtype=np.float64))


def survey(
    program: Program, points: Floats, strain: float = inf, clearance: float = 0.0, quota: int = 1
) -> Survey:
    """Measure the points. List near pairs with |q − 1| ≥ `strain`, and pairs under `clearance`·floor².

    Each row of the matrix lists at most `quota` pairs of either kind, its worst among them.
    """
    size = program.size
    columns = np.ascontiguousarray(points.T, dtype=np.float64)
    factor, floors = program.floor_rule
    matrices = for_kernel(program.distances), for_kernel(program.lengths), for_kernel(floors)
    limits = float(program.epsilon), float(factor), float(strain), float(clearance)
    rows = max(1, PAIRS_PER_BLOCK // size)
    keys = np.full((2, size, quota), -1)

    def block(start: int) -> tuple[float, float, float]:
        return _survey_rows(columns, *matrices, *limits, start, min(size, start + rows), keys)

    least, greatest, lowest = zip(*in_threads(block, range(0, size, rows)), strict=True)
    if min(least) == inf:
        least = greatest = (1.0,)
    return Survey(min(least), max(greatest), min(lowest), keys[0][keys[0] >= 0], keys[1][keys[1] >= 0])


@kernel()
def _survey_rows(
    columns: Floats,
    distances: Floats,
    lengths: Floats,
    floors: Floats,
    epsilon: float,
    factor: float,
    strain: float,
    clearance: float,
    start: int,
    stop: int,
    keys: Integers,
) -> tuple[float, float, float]:
    size, quota = columns.shape[1], keys.shape[2]
    squares, scores = np.empty(size), np.empty((2, quota))
    least, greatest, lowest = inf, 0.0, inf
    for i in range(start, stop):
        count = size - i - 1
        for j in range(count):
            squares[j] = 0.0
        for k in range(len(columns)):
            here, others = columns[k, i], columns[k, i + 1 :]
            for j in range(count):
                squares[j] += (others[j] - here) ** 2
        distance_row, length_row, floor_row = distances[i, i + 1 :], lengths[i, i + 1 :], floors[i, i + 1 :]
        # Candidates are dealt round the slots, and each slot keeps its worst: a selection without a sort.
        near_slot = low_slot = 0
        for j in range(count):
            if distance_row[j] < epsilon and length_row[j] > 0:
                ratio = squares[j] / length_row[j] ** 2
                least, greatest = min(least, ratio), max(greatest, ratio)
                if abs(ratio - 1) >= strain:
                    if keys[0, i, near_slot] < 0 or abs(ratio - 1) > scores[0, near_slot]:
                        keys[0, i, near_slot], scores[0, near_slot] = i * size + i + 1 + j, abs(ratio - 1)
                    near_slot = near_slot + 1 if near_slot + 1 < quota else 0
            floor = (factor * floor_row[j]) ** 2
            if squares[j] < max(lowest, clearance) * floor and floor < inf:
                ratio = squares[j] / floor
                lowest = min(lowest, ratio)
                if ratio < clearance:
                    if keys[1, i, low_slot] < 0 or ratio < scores[1, low_slot]:
                        keys[1, i, low_slot], scores[1, low_slot] = i * size + i + 1 + j, ratio
                    low_slot = low_slot + 1 if low_slot + 1 < quota else 0
    return least, greatest, lowest
