"""Matching columns to rows by name, in DataFrames and in files with a header."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tda_embed.errors import InputError
from tda_embed.input import checks
from tda_embed.input.numeric import real_array
from tda_embed.input.precision import Precision


def aligned(matrix: NDArray[Any], rows: Sequence[str] | None, columns: Sequence[str] | None) -> NDArray[Any]:
    """The square matrix with its columns in the order of its rows."""
    if rows is None or columns is None or list(rows) == list(columns):
        return matrix
    if set(rows) != set(columns):
        if _count_up(rows) or _count_up(columns):
            return matrix  # one side has no names, only positions
        rows_as_r, columns_as_r = list(map(_as_r_name, rows)), list(map(_as_r_name, columns))
        if set(rows_as_r) != set(columns_as_r):
            for side, other, names, among in (
                ("row", "column", rows, columns),
                ("column", "row", columns, rows),
            ):
                known = set(map(_as_r_name, among))
                for name in (name for name in names if _as_r_name(name) not in known):
                    raise InputError(
                        f"The {side} label {name!r} is not among the {other} labels. Rows and columns must "
                        "name the same points."
                    )
        rows, columns = rows_as_r, columns_as_r
        if rows == columns:
            return matrix
    if (twice := checks.repeated(rows) or checks.repeated(columns)) is not None:
        raise InputError(f"The label {twice!r} occurs twice, so the columns cannot be matched to the rows.")
    places = {name: place for place, name in enumerate(columns)}
    return matrix.take([places[name] for name in rows], axis=1)


def _count_up(names: Sequence[str]) -> bool:
    """What pandas and R call rows and columns that were given no names."""
    return any(
        all(name == f"{prefix}{place}" for place, name in enumerate(names, first))
        for prefix, first in (("", 0), ("", 1), ("V", 1), ("X", 1))
    )


def _as_r_name(name: str) -> str:
    """R rewrites column names, and not row names: "1 a" becomes "X1.a"."""
    return re.sub(r"[^\w.]", ".", name if re.match(r"[^\W\d_]|\.", name) else f"X{name}")


def is_frame(data: Any) -> bool:
    return hasattr(data, "columns") and hasattr(data, "to_numpy")


def frame_contents(frame: Any, square: bool) -> tuple[NDArray[Any], Precision, Sequence[str] | None]:
    """The entries, the precision of the coarsest column, and the names of the points."""
    columns = [str(name) for name in frame.columns]
    rows = [str(name) for name in getattr(frame, "index", range(len(frame)))]
    entries = frame.to_numpy()
    if entries.dtype == object:
        for (row, column), value in np.ndenumerate(entries):
            if value is not None and (isinstance(value, str) or not hasattr(value, "__float__")):
                raise InputError(
                    f"In row {rows[row]!r}, column {columns[column]!r} holds {str(value)[:40]!r}, which is "
                    "not a number. If that column has the labels, make it the index."
                )
    entries = real_array(entries)
    dtypes = {getattr(dtype, "numpy_dtype", dtype) for dtype in getattr(frame, "dtypes", ())}
    precisions = [Precision.of(dtype) for dtype in (entries.dtype, *dtypes) if isinstance(dtype, np.dtype)]
    precision = max(precisions, key=lambda each: each.epsilon)

    unnamed = [str(place) for place in range(len(rows))]
    if square and len(rows) == len(columns):
        entries = aligned(entries, rows, columns)
        if rows == unnamed and set(columns) != set(rows):
            rows = columns
    return entries, precision, None if rows == unnamed else rows
