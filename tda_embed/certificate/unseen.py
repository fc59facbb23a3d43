"""Points that were not in the sample, given as the sample was: by coordinates, or by distances."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from tda_embed.arrays import Floats
from tda_embed.errors import InputError
from tda_embed.estimation.projection import Projection
from tda_embed.input import Sample, is_frame
from tda_embed.input.sources.containers import real_array


def checked_rows(new: ArrayLike, sample: Sample) -> Floats:
    """One row per new point. From a DataFrame, the sample's own columns are taken by name."""
    names = getattr(sample, "columns", None) if sample.points is not None else sample.labels
    present = {str(column): column for column in getattr(new, "columns", ())}
    if is_frame(new) and names and set(names) <= set(present):
        new = cast(Any, new)[[present[name] for name in names]]
    rows = np.asarray(real_array(new), float)
    if sample.points is None:
        width, what = sample.size, "distances, one to each point of the sample"
    else:
        width, what = sample.points.shape[1], "coordinates, as the sample has"
    if rows.ndim != 2 or rows.shape[1] != width:
        raise InputError(f"Each new point needs a row of {width:,} {what}, and the shape is {rows.shape}.")
    usable = rows >= 0 if sample.points is None else np.isfinite(rows)
    if not usable.all():
        row, column = np.argwhere(~usable)[0]
        raise InputError(f"Entry {column} of new point {row} is {rows[row, column]}. It needs {what}.")
    return rows


def distances_to(rows: Floats, sample: Sample, projection: Projection | None) -> Callable[[int], Floats]:
    """From a point of the sample to each new one, after the projection if there is one."""
    points = sample.points
    if projection:
        if not np.isfinite(rows).all():
            raise InputError("A new point needs a finite distance to every point of the sample.")
        rows, points = projection.of_new(rows, points is None), projection.points.points
    if points is None:
        return lambda index: rows[:, index]
    return lambda index: np.linalg.norm(rows - points[index], axis=1)
