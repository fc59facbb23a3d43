"""Reading distances and points from files."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

import numpy as np

from tda_embed import options
from tda_embed.errors import InputError
from tda_embed.input.columns import Columns
from tda_embed.input.distances import Distances
from tda_embed.input.files.binary import read_array
from tda_embed.input.files.formats import (
    ARRAY_FORMATS,
    DISTANCE_FORMATS,
    POINT_FORMATS,
    STANDARD_INPUT,
    format_of,
)
from tda_embed.input.frames import table_points
from tda_embed.input.graphs import graph_distances, is_graph
from tda_embed.input.mapped import mapping_behind
from tda_embed.input.points import Points
from tda_embed.input.precision import Precision
from tda_embed.input.stored import stored_distances
from tda_embed.runtime.budget import Budget


def read_distances(
    path: str | PathLike[str],
    format: str | None = None,
    *,
    rounding: float | None = None,
    absent: str | None = None,
    threshold: float | None = None,
    variable: str | None = None,
    header: bool | None = None,
    label_column: bool | None = None,
    decimal: str | None = None,
    max_memory: float | str | Budget | None = None,
) -> Distances:
    """Read and validate a file of distances.

    Args:
        path: The file, or "-" for standard input. Text may be compressed.
        format: One of `DISTANCE_FORMATS`. By default the extension and the layout decide.
        rounding: The largest error of an entry. By default it follows from the dtype or the digits.
        absent: For a sparse file, "path" or "beyond": see `graph_distances`.
        threshold: With `absent="beyond"`, how far apart absent pairs are at least.
        variable: Which array of an .npz or .mat file to read.
        header: Whether a row of column names comes first, where the file does not show it.
        label_column: Whether each row starts with its name, likewise.
        decimal: The decimal mark, "." or ",", likewise.
        max_memory: The budget for reading, in bytes or as text such as "2GB".
    """
    with _reading(path, max_memory, header, label_column) as (file, budget):
        format = format_of(file, format, DISTANCE_FORMATS) or ("sparse" if absent else None)
        array = read_array(file, format, variable, budget) if format in ARRAY_FORMATS else None
        if is_graph(array):
            return graph_distances(array, absent, threshold, rounding=rounding)
        if format != "sparse" and (absent is not None or threshold is not None):
            raise InputError("absent= and threshold= apply only to sparse files.")
        if array is None:
            from tda_embed.input.files.layouts import Stated, distances_in_text

            stated = Stated(header, label_column, decimal, rounding)
            return distances_in_text(file, format, stated, absent, threshold, budget)
        if format == "mat" and min(array.shape) == 1 < array.size:  # MATLAB has no 1-D arrays
            array = array.ravel()
        precision = Precision.of(array.dtype).overridden(rounding)
        with budget.less(0 if mapping_behind(array) is not None else array.nbytes).in_force():
            return stored_distances(array, precision, side="lower" if format == "binary" else "upper")


def read_points(
    path: str | PathLike[str],
    format: str | None = None,
    *,
    columns: Columns | None = None,
    rounding: float | None = None,
    variable: str | None = None,
    header: bool | None = None,
    label_column: bool | None = None,
    decimal: str | None = None,
    max_memory: float | str | Budget | None = None,
) -> Points:
    """Read and validate a file of coordinates, one point per row.

    Args:
        path: The file, or "-" for standard input. Text may be compressed.
        format: One of `POINT_FORMATS`.
        columns: The coordinates, by name or by position from 0. The other columns become `annotations`.
            By default, all columns of numbers that are not named as ids.
        rounding: The largest displacement of a whole point.

    The other options are those of `read_distances`.
    """
    with _reading(path, max_memory, header, label_column) as (file, budget):
        format = format_of(file, format, POINT_FORMATS)
        if format not in ARRAY_FORMATS:
            from tda_embed.input.files.layouts import Stated, points_in_text

            return points_in_text(
                file, format, Stated(header, label_column, decimal, rounding), columns, budget
            )
        array = read_array(file, format, variable, budget)
        if is_graph(array):
            raise InputError("The file holds a sparse matrix, not coordinates. Use read_distances.")
        budget.require(array.nbytes, "Loading the points", "Use fewer of them")
        with budget.less(array.nbytes).in_force():
            return table_points(array, rounding, columns, label_column)


@contextmanager
def _reading(
    path: str | PathLike[str], max_memory: float | str | Budget | None, header: object, label_column: object
) -> Iterator[tuple[Path, Budget]]:
    """Put the budget in force, and the file's name in front of every complaint about it."""
    if not isinstance(path, str | PathLike) or "\0" in str(path):
        raise InputError(f"Expected the path of a file, not a {type(path).__name__}.")
    options.choice("header", header, (None, True, False))
    options.choice("label_column", label_column, (None, True, False))
    budget = Budget.of(max_memory)
    try:
        if str(path) != STANDARD_INPUT and Path(path).stat() and Path(path).is_dir():
            raise InputError("This is a directory, not a file.")
        # Absurd numbers may overflow before they are refused.
        with budget.in_force(), np.errstate(over="ignore", invalid="ignore"):
            yield Path(path), budget
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}.") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
