"""Square and triangular matrices in text, with or without labels."""

from dataclasses import replace

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.errors import InputError
from tda_embed.input.distances import Distances
from tda_embed.input.files import margins
from tda_embed.input.files.diagonal import RowEnds
from tda_embed.input.files.digits import distance_precision
from tda_embed.input.files.formats import TRIANGLES
from tda_embed.input.files.matrix_margins import Names, has_blank_diagonal, without_margins
from tda_embed.input.files.table import MISSING, Table
from tda_embed.input.labelled import aligned
from tda_embed.input.matrix import Matrix
from tda_embed.input.precision import Precision
from tda_embed.input.triangle import Side, Triangle


def text_matrix(table: Table, format: str | None, stated: margins.Stated) -> Distances:
    """`format` is "square", one of `TRIANGLES`, or None to go by the lengths of the rows."""
    layout, diagonal = TRIANGLES.get(format or "", (format, None))
    body, rows, columns = without_margins(table.without_margin(), stated, layout)
    body = _without_blank_triangle(body)
    if layout in (None, "square") and has_blank_diagonal(body):
        return _around_the_diagonal(body, rows, columns, stated)
    kept = body.widths > 0  # a triangle with no diagonal has one row with nothing in it
    if not kept.any():
        raise InputError("The file has labels but no distances.")
    body, row_names = body[kept], rows and [name for name, keep in zip(rows, kept, strict=True) if keep]
    _require_matching_names(body, rows, columns)
    shape = _shape(body, layout, row_names)
    values = body.numbers(row_names)
    printed = distance_precision(body, values, bool(stated.decimal))
    precision = printed.overridden(stated.rounding)
    if shape == "square":
        return _square(values.reshape(len(body), len(body)), precision, rows, columns)

    side: Side = "lower" if (layout if shape == "flat" else shape) == "lower" else "upper"
    ends = RowEnds.of(body, values, side, printed, precision)
    if not kept.all() or (rows and columns and rows[-1] != columns[-1]):
        diagonal = False
    elif diagonal or rows:
        ends.require_diagonal(
            "add the row that has a label and no values" if rows else "state another format="
        )
        diagonal = True
    else:
        # Ripser's files start with the first point's row, which is empty.
        hinted = body.lines[0] == 2 and table.words_at(np.arange(1)) == [""]
        diagonal = ends.are_diagonal(format is not None, diagonal is False, hinted)
    labels = _triangle_labels(rows, columns, len(ends.places) + (not diagonal), side)
    if not diagonal:
        return Triangle(values, side, precision, labels)
    if len(values) == 1:
        return Matrix(values.reshape(1, 1), precision, labels)
    dust = float(np.abs(values[ends.places]).max())
    return Triangle(np.delete(values, ends.places), side, precision, labels, dust)


def _square(entries: Floats, precision: Precision, rows: Names, columns: Names) -> Matrix:
    columns = _fitted(columns, len(entries))
    return Matrix(aligned(entries, _fitted(rows, len(entries)), columns), precision, rows or columns)


def _without_blank_triangle(body: Table) -> Table:
    """Without the empty cells, dashes or NAs that fill the other half of a triangle's square."""
    before = np.arange(len(body))
    if len(body) > 1 and body[1:2].first_cells().holds_only(MISSING):
        for padding in (before + 1, before):
            if body.first_cells(padding).holds_only(MISSING):
                return body.without_first(padding)
    if len(body) > 1 and body.widths[0] and body.words(0)[-1].lower() in MISSING:
        for kept in (before, before + 1):
            if body.without_first(kept).holds_only(MISSING):
                return body.first_cells(kept)
    return body


def _around_the_diagonal(body: Table, rows: Names, columns: Names, stated: margins.Stated) -> Matrix:
    """A square whose diagonal is left blank."""
    size, diagonal = len(body), body.starts + np.arange(len(body))
    halves = replace(
        body[np.arange(2 * size) // 2],
        starts=np.column_stack([body.starts, np.minimum(diagonal + 1, body.stops)]).ravel(),
        stops=np.column_stack([diagonal, body.stops]).ravel(),
    )
    values, entries = (
        halves.numbers(rows and [name for name in rows for _ in range(2)]),
        np.zeros((size, size)),
    )
    entries[~np.eye(size, dtype=bool)] = values
    precision = distance_precision(halves, values, bool(stated.decimal)).overridden(stated.rounding)
    return _square(entries, precision, rows, columns)


def _require_matching_names(body: Table, rows: Names, columns: Names) -> None:
    """Name the row of totals or the column of notes that keeps a labelled matrix from being square."""
    if rows and columns and (body.widths == body.widths[0]).all() and len(body) != body.widths[0]:
        extra = sorted({*rows} ^ {*columns[-body.widths[0] :]})
        if 0 < len(extra) < min(4, len(rows)):
            raise InputError(
                f"The matrix is not square: {extra[0][:40]!r} names a row or a column, but not both."
            )


def _shape(body: Table, layout: str | None, labels: Names) -> str:
    count, widths = len(body), body.widths
    rising = np.arange(1, count + 1)
    expected = {"square": np.full(count, count), "lower": rising, "upper": rising[::-1]}
    triangular = layout in ("lower", "upper")
    if count == 1 and widths[0] == 1:  # one point, or the distance between two
        return "flat" if triangular else "square" if layout or body.values(0)[0] == 0 else "lower"
    for shape, lengths in expected.items():
        if (widths == lengths).all():
            if layout in (None, shape):
                return shape
            if shape != "square" or not body.without_first(rising - 1).grid(1).any():
                raise InputError(f"The rows are laid out as format={shape!r}, and not as {layout!r}.")
    even = bool((widths[:-1] == widths[0]).all())
    if even and widths[-1] <= widths[0] and triangular and labels is None:
        return "flat"
    if labels is None and (count == 1 or (widths == 1).all()):
        raise InputError(
            "The file is one flat run of numbers, which does not show whether it is a lower or an upper "
            'triangle. Pass format="lower" (d10, d20, d21, …) or format="upper" (d01, d02, …, as from pdist).'
        )
    if even and widths[-1] == widths[0]:
        pairs = widths[0] + (labels is not None) == 3
        raise InputError(
            f"A distance matrix is square, and the file has {count:,} rows of {widths[0]:,} values. "
            'If the rows are coordinates, pass kind="points" or use read_points'
            + (', and if they are "i j distance", format="sparse".' if pairs else ".")
        )
    # Blame the first line that departs from the layout that fits most lines.
    expected["square"] = np.full(count, np.bincount(widths).argmax())
    expected["cut short"] = widths[0] + 1 - rising
    lengths = max(expected.values(), key=lambda lengths: np.count_nonzero(lengths == widths))
    for row in np.flatnonzero(lengths != widths)[:1].tolist():
        margins.refuse_width(body, row, int(lengths[row]), labels)
    raise InputError(f"The upper triangle stops at line {body.lines[-1]}, before its last row.")


def _fitted(names: Names, size: int) -> Names:
    """Without the corner cell."""
    if names is not None and len(names) not in (size, size + 1):
        raise InputError(f"There are {len(names):,} labels for {size:,} points.")
    return names and names[-size:]


def _triangle_labels(rows: Names, columns: Names, size: int, side: Side) -> Names:
    if rows is None:
        return columns if columns is not None and len(columns) == size else None
    if columns is not None and len(rows) == size - 1:
        # As R prints a dist object: the empty row is left out, and the header has its name.
        columns = columns[len(columns) - max(size - 1, len(columns) - 1) :]
        rows = [columns[0], *rows] if side == "lower" else [*rows, columns[-1]]
    if len(rows) != size:
        raise InputError(
            f"The triangle has {len(rows):,} labelled rows, and distances for {size:,} points. "
            "Look for a diagonal that is not 0, or add the row that has a label and no values."
        )
    shared = set(rows) & set(columns or ())
    if columns and shared and (strays := [name for name in columns[1:] if name not in shared]):
        raise InputError(f"The column label {strays[0]!r} has no row. The file may be cut short.")
    if [name for name in columns or () if name in shared] != [name for name in rows if name in shared]:
        raise InputError("The columns of a triangle must be in the order of its rows, and these are not.")
    return rows
