"""From any accepted input to a `Sample`."""

from os import PathLike
from typing import Any, get_args

from tda_embed.errors import InputError
from tda_embed.input.distances import Distances
from tda_embed.input.files import read_distances, read_points
from tda_embed.input.numeric import real_array
from tda_embed.input.points import Points
from tda_embed.input.precision import Precision
from tda_embed.input.sample import Kind, Sample
from tda_embed.input.stored import stored_distances


def as_sample(data: Any, kind: str | None = None, rounding: float | None = None) -> Sample:
    """Validate the input, unless it is a `Sample` already."""
    chosen = _checked_kind(kind, data.kind if isinstance(data, Sample) else "geodesic")
    if isinstance(data, Distances | Points):
        return data.restated(chosen, rounding)
    if isinstance(data, Sample):
        if chosen != data.kind or rounding is not None:
            raise InputError(f"A {type(data).__name__} states its own kind and rounding.")
        return data
    if chosen == "points":
        if isinstance(data, str | PathLike):
            return read_points(data, rounding=rounding)
        return Points(data, rounding=rounding)
    if isinstance(data, str | PathLike):
        return read_distances(data, rounding=rounding).restated(chosen, None)
    array = real_array(data)
    return stored_distances(array, Precision.of(array.dtype).overridden(rounding)).restated(chosen, None)


def _checked_kind(kind: str | None, default: Kind) -> Kind:
    kinds: tuple[Kind, ...] = get_args(Kind)
    if kind is None:
        return default
    if kind not in kinds:
        raise InputError(f"kind must be one of {', '.join(map(repr, kinds))}, not {kind!r}.")
    return kinds[kinds.index(kind)]
