"""Arrays and DataFrames, as distances or as points."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tda_embed.errors import InputError
from tda_embed.input.distances import Distances
from tda_embed.input.precision import Precision
from tda_embed.input.sample import is_frame
from tda_embed.input.sources.columns import Columns, coordinates_among
from tda_embed.input.sources.containers import real_array
from tda_embed.input.sources.matrices import Matrix, Packing, Triangle
from tda_embed.input.sources.points import Points
from tda_embed.input.sources.rows import MappedRows, is_mapped
from tda_embed.runtime.budget import Budget

Names = list[str] | None

_SAMPLE_ROWS = 200


def array_distances(
    array: NDArray[Any], precision: Precision, labels: Iterable[object] | None = None, side: str = "upper"
) -> Distances:
    """From a square array, or from a flat one that holds the triangle on that `side`."""
    if array.ndim > 2 or (array.size and array.shape[0] != array.shape[-1]):
        raise InputError(
            f"A distance matrix is square, and this array is {' × '.join(map(str, array.shape))}. "
            'If its rows are coordinates, pass kind="points".'
        )
    packing = Packing(array.size, side) if array.ndim == 1 or not array.size else None
    if is_mapped(array):
        return MappedRows(array, packing, precision, labels)
    return Triangle(array, packing, precision, labels) if packing else Matrix(array, precision, labels)


class ArrayTable:
    """A DataFrame or a two-dimensional array, column by column."""

    def __init__(self, table: Any) -> None:
        if len(table.shape) != 2 or 0 in table.shape:
            raise InputError(f"The input has no points as rows of columns: its shape is {table.shape}.")
        self.size, width = table.shape
        Budget.of().require(500 * width, f"A table of {width:,} columns", "Use fewer of them")
        index = getattr(table, "index", range(self.size))
        self.rows = None if np.array_equal(index, np.arange(self.size)) else [str(name) for name in index]
        self.names = [str(name) for name in getattr(table, "columns", range(width))]
        self.dtypes = list(table.dtypes) if is_frame(table) else [table.dtype] * width
        # Columns of one dtype are the rows of a transposed view, and need no copy.
        if len(set(map(str, set(self.dtypes)))) == 1:
            self.arrays = (table.to_numpy() if is_frame(table) else table).T
        else:
            self.arrays = [getattr(table, "iloc", table)[:, place].to_numpy() for place in range(width)]
        self.text = [place for place, array in enumerate(self.arrays) if _is_text(array)]

    def numbers(self, places: list[int]) -> NDArray[Any]:
        if isinstance(self.arrays, np.ndarray) and places == list(range(len(self.names))):
            return real_array(self.arrays.T)
        Budget.of().require(24 * len(places) * self.size, "Copying the columns", "Pass an array of float64")
        return np.stack([real_array(self.arrays[place]) for place in places]).T

    def precision(self, places: list[int]) -> Precision:
        """Of the coarsest column. Its array may be of a wider type than the one that it declares."""
        held = [real_array(self.arrays[place]).dtype for place in places]
        return Precision.of(*held, *(self.dtypes[place] for place in places))

    def distances(self, rounding: float | None) -> Distances:
        if self.text:
            name = self.names[self.text[0]]
            raise InputError(f"The column {name!r} is not all numbers. If it has labels, make it the index.")
        every, labels = list(range(len(self.names))), self.rows
        entries, numbered = self.numbers(every), list(map(str, every))
        if self.size == len(every):
            entries = aligned(entries, labels or numbered, self.names)
            labels = labels or (self.names if set(self.names) != set(numbered) else None)
        return array_distances(entries, self.precision(every).overridden(rounding), labels)

    def points(self, rounding: float | None, columns: Columns | None, label_column: bool | None) -> Points:
        step = 1 + self.size // _SAMPLE_ROWS
        text = {place: list(map(str, self.arrays[place][::step].tolist())) for place in self.text}
        places, values = coordinates_among(self.names, text, self.numbers, columns, label_column)
        labels = [str(n).removesuffix(".0") for n in self.arrays[0].tolist()] if label_column else self.rows
        plain = len(places) == len(self.names) and self.names == list(map(str, range(len(places))))
        chosen = None if plain else [self.names[place] for place in places]
        points = Points(values, labels, rounding, precision=self.precision(places), columns=chosen)
        return points.annotate(self.names, places, lambda place: self.arrays[place].tolist())


def _is_text(array: NDArray[Any]) -> bool:
    """Words, truth values and dates. What is merely missing is left for the checks on numbers."""
    if array.dtype != object:
        return array.dtype.kind not in "iufc"
    return any(isinstance(value, str | bytes | bool) or hasattr(value, "isoformat") for value in array)


def aligned(matrix: NDArray[Any], rows: Names, columns: Names) -> NDArray[Any]:
    """The square matrix with its columns in the order of its rows."""
    if rows is None or columns is None:
        return matrix
    if set(rows) != set(columns):
        unrelated = not set(rows) & set(columns)
        if _are_positions(rows, unrelated) or _are_positions(columns, unrelated):
            return matrix
        written, rows, columns = rows + columns, list(map(_as_r_name, rows)), list(map(_as_r_name, columns))
        shared = set(rows) & set(columns)
        if unmatched := [name for name in written if _as_r_name(name) not in shared]:
            raise InputError(f"The label {unmatched[0][:40]!r} names a row or a column, but not both.")
    if rows == columns:
        return matrix
    twice, count = (Counter(rows) | Counter(columns)).most_common(1)[0]
    if count > 1:
        raise InputError(f"The label {twice!r} occurs twice, so the columns cannot be matched to the rows.")
    Budget.of().require(2 * matrix.nbytes, "Reordering the columns", "Put them in the order of the rows")
    places = {name: place for place, name in enumerate(columns)}
    return matrix.take([places[name] for name in rows], axis=1)


def _are_positions(names: list[str], any_prefix: bool) -> bool:
    """What programs call rows and columns that were given no names: 0, V1, Var1, Column 1."""
    prefix, first = names[0][:-1], int(names[0].endswith("1"))
    counted = [f"{prefix}{place}" for place in range(first, first + len(names))]
    return names == counted and (any_prefix or prefix in ("", "V", "X"))


def _as_r_name(name: str) -> str:
    """R rewrites column names, and not row names: "1 a" becomes "X1.a"."""
    return re.sub(r"[^\w.]", ".", name if re.match(r"[^\W\d_]|\.", name) else f"X{name}")
