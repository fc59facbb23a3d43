"""A point cloud, and its straight-line distances."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from math import inf, sqrt
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from tda_embed.arrays import Floats, Integers, read_only
from tda_embed.errors import InputError
from tda_embed.input import checks
from tda_embed.input.columns import listed, without_identifiers
from tda_embed.input.numeric import is_frame, native_floats, real_array
from tda_embed.input.precision import Precision
from tda_embed.input.sample import Kind, Sample
from tda_embed.runtime.compiled import kernel


class Points(Sample):
    """Validated coordinates, one point per row. `np.asarray` gives them.

    `rounding` bounds the displacement of a whole point. Unless given, it follows from the `precision` of
    each coordinate, and that from the dtype. `columns` names the coordinates, and `annotations` holds the
    table's other columns.
    """

    kind: Kind = "points"
    points: Floats

    def __init__(
        self,
        coordinates: ArrayLike,
        labels: Iterable[object] | None = None,
        rounding: float | None = None,
        *,
        precision: Precision | None = None,
        columns: Sequence[str] | None = None,
        annotations: Mapping[str, Iterable[Any]] | None = None,
    ) -> None:
        array = real_array(coordinates)
        self.size = len(array)
        self.labels = checks.checked_labels(labels, self.size)
        if array.ndim != 2 or array.shape[1] == 0:
            raise InputError(
                f"Points need one row each and one column per coordinate, and the shape is {array.shape}. "
                "For points on a line, use reshape(-1, 1)."
            )
        if is_frame(coordinates):  # every column is used here, so none may look like an id
            columns = [str(name) for name in coordinates.columns]  # type: ignore[union-attr]
            if len(without_identifiers(array, columns, list(range(len(columns))))[0]) < len(columns):
                raise InputError(f"One of {listed(columns)} is an id. Pass the DataFrame itself, or drop it.")
        self.points = native_floats(array, np.float64)
        self.columns = None if columns is None else tuple(columns)
        self.annotations = {name: tuple(values) for name, values in (annotations or {}).items()}

        largest = max(float(self.points.max()), -float(self.points.min()))
        if not largest < inf:
            index, axis = divmod(int(np.isfinite(self.points).argmin()), array.shape[1])
            raise InputError(
                f"Coordinate {axis} of point {self.name(index)} is {self.points[index, axis]}, "
                "and not a finite number. Fill it in, or leave the point out."
            )
        checks.check_scale(largest, "coordinate")
        precision = precision or Precision.coarsest([array.dtype, *getattr(coordinates, "dtypes", ())])
        precision = precision.overridden(rounding)
        self.rounding = precision.error(largest) * (1 if precision.stated else sqrt(array.shape[1]))

    def row(self, index: int) -> Floats:
        row = np.empty(self.size)
        _distances_from(read_only(self.points), int(index), row)
        return row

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

    @property
    def shape(self) -> tuple[int, ...]:
        return self.points.shape

    def __len__(self) -> int:
        return self.size

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(read_only(self.points), dtype, copy=copy)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, points=read_only(state["points"]))

    def __repr__(self) -> str:
        return f"<Points: {self.description}; rounding {self.rounding_bound}>"

    def restated(self, kind: Kind, rounding: float | None) -> Self:
        """The same points, with what the user says of them. Their distances are Euclidean already."""
        if kind == "geodesic":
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
def _distances_from(points: Floats, origin: int, distances: Floats) -> None:
    """From differences: the shortcut through inner products loses the digits of short distances."""
    for index in range(points.shape[0]):
        total = 0.0
        for axis in range(points.shape[1]):
            step = points[index, axis] - points[origin, axis]
            total += step * step
        distances[index] = sqrt(total)
