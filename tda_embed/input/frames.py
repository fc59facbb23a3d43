"""DataFrames and other tables in memory, as distances or as points."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tda_embed.errors import InputError
from tda_embed.input import columns as choice
from tda_embed.input.distances import Distances
from tda_embed.input.labelled import aligned
from tda_embed.input.numeric import is_frame, real_array
from tda_embed.input.points import Points
from tda_embed.input.precision import Precision
from tda_embed.input.stored import stored_distances
from tda_embed.runtime.budget import Budget

_SAMPLE_ROWS = 200
_BYTES_PER_OBJECT = 48

# One array per column. Where all have one dtype, they are the rows of a transposed view.
Arrays = list[NDArray[Any]] | NDArray[Any]


def frame_distances(frame: Any, rounding: float | None) -> Distances:
    names, rows, arrays = _contents(frame)
    for name, array in zip(names, arrays, strict=True):
        if _is_text(array):
            raise InputError(
                f"The column {name!r} is not all numbers. If it has the labels, make it the index."
            )
    entries, precision = _numbers(frame, arrays, list(range(len(names))))
    if len(frame) == len(names):
        numbered = [str(place) for place in range(len(names))]
        entries = aligned(entries, rows or numbered, names)
        rows = rows or (names if set(names) != set(numbered) else None)
    return stored_distances(entries, precision.overridden(rounding), rows)


def table_points(
    table: Any, rounding: float | None, columns: choice.Columns | None, label_column: bool | None = None
) -> Points:
    """From a DataFrame or a two-dimensional array, whose columns need not all be coordinates."""
    names, rows, arrays = _contents(table)
    if label_column:
        rows = [str(name).removesuffix(".0") for name in arrays[0].tolist()]
    if columns is not None:
        places = choice.places_of(columns, names)
    else:
        worded = {place for place, array in enumerate(arrays) if _is_text(array)}
        for place in worded:
            words = arrays[place][:: 1 + len(table) // _SAMPLE_ROWS].tolist()
            choice.refuse_measurements([str(word) for word in words], names, place)
        places = [place for place in range(bool(label_column), len(names)) if place not in worded]
    values, precision = _numbers(table, arrays, places)
    if columns is None:
        places, values = choice.without_identifiers(values, names, places, label_column is False)
    others = sorted(set(range(len(names))) - set(places))
    Budget.of().require(
        _BYTES_PER_OBJECT * len(table) * len(others), "Keeping the other columns", "Drop them"
    )
    named = others or names != [str(place) for place in range(len(names))]
    return Points(
        values,
        rows,
        rounding,
        precision=precision,
        columns=[names[place] for place in places] if named else None,
        annotations=choice.by_name({place: arrays[place].tolist() for place in others}, names),
    )


def _contents(table: Any) -> tuple[list[str], list[str] | None, Arrays]:
    """The names of the columns, those of the rows if they have any, and the columns."""
    if 0 in table.shape:
        raise InputError("The input has no points.")
    if len(table.shape) != 2:
        raise InputError(
            f"Points need a row each and a column per coordinate, and the shape is {table.shape}."
        )
    size, width = table.shape
    Budget.of().require(10 * _BYTES_PER_OBJECT * width, f"A table of {width:,} columns", "Use fewer of them")
    if not is_frame(table):
        return [str(place) for place in range(width)], None, table.T
    index = getattr(table, "index", range(size))
    rows = None if np.array_equal(index, np.arange(size)) else [str(name) for name in index]
    names = [str(name) for name in table.columns]
    if len(set(map(str, table.dtypes))) == 1:
        return names, rows, table.to_numpy().T
    return names, rows, [getattr(table, "iloc", table)[:, place].to_numpy() for place in range(width)]


def _is_text(array: NDArray[Any]) -> bool:
    """Words, truth values and dates. What is merely missing is left for the checks on numbers."""
    if array.dtype != object:
        return array.dtype.kind not in "iufc"
    return any(isinstance(value, str | bytes | bool) or hasattr(value, "isoformat") for value in array)


def _numbers(table: Any, arrays: Arrays, places: list[int]) -> tuple[NDArray[Any], Precision]:
    """Some columns side by side, with the precision of the coarsest."""
    if not places:
        raise InputError(choice.NO_COORDINATES)
    if isinstance(arrays, np.ndarray) and places == list(range(len(arrays))):
        chosen = [values := real_array(arrays.T)]
    else:
        Budget.of().require(24 * len(places) * len(table), "Copying the columns", "Pass an array of float64")
        chosen = [real_array(arrays[place]) for place in places]
        values = np.stack(chosen).T
    declared = list(getattr(table, "dtypes", ()))  # the arrays may be wider than these
    dtypes = [array.dtype for array in chosen] + [declared[place] for place in places if declared]
    return values, Precision.coarsest(dtypes)
