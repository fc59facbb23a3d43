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

PAIRS_PER_BLOCK = 2**20


@dataclass(frozen=True)
class Survey:
    """The extremes of the squared ratios, and the pairs asked for, as sorted keys i·n + j with i < j.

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
        return (1 + 1e-13) / sqrt(self.clearance) if self.clearance > 0 else inf

    @property
    def best_scale(self) -> float:
        """The factor on the points that gives the least t with every floor holding."""
        return max(sqrt(2 / (self.least + self.greatest)), self.lift) if self.greatest > 0 else inf

    @property
    def best_distortion(self) -> float:
        """t after that scaling."""
        square = self.best_scale**2
        return max(square * self.greatest - 1, 1 - square * self.least) if square < inf else inf


def survey(program: Program, points: Floats, strain: float = inf, clearance: float = 0.0) -> Survey:
    """Measure the points. List near pairs with |q − 1| ≥ `strain`, and pairs under `clearance`·floor²."""
    size = program.size
    columns = np.ascontiguousarray(points.T, dtype=np.float64)
    factor, floors = program.floor_rule
    matrices = [
        read_only(np.ascontiguousarray(matrix, dtype=np.float64))
        for matrix in (program.distances, program.lengths, floors)
    ]
    limits = float(program.epsilon), float(factor), float(strain), float(clearance)
    rows = max(1, PAIRS_PER_BLOCK // size)

    def block(start: int) -> tuple[float, float, float, Integers, Integers]:
        stop = min(size, start + rows)
        near, low = np.empty((2, (stop - start) * (size - start)), dtype=np.int64)
        least, greatest, lowest, nears, lows = _survey_rows(
            columns, *matrices, *limits, start, stop, near, low
        )
        return least, greatest, lowest, near[:nears].copy(), low[:lows].copy()

    least, greatest, lowest, near, low = zip(*in_threads(block, range(0, size, rows)), strict=True)
    extremes = (min(least), max(greatest)) if min(least) < inf else (1.0, 1.0)
    return Survey(*extremes, min(lowest), np.concatenate(near), np.concatenate(low))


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
    near: Integers,
    low: Integers,
) -> tuple[float, float, float, int, int]:
    size = columns.shape[1]
    squares = np.empty(size)
    least, greatest, lowest, nears, lows = inf, 0.0, inf, 0, 0
    for i in range(start, stop):
        count = size - i - 1
        for j in range(count):
            squares[j] = 0.0
        for k in range(len(columns)):
            here, others = columns[k, i], columns[k, i + 1 :]
            for j in range(count):
                squares[j] += (others[j] - here) ** 2
        distance_row, length_row, floor_row = distances[i, i + 1 :], lengths[i, i + 1 :], floors[i, i + 1 :]
        for j in range(count):
            if distance_row[j] < epsilon and length_row[j] > 0:
                ratio = squares[j] / length_row[j] ** 2
                least, greatest = min(least, ratio), max(greatest, ratio)
                near[nears] = i * size + i + 1 + j
                nears += abs(ratio - 1) >= strain
            floor = (factor * floor_row[j]) ** 2
            if squares[j] < max(lowest, clearance) * floor and floor < inf:
                lowest = min(lowest, squares[j] / floor)
                low[lows] = i * size + i + 1 + j
                lows += squares[j] < clearance * floor
    return least, greatest, lowest, nears, lows


def squared_lengths(points: Floats, first: Integers, second: Integers) -> Floats:
    """|x_i − x_j|² of the listed pairs."""
    squares = np.zeros(len(first))
    for column in points.T:
        squares += (column[first] - column[second]) ** 2
    return squares
