"""From any accepted input to a `Sample`."""

from os import PathLike
from typing import Any, cast, get_args

from tda_embed import options
from tda_embed.errors import InputError
from tda_embed.input.distances import Distances
from tda_embed.input.files import read_distances, read_points
from tda_embed.input.graphs import ABSENT_CHOICES, is_graph
from tda_embed.input.labelled import frame_contents, is_frame
from tda_embed.input.numeric import real_array
from tda_embed.input.points import Points
from tda_embed.input.precision import Precision
from tda_embed.input.sample import Kind, Sample
from tda_embed.input.stored import stored_distances


def as_sample(data: Any, kind: str | None = None, rounding: float | None = None) -> Sample:
    """Validate the input, unless it is a `Sample` already.

    Args:
        data: An array, a vector in `pdist` order, a DataFrame, a memory map, a path or a `Sample`.
        kind: "geodesic", "euclidean" or "points". By default a sample's own, and else "geodesic".
        rounding: The largest error of a distance or a point, in place of the inferred one.
    """
    own = data.kind if isinstance(data, Sample) else "geodesic"
    chosen = cast(Kind, own if kind is None else options.choice("kind", kind, get_args(Kind)))
    if isinstance(data, Distances | Points):
        return data.restated(chosen, rounding)
    if isinstance(data, Sample):
        if chosen != data.kind or rounding is not None:
            raise InputError(f"A {type(data).__name__} states its own kind and rounding.")
        return data
    if isinstance(data, str | PathLike):
        if chosen == "points":
            return read_points(data, rounding=rounding)
        return read_distances(data, rounding=rounding).restated(chosen, None)
    if is_graph(data):
        raise InputError(
            "A sparse matrix or a graph does not say what its absent entries mean. Wrap it in "
            f"graph_distances(graph, absent=...), with {ABSENT_CHOICES}."
        )
    if callable(data):
        raise InputError("Wrap a function that returns rows in row_distances(function, size).")

    if is_frame(data):
        array, precision, labels = frame_contents(data, square=chosen != "points")
    else:
        array = real_array(data)
        precision, labels = Precision.of(array.dtype), None
    if chosen == "points":
        return Points(array, labels, rounding, precision=precision)
    return stored_distances(array, precision.overridden(rounding), labels).restated(chosen, None)
