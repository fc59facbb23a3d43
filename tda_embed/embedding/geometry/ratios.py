"""One pass over all pairs: what a set of points achieves, and which constraints are close to binding.

A pair counts only if its length, or its floor, is positive and finite. A near pair's strain is q − 1.
"""

from dataclasses import dataclass
from math import inf, sqrt

import numpy as np

from tda_embed.arrays import Floats, Integers, read_only
from tda_embed.embedding.program import Program
from tda_embed.runtime.compiled import kernel
from tda_embed.runtime.workers import in_threads

PAIRS_PER_BLOCK = 2**19  # one thread's task: worth handing over, yet brief enough for Ctrl-C
FLOOR_ROUNDING = 1e-12  # so that the floors still hold once the scaled points are rounded
# Near pairs that have all collapsed could be scaled up to look perfect. Taking their greatest q as at least
# this makes such a scaling count as distortion.
COLLAPSED_RATIO = 0.5


@dataclass(frozen=True)
class PairRatios:
    """The extremes of the squared ratios, and the pairs asked for, as keys i·n + j with i < j.

    Attributes:
        least, greatest: The extremes of q = |x_i − x_j|² / length² over the near pairs; 1 if there are none.
        least_floor_ratio: The least |x_i − x_j|² / floor² over all pairs.
        strained_pairs, tight_floors: The near pairs and the floors that `measure_ratios` was asked to list.
    """

    least: float
    greatest: float
    least_floor_ratio: float
    strained_pairs: Integers
    tight_floors: Integers

    @property
    def distortion(self) -> float:
        """t of the points as they stand."""
        return max(self.greatest - 1, 1 - self.least)

    @property
    def least_feasible_scale(self) -> float:
        """The least factor on the points that makes every floor hold."""
        return (1 + FLOOR_ROUNDING) / sqrt(self.least_floor_ratio) if self.least_floor_ratio > 0 else inf

    @property
    def best_scale(self) -> float:
        """The factor on the points that gives the least t with every floor holding."""
        if self.greatest > 0:
            return max(sqrt(2 / (self.least + self.greatest)), self.least_feasible_scale)
        return inf

    @property
    def best_distortion(self) -> float:
        """t after that scaling, or more if the near pairs have collapsed."""
        square = self.best_scale**2
        if square < inf:
            return max(square * max(self.greatest, COLLAPSED_RATIO) - 1, 1 - square * self.least)
        return inf

    def rescale(self, points: Floats) -> Floats:
        """The measured points at that scale. If a pair coincides, no scale helps."""
        return points * (self.best_scale if self.best_scale < inf else 1)


def for_kernel(matrix: Floats) -> Floats:
    """The one array type that kernels see, so that each is compiled once."""
    return read_only(np.ascontiguousarray(matrix, dtype=np.float64))


def measure_ratios(
    program: Program, points: Floats, min_strain: float = inf, max_floor_ratio: float = 0.0, per_row: int = 1
) -> PairRatios:
    """Measure the points, and list the constraints that are close to binding.

    Those are the near pairs with |q − 1| ≥ `min_strain`, and the pairs with a squared length under
    `max_floor_ratio`·floor². Each row of the matrix lists at most `per_row` of either kind, its worst
    among them.
    """
    size = program.size
    columns = np.ascontiguousarray(points.T, dtype=np.float64)
    factor, floors = program.floor_rule
    matrices = for_kernel(program.distances), for_kernel(program.lengths), for_kernel(floors)
    limits = float(program.epsilon), float(factor), float(min_strain), float(max_floor_ratio)
    rows = max(1, PAIRS_PER_BLOCK // size)
    near_keys, floor_keys = np.full((size, per_row), -1), np.full((size, per_row), -1)

    def block(start: int) -> tuple[float, float, float]:
        stop = min(size, start + rows)
        return _measure_rows(columns, *matrices, *limits, start, stop, near_keys, floor_keys)

    least, greatest, lowest = zip(*in_threads(block, range(0, size, rows)), strict=True)
    listed = near_keys[near_keys >= 0], floor_keys[floor_keys >= 0]
    if min(least) == inf:
        return PairRatios(1.0, 1.0, min(lowest), *listed)
    return PairRatios(min(least), max(greatest), min(lowest), *listed)


@kernel()
def _measure_rows(
    columns: Floats,
    distances: Floats,
    lengths: Floats,
    floors: Floats,
    epsilon: float,
    factor: float,
    min_strain: float,
    max_floor_ratio: float,
    start: int,
    stop: int,
    near_keys: Integers,
    floor_keys: Integers,
) -> tuple[float, float, float]:
    size, per_row = near_keys.shape
    squares, strains, floor_ratios = np.empty(size), np.empty(per_row), np.empty(per_row)
    least, greatest, lowest = inf, 0.0, inf
    for i in range(start, stop):
        count, first_key = size - i - 1, i * size + i + 1
        for j in range(count):
            squares[j] = 0.0
        for k in range(len(columns)):
            here, others = columns[k, i], columns[k, i + 1 :]
            for j in range(count):
                squares[j] += (others[j] - here) ** 2
        distance_row, length_row, floor_row = distances[i, i + 1 :], lengths[i, i + 1 :], floors[i, i + 1 :]
        # Candidates go to the slots in rotation, and each slot keeps its worst: a selection without a sort.
        near_slot = floor_slot = 0
        for j in range(count):
            if distance_row[j] < epsilon and length_row[j] > 0:
                ratio = squares[j] / length_row[j] ** 2
                least, greatest = min(least, ratio), max(greatest, ratio)
                if abs(ratio - 1) >= min_strain:
                    if near_keys[i, near_slot] < 0 or abs(ratio - 1) > strains[near_slot]:
                        near_keys[i, near_slot], strains[near_slot] = first_key + j, abs(ratio - 1)
                    near_slot = near_slot + 1 if near_slot + 1 < per_row else 0
            floor = (factor * floor_row[j]) ** 2
            if squares[j] < max(lowest, max_floor_ratio) * floor and floor < inf:
                ratio = squares[j] / floor
                lowest = min(lowest, ratio)
                if ratio < max_floor_ratio:
                    if floor_keys[i, floor_slot] < 0 or ratio < floor_ratios[floor_slot]:
                        floor_keys[i, floor_slot], floor_ratios[floor_slot] = first_key + j, ratio
                    floor_slot = floor_slot + 1 if floor_slot + 1 < per_row else 0
    return least, greatest, lowest
