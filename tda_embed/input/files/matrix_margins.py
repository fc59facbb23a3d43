"""The names around a matrix in text, which may be numbers themselves."""

import numpy as np

from tda_embed.errors import InputError
from tda_embed.input.columns import names_the_rows
from tda_embed.input.files import margins
from tda_embed.input.files.table import MISSING, Table

Names = list[str] | None


def without_margins(table: Table, stated: margins.Stated, format: str | None) -> tuple[Table, Names, Names]:
    """The numbers, the names of the rows, and the cells of the header."""
    heading, body = margins.split_heading(table, stated.header)
    if not _is_header(heading, body) and len(body) > 1:
        numbered = stated.header is None and _starts_with_numbered_columns(body)
        if numbered or (stated.header and (not len(heading) or _is_header(body[:1], body))):
            heading, body = body[:1], body[1:]
    columns = heading.words(-1) if _is_header(heading, body) else None

    labelled = stated.label_column
    if labelled is None:
        labelled = margins.holds_words(body) or _has_numbered_rows(body, columns, format)
    if not labelled:
        return body, None, columns
    # The first row of a lower triangle is a bare label, which looks like a heading.
    if len(heading) and heading.widths[-1] == 1 and body.widths[0] == 2 and abs(body.values(0)[1]) > 0:
        start = len(table) - len(body) - 1
        columns = table.words(start - 1) if _is_header(table[:start], body) else None
        body = table[start:]
    return body.without_first(), body.column(), columns


def has_blank_diagonal(body: Table) -> bool:
    """The last row may have lost its blank, as a trailing separator."""
    size = len(body)
    square = size > 1 and bool((body.widths[:-1] == size).all()) and body.widths[-1] in (size - 1, size)
    return square and body.without_first(np.arange(size)).first_cells().holds_only(MISSING)


def _is_header(heading: Table, body: Table) -> bool:
    """As opposed to a title, which does not span the columns."""
    return len(heading) > 0 and heading.widths[-1] >= max(body.widths.max() - 1, 2)


def _starts_with_numbered_columns(body: Table) -> bool:
    """A header of numbers, as when the points are called 0, 1, 2, or 10317.0001 and 10317.0002."""
    if len(body) < 3 or body.widths[0] < max(body.widths.max() - 1, 2):
        return False
    corner, first_row = body.words(0)[0], body.values(0)
    names, distances = first_row[int(np.isnan(first_row[0])) :], body[1:].without_first()
    entries = np.append(distances.values(0), distances.values(-1))
    numbered = margins.are_identifiers(names)
    unlike_the_rest = numbered and margins.has_fractions(entries)
    too_large = names.min() > 2 * np.fmax.reduce(entries, initial=0)
    if margins.has_empty_corner(body):
        if unlike_the_rest or too_large or margins.holds_words(body):
            return True
        if has_blank_diagonal(body):
            return numbered and (names[0] == 0 or margins.ask_header(body, "a row of distances"))
        if not numbered:
            raise InputError(
                f"Line {body.lines[0]}, column 1: a value is missing. Fill it in or, if the numbers on that "
                "line name the columns, pass header=True."
            )
        return True
    if corner.lower() in MISSING or len(np.unique(names)) < len(names) or np.isnan(names).any():
        return False
    if np.isnan(first_row[0]) and not margins.holds_words(body[1:]):
        # By symmetry, a first row of distances equals the first column too.
        if numbered or too_large or names_the_rows(corner):
            return True
        margins.ask_header(body, "a row of distances with a bad first cell")
    if len(body) == len(names) > 4 and unlike_the_rest and body.widths[-1] in (1, len(body)):
        margins.ask_header(body, "a row of distances")
    # One row more than a square has. A triangle's rows differ in length, so it cannot pass.
    square_below = len(body) == len(names) + 1 and bool((body.widths[1:] >= len(names)).all())
    return square_below and (numbered or 0 in body.values(1)[:2])


def _has_numbered_rows(body: Table, columns: Names, format: str | None) -> bool:
    """A label column of numbers."""
    if len(body) > body.widths.max() + 2 or (body.widths == len(body)).all():
        return False
    words, first = body.column(), body.grid(1)[:, 0]
    if any(word.lower() in MISSING for word in words):
        return False
    if columns is not None and (columns[0] == "" or set(words) <= set(columns)):
        return True
    # Whole numbers throughout are the distances along a path.
    ragged, fractions = (
        body.widths.min() < body.widths.max(),
        margins.has_fractions(body.values(int(body.widths.argmax()))),
    )
    if len(body) > 3 and margins.are_identifiers(first) and ragged and fractions:
        raise InputError(
            f"From line {body.lines[0]} the first column is all whole numbers, so it may name the points or "
            "hold distances. Pass label_column=True or label_column=False."
        )
    if format in ("lower", "upper") or not (body.widths == len(body) + 1).all() or len(body) < 2:
        return False
    return margins.are_identifiers(first)
