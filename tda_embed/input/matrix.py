"""A square matrix in memory, validated whole."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tda_embed.arrays import Floats, Integers, read_only
from tda_embed.input import checks
from tda_embed.input.distances import Distances, tidy_block, tidy_row
from tda_embed.input.numeric import native_floats
from tda_embed.input.precision import Precision
from tda_embed.input.survey import survey


class Matrix(Distances):
    """A view of the caller's array where that is contiguous float32 or float64, and else of a copy."""

    in_memory = True

    def __init__(self, entries: NDArray[Any], precision: Precision, labels: Iterable[object] | None) -> None:
        self.size = len(entries)
        self.labels = checks.checked_labels(labels, self.size)
        # A symmetric matrix is its own transpose, so Fortran order needs no copy.
        transposed = entries.flags.f_contiguous and not entries.flags.c_contiguous
        self._rows = native_floats(entries.T if transposed else entries)
        as_given = self._rows.T if transposed else self._rows

        found = survey(self._rows)
        near_zero = precision.tolerated_diagonal(found.largest_finite)
        diagonal = checks.check_diagonal(as_given, near_zero, self.name)
        asymmetric = found.asymmetry > precision.tolerated_asymmetry(found.largest_finite)
        if asymmetric or found.smallest < -near_zero:
            for index, row in enumerate(as_given):
                checks.check_row(row, index, near_zero, self.name)
            band = slice(found.worst_band.start, found.worst_band.stop)
            gaps = checks.gaps(as_given[band], as_given.T[band])
            offset, column = divmod(int(gaps.argmax()), self.size)
            checks.refuse_asymmetry(as_given, band.start + offset, column, self.name)
        checks.check_scale(found.largest_finite)

        self.longest = found.largest_finite
        self.discrepancy = max(found.asymmetry, diagonal, -found.smallest)
        self.rounding = precision.error(found.largest_finite) + self.discrepancy
        self._rows_are_tidy = self._rows.dtype == np.float64 and diagonal == 0 and found.smallest >= 0

    @property
    def storage(self) -> NDArray[Any]:
        return self._rows

    def row(self, index: int) -> Floats:
        if not self._rows_are_tidy:
            return tidy_row(self._rows[index], index)
        row: Floats = self._rows[index]
        row.setflags(write=False)  # pickling makes the whole array writable again
        return row

    def among(self, indices: Integers) -> Floats:
        whole = np.array_equal(indices, np.arange(self.size))  # a plain copy is several times quicker
        block = self._rows.copy() if whole else self._rows[np.ix_(indices, indices)]
        return tidy_block(block) if self.discrepancy else block.astype(np.float64, copy=False)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if self.discrepancy:
            return super().__array__(dtype, copy)
        return np.array(read_only(self._rows), dtype, copy=copy)
