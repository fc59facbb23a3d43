"""Reading distances and points from files: which format a file is in, and who reads it."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

import numpy as np

from tda_embed import options
from tda_embed.errors import InputError
from tda_embed.input.distances import Distances
from tda_embed.input.formats.binary import DIPHA_MAGIC, read_array
from tda_embed.input.precision import Precision
from tda_embed.input.sources.columns import Columns
from tda_embed.input.sources.graphs import graph_distances, is_graph
from tda_embed.input.sources.points import Points
from tda_embed.input.sources.rows import is_mapped
from tda_embed.input.sources.tables import ArrayTable, array_distances
from tda_embed.runtime.budget import Budget

STANDARD_INPUT = "-"
_TRIANGLES = [side + variant for side in ("lower", "upper") for variant in ("", "-distance", "-diagonal")]
_ARRAYS = ("npy", "npz", "mat", "dipha", "binary")
DISTANCE_FORMATS = ("square", *_TRIANGLES, "sparse", "phylip", *_ARRAYS)
POINT_FORMATS = ("text", "off", "npy", "npz", "mat")

_ALIASES = {"distance": "square", "point-cloud": "text"}  # what Ripser's --format calls them
_EXTENSIONS = {f".{name}": name for name in ("sparse", "phylip", "off", *_ARRAYS)} | {".phy": "phylip"}
_EXTENSIONS |= {f".{side}_distance_matrix": f"{side}-distance" for side in ("lower", "upper")}
_EXTENSIONS |= {".sparse_distance_matrix": "sparse"}
_SIGNATURES = {b"\x93NUMPY": "npy", b"MATLAB 5": "mat", b"MATLAB 7": "mat"}
_SIGNATURES |= {DIPHA_MAGIC.to_bytes(8, "little"): "dipha"}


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

    Example:
        >>> import tda_embed as te
        >>> with open("towns.csv", "w") as file:
        ...     print(",Ayr,Bath", "Ayr,0,5.25", "Bath,5.25,0", sep="\\n", file=file)
        >>> towns = te.read_distances("towns.csv")
        >>> towns.labels, towns.rounding
        (('Ayr', 'Bath'), 0.005)
    """
    with _reading(path, max_memory, header, label_column, decimal) as (file, budget):
        format = _format_of(file, format, DISTANCE_FORMATS) or ("sparse" if absent else None)
        array = read_array(file, format, variable) if format in _ARRAYS else None
        if is_graph(array):
            return graph_distances(array, absent, threshold, rounding=rounding)
        if format != "sparse" and (absent is not None or threshold is not None):
            raise InputError("absent= and threshold= apply only to sparse files.")
        if array is None:
            from tda_embed.input.formats import layouts, table

            stated = table.TextOptions(header, label_column, decimal, rounding)
            return layouts.text_distances(file, format, stated, absent, threshold)
        if format == "mat" and min(array.shape) == 1 < array.size:  # MATLAB has no 1-D arrays
            array = array.ravel()
        precision = Precision.of(array.dtype).overridden(rounding)
        with budget.less(0 if is_mapped(array) else array.nbytes).in_force():
            return array_distances(array, precision, side="lower" if format == "binary" else "upper")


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
        format: One of `POINT_FORMATS`. By default the extension and the first bytes decide.
        columns: The coordinates, by name or by position from 0. The other columns become `annotations`.
            By default, all columns of numbers that are not named as ids.
        rounding: The largest displacement of a whole point. By default it follows from the dtype or digits.
        variable: Which array of an .npz or .mat file holds the points.
        header: Whether the first row names the columns. It is needed where that row could be a point.
        label_column: Whether the first column names the points, where it could be a coordinate.
        decimal: The decimal mark, "." or ",", where it could separate thousands.
        max_memory: The budget for reading, in bytes or as text such as "2GB".

    Example:
        >>> import tda_embed as te
        >>> with open("cells.csv", "w") as file:
        ...     print("x,y,phase", "0.25,0.5,G1", "0.75,0.25,S", sep="\\n", file=file)
        >>> te.read_points("cells.csv").description
        '2 points in 2 dimensions, from the columns x, y; set aside: phase'
    """
    with _reading(path, max_memory, header, label_column, decimal) as (file, budget):
        if (format := _format_of(file, format, POINT_FORMATS)) not in _ARRAYS:
            from tda_embed.input.formats import clouds, table

            return clouds.text_points(
                file, format, table.TextOptions(header, label_column, decimal, rounding), columns
            )
        if is_graph(array := read_array(file, format, variable)):
            raise InputError("The file holds a sparse matrix, not coordinates. Use read_distances.")
        budget.require(array.nbytes, "Loading the points", "Use fewer of them")
        with budget.less(array.nbytes).in_force():
            return ArrayTable(array).points(rounding, columns, label_column)


@contextmanager
def _reading(
    path: object, max_memory: float | str | Budget | None, header: object, labels: object, decimal: object
) -> Iterator[tuple[Path, Budget]]:
    """Put the budget in force, and the file's name in front of every complaint about it."""
    if not isinstance(path, str | PathLike) or "\0" in str(path):
        raise InputError(f"Expected the path of a file, not a {type(path).__name__}.")
    options.choice("header", header, (None, True, False))
    options.choice("label_column", labels, (None, True, False))
    options.choice("decimal", decimal, (None, ".", ","))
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


def _format_of(path: Path, format: str | None, choices: tuple[str, ...]) -> str | None:
    """As stated, or else by the first bytes or the extension. None is text whose layout must tell."""
    suffixes = ["", *(suffix.lower() for suffix in path.suffixes)]
    compressed = suffixes[-1] in (".gz", ".bz2", ".xz", ".zst") and bool(suffixes.pop())
    regular = str(path) != STANDARD_INPUT and path.is_file()  # a pipe can be read only once
    found = None if format is None else _ALIASES.get(str(format), str(format))
    if format is not None:
        if found not in choices:
            raise InputError(f"Unknown format {format!r}. Choose from: {', '.join(choices)}.")
    elif suffixes[-1] in (".xlsx", ".xls", ".ods", ".zip", ".tar", ".tgz"):
        raise InputError(f"{suffixes[-1]} files are not read. Save a sheet as CSV, and unpack an archive.")
    else:
        if suffixes[-1] in (".csv", ".tsv", ".txt") and suffixes[-2].endswith("_distance_matrix"):
            suffixes.pop()
        start = np.fromfile(path, np.uint8, 8).tobytes() if regular else b""
        signed = [name for signature, name in _SIGNATURES.items() if start.startswith(signature)]
        found = signed[0] if signed else _EXTENSIONS.get(suffixes[-1])
    if found in _ARRAYS and (compressed or not regular):
        raise InputError(f"Only text is read compressed or from a pipe. Save it as a plain {found} file.")
    if found is None or found in choices:
        return found
    if found == "off":
        raise InputError('An OFF file holds coordinates. Pass kind="points" or use read_points.')
    raise InputError(f"The {found} format holds distances, not coordinates. Use read_distances.")
