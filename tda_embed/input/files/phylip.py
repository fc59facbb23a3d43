"""PHYLIP: the number of points, then a name and distances for each, on as many lines as they take."""

import re
from dataclasses import replace

import numpy as np

from tda_embed.errors import InputError
from tda_embed.input.distances import Distances
from tda_embed.input.files.margins import Stated, are_identifiers
from tda_embed.input.files.matrices import text_matrix
from tda_embed.input.files.table import Table

NAME_WIDTH = 10
_ENDS_IN_A_DISTANCE = re.compile(r"\s\S*\d\.\d*$")


def may_be_phylip(start: bytes) -> bool:
    return re.match(rb"(\s*#[^\r\n]*[\r\n])*\s*\d+[ \t,;|]*[\r\n]", start[:10_000]) is not None


def looks_like_phylip(table: Table) -> bool:
    """A triangle can start with a lone whole number too, but its next row has two numbers."""
    if _declared_size(table) is None:
        return False
    if np.isnan(table.values(1)[0]):
        return True
    if table.widths[1] == 2 or (rows := _by_point(table)) is None:
        return False
    # Under a line that counts them, the rows of a triangle with its diagonal would pass for named ones.
    return are_identifiers(rows.grid(1)[:, 0]) and not (rows.widths[0] == 1 and table.values(-1)[-1] == 0)


def phylip_matrix(table: Table, text: list[bytes], stated: Stated) -> Distances:
    """In the relaxed form a name is one word. In the strict form it is ten characters."""
    size = _declared_size(table)
    if size is None:
        raise InputError(f"Line {table.lines[0]} of a PHYLIP file must be the number of points.")
    stated = stated._replace(header=False, label_column=True)
    complaint = InputError(
        f"Line {table.lines[0]} announces a PHYLIP matrix of {size:,} points, but what follows is not "
        f"{size:,} names, each starting a line and followed by its row of a square or a triangle."
    )
    if (rows := _by_point(table)) is not None:
        try:
            return text_matrix(rows, None, stated)
        except InputError as error:
            complaint = error
    if not text or (rows := _by_point(_with_fixed_width_names(table, text))) is None:
        raise complaint
    return text_matrix(rows, None, stated)


def _declared_size(table: Table) -> int | None:
    word = table.words(0)[0] if len(table) > 1 and table.widths[0] == 1 else ""
    return int(word) if word.isdecimal() and len(word) < 10 else None


def _by_point(table: Table) -> Table | None:
    """With wrapped lines joined, if the cells add up to a matrix whose rows each start a line."""
    size, body = _declared_size(table) or 0, table[1:]
    if not 0 < size <= len(body):
        return None
    # The cell of a blank line or a comment between two rows belongs to neither.
    before, running = np.arange(size), np.cumsum(body.widths)
    for distances in (np.full(size, size), before, before[::-1], before + 1, before[::-1] + 1):
        totals = np.cumsum(distances + 1)
        if totals[-1] == running[-1] and np.isin(totals, running).all():
            last = np.searchsorted(running, totals)
            rows = replace(body[np.append(0, last[:-1] + 1)], stops=body.stops[last])
            return rows if (rows.widths == distances + 1).all() else None
    return None


def _with_fixed_width_names(table: Table, text: list[bytes]) -> Table:
    """With each name in quotes, since it may include spaces or touch the first number."""
    table.require_words(int(table.lines[-1]) + sum(map(len, text)) // 20)
    texts = [line.decode() for block in text for line in block.splitlines()]
    for number in table.lines[np.isnan(table.grid(1)[:, 0])].tolist():
        name, rest = texts[number - 1][:NAME_WIDTH].replace('"', '""'), texts[number - 1][NAME_WIDTH:]
        if not _ENDS_IN_A_DISTANCE.search(name):
            texts[number - 1] = f'"{name}" {rest}'
    return Table.of(["\n".join(texts).encode()], ".", table.budget)
