"""The angles of a result, for its sample or for new points given as the sample was."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from tda_embed.arrays import Floats
from tda_embed.classes.basis import Classes
from tda_embed.classes.circular import AngleMap, FinerLandmarks
from tda_embed.core.theorems.theorem import Rung
from tda_embed.errors import InputError
from tda_embed.estimation.evidence import Estimation
from tda_embed.estimation.projection import Projection
from tda_embed.input import Sample, is_frame
from tda_embed.input.sources.containers import real_array
from tda_embed.proof import Proof


def angles_of(evidence: Proof | Estimation, first: Rung, new: ArrayLike | None) -> Floats:
    """An estimate's angles are worked out in the view that found its loops."""
    sample = space = evidence.sample
    rows = None if new is None else _checked_rows(new, sample)
    projection, finer = None, None
    if isinstance(evidence, Estimation):
        view, projection = evidence.view, evidence.projection
        space = view.space
        if not view.is_metric:  # farthest points of the sample would be strays, or lie across a neck
            finer = FinerLandmarks(view.landmarks, view.entries(len(view.landmarks)), float(view.covers[-1]))
    classes = Classes(evidence.complex.for_one_use(), first.sigma, 0)
    angle_map = AngleMap.of(classes, space, evidence.landmarks, first.sigma_double_prime, finer)
    if rows is None:
        return angle_map.at(space.row, space.size)
    return angle_map.at(_distances_to(rows, sample, projection), len(rows))


def _checked_rows(new: ArrayLike, sample: Sample) -> Floats:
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


def _distances_to(rows: Floats, sample: Sample, projection: Projection | None) -> Callable[[int], Floats]:
    """From a point of the sample to each new one, after the projection if there is one."""
    points = sample.points
    if projection:
        if not np.isfinite(rows).all():
            raise InputError("A new point needs a finite distance to every point of the sample.")
        rows, points = projection.of_new(rows, points is None), projection.points.points
    if points is None:
        return lambda index: rows[:, index]
    return lambda index: np.linalg.norm(rows - points[index], axis=1)
