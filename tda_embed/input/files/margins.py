"""Telling titles, the header row and the label column from the numbers."""

from typing import NamedTuple

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.errors import InputError
from tda_embed.input.files.scanner import EMPTY, INFINITE, WORD
from tda_embed.input.files.table import MISSING, Table


class Margins(NamedTuple):
    """Whether the file has each. None leaves it to the reader, which refuses where it cannot tell."""

    header: bool | None = None
    label_column: bool | None = None


def split_heading(table: Table, header: bool | None) -> tuple[Table, Table]:
    """The lines above the data, of which the last may be a header, and the data."""
    count = 0
    while header is not False and count < len(table) and _is_heading(table, count):
        offset = table.cells.offsets[table.stops[count] - 1]
        last_cell = table.text[offset : table.text.index(b"\n", offset)]
        if last_cell.startswith(b'"') and last_cell.count(b'"') % 2:
            raise InputError(f"Line {table.lines[count]} ends inside quotes. Keep each label on one line.")
        count += 1
    if header and not count:
        count = 1
    if count == len(table):
        raise InputError(
            f"No row has numbers. Line {table.lines[-1]} starts with {table.words(-1)[0][:40]!r}."
        )
    return table[:count], table[count:]


def _is_heading(table: Table, row: int) -> bool:
    forms = table.forms(row)
    numbers = int(np.count_nonzero(forms >= INFINITE))
    if numbers == 0:  # a row of nothing but NA is data, and is refused as such
        words = [word.lower() for word in table.words(row)]
        return not all(word in MISSING for word in words[len(words) > 1 :])
    # A title can have a number in it, but it is mostly words and fits no row below.
    wordy = forms[0] == WORD and np.count_nonzero(forms == WORD) > max(numbers, 1)
    return bool(wordy and len(forms) not in table.widths[row + 1 : row + 4])


def has_named_rows(body: Table) -> bool:
    """One stray word in a column of numbers is a bad cell, and not a label."""
    rows = np.flatnonzero(body.first_forms == WORD)
    if 2 * len(rows) <= len(body):
        return False
    return not all(body.word(cell).lower() in MISSING for cell in body.starts[rows])


def has_empty_corner(table: Table) -> bool:
    """The header that pandas and R write above a label column starts with an empty cell."""
    return len(table) > 1 and table.first_forms[0] == EMPTY and bool((table.first_forms[1:] != EMPTY).all())


def are_identifiers(values: Floats) -> bool:
    """Whole numbers, no two alike."""
    return bool((values == np.floor(values)).all()) and len(np.unique(values)) == len(values)


def counts_up(values: Floats) -> bool:
    """0, 1, 2, … or 1, 2, 3, …."""
    return len(values) > 1 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def require_equal_rows(body: Table, labels: list[str] | None) -> int:
    """The common width."""
    usual = int(np.bincount(body.widths).argmax())
    for row in np.flatnonzero(body.widths != usual)[:1].tolist():
        refuse_width(body, row, usual, labels)
    return usual


def refuse_width(body: Table, row: int, expected: int, labels: list[str] | None, advice: str = "") -> None:
    name = f" (row {labels[row]!r})" if labels else ""
    raise InputError(
        f"Line {body.lines[row]}{name} has {body.widths[row]} values where {expected} are expected. "
        f"Look for a missing or an extra value.{advice}"
    )
