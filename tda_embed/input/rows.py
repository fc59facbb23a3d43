"""Distances that come a row at a time, and are validated on the rows that are read."""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tda_embed.arrays import Floats, Integers, largest_finite, read_only
from tda_embed.errors import InputError
from tda_embed.input import checks
from tda_embed.input.distances import Distances, tidy_block, tidy_row
from tda_embed.input.numeric import real_array
from tda_embed.input.precision import DOUBLE, Precision

_KEPT_BYTES = 128 * 10**6
_PROBES = 4
_PROBES_IN_SINGLE_PRECISION = 32


class RowCache(dict[int, Floats]):
    """Keeps the first rows that fit. Landmarks are read again in order, which would defeat an LRU cache."""

    limit: float = _KEPT_BYTES

    def row(self, index: int, compute: Callable[[int], Floats]) -> Floats:
        if (row := self.get(index)) is None:
            row = read_only(compute(index))
            if (len(self) + 1) * row.nbytes <= self.limit:
                self[index] = row
        return row

    def limited(self, limit: float, size: int) -> float:
        """Set the limit, and return the most that rows of this size will take."""
        self.limit = min(limit, _KEPT_BYTES, 8 * size**2)
        if 8 * size * len(self) > self.limit:
            self.clear()
        return self.limit

    def __reduce__(self) -> tuple[Any, ...]:
        return RowCache, ()


class UnreadRows(Distances):
    """Rounding is needed before most rows are seen, so it allows for all the dust that will be accepted."""

    @abstractmethod
    def _fetch(self, index: int) -> NDArray[Any]:
        """A row as the source gives it, in an array of our own."""

    def _calibrate(self, precision: Precision) -> None:
        """Set the rounding from a few rows."""
        single = precision.epsilon > DOUBLE
        count = min(self.size, _PROBES_IN_SINGLE_PRECISION if single else _PROBES)
        probes = np.linspace(0, self.size - 1, count).astype(np.intp)
        block, farthest = np.empty((count, count)), 0.0
        for place, index in enumerate(probes.tolist()):
            entries = self._fetch(index)
            block[place] = entries[probes]
            farthest = max(farthest, largest_finite(entries[entries == entries]))
        checks.check_scale(farthest)
        diameter = 2 * farthest  # by the triangle inequality
        near_zero = precision.tolerated_diagonal(farthest)
        diagonal = checks.check_diagonal(block, near_zero, lambda place: self.name(int(probes[place])))
        self._precision = precision
        self._tolerance = max(precision.tolerated_asymmetry(farthest), near_zero if diagonal else 0.0)
        # Entries that are each within a stated error of the truth may differ by twice that error.
        self.discrepancy = (
            max(self._tolerance - 2 * precision.floor, 0.0) if precision.stated else self._tolerance
        )
        self._entry_error = precision.error(diameter)
        self.rounding = self._entry_error + self.discrepancy
        self._symmetric(block, probes)

    def _checked(self, index: int) -> Floats:
        entries = self._fetch(index)
        checks.check_row(entries, index, self._tolerance, self.name)
        if entries[index] > self._tolerance:
            checks.refuse_diagonal(float(entries[index]), self.name(index))
        largest = largest_finite(entries)
        checks.check_scale(largest)
        # The allowance for dust is many steps of the dtype, so only a far larger scale gets here.
        if self._precision.error(largest) > self._entry_error + self.discrepancy / 2:
            raise InputError(
                f"The distances from point {self.name(index)} reach {largest:.3g}, far more than in the rows "
                "from which rounding was judged. State the largest error with rounding=."
            )
        return tidy_row(entries, index)

    def row(self, index: int) -> Floats:
        return self._checked(int(index))

    def among(self, indices: Integers) -> Floats:
        indices = np.asarray(indices, np.intp)
        block = np.empty((len(indices), len(indices)))
        for place, index in enumerate(indices.tolist()):
            block[place] = self._part_of_row(index, indices)
        return self._symmetric(block, indices)

    def _part_of_row(self, index: int, columns: Integers) -> NDArray[Any]:
        return self.row(index)[columns]

    def _symmetric(self, block: Floats, indices: Integers) -> Floats:
        def name(place: int) -> str:
            return self.name(int(indices[place]))

        if not block.min(initial=0) >= -self._tolerance:
            for place, row in enumerate(block):
                checks.check_row(row, place, self._tolerance, name)
        gaps = checks.gaps(block, block.T)
        if gaps.max(initial=0) > self._tolerance:
            checks.refuse_asymmetry(block, *divmod(int(gaps.argmax()), len(block)), name)
        return tidy_block(block)


class FunctionRows(UnreadRows):
    """Rows from the user's function."""

    def __init__(
        self,
        function: Callable[[int], ArrayLike],
        size: int,
        labels: Iterable[object] | None,
        rounding: float | None,
    ) -> None:
        self.size = size
        self.labels = checks.checked_labels(labels, size)
        self._function, self._cache = function, RowCache()
        self._step = np.inf
        # Whole numbers in one row promise nothing about the next.
        self._step = max(Precision.of(self._fetch(0).dtype).epsilon, DOUBLE)
        self._calibrate(Precision(epsilon=self._step).overridden(rounding))

    def _fetch(self, index: int) -> NDArray[Any]:
        returned = self._function(index)
        try:
            entries = real_array(returned)
        except InputError as error:
            raise InputError(f"Row {self.name(index)} from the function: {error}") from error
        if entries.shape not in ((self.size,), (1, self.size), (self.size, 1)):
            raise InputError(
                f"The function must return {self.size:,} distances, and for point {self.name(index)} it "
                f"returned shape {entries.shape}."
            )
        if Precision.of(entries.dtype).epsilon > self._step:
            raise InputError(f"Row {self.name(index)} is {entries.dtype}, which is less precise than row 0.")
        return entries.flatten()

    def row(self, index: int) -> Floats:
        return self._cache.row(int(index), self._checked)

    def limit_cache(self, limit: float) -> float:
        return self._cache.limited(limit, self.size)


def row_distances(
    function: Callable[[int], ArrayLike],
    size: int,
    labels: Iterable[object] | None = None,
    *,
    rounding: float | None = None,
) -> Distances:
    """Distances that are computed on demand.

    Args:
        function: Takes the index of a point, and returns its distances to all `size` points.
        size: The number of points.
        labels: One name per point.
        rounding: The largest error of a distance. By default it follows from the dtype of the rows.
    """
    if not callable(function):
        raise InputError(f"row_distances needs a function of an index, not a {type(function).__name__}.")
    if isinstance(size, bool) or not isinstance(size, Integral) or size < 0:
        raise InputError(f"size must be the number of points, not {size!r}.")
    return FunctionRows(function, int(size), labels, rounding)
