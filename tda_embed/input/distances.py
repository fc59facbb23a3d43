"""What every source of distances offers its user, and the checks that all of them make."""

from copy import copy
from math import inf
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tda_embed.arrays import Floats, Integers
from tda_embed.errors import InputError
from tda_embed.input.precision import Precision
from tda_embed.input.sample import Sample
from tda_embed.options import Kind
from tda_embed.runtime.budget import Budget

SIMILARITIES = (
    "The matrix looks like similarities, not distances: its diagonal holds {:.6g}, the largest value of the "
    "row, where a distance matrix has 0. Convert it first, for cosines with arccos."
)
_ROWS_AT_ONCE = 128


class Distances(Sample):
    """Validated distances, as the readers return them. `np.asarray` builds the square matrix.

    Attributes:
        discrepancy: The share of `rounding` that covers asymmetry, and what should be 0 but is not quite.

    Example:
        >>> import tda_embed as te
        >>> distances = te.input.as_sample([3, 4, 5])
        >>> distances.shape, distances.row(2).tolist()
        ((3, 3), [4.0, 5.0, 0.0])
    """

    kind: Kind = "geodesic"
    discrepancy: float = 0.0

    @property
    def shape(self) -> tuple[int, int]:
        return self.size, self.size

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("These distances are not stored as a square array, so a copy is needed.")
        work = f"A square array of {self.size:,} points"
        Budget.of().require(16.0 * self.size**2, work, "Pass the distances as they are")
        return np.asarray(self.among(np.arange(self.size)), dtype)

    def __repr__(self) -> str:
        return f"<Distances: {self.size:,} points, {self.kind}, rounding {self.rounding_bound}>"

    def restated(self, kind: Kind, rounding: float | None) -> Self:
        if kind == "points":
            raise InputError('These are distances, not coordinates. Leave out kind="points".')
        if kind == "euclidean" and self.approximate:
            raise InputError('Paths through a graph are not straight lines. Leave out kind="euclidean".')
        if kind == self.kind and rounding is None:
            return self
        changed = copy(self)
        changed.kind = kind
        if rounding is not None:
            changed._set_rounding(Precision().overridden(rounding), self.longest)
        return changed

    def _set_rounding(self, precision: Precision, longest: float) -> None:
        self.rounding = precision.error(longest) + self.discrepancy

    def among(self, indices: Integers) -> Floats:
        return tidy_block(self._gathered(indices))

    def _gathered(self, indices: Integers) -> Floats:
        indices = np.asarray(indices, np.intp)
        block = np.empty((len(indices), len(indices)))
        for place, index in enumerate(indices.tolist()):
            block[place] = self._part_of_row(index, indices)
        return block

    def _part_of_row(self, index: int, columns: Integers) -> NDArray[Any]:
        return self.row(index)[columns]

    def _check_entries(self, entries: NDArray[Any], first: Any, second: Any, tolerance: float) -> float:
        """Refuse an entry that is NaN, negative, or not 0 from a point to itself. Returns the discrepancy.

        `first` and `second` are the points of each entry, and broadcast against `entries`.
        """
        excess = np.negative(entries, dtype=np.float64)
        np.abs(excess, out=excess, where=first == second)
        if (discrepancy := float(excess.max(initial=0))) <= tolerance:
            return discrepancy
        value, one, other = (a.flat[excess.argmax()] for a in np.broadcast_arrays(entries, first, second))
        if one == other:
            raise InputError(
                f"The distance from point {self.name(one)} to itself, on the diagonal, is {value:.6g} and "
                "not 0. If that is rounding error, state its size with rounding=. If the rows are "
                'coordinates, pass kind="points".'
            )
        missing = "missing (NaN). Fill it in, or leave one of the two points out"
        problem = f"negative: {value:.6g}" if value < 0 else missing
        raise InputError(f"The distance between points {self.name(one)} and {self.name(other)} is {problem}.")

    def _check_diagonal(self, matrix: NDArray[Any], points: Integers, tolerance: float) -> float:
        """Of the distances among these points. Returns the discrepancy."""
        own = matrix.diagonal()
        # A point is most similar to itself.
        if len(own) > 1 and own.min() > tolerance and matrix[own.argmax()].max() <= 1.001 * own.max() < inf:
            raise InputError(SIMILARITIES.format(own.max()))
        return self._check_entries(own, points, points, tolerance)

    def _check_pairs(self, matrix: NDArray[Any], points: Integers, negative: float, apart: float) -> None:
        """Refuse an entry that is more than `negative` below 0, or more than `apart` from its mirror."""
        for top in range(0, len(matrix), _ROWS_AT_ONCE):
            band = slice(top, top + _ROWS_AT_ONCE)
            if not matrix[band].min() >= -negative:
                self._check_entries(matrix[band], points[band, None], points, negative)
            if (found := gaps(matrix[band], matrix.T[band])).max() > apart:
                row, column = divmod(top * len(matrix) + int(found.argmax()), len(matrix))
                for side, half in (("lower", matrix), ("upper", matrix.T)):
                    if len(half) > 2 and not any(half[index, :index].any() for index in range(len(half))):
                        raise InputError(
                            f"Only one triangle of the matrix is filled: the {side} triangle is all zeros. "
                            "Mirror the other one, as D + D.T does."
                        )
                raise InputError(
                    f"The distances are not symmetric: from point {self.name(points[row])} to point "
                    f"{self.name(points[column])} it is {matrix[row, column]:.10g}, and back it is "
                    f"{matrix[column, row]:.10g}. Correct the pair or, if that is rounding error, state its "
                    "size with rounding=."
                )


def gaps(forward: NDArray[Any], backward: NDArray[Any]) -> Floats:
    """How far two readings of the same distances are apart. Two infinities agree."""
    apart = np.zeros(forward.shape)
    np.subtract(forward, backward, out=apart, where=forward != backward, dtype=np.float64)
    return np.abs(apart, out=apart)


def tidy_row(entries: NDArray[Any], index: int) -> Floats:
    """A float64 copy of a row, with nothing below 0, and 0 at the point itself."""
    row: Floats = np.maximum(entries, 0, dtype=np.float64)
    row[index] = 0
    return row


def tidy_block(entries: NDArray[Any]) -> Floats:
    """Likewise of a square block, which is also made symmetric."""
    block: Floats = np.minimum(entries, entries.T, dtype=np.float64)
    np.fill_diagonal(block, 0)
    return np.maximum(block, 0, out=block)
