"""Matching columns to rows by name, in DataFrames and in files with a header."""

import re
from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from tda_embed.errors import InputError
from tda_embed.input import checks
from tda_embed.runtime.budget import Budget


def aligned(matrix: NDArray[Any], rows: Sequence[str] | None, columns: Sequence[str] | None) -> NDArray[Any]:
    """The square matrix with its columns in the order of its rows."""
    if rows is None or columns is None or list(rows) == list(columns):
        return matrix
    if set(rows) != set(columns):
        unrelated = not set(rows) & set(columns)
        if _count_up(rows, unrelated) or _count_up(columns, unrelated):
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
    Budget.of().require(2 * matrix.nbytes, "Reordering the columns", "Put them in the order of the rows")
    places = {name: place for place, name in enumerate(columns)}
    return matrix.take([places[name] for name in rows], axis=1)


def _count_up(names: Sequence[str], any_prefix: bool) -> bool:
    """What programs call rows and columns that were given no names: 0, V1, Var1, Column 1."""
    prefixes = ["", "V", "X", *[names[0][:-1]] * any_prefix]
    return any(
        all(name == f"{prefix}{place}" for place, name in enumerate(names, first))
        for prefix in prefixes
        for first in (0, 1)
    )


def _as_r_name(name: str) -> str:
    """R rewrites column names, and not row names: "1 a" becomes "X1.a"."""
    return re.sub(r"[^\w.]", ".", name if re.match(r"[^\W\d_]|\.", name) else f"X{name}")
