"""From any accepted input to a `Sample`."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from typing import cast, get_args

from tda_embed import options
from tda_embed.errors import InputError
from tda_embed.input.precision import Precision
from tda_embed.input.read import read_distances, read_points
from tda_embed.input.sample import Data, Sample, is_frame
from tda_embed.input.sources.columns import Columns
from tda_embed.input.sources.containers import real_array
from tda_embed.input.sources.graphs import ABSENT_CHOICES, is_graph
from tda_embed.input.sources.points import Points
from tda_embed.input.sources.tables import ArrayTable, array_distances
from tda_embed.options import Kind
from tda_embed.runtime.budget import Budget

_CACHE_SHARE = 1 / 8
_BYTES_PER_POINT = 32  # a few rows, and each point's distance to the landmarks


def as_sample(
    data: Data, kind: str | None = None, rounding: float | None = None, columns: Columns | None = None
) -> Sample:
    """Validate the input, unless it is a `Sample` already.

    Args:
        data: An array, a vector in `pdist` order, a DataFrame, a memory map, a path or a `Sample`.
        kind: "geodesic", "euclidean" or "points". By default a sample's own, and else "geodesic".
        rounding: The largest error of a distance or a point, in place of the inferred one.
        columns: Which columns of a table of points are its coordinates, by name or by position from 0.

    Example:
        >>> import tda_embed as te
        >>> te.input.as_sample([[0, 0], [3, 4], [6, 8]], kind="points").description
        '3 points in 2 dimensions'
    """
    own = data.kind if isinstance(data, Sample) else "geodesic"
    chosen = cast(Kind, own if kind is None else options.choice("kind", kind, get_args(Kind)))
    if columns is not None and (chosen != "points" or isinstance(data, Sample)):
        raise InputError(
            'columns= chooses among those of a file, a DataFrame or an array, with kind="points".'
        )
    if isinstance(data, Sample):
        return data.restated(chosen, rounding)
    if isinstance(data, str | PathLike):
        if chosen == "points":
            return read_points(data, columns=columns, rounding=rounding)
        return read_distances(data, rounding=rounding).restated(chosen, None)
    if is_graph(data):
        if hasattr(data, "toarray") and (chosen == "points" or len({*getattr(data, "shape", ())}) > 1):
            raise InputError('A sparse table of features is not read. Pass X.toarray(), with kind="points".')
        raise InputError(
            "A sparse matrix or a graph does not say what its absent entries mean. Wrap it in "
            f"graph_distances(graph, absent=...), with {ABSENT_CHOICES}."
        )
    if callable(data):
        raise InputError("Wrap a function that returns rows in row_distances(function, size).")
    if is_frame(data) or columns is not None:
        table = ArrayTable(data if is_frame(data) else real_array(data))
        if chosen == "points":
            return table.points(rounding, columns, None)
        return table.distances(rounding).restated(chosen, None)
    array = real_array(data)
    if chosen == "points":
        return Points(array, None, rounding)
    return array_distances(array, Precision.of(array.dtype).overridden(rounding)).restated(chosen, None)


@contextmanager
def admitted(
    data: Data,
    kind: str | None = None,
    rounding: float | None = None,
    columns: Columns | None = None,
    max_memory: float | str | Budget | None = None,
) -> Iterator[tuple[Sample, Budget]]:
    """The sample, and in force for the block, what is left of the budget beside it."""
    budget = Budget.of(max_memory)
    with budget.in_force():
        sample = as_sample(data, kind, rounding, columns)
    held: float = (0 if sample.uses(data) else sample.nbytes) + _BYTES_PER_POINT * sample.size
    held += sample.limit_cache(_CACHE_SHARE * budget.limit)
    budget.require(held, f"Holding {sample.size:,} points", "Use fewer of them")
    with budget.less(held).in_force():
        yield sample, Budget.of()
