"""Points in text: a table with one per line, or the vertices of an OFF file."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.errors import InputError
from tda_embed.input.formats.binary import ADVICE
from tda_embed.input.formats.digits import printed_precision
from tda_embed.input.formats.table import MISSING, Table, TextOptions, are_identifiers, has_fractions
from tda_embed.input.formats.text import read_text, releasing_memory
from tda_embed.input.sources.columns import ROW_NAME, Columns, coordinates_among
from tda_embed.input.sources.points import Points
from tda_embed.runtime.budget import Budget

# The prefixes add texture, colour or a normal after each vertex, a homogeneous coordinate, and a dimension.
_OFF_KEYWORD = re.compile(rb"(?:\s*+#[^\r\n]*+)*+\s*+((?:ST)?C?N?)(4?)(n?)OFF(?![^\s#])")
_LABEL_NAMES = frozenset({"id", "index", "label", "name", "unnamed: 0", "#"})
_SUMMARY_NAMES = frozenset({"total", "grand total", "sum", "mean", "average", "all"})
_FEWEST_TO_COMPARE = 8
_BYTES_PER_COLUMN = 1200  # several rows are looked at as text


@releasing_memory()
def text_points(path: Path, format: str | None, options: TextOptions, columns: Columns | None) -> Points:
    text = read_text(path, Budget.of())
    keyword = _OFF_KEYWORD.match(start := next(text, b""))
    if format == "off" or (format is None and keyword):
        table = _vertices(chain([start], text), keyword, options._replace(header=False, label_column=False))
        columns = columns or range(table.widths[0])
    else:
        table = Table.of(chain([start], text), options, Budget.of())
    table.budget.require(_BYTES_PER_COLUMN * table.widths.max(), "Judging the columns", ADVICE)
    with table.budget.in_force():
        return _points(*_without_header(table.without_margin(), columns), columns)


def _vertices(text: Iterator[bytes], keyword: re.Match[bytes] | None, options: TextOptions) -> Table:
    """The keyword is optional. It, the dimension and the three counts may be on one line or several."""
    extras, homogeneous, any_dimension = keyword.groups() if keyword else (b"", b"", b"")
    if homogeneous:
        raise InputError("4OFF has homogeneous coordinates, which are not read. Save the points as nOFF.")
    table = Table.of((re.sub(rb"#[^\r\n]*", b"", block) for block in text), options, Budget.of())
    words, rows, needed = [] if keyword else ["OFF"], 0, 3 + bool(any_dimension)
    while rows < len(table) and len(words) < needed:
        words += " ".join(table[rows].words()).split()
        rows += 1
    if len(words) < needed or not all(word.isdecimal() and len(word) < 12 for word in words[1:]):
        raise InputError(f"Line {table.line(rows - 1)} must hold the numbers of vertices, faces and edges.")
    dimension, count, faces = map(int, words[1:4] if any_dimension else ["3", *words[1:3]])
    body = table[rows:]
    if not 0 < count <= len(body) or (faces == 0 and len(body) > count + int(words[-1])):
        announced = f"{count:,} vertices and {faces:,} faces"
        raise InputError(f"The OFF header announces {announced}, and {len(body):,} lines follow it.")
    body[:count].require_widths(max(dimension, 1, body.widths[0] if extras else 0))
    return body[:count].cut(0, dimension or 1)


def _column_names(header: list[str] | None, body: Table, columns: Columns | None) -> list[str]:
    """One for each column. With no header they are the positions."""
    width, stated = int(np.bincount(body.sampled().widths).argmax()), body.options.label_column
    if header is None or len(header) >= width:
        return header or [str(place) for place in range(width)]
    if len(header) < width - 1:
        raise InputError(
            f"The header has {len(header)} names, and most rows from line {body.line()} on have {width} "
            "values. Look for a missing name or an extra value."
        )
    # R gives no name to its column of row names, which are words or else count from 0 or 1.
    if stated is None and columns is None and not body.holds_words():
        offsets = body.grid(1)[:, 0] - np.arange(len(body))
        if len(body) < 2 or not any((offsets == first).all() for first in (0, 1)):
            raise InputError(
                f"From line {body.line()} the first column has no name, so it may name the points or be a "
                "coordinate. Pass label_column=True or label_column=False."
            )
    return [*header, str(width - 1)] if stated is False else ["", *header]


def _points(header: list[str] | None, body: Table, columns: Columns | None) -> Points:
    names, sample, stated = _column_names(header, body, columns), body.sampled(), body.options.label_column
    grid = sample.grid(width := len(names))
    # A column that mixes words with fractions is a measurement with gaps, and is refused as such.
    text = {
        place: sample.column(place)
        for place in np.flatnonzero(2 * np.isnan(grid).sum(axis=0) > len(grid)).tolist()
        if sample.holds_words(place) and (not has_fractions(grid[:, place]) if place else stated is not False)
    }
    named = names[0].lower() in _LABEL_NAMES
    labelled = stated if stated is not None else (0 in text or names[0] == "" or (named and width > 2))
    if labelled and (stated or named):
        text.pop(0, None)  # labels may look like measurements

    def numbers(places: list[int]) -> Floats:
        for row in (0, -1) if labelled and 0 not in places else ():
            if (label := body[row].column()[0]).lower() in _SUMMARY_NAMES:
                raise InputError(f"Line {body.line(row)} ({label!r}) looks like a summary. Remove it.")
        if body.widths.max() <= max(places):
            name = names[max(places)][:40]
            raise InputError(f"The column {name!r} has no values. Choose the coordinates with columns=.")
        # A row may end early only where the rest is annotation.
        body[(body.widths <= max(places)) | (body.widths > width)].require_widths(width)
        runs = np.split(places, np.flatnonzero(np.diff(places) != 1) + 1)  # neighbours convert together
        cuts = [body] if len(runs[0]) == width else [body.cut(run[0], run[-1] + 1) for run in runs]
        parts = [cut.numbers().reshape(len(body), -1) for cut in cuts]
        return np.hstack(parts) if len(parts) > 1 else parts[0]

    places, values = coordinates_among(names, text, numbers, columns, labelled or stated)
    labels = body.column() if 0 not in places and (labelled or ROW_NAME.fullmatch(names[0])) else None
    chosen = [names[place] for place in places] if header or len(places) < width else None
    precision = printed_precision(body, values, places)
    points = Points(values, labels, body.options.rounding, precision=precision, columns=chosen)
    return points.annotate(names, places, lambda at: labels if labels and at == 0 else body.column(at))


def _without_header(table: Table, columns: Columns | None) -> tuple[list[str] | None, Table]:
    """The names of the columns, if any, and the points. Names may be numbers, and must never pass for one."""
    if (header := table.options.header) is False:
        return None, table
    counted = _counts_the_rows(table) and table.widths[0] < table.widths[-1]
    heading, body = table[int(counted) :].split_heading()
    width, above = int(body.widths[0]), heading[-1].words() if len(heading) else []
    # A title does not span the columns. R leaves out the name of the first.
    if len(above) >= max(width - 1, min(width, 2)) and (body.dialect.separator != " " or len(above) <= width):
        return above, body
    if len(body) > 1:
        # Chosen names such as 2019 and 2020 settle it. Names such as 0 and 1 may be meant as positions.
        words, chosen = body[0].words(), {*map(str, columns)} if isinstance(columns, list | tuple) else set()
        are_chosen = chosen <= {*words} and not chosen <= {*map(str, range(width))}
        if (header and len(above) < width) or are_chosen or _is_plainly_names(body):
            return words, body[1:]
        if _may_be_names(body):
            return (words, body[1:]) if header else body.ask_header("a point")
    # numpy writes its header as a comment. It names the columns if it has a word for each.
    return list(table.comment) if len(table.comment) == width > 1 else None, body


def _counts_the_rows(table: Table) -> bool:
    """As in "24 3" above 24 points. In an XYZ file, a line of comment follows."""
    words, below = table[0].cut(0, 4).words(), len(table) - 1
    numbers = len(words) <= 3 and all(word.isdecimal() and len(word) < 12 for word in words)
    return numbers and below > 2 and int(words[0]) in (below, below - (len(words) == 1))


def _is_plainly_names(body: Table) -> bool:
    """What pandas writes: a corner cell above the labels, or the names 0, 1, 2 above fractions."""
    words, values, below = body[0].words(), body.row(0), body[1:].sampled()
    labelled = below.holds_words() or are_identifiers(below.grid(1))
    if labelled and ROW_NAME.fullmatch(words[0]) and len(words) > 1:
        return body.has_empty_corner() or are_identifiers(values[1:])
    names = words[int(np.isnan(values[0])) :]
    counted = len(names) > 2 and names == [str(place) for place in range(len(names))]
    return counted and not any(word.lstrip("-").isdecimal() for word in below.words())


def _may_be_names(body: Table) -> bool:
    """Whether the first row is unlike those below, in a way that years, wavelengths or counts would be."""
    sample = body[1:].sampled()
    below = sample.grid(int(body.widths[0]))
    numeric = 2 * np.isfinite(below).sum(axis=0) > len(below)
    words = np.array(body[0].words(), object)[numeric]
    first, below = body.row(0)[numeric], below[:, numeric]
    if not len(first) or not np.isfinite(first).all():
        return any(word.lower() not in MISSING for word in words[np.isnan(first)])
    rows, fractions, bare = np.vstack([first, below]), has_fractions(below), all(map(str.isdecimal, words))
    steps, years = np.diff(rows), np.all((rows >= 1900) & (rows <= 2100), axis=1)
    consecutive, monotonic = np.all(steps == 1, axis=1), np.all(steps > 0, axis=1) | np.all(steps < 0, axis=1)
    if bare and len(first) > 1 and are_identifiers(first):
        unlike_the_next = (consecutive[0] and not consecutive[1]) or (years[0] and not years[1])
        if unlike_the_next or (fractions and first.min() > 0):
            return True
    if _counts_the_rows(body) and (fractions or first[-1] == len(first)):
        return True
    if len(first) > 5 and monotonic[0] and not monotonic[1:].any():
        return True
    if len(below) < _FEWEST_TO_COMPARE:
        return False
    if (steps[0] > 0).all():
        others = [word for place in np.flatnonzero(numeric)[:4] for word in sample.column(place)]
        decimals = [[len(word.partition(body.dialect.decimal)[2]) for word in row] for row in (words, others)]
        # A first point such as 0.0, 1.0 is short too, but keeps its decimal mark.
        if (bare or has_fractions(first)) and max(decimals[0]) + 2 <= min(decimals[1]):
            return True
        numbered = [bool(re.search(r"\d", label)) for label in body[0].column() + sample.column()]
        if not numeric[0] and not numbered[0] and all(numbered[1:]):  # "site" above "site 1", "site 2"
            return True
    below = np.where(np.isfinite(below), below, np.nan)
    low, high = np.nanmin(below, axis=0), np.nanmax(below, axis=0)
    return bool(((first > high + (high - low)) | (first < low - (high - low))).all())
