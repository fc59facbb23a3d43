"""The precision of a file, from the digits that it prints.

A writer keeps either a number of decimals or a number of significant digits, and may drop trailing zeros,
so one short number shows nothing. The longest numbers show both counts, and the bound covers both writers.
Columns and stretches of a file may come from different writers, so each is also judged alone.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from tda_embed.arrays import Booleans, Floats, Integers, largest_finite
from tda_embed.errors import InputError
from tda_embed.input.files.table import Table
from tda_embed.input.files.text import to_numpy
from tda_embed.input.precision import DOUBLE, SINGLE, Precision

# With one writer, fewer cells show no more digits than all do, so judging a sample errs to the safe side.
_SAMPLE_CELLS, _LEAST_ROWS = 4000, 16
_STRETCHES, _LEAST_STRETCH = 16, 16
# A few short values, such as the heights 0 and 2.5 of two circles, are taken as exact.
_VALUES_IN_A_COLUMN, _VALUES_IN_A_STRETCH = 3, 6
_DIGITS = r"^[^.eE]*(?P<mark>\.?)(?P<decimals>[0-9]*)[eE]?(?P<exponent>.*)"
_HALF_UNITS = np.array([float(f"5e{place - 1}") for place in range(-300, 301)])


class _Printed(NamedTuple):
    """Cells, with a column for each group that is judged.

    Attributes:
        sizes: The absolute values, with 0 for inf. A zero shows no digits.
        places: The power of ten of the last digit.
        bare: Written with no decimal mark and no exponent.
        fixed: Written with a decimal mark and no exponent.
    """

    sizes: Floats
    places: Floats
    bare: Booleans
    fixed: Booleans

    def regrouped(self, change: Callable[[Any], Any]) -> "_Printed":
        return _Printed(*map(change, self))


def distance_precision(body: Table, values: Floats, decimal_stated: bool) -> Precision:
    """Of the `values` of all the table's cells."""
    ends = np.cumsum(body.widths)

    def cells(indices: Integers) -> Integers:
        rows = np.searchsorted(ends, indices, side="right")
        places: Integers = body.stops[rows] - (ends[rows] - indices)
        return places

    return _precision(body, values[:, None], cells, largest_finite(values), decimal_stated)


def coordinate_precision(body: Table, columns: list[int], values: Floats, decimal_stated: bool) -> Precision:
    """Of these columns. The errors are averaged so that, times √dimension, they bound a point's."""

    def cells(rows: Integers) -> Integers:
        places: Integers = body.starts[rows, None] + np.sort(columns)
        return places.ravel()

    return _precision(body, values, cells, max(largest_finite(values), -float(values.min())), decimal_stated)


def _precision(
    body: Table,
    values: Floats,
    cells_of: Callable[[Integers], Integers],
    largest: float,
    decimal_stated: bool,
) -> Precision:
    cells = cells_of(_sampled_rows(values))
    flat = _printed(body, cells)
    if not decimal_stated:
        _refuse_thousands(body, cells, flat)
    if not flat.sizes.any():  # zeros are all that is left of numbers too small for the format
        return Precision(floor=_half_unit(flat.places.min()).item() if len(values) > 1 else 0.0)
    columns = flat.regrouped(lambda array: array.reshape(-1, values.shape[1]))
    fitting, shown = _could_be_single(columns), _decades(columns.sizes) - columns.places
    # Whole numbers and short ones fit float32 anyway, so one column counts only if it has long fractions.
    long_fractions = ((shown > 7) & (columns.sizes != np.floor(columns.sizes))).any(axis=0)
    single = fitting.all() or (fitting & long_fractions).any()
    if flat.bare.all():
        # From 2²⁴ up every float32 is whole.
        return Precision(epsilon=SINGLE if single and largest > 2**24 else 0.0)

    errors = np.maximum(np.maximum(*_errors(flat, largest)), np.maximum(*_errors_of_varied(columns, False)))
    if (count := min(_STRETCHES, len(columns.sizes) // _LEAST_STRETCH)) > 1:
        rows = np.linspace(0, len(columns.sizes) - 1, len(columns.sizes) // count * count).astype(int)
        stretches = columns.regrouped(lambda array: np.hstack(np.split(array[rows], count)))
        by_decimals, by_digits = (
            e.reshape(count, -1).max(axis=0) for e in _errors_of_varied(stretches, True)
        )
        # The few largest numbers of a stretch may all have lost a trailing zero.
        errors = np.maximum(np.where(by_digits > 11 * errors, by_digits, errors), by_decimals)
    errors = np.maximum(
        errors, _foreign_errors(flat, values.shape[1] > 1).reshape(-1, len(errors)).max(axis=0)
    )
    worst = float(errors.max())
    floor = worst * float(np.sqrt(np.mean((errors / worst) ** 2)))
    return Precision(floor=floor, epsilon=SINGLE if single else DOUBLE)


def _sampled_rows(values: Floats) -> Integers:
    count = max(_SAMPLE_CELLS // values.shape[1], _LEAST_ROWS)
    if len(values) <= count:
        return np.arange(len(values))
    # At random, since a fixed step could follow the diagonal.
    rows = np.union1d(np.random.default_rng(0).integers(len(values), size=count), [0, len(values) - 1])
    if (values[rows] == np.floor(values[rows])).all():
        rows = np.union1d(rows, np.flatnonzero((values != np.floor(values)).any(axis=1))[:count])
    return rows


def _printed(body: Table, cells: Integers) -> _Printed:
    texts = body.cells_at(cells)
    sizes, parts = (
        np.abs(body.dialect.numbers(texts)),
        pc.extract_regex(body.dialect.with_points(texts), _DIGITS),
    )
    marks, decimals, exponent_lengths = (
        to_numpy(pc.binary_length(part), np.int32) for part in parts.flatten()
    )
    exponents = parts.field("exponent").dictionary_encode()
    powers = np.array([float(text or 0) for text in exponents.dictionary.to_pylist()])
    places = np.clip(powers[to_numpy(exponents.indices, np.int32)] - decimals, -300, 300)
    printed = _Printed(
        np.where(sizes < np.inf, sizes, 0),
        places,
        marks + exponent_lengths == 0,
        (marks > 0) & (exponent_lengths == 0),
    )
    return printed.regrouped(lambda array: array[:, None])


def _errors(printed: _Printed, largest: float = 0.0) -> tuple[Floats, Floats]:
    """For each group: the greatest error of a writer that keeps decimals, and of one that keeps digits."""
    sizes, places, bare, _ = printed
    digits, shown, fractional = _decades(sizes) - places, sizes > 0, sizes != np.floor(sizes)
    # A number longer than the typical one by both counts is a stray, such as 0.30000000000000004.
    typical = (digits <= _median(digits, fractional)) | (-places <= _median(-places, fractional))
    # Among fractions, a bare integer may be a stand-in for "far", typed at any length.
    telling = shown & ((typical & ~bare) | ~fractional.any(axis=0))
    decades = _decades(np.maximum(sizes.max(axis=0), largest))
    return (
        _half_unit(places.min(axis=0, where=telling, initial=300)),
        _half_unit(decades - digits.max(axis=0, where=telling, initial=1)),
    )


def _errors_of_varied(printed: _Printed, stretches: bool) -> tuple[Floats, Floats]:
    """0 for a group with too few different values to show its writer."""
    whole = printed.sizes == np.floor(printed.sizes)
    ordered = np.sort(np.where(whole & stretches, 0, printed.sizes), axis=0)
    different = np.count_nonzero(np.diff(ordered, axis=0), axis=0) + 1
    strict = printed.bare.all(axis=0) | stretches
    varied = different >= np.where(strict, _VALUES_IN_A_STRETCH, _VALUES_IN_A_COLUMN)
    by_decimals, by_digits = _errors(printed)
    return by_decimals * varied, by_digits * varied


def _foreign_errors(printed: _Printed, coordinates: bool) -> Floats:
    """Where the main writer keeps trailing zeros, each shorter fraction is from another writer.

    So is a coordinate of 0.0, whereas in a matrix that is the diagonal.
    """
    sizes, places, _, fixed = printed
    digits, fractional = _decades(sizes) - places, sizes != np.floor(sizes)
    suspect = fractional | (fixed & coordinates)
    short = suspect & (digits < _median(digits, fractional)) & (-places < _median(-places, fractional))
    ends_in_zero = fractional & ~short & (digits < 15) & (np.round(sizes / 10.0**places) % 10 == 0)
    return np.asarray(_half_unit(places) * short * ends_in_zero.any())


def _decades(sizes: Floats) -> Floats:
    """The number of digits before the decimal mark."""
    return np.floor(np.log10(np.maximum(sizes, 1e-300))) + 1


def _median(values: Floats, counted: Booleans) -> Floats:
    ordered = np.sort(np.where(counted, values, np.inf), axis=0)
    return np.take_along_axis(ordered, counted.sum(axis=0, keepdims=True) // 2, axis=0)


def _half_unit(places: Floats) -> Floats:
    return np.asarray(_HALF_UNITS[np.clip(places, -300, 300).astype(int) + 300])


def _could_be_single(printed: _Printed) -> Booleans:
    """Which groups are float32 as far as they are printed, which more digits would only disguise."""
    sizes, units = (
        np.where((printed.sizes < 1e38) & (printed.sizes > 1e-37), printed.sizes, 0),
        10.0**printed.places,
    )
    if sizes.max() > 2**24:  # the zeros of 1234567900.0 only fill it up
        for power in 10.0 ** np.arange(1, 16):
            units = np.maximum(units, power * (sizes % power == 0))
    return np.asarray(
        np.all(np.abs(sizes.astype(np.float32) - sizes) <= units / 2 + 2 * DOUBLE * sizes, axis=0)
    )


def _refuse_thousands(body: Table, cells: Integers, printed: _Printed) -> None:
    """Refuse a file in which every mark could as well separate thousands, as in 1,234."""
    separator, decimal = body.dialect
    grouped = (printed.places == -3) & (printed.sizes >= 1) & (printed.sizes < 1000)
    short = printed.bare & (printed.sizes < 1000)
    # Points are the usual decimal mark, and are doubted only next to numbers that have none.
    doubted = decimal == "," or (separator == ";" and printed.sizes[short].any())
    if doubted and grouped.any() and (grouped | short).all():
        cell = cells[[grouped.argmax()]]
        line, (word,) = body.lines[np.searchsorted(body.stops, cell[0], "right")], body.words_at(cell)
        raise InputError(
            f"Line {line}: in {word}, the mark may be a decimal mark or a thousands separator. Pass "
            f"decimal={decimal!r} for the first, or save the file without thousands separators."
        )
