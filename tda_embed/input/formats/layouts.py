"""Distances in text: a plain matrix, PHYLIP's, or one pair per line."""

import re
from dataclasses import replace
from itertools import chain
from math import inf
from pathlib import Path

import numpy as np

from tda_embed.arrays import Integers
from tda_embed.errors import InputError
from tda_embed.input.distances import Distances
from tda_embed.input.formats.binary import ADVICE
from tda_embed.input.formats.digits import printed_precision
from tda_embed.input.formats.matrices import text_matrix
from tda_embed.input.formats.table import Table, TextOptions, are_identifiers
from tda_embed.input.formats.text import read_text, releasing_memory
from tda_embed.input.sources.graphs import ABSENT_CHOICES, GraphDistances
from tda_embed.runtime.budget import Budget

_COUNT_LINE = re.compile(rb"(?:\s*+#[^\r\n]*+)*+\s*+\d+[ \t,;|]*[\r\n]")
_NAME_WIDTH, _ENDS_IN_A_DISTANCE = 10, re.compile(r"\s\S*\d\.\d*$")


@releasing_memory()
def text_distances(
    path: Path, format: str | None, options: TextOptions, absent: str | None, threshold: float | None
) -> Distances:
    text = read_text(path, budget := Budget.of())
    kept = [next(text, b"")]
    if _COUNT_LINE.match(kept[0]):  # PHYLIP's names may have to be cut out by their width
        for block in text:
            budget.require(len(block), "The next block of text", ADVICE)
            budget = budget.less(len(block))
            kept.append(block)
    table = Table.of(chain(kept, text), options, budget)
    if format == "phylip" or (format is None and _looks_like_phylip(table)):
        return _phylip_matrix(replace(table, options=options._replace(header=False, label_column=True)), kept)
    if format == "sparse" or (format is None and _looks_like_named_pairs(table)):
        with table.budget.in_force():
            return _pairs(table, absent, threshold)
    return text_matrix(table, format)


def _declared_size(table: Table) -> int:
    """The number on PHYLIP's first line, or 0."""
    word = table[0].words()[0] if len(table) > 1 and table.widths[0] == 1 else ""
    return int(word) if word.isdecimal() and len(word) < 10 else 0


def _looks_like_phylip(table: Table) -> bool:
    """A triangle can start with a lone whole number too, but its next row has two numbers."""
    if not _declared_size(table):
        return False
    if np.isnan(table.row(1)[0]):
        return True
    if table.widths[1] == 2 or (rows := _by_point(table)) is None:
        return False
    # Under a line that counts them, the rows of a triangle with its diagonal would pass for named ones.
    return are_identifiers(rows.grid(1)) and not (rows.widths[0] == 1 and rows.row(-1)[-1] == 0)


def _phylip_matrix(table: Table, text: list[bytes]) -> Distances:
    """In the relaxed form a name is one word. In the strict form it is ten characters."""
    complaint = InputError(
        f"Line {table.line()} of a PHYLIP file must be the number of points, and be followed by as many "
        "names, each starting a line and followed by its row of a square or a triangle."
    )
    try:
        if rows := _by_point(table):
            return text_matrix(rows, None)
    except InputError as error:
        complaint = error
    if not _COUNT_LINE.match(text[0]):
        raise complaint
    # A strict name is put in quotes, since it may include spaces or touch the first number.
    table.budget.require(6 * sum(map(len, text)) + 120 * len(table.line_starts), "Finding the names", ADVICE)
    lines = [line.decode() for block in text for line in block.splitlines()]
    for line in np.searchsorted(table.line_starts, table.starts[np.isnan(table.grid(1)[:, 0])]):
        name, rest = lines[line][:_NAME_WIDTH].replace('"', '""'), lines[line][_NAME_WIDTH:]
        lines[line] = lines[line] if _ENDS_IN_A_DISTANCE.search(name) else f'"{name}" {rest}'
    table = Table.of(["\n".join(lines).encode()], table.options._replace(decimal="."), table.budget)
    if not (rows := _by_point(table)):
        raise complaint
    return text_matrix(rows, None)


def _by_point(table: Table) -> Table | None:
    """With wrapped lines joined, if the cells add up to a matrix whose rows each start a line."""
    if not 0 < (size := _declared_size(table)) <= len(body := table[1:]):
        return None
    before, running = np.arange(size), np.cumsum(body.widths)
    for distances in (np.full(size, size), before, before[::-1], before + 1, before[::-1] + 1):
        totals = np.cumsum(distances + 1)
        if totals[-1] == running[-1] and np.isin(totals, running).all():
            last = np.searchsorted(running, totals)
            rows = replace(body[np.append(0, last[:-1] + 1)], stops=body.stops[last])
            return rows if (rows.widths == distances + 1).all() else None  # no blank line within a row
    return None


def _looks_like_named_pairs(table: Table) -> bool:
    sample = table.sampled()[1:]  # the first line may be a header
    if not len(sample) or sample.widths[-1] != 3 or np.isnan(sample.row(-1)[2]):
        return False
    return all(sample[sample.widths == 3].holds_words(place) for place in (0, 1))


def _pairs(table: Table, absent: str | None, threshold: float | None) -> Distances:
    """Ripser's `i j distance`, counting from 0, or two names and a distance."""
    heading, body = table.without_margin().split_heading()
    unnamed = len(body) > 1 and body[0].cut(0, 2).words() == ["", ""]  # pandas' header of a stacked matrix
    body = body[1:] if unnamed or (table.options.header and not len(heading)) else body
    body.require_widths(3, ' Each line is "i j distance".')
    if (named := table.options.label_column) is None:
        named = body.holds_words(0) or body.holds_words(1)
    ends, labels = _named_ends(body) if named else (_numbered_ends(body), None)
    lengths, size = body.cut(2).numbers(), int(ends.max()) + 1
    precision = printed_precision(body.cut(2), lengths).overridden(table.options.rounding)
    edges, complete = (ends[:, 0], ends[:, 1], lengths), named and absent is None and threshold is None
    graph = GraphDistances(size, edges, "beyond" if complete else absent, threshold, precision, labels)
    if complete:
        apart = np.sort(ends[ends[:, 0] != ends[:, 1]], axis=1)
        if missing := size * (size - 1) // 2 - len(np.unique(apart[:, 0] * size + apart[:, 1])):
            raise InputError(f"{missing:,} pairs of the {size:,} points have no line. Pass {ABSENT_CHOICES}.")
        graph.cutoff = inf  # no pair is unknown
    return graph


def _named_ends(body: Table) -> tuple[Integers, list[str]]:
    body.budget.require(360 * len(body), "Keeping the names", ADVICE)
    first, second = body.column(0), body.column(1)
    if "" in first or "" in second:
        raise InputError(f"Line {body.line((first + second).index('') % len(body))}: a name is missing.")
    # The name that the first two lines share is the matrix's first point.
    pairs = zip(first, second, strict=True) if first[:1] == first[1:2] else zip(second, first, strict=True)
    places: dict[str, int] = {}
    ends = np.fromiter((places.setdefault(name, len(places)) for pair in pairs for name in pair), np.int64)
    return ends.reshape(-1, 2), list(places)


def _numbered_ends(body: Table) -> Integers:
    values, named = body.cut(0, 2).numbers().reshape(-1, 2), "If they are names, pass label_column=True."
    if (wrong := (values % 1 != 0) | (values < 0) | (values >= 2**31 - 1)).any():
        row = wrong.argmax() // 2
        first, second, _ = (word[:40] for word in body[row].words())
        raise InputError(f"Line {body.line(row)}: {first} and {second} must be indices, from 0. {named}")
    if values.min() > 0:  # reading a file that counts from 1 would add a point, and with it a component
        raise InputError(
            "No line mentions point 0, and indices count from 0. Subtract 1 from each or, if point 0 really "
            f'has no edge, add the line "0 0 0". {named}'
        )
    return values.astype(np.int64)
