"""A square matrix or a flat triangle in memory, validated whole."""

from collections.abc import Iterable
from math import inf, isqrt
from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped, unused-ignore]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import DTypeLike, NDArray

from tda_embed.arrays import Floats, Integers, largest_finite, read_only
from tda_embed.errors import InputError
from tda_embed.input.distances import Distances, tidy_block, tidy_row
from tda_embed.input.precision import Precision, check_scale
from tda_embed.input.sources.containers import native_floats
from tda_embed.runtime.compiled import kernel
from tda_embed.runtime.workers import in_threads

_TILE, _TILES_BEFORE_THREADS = 128, 12


class Matrix(Distances):
    """A view of the caller's array where that is contiguous float32 or float64, and else of a copy."""

    in_memory = True

    def __init__(self, entries: NDArray[Any], precision: Precision, labels: Iterable[object] | None) -> None:
        self._set_size(len(entries), labels)
        dtype = np.float32 if np.can_cast(entries.dtype, np.float32) else np.float64
        # A symmetric matrix is its own transpose, so Fortran order needs no copy.
        self._rows = native_floats(entries.T if np.isfortran(entries) else entries, dtype)
        self._arrays = (self._rows,)

        asymmetry, below_zero, self.longest = _extremes(self._rows)
        near_zero, points = precision.tolerated_diagonal(self.longest), np.arange(self.size)
        diagonal = self._check_diagonal(entries, points, near_zero)
        if asymmetry > (tolerated := precision.tolerated_asymmetry(self.longest)) or below_zero > near_zero:
            self._check_pairs(entries, points, near_zero, tolerated)  # far slower, but it names the pair
        check_scale(self.longest)
        self.discrepancy = max(asymmetry, diagonal, below_zero)
        self._set_rounding(precision, self.longest)
        self._rows_are_tidy = dtype is np.float64 and diagonal == below_zero == 0

    @property
    def stored(self) -> Floats:
        """The entries as they came, which are within `discrepancy` of a tidy matrix."""
        return read_only(self._rows)

    def row(self, index: int) -> Floats:
        row: Floats = self._rows[index]
        row.setflags(write=False)  # pickling makes the whole array writable again
        return row if self._rows_are_tidy else tidy_row(row, index)

    def among(self, indices: Integers) -> Floats:
        points = np.arange(self.size)
        if np.array_equal(indices, points):  # a plain copy is several times quicker
            return tidy_block(self._rows) if self.discrepancy else self._rows.astype(np.float64)
        points = points[indices]  # numpy refuses an index that is out of range, and a kernel would not
        block = np.empty((len(points), len(points)))
        _gather(self.stored, points, np.argsort(points), not self.discrepancy, block)
        return tidy_block(block) if self.discrepancy else block

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if self.discrepancy:
            return super().__array__(dtype, copy)
        return np.array(self.stored, dtype, copy=copy)


@kernel()
def _gather(matrix: Floats, points: Integers, order: Integers, symmetric: bool, block: Floats) -> None:
    """Fetching is the cost, so go through memory in order, and through half of it if that will do."""
    columns, fetched = points[order], np.empty(len(points))
    for rank, place in enumerate(order):
        row, first = matrix[points[place]], rank if symmetric else 0
        for other in range(first, len(points)):
            fetched[other] = row[columns[other]]
        for other in range(first, len(points)):
            block[place, order[other]] = fetched[other]
            if symmetric:
                block[order[other], place] = fetched[other]


def _extremes(matrix: Floats) -> list[float]:
    """Off the diagonal: the greatest asymmetry (inf for a NaN), depth below 0, and finite entry."""
    bits = read_only(matrix).view(f"u{matrix.itemsize}")
    infinity = matrix.dtype.type(inf).view(bits.dtype)

    def band(top: int) -> Floats:
        lanes = np.zeros((3, _TILE), matrix.dtype)
        largest = bits.dtype.type(_largest_if_symmetric(bits, top, infinity))
        if largest < infinity:
            lanes[2] = largest.view(matrix.dtype)
        else:
            _scan_band(matrix, top, np.empty((_TILE, _TILE + 8), matrix.dtype), lanes)
        return lanes

    tops = range(0, len(matrix), _TILE)
    found = list((in_threads if len(tops) > _TILES_BEFORE_THREADS else map)(band, tops))
    return [float(each) for each in np.abs(found).max(axis=(0, 2))]


def _emit_prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Ask for the cache line of this entry of a contiguous array. An offset past its end does no harm."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        entry = builder.gep(context.make_array(array)(context, builder, arguments[0]).data, [arguments[1]])
        pointer, number = cgutils.voidptr_t, cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        to_read, into_second_level, as_data = number(0), number(2), number(1)
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        builder.call(prefetch, [builder.bitcast(entry, pointer), to_read, into_second_level, as_data])

    return types.none(array, types.intp), generate


_prefetch = intrinsic(_emit_prefetch)


@kernel()
def _largest_if_symmetric(bits: Integers, top: int, infinity: int) -> int:
    """The usual band, which is finite, not negative, and equal to its mirror image: its largest entry's bits.

    Such numbers are ordered as their bits are, and all others have bits from `infinity` up.
    Any other band gives `infinity`.
    """
    size, line = len(bits), 64 // bits.itemsize
    largest = differing = infinity ^ infinity
    for left in range(top, size, _TILE):
        for row in range(top, min(top + _TILE, size)):
            for lane in range(0, _TILE + 1, line):  # the processor foresees neither of these
                _prefetch(bits, (left + _TILE + row - top) * size + top + lane)
                _prefetch(bits, (row + 4) * size + left + lane)
            columns = slice(max(left, row + 1), left + _TILE)
            forward, backward = bits[row, columns], bits[columns, row]
            for lane in range(len(forward)):
                differing |= forward[lane] ^ backward[lane]
                largest = max(largest, forward[lane])
        if differing or largest >= infinity:
            return infinity
    return largest


@kernel()
def _scan_band(matrix: Floats, top: int, mirror: Floats, lanes: Floats) -> None:
    """Compare a band of rows, right of the diagonal, with its mirror image.

    Each column of a tile keeps its own extremes: unlike one running maximum, that vectorises without
    fastmath, which would lose the NaNs and infinities.
    """
    size, asymmetry, smallest, largest = len(matrix), lanes[0], lanes[1], lanes[2]
    height = min(_TILE, size - top)
    for left in range(top, size, _TILE):
        width = min(_TILE, size - left)
        # Four rows at a time, so that each line of the mirror is filled in fewer visits.
        for column in range(0, width, 4):
            at, last = left + column, size - 1
            first, second = matrix[at, top:], matrix[min(at + 1, last), top:]
            third, fourth = matrix[min(at + 2, last), top:], matrix[min(at + 3, last), top:]
            for row in range(height):
                mirror[row, column], mirror[row, column + 1] = first[row], second[row]
                mirror[row, column + 2], mirror[row, column + 3] = third[row], fourth[row]
        for row in range(height):
            skipped = row + 1 if left == top else 0
            forward, backward = matrix[top + row, left + skipped :], mirror[row, skipped:]
            for lane in range(width - skipped):
                there, back = forward[lane], backward[lane]
                gap = 0.0 if there == back else abs(there - back)
                asymmetry[lane] = max(asymmetry[lane], gap if gap == gap else inf)
                smallest[lane] = min(smallest[lane], min(there, back))
                largest[lane] = max(largest[lane], there if there < inf else 0.0)


class Packing:
    """Where each pair lies in a flat triangle: "lower" is d10, d20, d21, …, "upper" is d01, d02, …, d12, ….

    Attributes:
        diagonal: The positions of the points' distances to themselves, where those are stored.
    """

    def __init__(self, count: int, side: str, with_diagonal: bool = False) -> None:
        size = (1 + isqrt(1 + 8 * count)) // 2
        if count == 0:
            raise InputError("The input has no distances, and so no points. One point is [[0]].")
        if size * (size - 1) // 2 != count:
            raise InputError(
                f"{count:,} numbers do not fill a triangle: {size:,} points have {size * (size - 1) // 2:,} "
                f"distances and {size + 1:,} have {size * (size + 1) // 2:,}."
            )
        self.size, self._lower = size - with_diagonal, side == "lower"
        self._points = np.arange(self.size)
        widths = (self._points if self._lower else self._points[::-1]) + with_diagonal
        # The pair (i, j) of the stored triangle is at origins[i] + j.
        self._origins = np.cumsum(widths) - (widths if self._lower else self.size)
        self.diagonal = self._origins + self._points if with_diagonal else self._points[:0]

    def positions(self, index: int) -> Integers:
        """Of the pairs of one point with all. Its pair with itself gets some valid position."""
        own = slice(0, index) if self._lower else slice(index + 1, None)
        found: Integers = self._origins + index
        np.add(self._points[own], self._origins[index], out=found[own])
        found[index] = 0
        return found


class Triangle(Distances):
    """One triangle of a matrix, stored flat and never unfolded."""

    in_memory = True

    def __init__(
        self, entries: NDArray[Any], packing: Packing, precision: Precision, labels: Iterable[object] | None
    ) -> None:
        self._set_size(packing.size, labels)
        self._entries, self._packing, self._arrays = entries, packing, (entries,)
        smallest, self.longest = float(entries.min()), largest_finite(entries)
        if not smallest >= -(near_zero := precision.tolerated_diagonal(self.longest)):
            points = np.arange(self.size)
            for index in range(self.size):
                self._check_entries(self._stored_row(index), index, points, near_zero)
        check_scale(self.longest)
        self.discrepancy = max(float(entries[packing.diagonal].max(initial=0)), -smallest)
        self._set_rounding(precision, self.longest)

    def _stored_row(self, index: int) -> Floats:
        row = self._entries[self._packing.positions(index)].astype(np.float64, copy=False)
        row[index] = 0
        return row

    def row(self, index: int) -> Floats:
        return tidy_row(self._stored_row(index), index) if self.discrepancy else self._stored_row(index)

    def among(self, indices: Integers) -> Floats:
        block = self._gathered(indices)  # symmetric already, which saves a copy
        return np.maximum(block, 0, out=block)

    def _part_of_row(self, index: int, columns: Integers) -> NDArray[Any]:
        return np.where(columns == index, 0, self._entries[self._packing.positions(index)[columns]])
