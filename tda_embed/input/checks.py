"""What makes entries unfit to be distances, and how that is said."""

from collections import Counter
from collections.abc import Callable, Iterable
from math import inf, isnan
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from tda_embed.errors import InputError

Namer = Callable[[int], str]

# Beyond these, squares and their sums leave the range of float64.
SMALLEST_SCALE, LARGEST_SCALE = 1e-100, 1e100


def checked_labels(labels: Iterable[object] | None, size: int) -> tuple[str, ...] | None:
    """One string per point."""
    if size == 0:
        raise InputError("The input has no points.")
    if labels is None:
        return None
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        raise InputError(f"labels must be a sequence with one name per point, not {labels!r}.")
    names = tuple(map(str, labels))
    if len(names) != size:
        raise InputError(f"There are {len(names):,} labels for {size:,} points.")
    return names


def repeated(labels: Iterable[str]) -> str | None:
    """The first label that occurs twice."""
    return next((label for label, count in Counter(labels).items() if count > 1), None)


def check_scale(largest: float, what: str = "distance") -> None:
    if largest > 0 and not SMALLEST_SCALE <= largest <= LARGEST_SCALE:
        advice = ", and write inf for points that are not connected" if largest > 1 else ""
        raise InputError(
            f"The largest {what} is {largest:.3g}, too extreme to square. Change the unit so that it lies "
            f"between {SMALLEST_SCALE:g} and {LARGEST_SCALE:g}{advice if what == 'distance' else ''}."
        )


def refuse_entry(value: float, first: str, second: str) -> NoReturn:
    """For an entry that is NaN or negative."""
    if isnan(value):
        raise InputError(
            f"The distance between points {first} and {second} is missing (NaN). "
            "Fill it in, or leave one of the two points out."
        )
    raise InputError(f"The distance between points {first} and {second} is negative: {value:.6g}.")


def check_row(entries: NDArray[Any], index: int, tolerance: float, name: Namer) -> None:
    """Refuse the first entry of a row that is NaN, or negative by more than dust."""
    if not entries.min() >= -tolerance:
        column = int(np.argmin(entries >= -tolerance))
        refuse_entry(float(entries[column]), name(index), name(column))


def check_diagonal(matrix: NDArray[Any], tolerance: float, name: Namer) -> float:
    """The dust on the diagonal."""
    diagonal = matrix.diagonal()
    sizes = np.abs(diagonal, dtype=np.float64)
    worst = int(np.argmax(sizes))
    if sizes[worst] <= tolerance:
        return float(sizes[worst])
    if len(matrix) > 1 and diagonal.min() > tolerance and looks_similar(matrix[worst], sizes[worst]):
        refuse_similarities(float(diagonal[worst]))
    refuse_diagonal(float(diagonal[worst]), name(worst))


def looks_similar(row: NDArray[Any], own: float) -> bool:
    """A point is most similar to itself."""
    return bool(own < inf and row.max() <= own * (1 + 1e-3))


def refuse_similarities(own: float) -> NoReturn:
    raise InputError(
        f"The matrix looks like similarities, not distances: its diagonal holds {own:.6g}, the largest value "
        "of the row, where a distance matrix has 0. Convert it first, for cosines with arccos."
    )


def refuse_diagonal(value: float, point: str) -> NoReturn:
    raise InputError(
        f"The distance from point {point} to itself, on the diagonal, is {value:.6g} and not 0. If that is "
        'rounding error, state its size with rounding=. If the rows are coordinates, pass kind="points".'
    )


def gaps(forward: NDArray[Any], backward: NDArray[Any]) -> NDArray[np.float64]:
    """How far two readings of the same distances are apart. Two infinities agree."""
    apart = np.zeros(forward.shape)
    np.subtract(forward, backward, out=apart, where=forward != backward, dtype=np.float64)
    return np.abs(apart, out=apart)


def refuse_asymmetry(matrix: NDArray[Any], row: int, column: int, name: Namer) -> NoReturn:
    if len(matrix) > 2:
        for side, half in (("lower", matrix), ("upper", matrix.T)):
            if not any(half[index, :index].any() for index in range(len(half))):
                raise InputError(
                    f"Only one triangle of the matrix is filled: the {side} triangle is all zeros. "
                    "Mirror the other one, as D + D.T does."
                )
    raise InputError(
        f"The distances are not symmetric: from point {name(row)} to point {name(column)} it is "
        f"{matrix[row, column]:.10g}, and back it is {matrix[column, row]:.10g}. Correct the pair or, if "
        "that is rounding error, state its size with rounding=."
    )
