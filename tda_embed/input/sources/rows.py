"""Distances that come a row at a time, from a function or a memory map, and are checked as they come."""

import mmap
from collections.abc import Callable, Iterable
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tda_embed import options
from tda_embed.arrays import Floats, Integers, largest_finite, read_only
from tda_embed.errors import InputError
from tda_embed.input.distances import Distances, tidy_block, tidy_row
from tda_embed.input.precision import DOUBLE, Precision, check_scale
from tda_embed.input.sources.containers import real_array
from tda_embed.input.sources.matrices import Packing

_KEPT_BYTES = 128 * 10**6
_PROBES, _PROBES_IN_SINGLE_PRECISION = 4, 32
_JUMPS_BETWEEN_RELEASES = 64  # each scattered entry can map a megabyte or two around it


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
    """Rounding is needed before most rows are seen, so it allows for any discrepancy that will pass."""

    _fetch: Callable[[int], NDArray[Any]]  # a row as the source gives it

    def _calibrate(self, precision: Precision) -> None:
        """Set the rounding from a few rows."""
        count = min(self.size, _PROBES_IN_SINGLE_PRECISION if precision.epsilon > DOUBLE else _PROBES)
        probes = np.arange(count) * (self.size - 1) // max(count - 1, 1)
        block, farthest = np.empty((count, count)), 0.0
        for place, entries in enumerate(map(self._fetch, probes.tolist())):
            block[place], farthest = entries[probes], max(farthest, largest_finite(entries))
        check_scale(farthest)
        near_zero = precision.tolerated_diagonal(farthest)
        diagonal = self._check_diagonal(block, probes, near_zero)
        self._tolerance = max(precision.tolerated_asymmetry(farthest), near_zero if diagonal else 0.0)
        self._check_pairs(block, probes, self._tolerance, self._tolerance)
        # Entries that are each within a stated error of the truth may differ by twice that error.
        self.discrepancy = max(self._tolerance - (2 * precision.floor if precision.stated else 0), 0.0)
        self._set_rounding(precision, 2 * farthest)  # the diameter, by the triangle inequality
        # The allowance for discrepancy is many steps of the dtype, so only a far larger scale passes this.
        self._precision, self._most_error = precision, self.rounding - self.discrepancy / 2

    def row(self, index: int) -> Floats:
        entries = self._fetch(int(index))
        if not entries.min() >= -self._tolerance or entries[index] > self._tolerance:
            self._check_entries(entries, index, np.arange(self.size), self._tolerance)
        check_scale(largest := largest_finite(entries))
        if self._precision.error(largest) > self._most_error:
            raise InputError(
                f"The distances from point {self.name(index)} reach {largest:.3g}, far more than in the rows "
                "from which rounding was judged. State the largest error with rounding=."
            )
        return tidy_row(entries, index)

    def among(self, indices: Integers) -> Floats:
        block = self._gathered(indices)
        self._check_pairs(block, np.asarray(indices), self._tolerance, self._tolerance)
        return tidy_block(block)


class FunctionRows(UnreadRows):
    def __init__(
        self, function: Callable[[int], ArrayLike], size: int, labels: Any, rounding: float | None
    ) -> None:
        self._set_size(size, labels)
        self._function, self._cache, self._step = function, RowCache(), np.inf
        # Whole numbers in one row promise nothing about the next.
        self._step = max(Precision.of(self._fetch(0).dtype).epsilon, DOUBLE)
        self._calibrate(Precision(epsilon=self._step).overridden(rounding))

    def _fetch(self, index: int) -> NDArray[Any]:
        returned = self._function(index)
        try:
            entries = real_array(returned)
            if entries.shape not in ((self.size,), (1, self.size), (self.size, 1)):
                raise InputError(f"It must return {self.size:,} distances, not the shape {entries.shape}.")
            if Precision.of(entries.dtype).epsilon > self._step:
                raise InputError(f"It is {entries.dtype}, which is less precise than row 0.")
        except InputError as error:
            raise InputError(f"Row {self.name(index)} from the function: {error}") from error
        return entries.ravel()

    def row(self, index: int) -> Floats:
        return self._cache.row(int(index), super().row)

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

    Example:
        >>> import tda_embed as te
        >>> te.row_distances(lambda i: [abs(i - j) for j in range(4)], size=4).row(1).tolist()
        [1.0, 0.0, 1.0, 2.0]
    """
    if not callable(function):
        raise InputError(f"row_distances needs a function of an index, not a {type(function).__name__}.")
    return FunctionRows(function, options.whole_number("size", size, 1), labels, rounding)


class MappedRows(UnreadRows):
    """A matrix, or a triangle with its `packing`, in a file of which little is ever resident."""

    def __init__(
        self, entries: NDArray[Any], packing: Packing | None, precision: Precision, labels: Any
    ) -> None:
        self._set_size(packing.size if packing else len(entries), labels)
        # The matrix is symmetric, so read along whichever axis is contiguous in the file.
        self._file = _MappedFile(
            entries if abs(entries.strides[0]) >= abs(entries.strides[-1]) else entries.T
        )
        self._packing = packing
        self._calibrate(precision)

    def _fetch(self, index: int) -> NDArray[Any]:
        return self._part_of_row(index, np.arange(self.size)) if self._packing else self._file.read(index)

    def _part_of_row(self, index: int, columns: Integers) -> NDArray[Any]:
        if not self._packing:
            return self.row(index)[columns]
        positions = self._packing.positions(index)[columns]
        # Neighbours in the file share their pages, so only a jump counts towards a release.
        jumps = np.flatnonzero(np.abs(np.diff(positions)) > 1)[::_JUMPS_BETWEEN_RELEASES]
        entries = np.concatenate([self._file.read(some) for some in np.split(positions, jumps)])
        return np.where(columns == index, 0, entries)


class _MappedFile:
    def __init__(self, entries: NDArray[Any]) -> None:
        self._entries, mapping = np.asarray(entries), _mapping_behind(entries)
        # A copy-on-write map has changes that are not in its file, and so is treated as an array.
        self._mapping = mapping if mapping is not None and mapping.mode != "c" else None

    def read(self, places: int | Integers) -> NDArray[Any]:
        """A copy of some entries. Their pages are handed back to the system's cache."""
        entries = np.array(self._entries[places])
        if self._mapping is not None and hasattr(mmap, "MADV_DONTNEED"):
            cast(mmap.mmap, self._mapping.base).madvise(mmap.MADV_DONTNEED)
        return entries

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle where the entries are, and not the entries."""
        mapping, entries = self._mapping, self._entries
        if mapping is None or mapping.filename is None:
            return _MappedFile, (entries,)
        offset = mapping.offset + entries.ctypes.data - mapping.ctypes.data
        return self.reopened, (mapping.filename, entries.shape, entries.dtype, offset, entries.strides)

    @classmethod
    def reopened(cls, path: str, shape: Any, dtype: Any, offset: int, strides: Any) -> "_MappedFile":
        return cls(np.ndarray(shape, dtype, np.memmap(path, mode="r"), offset, strides))


def _mapping_behind(array: NDArray[Any]) -> "np.memmap[Any, Any] | None":
    while isinstance(array.base, np.ndarray):
        array = array.base
    return array if isinstance(array, np.memmap) and isinstance(array.base, mmap.mmap) else None


def is_mapped(data: object) -> bool:
    """Whether this is a view of a memory map, or distances that are read from one."""
    return _mapping_behind(data) is not None if isinstance(data, np.ndarray) else isinstance(data, MappedRows)
