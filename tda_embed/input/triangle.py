"""One triangle of a matrix, stored flat and never unfolded."""

from collections.abc import Iterable
from math import isqrt
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from tda_embed.arrays import Floats, Integers, largest_finite, read_only
from tda_embed.errors import InputError
from tda_embed.input import checks
from tda_embed.input.distances import Distances, tidy_row
from tda_embed.input.precision import Precision

Side = Literal["lower", "upper"]


class Layout:
    """Where each pair lies: "lower" is d10, d20, d21, …, and "upper" is d01, d02, …, d12, …."""

    def __init__(self, count: int, side: Side) -> None:
        self.side = side
        self.size = size = (1 + isqrt(1 + 8 * count)) // 2
        if count == 0:
            raise InputError("The input has no distances, and so no points. One point is [[0]].")
        if size * (size - 1) // 2 != count:
            raise InputError(
                f"{count:,} numbers do not fill a triangle: {size:,} points have {size * (size - 1) // 2:,} "
                f"distances and {size + 1:,} have {size * (size + 1) // 2:,}."
            )
        # The pair (i, j) of the stored triangle is at origins[i] + j.
        rows = np.arange(size)
        before = rows * (rows - 1) // 2
        self._origins = before if side == "lower" else rows * (size - 2) - before - 1

    def positions(self, index: int, others: Integers) -> Integers:
        """Of the pairs of one point with others. Its pair with itself gets some valid position."""
        own = others < index if self.side == "lower" else others > index
        found = np.where(own, self._origins[index] + others, self._origins[others] + index)
        found[others == index] = 0
        return found

    def row(self, entries: NDArray[Any], index: int) -> NDArray[Any]:
        before, after = slice(0, index), slice(index + 1, self.size)
        run, scattered = (before, after) if self.side == "lower" else (after, before)
        origin = self._origins[index]
        row = np.zeros(self.size, entries.dtype)
        row[run] = entries[origin + run.start : origin + run.stop]
        row[scattered] = entries[self._origins[scattered] + index]
        return row


class Triangle(Distances):
    """A flat triangle in memory, validated whole."""

    in_memory = True

    def __init__(
        self,
        entries: NDArray[Any],
        side: Side,
        precision: Precision,
        labels: Iterable[object] | None,
        on_diagonal: float = 0.0,
    ) -> None:
        self._entries = read_only(entries)
        self._layout = Layout(len(entries), side)
        self.size = self._layout.size
        self.labels = checks.checked_labels(labels, self.size)

        smallest, largest = float(entries.min()), largest_finite(entries)
        near_zero = precision.tolerated_diagonal(largest)
        if not smallest >= -near_zero:
            for index in range(self.size):
                checks.check_row(self._layout.row(entries, index), index, near_zero, self.name)
        checks.check_scale(largest)

        self.discrepancy = max(on_diagonal, -smallest)
        self.longest = largest
        self.rounding = precision.error(largest) + self.discrepancy

    @property
    def storage(self) -> NDArray[Any]:
        return self._entries

    def row(self, index: int) -> Floats:
        row = self._layout.row(self._entries, index)
        return tidy_row(row, index) if self.discrepancy else row.astype(np.float64, copy=False)

    def among(self, indices: Integers) -> Floats:
        indices = np.asarray(indices, np.intp)
        block = np.empty((len(indices), len(indices)))
        for place, index in enumerate(indices):
            block[place] = self._entries[self._layout.positions(index, indices)]
        block[indices[:, None] == indices] = 0
        return np.maximum(block, 0, out=block)
