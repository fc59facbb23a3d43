"""Reading distances and points from files."""

from os import PathLike
from pathlib import Path

import numpy as np

from tda_embed.input.distances import Distances
from tda_embed.input.files.digits import printed_precision
from tda_embed.input.files.table import read_table
from tda_embed.input.points import Points
from tda_embed.input.precision import Precision
from tda_embed.input.stored import stored_distances
from tda_embed.runtime.budget import Budget


def read_distances(
    path: str | PathLike[str], format: str | None = None, *, rounding: float | None = None
) -> Distances:
    """Read a square or triangular matrix."""
    if Path(path).suffix == ".npy":
        array = np.load(path)
        return stored_distances(array, Precision.of(array.dtype).overridden(rounding))
    table = read_table(Path(path), None, Budget.of())
    values, forms = table.numbers()
    precision = printed_precision(values, forms).overridden(rounding)
    if table.widths[0] == table.widths[-1]:
        return stored_distances(values.reshape(len(table), -1), precision)
    return stored_distances(values, precision, side="lower" if table.widths[0] == 1 else "upper")


def read_points(
    path: str | PathLike[str], format: str | None = None, *, rounding: float | None = None
) -> Points:
    """Read one point per line."""
    if Path(path).suffix == ".npy":
        return Points(np.load(path), rounding=rounding)
    table = read_table(Path(path), None, Budget.of())
    values, forms = table.numbers()
    return Points(values.reshape(len(table), -1), None, rounding, precision=printed_precision(values, forms))
