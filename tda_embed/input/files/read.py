"""Reading distances and points from files."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from tda_embed.errors import InputError
from tda_embed.input.distances import Distances
from tda_embed.input.files.binary import read_array
from tda_embed.input.files.clouds import looks_like_off, off_points, text_points
from tda_embed.input.files.edges import sparse_matrix
from tda_embed.input.files.formats import ARRAY_FORMATS, DISTANCE_FORMATS, POINT_FORMATS, format_of
from tda_embed.input.files.margins import Margins
from tda_embed.input.files.matrices import text_matrix
from tda_embed.input.files.phylip import looks_like_phylip, phylip_matrix
from tda_embed.input.files.table import read_table
from tda_embed.input.graphs import graph_distances, is_graph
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
        path: The file.
        format: One of `DISTANCE_FORMATS`. By default the extension and the layout decide.
        rounding: The largest error of a distance. By default it follows from the dtype or the digits.
        absent: For a sparse file, "path" or "beyond": see `graph_distances`.
        threshold: With `absent="beyond"`, how far apart absent pairs are at least.
        variable: Which array of an .npz or .mat file to read.
        header: Whether a row of column names comes first, where the file does not show it.
        label_column: Whether each row starts with its name, likewise.
        decimal: The decimal mark, "." or ",", likewise.
        max_memory: The budget for reading, in bytes or as text such as "2GB".
    """
    budget = Budget.of(max_memory)
    with _reading(path) as file:
        format = format_of(file, format, DISTANCE_FORMATS) or ("sparse" if absent else None)
        if format == "sparse":
            return sparse_matrix(read_table(file, decimal, budget), header, absent, threshold, rounding)
        array = read_array(file, format, variable, budget) if format in ARRAY_FORMATS else None
        if is_graph(array):
            return graph_distances(array, absent, threshold, rounding=rounding)
        if absent is not None or threshold is not None:
            raise InputError("absent and threshold apply only to sparse files.")
        if array is not None:
            if format == "mat" and min(array.shape) == 1 < array.size:  # MATLAB has no 1-D arrays
                array = array.ravel()
            precision = Precision.of(array.dtype).overridden(rounding)
            return stored_distances(array, precision, side="lower" if format == "binary" else "upper")
        table = read_table(file, decimal, budget)
        if format == "phylip" or (format is None and looks_like_phylip(table)):
            return phylip_matrix(table, rounding)
        return text_matrix(table, format, Margins(header, label_column), rounding)


def read_points(
    path: str | PathLike[str],
    format: str | None = None,
    *,
    rounding: float | None = None,
    variable: str | None = None,
    header: bool | None = None,
    label_column: bool | None = None,
    decimal: str | None = None,
    max_memory: float | str | Budget | None = None,
) -> Points:
    """Read and validate a file of coordinates, one point per row.

    `format` is one of `POINT_FORMATS`, and `rounding` bounds the displacement of a whole point.
    The other options are those of `read_distances`.
    """
    budget = Budget.of(max_memory)
    with _reading(path) as file:
        format = format_of(file, format, POINT_FORMATS)
        if format in ARRAY_FORMATS:
            array = read_array(file, format, variable, budget)
            if is_graph(array):
                raise InputError("The file holds a sparse matrix, not coordinates. Use read_distances.")
            budget.require(8 * array.size, f"Loading {file.name}", "Use fewer points")
            return Points(array, rounding=rounding)
        table = read_table(file, decimal, budget)
        if format == "off" or (format is None and looks_like_off(table)):
            return off_points(table, rounding)
        return text_points(table, Margins(header, label_column), rounding)


@contextmanager
def _reading(path: str | PathLike[str]) -> Iterator[Path]:
    """Put the file's name in front of every complaint about it."""
    if not isinstance(path, str | PathLike) or "\0" in str(path):
        raise InputError(f"Expected the path of a file, not a {type(path).__name__}.")
    try:
        Path(path).stat()
        if Path(path).is_dir():
            raise InputError("This is a directory, not a file.")
        yield Path(path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}.") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
