"""PHYLIP: the number of points, then a name and distances for each, on as many lines as they take."""

from dataclasses import replace

import numpy as np

from tda_embed.errors import InputError
from tda_embed.input.distances import Distances
from tda_embed.input.files.margins import Margins
from tda_embed.input.files.matrices import text_matrix
from tda_embed.input.files.scanner import WORD
from tda_embed.input.files.table import Table, table_of

NAME_WIDTH = 10


def looks_like_phylip(table: Table) -> bool:
    """A triangle can start with a lone whole number too, but its next row has two numbers."""
    if _declared_size(table) is None:
        return False
    return bool(table.first_forms[1] == WORD or (table.widths[1] != 2 and _by_point(table) is not None))


def phylip_matrix(table: Table, rounding: float | None) -> Distances:
    size = _declared_size(table)
    if size is None:
        raise InputError(f"Line {table.lines[0]} of a PHYLIP file must be the number of points.")
    rows = _by_point(table)
    if rows is None or all(WORD in rows.forms(row)[1:2] for row in range(size)):
        rows = _by_point(_with_fixed_width_names(table)) or rows
    if rows is None:
        raise InputError(
            f"Line {table.lines[0]} announces a PHYLIP matrix of {size:,} points, but what follows is not "
            f"{size:,} names, each starting a line and followed by its row of a square or a triangle."
        )
    return text_matrix(rows, None, Margins(header=False, label_column=True), rounding)


def _declared_size(table: Table) -> int | None:
    word = table.words(0)[0]
    return (
        int(word) if len(table) > 1 and table.widths[0] == 1 and word.isdecimal() and len(word) < 10 else None
    )


def _by_point(table: Table) -> Table | None:
    """With wrapped lines joined, if the cells add up to a matrix whose rows each start a line."""
    size, body = _declared_size(table) or 0, table[1:]
    if not 0 < size <= len(body) or (body.starts[1:] != body.stops[:-1]).any():
        return None
    before = np.arange(size)
    for distances in (np.full(size, size), before, before[::-1], before + 1, before[::-1] + 1):
        stops = body.starts[0] + np.cumsum(distances + 1)
        starts = stops - distances - 1
        if stops[-1] == body.stops[-1] and np.isin(starts, body.starts).all():
            return replace(
                body, starts=starts, stops=stops, lines=body.lines[np.searchsorted(body.starts, starts)]
            )
    return None


def _with_fixed_width_names(table: Table) -> Table:
    """In the strict form a name is ten characters, which may include spaces or touch the first number."""
    lines = table.text.decode().split("\n")
    for number in table.lines[table.first_forms == WORD]:
        line = lines[number - 1]
        name = line[:NAME_WIDTH].replace('"', '""')
        lines[number - 1] = f'"{name}" {line[NAME_WIDTH:]}'
    return table_of("\n".join(lines).encode(), ".")
