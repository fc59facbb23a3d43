"""A point cloud, and its straight-line distances."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from math import inf, sqrt
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from tda_embed.arrays import Floats, Integers, read_only
from tda_embed.errors import InputError
from tda_embed.input.precision import Precision, check_scale
from tda_embed.input.sample import Frame, Sample, is_frame
from tda_embed.input.sources.columns import axes_without_ids, listed
from tda_embed.input.sources.containers import native_floats, real_array
from tda_embed.options import Kind
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.compiled import kernel


class Points(Sample):
    """Validated coordinates. `np.asarray` gives them.

    Args:
        coordinates: One point per row. Every column is used.
        labels: One name per point.
        rounding: The largest displacement of a whole point. By default it follows from `precision`.
        precision: That of one coordinate. By default it follows from the dtype.
        columns: The names of the coordinates.
        annotations: Other columns, by name, which results pass on.

    Example:
        >>> import tda_embed as te
        >>> te.Points([[0, 0], [3, 4]], labels=["a", "b"]).row(0).tolist()
        [0.0, 5.0]
    """

    kind: Kind = "points"
    points: Floats

    def __init__(
        self,
        coordinates: ArrayLike | Frame,
        labels: Iterable[object] | None = None,
        rounding: float | None = None,
        *,
        precision: Precision | None = None,
        columns: Sequence[str] | None = None,
        annotations: Mapping[str, Iterable[object]] | None = None,
    ) -> None:
        array = real_array(coordinates)
        self._set_size(len(array), labels)
        if array.ndim != 2 or array.shape[1] == 0:
            raise InputError(
                f"Points need one row each and one column per coordinate, and the shape is {array.shape}. "
                "For points on a line, use reshape(-1, 1)."
            )
        if is_frame(coordinates):  # every column is used here, so none may look like an id
            columns = [str(name) for name in getattr(coordinates, "columns", ())]
            if len(axes_without_ids(array, columns, range(len(columns)))) < len(columns):
                raise InputError(f"One of {listed(columns)} is an id. Pass the DataFrame itself, or drop it.")
        self.points = native_floats(array, np.float64)
        self.shape, self._arrays = array.shape, (self.points,)
        self.columns = None if columns is None else tuple(columns)
        self.annotations = {name: tuple(values) for name, values in (annotations or {}).items()}

        if not (largest := max(float(self.points.max()), -float(self.points.min()))) < inf:
            index, axis = divmod(int(np.isfinite(self.points).argmin()), array.shape[1])
            raise InputError(
                f"Coordinate {axis} of point {self.name(index)} is {self.points[index, axis]}, "
                "and not a finite number. Fill it in, or leave the point out."
            )
        check_scale(largest, "coordinate")
        precision = precision or Precision.of(array.dtype, *getattr(coordinates, "dtypes", ()))
        precision = precision.overridden(rounding)
        self.rounding = precision.error(largest) * (1 if precision.stated else sqrt(array.shape[1]))

    def annotate(self, names: Sequence[str], places: list[int], column: Callable[[int], list[Any]]) -> Self:
        """Keep the columns of a table that are not at the `places` of the coordinates."""
        others = sorted(set(range(len(names))) - set(places))
        Budget.of().require(80 * self.size * len(others), "Keeping the other columns", "Drop them")
        keys = [names[p] if names[p] and names.count(names[p]) == 1 else f"column {p}" for p in others]
        self.annotations = {key: tuple(column(place)) for key, place in zip(keys, others, strict=True)}
        return self

    def row(self, index: int) -> Floats:
        return _distances_from(read_only(self.points), int(index), np.empty(self.size))

    def among(self, indices: Integers) -> Floats:
        chosen = read_only(self.points[np.asarray(indices, np.intp)])
        block = np.empty((len(chosen), len(chosen)))
        for place, row in enumerate(block):
            _distances_from(chosen, place, row)
        return block

    @property
    def description(self) -> str:
        size, dimension = self.shape
        text = f"{size:,} point{'s' * (size != 1)} in {dimension:,} dimension{'s' * (dimension != 1)}"
        text += f", from the columns {listed(self.columns)}" if self.columns else ""
        return text + (f"; set aside: {listed(list(self.annotations))}" if self.annotations else "")

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(read_only(self.points), dtype, copy=copy)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, points=read_only(state["points"]))

    def __repr__(self) -> str:
        return f"<Points: {self.description}; rounding {self.rounding_bound}>"

    def restated(self, kind: Kind, rounding: float | None) -> Self:
        if kind == "geodesic":  # "euclidean" is true of them already
            raise InputError(
                'These are coordinates, not geodesic distances. Pass kind="points", or estimate geodesics '
                "with neighbour_geodesics(points)."
            )
        if rounding is None:
            return self
        changed = copy(self)
        changed.rounding = Precision().overridden(rounding).floor
        return changed


@kernel()
def _distances_from(points: Floats, origin: int, distances: Floats) -> Floats:
    """From differences: the shortcut through inner products loses the digits of short distances."""
    for index in range(points.shape[0]):
        total = 0.0
        for axis in range(points.shape[1]):
            step = points[index, axis] - points[origin, axis]
            total += step * step
        distances[index] = sqrt(total)
    return distances
