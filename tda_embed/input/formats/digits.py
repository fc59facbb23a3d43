"""The precision of a file, from the digits that it prints.

A writer keeps either a number of decimals or a number of significant digits, and may drop trailing zeros,
so one short number shows nothing. The longest numbers show both counts, and the bound covers both writers.
Columns and stretches of a file may come from different writers, so each is also judged alone.

Digits are counted by their place: 1.25 ends at place −2, and so its error is half of 10⁻².
"""

from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from tda_embed.arrays import Booleans, Floats, Integers, largest_finite
from tda_embed.errors import InputError
from tda_embed.input.formats.table import Table, has_fractions
from tda_embed.input.formats.text import as_numpy
from tda_embed.input.precision import DOUBLE, SINGLE, Precision

# With one writer, fewer cells show no more digits than all do, so judging a sample errs to the safe side.
_SAMPLE_CELLS, _LEAST_ROWS, _STRETCHES = 4000, 16, 16
# A few short values, such as the heights 0 and 2.5 of two circles, are taken as exact.
_VALUES_IN_A_COLUMN, _VALUES_IN_A_STRETCH = 3, 6
_DIGITS = r"^[^.eE]*(?P<mark>\.?)(?P<decimals>[0-9]*)[eE]?(?P<exponent>.*)"
_FARTHEST = 300  # of places, either way


def printed_precision(body: Table, values: Floats, columns: list[int] | None = None) -> Precision:
    """Of `body.numbers()`, or of those in some columns.

    The errors of columns are averaged so that, times √dimension, they bound that of a point.
    """
    values = values.reshape(len(values), -1)
    largest = max(largest_finite(values), -float(values.min()) if columns else 0)
    rows = _sampled_rows(values)
    cells = body.locate(rows) if columns is None else (body.starts[rows, None] + np.sort(columns)).ravel()
    sizes, places, bare, fixed = (array.reshape(len(rows), -1) for array in _printed(body, cells))
    if not sizes.any():  # zeros are all that is left of numbers too small for the format
        return Precision(floor=_half_unit(places.min()) if len(values) > 1 else 0.0)
    digits, fractional = _decades(sizes) - places, sizes != np.floor(sizes)
    # Whole numbers and short ones fit float32 anyway, so one column counts only if it has long fractions.
    fitting = _could_be_single(sizes, places)
    single = fitting.all() or (fitting & ((digits > 7) & fractional).any(axis=0)).any()
    if bare.all():  # from 2²⁴ up every float32 is whole
        return Precision(epsilon=SINGLE if single and largest > 2**24 else 0.0)

    last = _coarsest_places(np.stack([sizes, places, bare]), largest)
    # Where the main writer keeps trailing zeros, each shorter fraction is from another writer.
    # So is a coordinate of 0.0, whereas in a matrix that is the diagonal.
    short = (digits < _median(digits, fractional, None)) & (-places < _median(-places, fractional, None))
    if (fractional & ~short & (digits < 15) & (np.round(sizes / 10.0**places) % 10 == 0)).any():
        foreign = short & (fractional | (fixed & (values.shape[1] > 1)))
        last = np.maximum(last, places.max(axis=0, where=foreign, initial=-np.inf))
    floor = _half_unit(last.max()) * float(np.sqrt(np.mean(100.0 ** (last - last.max()))))
    return Precision(floor=floor, epsilon=SINGLE if single else DOUBLE)


def _sampled_rows(values: Floats) -> Integers:
    count = max(_SAMPLE_CELLS // values.shape[1], _LEAST_ROWS)
    if len(values) <= count:
        return np.arange(len(values))
    # At random, since a fixed step could follow the diagonal.
    rows = np.union1d(np.random.default_rng(0).integers(len(values), size=count), [0, len(values) - 1])
    if not has_fractions(values[rows]):
        rows = np.union1d(rows, np.flatnonzero((values != np.floor(values)).any(axis=1))[:count])
    return rows


def _printed(body: Table, cells: Integers) -> tuple[NDArray[Any], ...]:
    """Absolute values with 0 for inf, last places, and which are written as 12 and which as 12.0 or 1.2."""
    parts = pc.extract_regex(body.dialect.with_points(texts := body.cells(cells)), _DIGITS)
    marks, decimals, exponents = (as_numpy(pc.binary_length(part)) for part in parts.flatten())
    powers = as_numpy(pc.cast(pc.ascii_rpad(parts.field("exponent"), 1, "0"), "float64"))
    sizes = np.nan_to_num(np.abs(body.dialect.numbers(texts)), posinf=0)
    places, bare = np.clip(powers - decimals, -_FARTHEST, _FARTHEST), marks + exponents == 0

    # Every mark might as well separate thousands, as in 1,234. Points are the usual decimal mark, and
    # are doubted only next to numbers that have none.
    grouped, short = (places == -3) & (sizes >= 1) & (sizes < 1000), bare & (sizes < 1000)
    doubted = body.dialect.decimal == "," or (body.dialect.separator == ";" and sizes[short].any())
    if doubted and not body.options.decimal and grouped.any() and (grouped | short).all():
        line, word = body.line_of(cells[grouped]), body.dialect.words(texts)[grouped.argmax()]
        raise InputError(
            f"Line {line}: in {word}, the mark may be a decimal mark or a thousands separator. Pass "
            f"decimal={body.dialect.decimal!r} for the first, or save the file without thousands separators."
        )
    return sizes, places, bare, (marks > 0) & (exponents == 0)


def _coarsest_places(printed: Floats, largest: float) -> Floats:
    """For each column: the coarsest of the whole file, of the column alone, and of its stretches.

    `printed` stacks the sizes of the numbers, their last places, and whether they are written as integers.
    """
    sizes, _, bare = printed
    varied = _different(sizes) >= np.where(bare.all(axis=0), _VALUES_IN_A_STRETCH, _VALUES_IN_A_COLUMN)
    of_the_file = _last_places(printed.reshape(3, -1, 1), largest).max()
    last: Floats = _last_places(printed).max(axis=0, where=varied, initial=of_the_file)
    if (count := min(_STRETCHES, len(sizes) // _LEAST_ROWS)) < 2:
        return last
    evenly = np.linspace(0, len(sizes) - 1, len(sizes) // count * count).astype(int)
    stretches = np.concatenate(np.split(printed[:, evenly], count, axis=1), axis=2)  # side by side
    varied = _different(np.where(stretches[0] % 1, stretches[0], 0)) >= _VALUES_IN_A_STRETCH
    of_stretches = np.where(varied, _last_places(stretches), -np.inf)
    by_decimals, by_digits = of_stretches.reshape(2, count, -1).max(axis=1)
    # The few largest numbers of a stretch may all have lost a trailing zero.
    return np.asarray(np.maximum(np.where(by_digits > last + 1, by_digits, last), by_decimals))


def _last_places(printed: Floats, largest: float = 0.0) -> Floats:
    """For each column: the last place of a writer that keeps decimals, and of one that keeps digits."""
    sizes, places, bare = printed
    digits, fractional = _decades(sizes) - places, sizes != np.floor(sizes)
    # A number longer than the typical one by both counts is an outlier, such as 0.30000000000000004.
    typical = (digits <= _median(digits, fractional, 0)) | (-places <= _median(-places, fractional, 0))
    # Among fractions, a bare integer may be a stand-in for "far", typed at any length. A zero shows nothing.
    telling = (sizes > 0) & ((typical & (bare == 0)) | ~fractional.any(axis=0))
    by_digits = _decades(sizes.max(axis=0, initial=largest)) - digits.max(axis=0, where=telling, initial=1)
    return np.stack([places.min(axis=0, where=telling, initial=_FARTHEST), by_digits])


def _could_be_single(sizes: Floats, places: Floats) -> Booleans:
    """Which columns are float32 as far as they are printed, which more digits would only disguise."""
    sizes, units = np.where((sizes < 1e38) & (sizes > 1e-37), sizes, 0), 10.0**places
    if sizes.max() > 2**24:  # the zeros of 1234567900.0 only fill it up
        for power in 10.0 ** np.arange(1, 16):
            units = np.maximum(units, power * (sizes % power == 0))
    moved = np.abs(sizes.astype(np.float32) - sizes)
    return np.asarray(np.all(moved <= units / 2 + 2 * DOUBLE * sizes, axis=0))


def _different(sizes: Floats) -> Integers:
    return np.asarray(np.count_nonzero(np.diff(np.sort(sizes, axis=0), axis=0), axis=0) + 1)


def _decades(sizes: Floats) -> Floats:
    """The number of digits before the decimal mark."""
    return np.floor(np.log10(np.maximum(sizes, 1e-300))) + 1


def _median(values: Floats, counted: Booleans, axis: int | None) -> Floats:
    ordered = np.sort(np.where(counted, values, np.inf), axis)
    return np.take_along_axis(ordered, np.asarray(counted.sum(axis) // 2)[None], 0)


def _half_unit(place: float) -> float:
    return float(f"5e{int(np.clip(place, -_FARTHEST, _FARTHEST)) - 1}")
