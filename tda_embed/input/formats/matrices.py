"""Square and triangular matrices in text, with or without names around them."""

from math import isqrt

import numpy as np

from tda_embed.arrays import Floats, largest_finite
from tda_embed.errors import InputError
from tda_embed.input.distances import SIMILARITIES, Distances
from tda_embed.input.formats.digits import printed_precision
from tda_embed.input.formats.table import MISSING, Table, are_identifiers, has_fractions
from tda_embed.input.precision import Precision
from tda_embed.input.sources.columns import ROW_NAME
from tda_embed.input.sources.matrices import Matrix, Packing, Triangle
from tda_embed.input.sources.tables import Names, aligned


def text_matrix(table: Table, format: str | None) -> Distances:
    """`format` is "square", that of a triangle, or None to go by the lengths of the rows."""
    layout, _, variant = (format or "").partition("-")
    body, rows, columns = _without_names(table.without_margin(), layout)
    body, size = _without_blank_triangle(body), len(body)
    if layout in ("", "square") and _has_blank_diagonal(body):
        twice, left = np.repeat(np.arange(size), 2), np.tile([True, False], size)
        halves = body[twice].cut(np.where(left, 0, twice + 1), np.where(left, twice, size))
        precision = printed_precision(halves, values := halves.numbers()).overridden(table.options.rounding)
        return _square(np.insert(values, np.arange(size) * size, 0), precision, rows, columns)
    body = body[body.widths > 0]  # a triangle with no diagonal may have one row with nothing in it
    shape = _shape(body, layout, rows, columns)
    printed = printed_precision(body, values := body.numbers())
    precision = printed.overridden(table.options.rounding)
    if shape == "square":
        return _square(values, precision, rows, columns)
    if len(body) < size or (rows and columns and rows[-1] != columns[-1]):
        diagonal = False
    else:
        diagonal = _has_diagonal(body, values, shape, printed, "labelled" if rows else variant or layout)
    packing = Packing(len(values), shape, diagonal)
    return Triangle(values, packing, precision, _triangle_labels(rows, columns, packing.size, shape))


def _square(values: Floats, precision: Precision, rows: Names, columns: Names) -> Matrix:
    size = isqrt(len(values))
    columns = columns[1:] if columns and len(columns) > size else columns  # without the corner cell
    for names in (rows, columns):
        if names and len(names) != size:
            raise InputError(f"There are {len(names):,} labels for {size:,} points, up to {names[-1]!r:.40}.")
    return Matrix(aligned(values.reshape(size, size), rows, columns), precision, rows or columns)


def _without_names(table: Table, layout: str) -> tuple[Table, Names, Names]:
    """The numbers, the names of the rows, and the cells of the header."""
    heading, body = table.split_heading()
    header, labelled = table.options.header, table.options.label_column

    def spans(lines: Table) -> bool:
        """Whether the last line is a header, as opposed to a title."""
        return len(lines) > 0 and bool(lines.widths[-1] >= max(body.widths.max() - 1, 2))

    if not spans(heading) and len(body) > 1:
        stated = header and (spans(body[0]) or not len(heading))
        if stated or (header is None and spans(body[0]) and _starts_with_numbered_columns(body)):
            heading, body = body[0], body[1:]
    columns = heading[-1].words() if spans(heading) else None
    if labelled is False or not (labelled or body.holds_words() or _has_numbered_rows(body, columns, layout)):
        return body, None, columns
    # The first row of a lower triangle is a bare label. Above a 0 it may be a title, unless a header has it.
    if len(heading) and heading.widths[-1] == 1 and body.widths[0] == 2:
        above = heading[-2].words() if spans(heading[:-1]) else None
        if abs(body.row(0)[1]) > 0 or heading[-1].words()[0] in (above or ()):
            body, columns = table[len(table) - len(body) - 1 :], above
    return body.cut(1), body.column(), columns


def _starts_with_numbered_columns(body: Table) -> bool:
    """A header of numbers, as when the points are called 0, 1, 2, or 10317.0001 and 10317.0002."""
    if len(body) < 3:
        return False
    (corner,), names = body[0].column(), body.row(0)
    if worded := np.isnan(names[0]):
        names = names[1:]
    entries = np.append(body.row(1)[1:], body.row(-1)[1:])
    numbered, too_large = are_identifiers(names), names.min() > 2 * np.fmax.reduce(entries, initial=0)
    unlike_the_rest = numbered and has_fractions(entries)
    if body.has_empty_corner():
        if unlike_the_rest or too_large or body.holds_words():
            return True
        if (blank := _has_blank_diagonal(body)) and numbered and names[0] != 0:
            body.ask_header("a row of distances")
        if not blank and not numbered:
            raise InputError(
                f"Line {body.line()}, column 1: a value is missing. Fill it in or, if the numbers on that "
                "line name the columns, pass header=True."
            )
        return numbered
    if corner.lower() in MISSING or len(np.unique(names)) < len(names) or np.isnan(names).any():
        return False
    if worded and not body[1:].holds_words():
        # By symmetry, a first row of distances equals the first column too.
        if numbered or too_large or ROW_NAME.fullmatch(corner):
            return True
        body.ask_header("a row of distances with a bad first cell")
    if len(body) == len(names) > 4 and unlike_the_rest and body.widths[-1] in (1, len(body)):
        body.ask_header("a row of distances")
    # One row more than a square has. A triangle's rows differ in length, so it cannot pass.
    square_below = len(body) == len(names) + 1 and bool((body.widths[1:] >= len(names)).all())
    return square_below and (numbered or 0 in body.row(1)[:2])


def _has_numbered_rows(body: Table, columns: Names, layout: str) -> bool:
    """A label column of numbers."""
    widths = body.widths
    if len(body) > widths.max() + 2 or (widths == len(body)).all():
        return False
    if any(word.lower() in MISSING for word in body.column()):
        return False
    if columns is not None and (columns[0] == "" or set(body.column()) <= set(columns)):
        return True
    numbered = len(body) > 1 and are_identifiers(body.grid(1))
    # Whole numbers throughout are the distances along a path.
    if numbered and len(body) > 3 and np.ptp(widths) and has_fractions(body.row(widths.argmax())):
        raise InputError(
            f"From line {body.line()} the first column is all whole numbers, so it may name the points or "
            "hold distances. Pass label_column=True or label_column=False."
        )
    return numbered and layout in ("", "square") and bool((widths == len(body) + 1).all())


def _is_blank(part: Table) -> bool:
    """Whether these cells only fill space, as empty ones, dashes and NAs do."""
    some = {word.lower() for word in part.sampled().cut(0, 20).words()}
    return some <= MISSING and bool(np.isnan(part.values()).all())


def _has_blank_diagonal(body: Table) -> bool:
    """The last row may have lost its blank, as a trailing separator."""
    size, before = len(body), np.arange(len(body))
    square = size > 1 and bool((body.widths[:-1] == size).all()) and body.widths[-1] in (size - 1, size)
    return square and _is_blank(body.cut(before, before + 1))


def _without_blank_triangle(body: Table) -> Table:
    before = np.arange(len(body))
    if len(body) > 1 and np.isnan(np.append(body.row(0), body.row(1))).any():
        for padding in (before + 1, before):
            if _is_blank(body.cut(0, padding)):
                return body.cut(padding)
        for kept in (before, before + 1):
            if _is_blank(body.cut(kept)):
                return body.cut(0, kept)
    return body


def _shape(body: Table, layout: str, rows: Names, columns: Names) -> str:
    """Which of "square", "lower" and "upper" the rows hold."""
    if not len(body):
        raise InputError("The file has labels but no distances.")
    count, widths, rising = len(body), body.widths, np.arange(1, len(body) + 1)
    if count == widths[0] == 1:  # one point, or the distance between two
        return layout or ("square" if body.values()[0] == 0 else "lower")
    expected = {"square": np.full(count, count), "lower": rising, "upper": rising[::-1]}
    for shape in (shape for shape, lengths in expected.items() if (widths == lengths).all()):
        if layout in ("", shape):
            return shape
        if shape != "square" or not body.cut(rising - 1).grid(1).any():
            raise InputError(f"The rows are laid out as format={shape!r}, and not as {layout!r}.")
    even = bool((widths[:-1] == widths[0]).all())
    if rows is None and layout in ("lower", "upper") and even and widths[-1] <= widths[0]:
        return layout  # one flat run, which may be wrapped
    if rows is None and (count == 1 or widths.max() == 1):
        raise InputError(
            "The file is one flat run of numbers, which does not show whether it is a lower or an upper "
            'triangle. Pass format="lower" (d10, d20, d21, …) or format="upper" (d01, d02, …, as from pdist).'
        )
    if even and widths[-1] == widths[0]:
        # A row of totals or a column of notes.
        if rows and columns and 0 < len(extra := {*rows} ^ {*columns[-widths[0] :]}) < min(4, count):
            raise InputError(f"The label {min(extra)[:40]!r} names a row or a column, but not both.")
        pairs = ', and if they are "i j distance", format="sparse"' if widths[0] + bool(rows) == 3 else ""
        raise InputError(
            f"A distance matrix is square, and the file has {count:,} rows of {widths[0]:,} values. "
            f'If the rows are coordinates, pass kind="points" or use read_points{pairs}.'
        )
    # Blame the first line that departs from the layout that fits most lines.
    expected |= {"square": np.full(count, np.bincount(widths).argmax()), "cut short": widths[0] + 1 - rising}
    body.require_widths(max(expected.values(), key=lambda lengths: np.count_nonzero(lengths == widths)))
    raise InputError(f"The upper triangle stops at line {body.line(-1)}, before its last row.")


def _has_diagonal(body: Table, values: Floats, side: str, printed: Precision, known: str) -> bool:
    """Whether the rows of a triangle end in its diagonal, or in the steps from each point to the next.

    A wrong answer adds or loses a point, and shifts all. What is `known` is the last word of the format,
    or "labelled". Only a glaring diagonal overrules Ripser's "distance".
    """
    places, largest = Packing(len(values), side, with_diagonal=True).diagonal, largest_finite(values)
    ends, error = values[places], printed.error(largest)
    near_zero = max(
        p.tolerated_diagonal(largest) for p in (printed, printed.overridden(body.options.rounding))
    )
    step, required = float(np.abs(ends).max()), known in ("labelled", "diagonal")
    if step > near_zero and (required or not known):
        if len(ends) > 2 and (ends == 1).all() and values.min() < values.max() == 1:
            raise InputError(SIMILARITIES.format(1))
        if required or (len(ends) > 3 and (ends == 0).mean() > 0.5):
            row = (np.abs(ends) > near_zero).argmax()
            line = body.line_of(body.locate(places[row]))
            advice = "add the row that has only a label" if known == "labelled" else f'pass format="{side}"'
            raise InputError(
                f"The triangle seems to include its diagonal, but line {line} has {ends[row]:.6g} there, and "
                f"not 0. Correct it or, if there is no diagonal, {advice}."
            )
    if required or step > near_zero:
        return required
    if step > error:  # what an arccos leaves, or the steps along a dense curve
        return bool(values[places[1:] - 1 if side == "lower" else places[:-1] + 1].max(initial=0) > 10 * step)
    # The longest row, from its end outwards: its k-th cell would span k steps.
    longest = (values if side == "upper" else values[::-1])[: len(ends)]
    spanned = np.arange(1, len(ends) + 1) * (step + error) + error
    if (longest > (3 if known == "distance" else 1.001) * spanned).any():
        return True
    # Ripser's files start with the first point's row, which is empty.
    if known == "distance" or len(ends) == 1 or (body.line() == 2 and not body.blocks[0][0].as_py()):
        return False
    raise InputError(
        "Every row has a 0 where the diagonal would be, but the distances grow so slowly that these may be "
        f'distances too. Pass format="{side}-distance" if there is no diagonal, or format="{side}-diagonal" '
        "if there is."
    )


def _triangle_labels(rows: Names, columns: Names, size: int, side: str) -> Names:
    if rows is None or columns is None:
        return rows or (columns if columns and len(columns) == size else None)
    if len(rows) == size - 1:
        # As R prints a dist object: the empty row is left out, and the header has its name.
        columns = columns[len(columns) - max(size - 1, len(columns) - 1) :]
        rows = [columns[0], *rows] if side == "lower" else [*rows, columns[-1]]
    shared = set(rows) & set(columns)
    if shared and (unmatched := [name for name in columns[1:] if name not in shared]):
        raise InputError(f"The column label {unmatched[0]!r} has no row. The file may be cut short.")
    if [name for name in columns if name in shared] != [name for name in rows if name in shared]:
        raise InputError("The columns of a triangle must be in the order of its rows, and these are not.")
    return rows
