"""Square and triangular matrices in text, with or without labels."""

import numpy as np

from tda_embed.arrays import Floats, largest_finite
from tda_embed.errors import InputError
from tda_embed.input import checks
from tda_embed.input.distances import Distances
from tda_embed.input.files import margins
from tda_embed.input.files.digits import printed_precision
from tda_embed.input.files.scanner import EMPTY, WORD
from tda_embed.input.files.table import MISSING, Table
from tda_embed.input.labelled import aligned
from tda_embed.input.matrix import Matrix
from tda_embed.input.triangle import Side, Triangle

Names = list[str] | None


def text_matrix(
    table: Table, format: str | None, stated: margins.Margins, rounding: float | None
) -> Distances:
    """`format` is "square", "lower", "upper", or None to go by the lengths of the rows."""
    body, rows, columns = _without_margins(table.without_margin(), stated, format)
    body = _without_padding(body)
    kept = body.widths > 0  # a triangle with no diagonal has one row with only a label
    if not kept.any():
        raise InputError("The file has labels but no distances.")
    body, row_names = body[kept], None if rows is None else np.array(rows)[kept].tolist()
    values, forms = body.numbers(row_names)
    precision = printed_precision(values, forms).overridden(rounding)

    shape = _shape(body, values, format, row_names)
    if shape == "square":
        size = len(body)
        matrix = aligned(values.reshape(size, size), _fitted(rows, size), _fitted(columns, size))
        return Matrix(matrix, precision, rows or _fitted(columns, size))

    side: Side = "lower" if (format if shape == "flat" else shape) == "lower" else "upper"
    dust, size = 0.0, len(body) + 1
    if shape == "flat":
        return Triangle(values, side, precision, None)
    ends = np.cumsum(body.widths)
    diagonal = ends - 1 if side == "lower" else ends - body.widths
    near_zero = precision.tolerated_diagonal(largest_finite(values))
    if _has_diagonal(body, values, values[diagonal], near_zero, format):
        dust, size = float(np.abs(values[diagonal]).max()), len(body)
        values = np.delete(values, diagonal)
    return Triangle(values, side, precision, _triangle_labels(rows, columns, size, side), dust)


def _without_margins(table: Table, stated: margins.Margins, format: str | None) -> tuple[Table, Names, Names]:
    """The numbers, the names of the rows, and the cells of the header."""
    heading, body = margins.split_heading(table, stated.header)
    if stated.header is None and not _is_header(heading, body) and _starts_with_numbered_columns(body):
        heading, body = body[:1], body[1:]
    columns = heading.words(-1) if _is_header(heading, body) else None

    labelled = stated.label_column
    if labelled is None:
        labelled = margins.has_named_rows(body) or _has_numbered_rows(body, columns, format)
    if not labelled:
        return body, None, columns
    # The first row of a lower triangle is a bare label, which looks like a heading.
    if len(heading) and heading.widths[-1] == 1 and body.widths[0] == 2 and body.values(0)[1] != 0:
        start = len(table) - len(body) - 1
        columns = table.words(start - 1) if _is_header(table[:start], body) else None
        body = table[start:]
    return body.without_first(), body.first_words(), columns


def _is_header(heading: Table, body: Table) -> bool:
    """As opposed to a title, which does not span the columns."""
    return len(heading) > 0 and heading.widths[-1] >= max(body.widths.max() - 1, 2)


def _starts_with_numbered_columns(body: Table) -> bool:
    """A header of numbers, as when the points are called 0, 1, 2."""
    if len(body) < 3 or body.widths[0] < body.widths.max() - 1:
        return False
    corner = body.first_forms[0] <= WORD
    names = body.values(0)[int(corner) :]
    numbered = margins.are_identifiers(names)
    if margins.has_empty_corner(body):
        if numbered or margins.has_named_rows(body):
            return True
        raise InputError(
            f"Line {body.lines[0]}, column 1: a value is missing. Fill it in or, if the numbers on that "
            "line name the columns, pass header=True."
        )
    if not numbered or body.word(body.starts[0]).lower() in MISSING:
        return False
    if corner and (body.first_forms[1:] != WORD).all():
        return True
    # One row more than a square has. A triangle's rows differ in length, so it cannot pass.
    return len(body) == len(names) + 1 and bool((body.widths[1:] >= len(names)).all())


def _has_numbered_rows(body: Table, columns: Names, format: str | None) -> bool:
    """A label column of numbers."""
    if (body.first_forms == EMPTY).any() or (body.widths == len(body)).all():
        return False
    if columns is not None and (columns[0] == "" or set(body.first_words()) <= set(columns)):
        return True
    first = body.cells.values[body.starts]
    if len(body) > 3 and margins.counts_up(first) and body.widths.min() < body.widths.max():
        others = body.values(int(body.widths.argmax()))
        if (others > np.floor(others)).any():  # whole numbers throughout are the distances along a path
            raise InputError(
                f"From line {body.lines[0]} the first column counts up by 1, so it may name the points or "
                "hold distances. Pass label_column=True or label_column=False."
            )
    if format in ("lower", "upper") or not (body.widths == len(body) + 1).all() or len(body) < 2:
        return False
    return margins.are_identifiers(first)


def _without_padding(body: Table) -> Table:
    """Without the empty cells that keep an upper triangle in its columns."""
    if len(body) > 1 and (body.first_forms[1:] == EMPTY).all():
        for padding in (np.arange(len(body)) + 1, np.arange(len(body))):
            if all((body.forms(row)[:count] == EMPTY).all() for row, count in enumerate(padding)):
                return body.without_first(padding)
    return body


def _shape(body: Table, values: Floats, format: str | None, labels: Names) -> str:
    count, widths = len(body), body.widths
    rising = np.arange(1, count + 1)
    expected = {"square": np.full(count, count), "lower": rising, "upper": rising[::-1]}
    triangular = format in ("lower", "upper")
    if count == 1 and widths[0] == 1:  # one point, or the distance between two
        return "flat" if triangular else "square" if format or values[0] == 0 else "lower"
    for shape, lengths in expected.items():
        if (widths == lengths).all():
            if format in (None, shape):
                return shape
            if shape != "square" or np.abs(values[:: count + 1]).max() <= 1e-3 * values.max():
                raise InputError(f"The rows are laid out as format={shape!r}, and not as {format!r}.")
    even = bool((widths[:-1] == widths[0]).all())
    if even and widths[-1] <= widths[0] and triangular and labels is None:
        return "flat"
    if labels is None and (count == 1 or (widths == 1).all()):
        raise InputError(
            "The file is one flat run of numbers, which does not show whether it is a lower or an upper "
            'triangle. Pass format="lower" (d10, d20, d21, …) or format="upper" (d01, d02, …, as from pdist).'
        )
    if even and widths[-1] == widths[0]:
        hint = ', and if they are "i j distance", format="sparse"' if widths[0] == 3 else ""
        raise InputError(
            f"A distance matrix is square, and the file has {count:,} rows of {widths[0]:,} values. "
            f'If the rows are coordinates, pass kind="points" or use read_points{hint}.'
        )
    # Blame the first line that departs from the layout that fits most lines.
    expected["square"] = np.full(count, np.bincount(widths).argmax())
    expected["cut short"] = widths[0] + 1 - rising
    lengths = max(expected.values(), key=lambda lengths: np.count_nonzero(lengths == widths))
    for row in np.flatnonzero(lengths != widths)[:1].tolist():
        margins.refuse_width(body, row, int(lengths[row]), labels)
    raise InputError(f"The upper triangle stops at line {body.lines[-1]}, before its last row.")


def _has_diagonal(body: Table, values: Floats, ends: Floats, near_zero: float, format: str | None) -> bool:
    """Whether the `ends` of the rows are the diagonal, or the distances between consecutive points."""
    zero = np.abs(ends) <= near_zero
    if zero.all():
        # With no diagonal, these zeros would make all the points one point.
        return format is None or bool(values.max() > near_zero)
    if len(ends) > 2 and (ends == 1).all() and values.max() == 1 and values.min() < 1 and format is None:
        checks.refuse_similarities(1.0)
    if len(ends) > 3 and zero.mean() > 0.5 and format is None:
        row = int(zero.argmin())
        raise InputError(
            f"The triangle seems to include its diagonal, but line {body.lines[row]} has {ends[row]:.6g} "
            'there, and not 0. Correct it or, if there is no diagonal, pass format="lower" or "upper".'
        )
    return False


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
