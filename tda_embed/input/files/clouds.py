"""Points in text: one per line, or the vertices of an OFF file."""

import re

import numpy as np

from tda_embed.errors import InputError
from tda_embed.input.files import margins
from tda_embed.input.files.digits import printed_precision
from tda_embed.input.files.scanner import EMPTY, INFINITE, WORD, unpacked
from tda_embed.input.files.table import Table
from tda_embed.input.points import Points

_INDEX_NAMES = frozenset({"", "id", "index", "label", "name", "unnamed: 0", "#"})
_SUMMARY_NAMES = frozenset({"total", "grand total", "sum", "mean", "average"})
# The prefixes add texture, colour or a normal after each vertex, a homogeneous coordinate, and a dimension.
_OFF = re.compile(r"((?:ST)?C?N?)(4?)(n?)OFF")


def text_points(table: Table, stated: margins.Margins, rounding: float | None) -> Points:
    heading, body = margins.split_heading(table.without_margin(), stated.header)
    spanning = len(heading) > 0 and heading.widths[-1] >= max(body.widths[0] - 1, min(body.widths[0], 2))
    if stated.header is None and not spanning and _starts_with_numbered_columns(body):
        heading, body, spanning = body[:1], body[1:], True
    header = heading.words(-1) if spanning else None
    # Where spaces separate, a header's words need not match the columns.
    if header is not None and body.dialect.separator != " " and len(header) > body.widths.max():
        raise InputError(
            f"Line {heading.lines[-1]} names {len(header)} columns, and {header[-1]!r} has no values."
        )
    labelled = stated.label_column
    if labelled is None:
        labelled = margins.has_named_rows(body) or _has_numbered_rows(body, header)
    if not labelled:
        return _points(body, None, rounding)
    labels = body.first_words()
    if labels[-1].lower() in _SUMMARY_NAMES:
        raise InputError(
            f"Line {body.lines[-1]} ({labels[-1]!r}) looks like a summary, not a point. Remove it."
        )
    return _points(body.without_first(), labels, rounding)


def _points(body: Table, labels: list[str] | None, rounding: float | None) -> Points:
    values, forms = body.numbers(labels)
    width = margins.require_equal_rows(body, labels)
    return Points(
        values.reshape(len(body), width), labels, rounding, precision=printed_precision(values, forms)
    )


def _starts_with_numbered_columns(body: Table) -> bool:
    """pandas calls unnamed columns 0, 1, 2, which could also be a point."""
    if len(body) < 2:
        return False
    corner = int(body.first_forms[0] <= WORD)
    if corner and body.words(0)[0].lower() in _INDEX_NAMES:
        below = body[1:]
        if margins.has_named_rows(below) or margins.are_identifiers(below.cells.values[below.starts]):
            return bool(margins.counts_up(body.values(0)[1:]) or margins.has_empty_corner(body))
    names = body.words(0)[corner:]
    if len(names) < 2 or names != [str(place) for place in range(len(names))]:
        return False
    forms = body.cells.forms[body.starts[1] : body.stops[-1]]
    if len(names) > 2 and (unpacked(np.unique(forms[forms > INFINITE]))[2] != 0).all():
        return True  # the writer prints no other number as a bare integer
    raise InputError(
        f"Line {body.lines[0]} reads {', '.join(names[:4])}, which may number the columns or be a point. "
        "Pass header=True or header=False."
    )


def _has_numbered_rows(body: Table, header: list[str] | None) -> bool:
    """Taking an index for a coordinate would stretch the shape into a helix."""
    if body.widths[0] < 2 or (body.first_forms == EMPTY).any():
        return False
    if header is not None and header[0].lower() in _INDEX_NAMES:
        return True
    first = body.cells.values[body.starts]
    unnamed = header is not None and len(header) == body.widths[0] - 1
    if unnamed and margins.counts_up(first):  # as R writes a table
        return True
    if unnamed or (len(body) > 3 and margins.counts_up(first) and body.words(1)[0].isdecimal()):
        raise InputError(
            f"From line {body.lines[0]} the first column {'has no name' if unnamed else 'counts up by 1'}, "
            "so it may name the points or be a coordinate. Pass label_column=True or label_column=False."
        )
    return False


def looks_like_off(table: Table) -> bool:
    return _OFF.match(table.words(0)[0]) is not None and table.words(0)[0].split()[0].endswith("OFF")


def off_points(table: Table, rounding: float | None) -> Points:
    """The keyword, the dimension and the three counts may be on one line or several."""
    keyword = _OFF.match(table.words(0)[0])
    if keyword is None:
        raise InputError(f"Line {table.lines[0]} of an OFF file must start with OFF or nOFF.")
    extras, homogeneous, any_dimension = keyword.groups()
    if homogeneous:
        raise InputError("4OFF has homogeneous coordinates, which are not read. Save the points as nOFF.")
    words: list[str] = []
    rows = 0
    while rows < len(table) and len(words) < 3 + bool(any_dimension):
        words += " ".join(table.words(rows)).partition("#")[0].split()
        rows += 1
    if len(words) < 3 + bool(any_dimension) or not all(word.isdecimal() for word in words[1:]):
        raise InputError(f"Line {table.lines[rows - 1]} must hold the numbers of vertices, faces and edges.")
    dimension, vertices, faces = map(int, words[1:4] if any_dimension else ["3", *words[1:3]])
    body = table[rows : rows + vertices]
    if (
        not 0
        < vertices
        <= len(table) - rows
        <= vertices + faces + (int(words[-1]) if faces == 0 else len(table))
    ):
        raise InputError(
            f"The OFF header announces {vertices:,} vertices and {faces:,} faces, and "
            f"{len(table) - rows:,} lines follow it."
        )
    if extras:
        margins.require_equal_rows(body, None)
        body = body.first_cells(dimension)
    for row in np.flatnonzero(body.widths != dimension)[:1].tolist():
        margins.refuse_width(body, row, dimension, None)
    return _points(body, None, rounding)
