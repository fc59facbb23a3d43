"""Telling titles, the header row and the label column from the numbers."""

from typing import NamedTuple, NoReturn

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.errors import InputError
from tda_embed.input.files.table import MISSING, Table

_MOST_HEADING_LINES = 1000


class Stated(NamedTuple):
    """What the user says of a text file. None leaves it to the reader, which refuses where it cannot tell."""

    header: bool | None = None
    label_column: bool | None = None
    decimal: str | None = None
    rounding: float | None = None


def split_heading(table: Table, header: bool | None) -> tuple[Table, Table]:
    """The lines of words above the data, of which the last may be a header, and the rest."""
    count, most = 0, min(len(table), _MOST_HEADING_LINES)
    while header is not False and count < most and _is_heading(table, count):
        if any(word.startswith('"') and word.count('"') % 2 for word in table.words(count)[-1:]):
            raise InputError(f"Line {table.lines[count]} ends inside quotes. Keep each label on one line.")
        count += 1
    if count == most or (header and len(table) == 1):
        raise InputError(
            f"No row has numbers below a header. Line {table.lines[most - 1]} starts with "
            f"{table.words(most - 1)[0][:40]!r}."
        )
    return table[:count], table[count:]


def _is_heading(table: Table, row: int) -> bool:
    if not np.isnan(table[row : row + 1].grid(1)[0, 0]):
        return False
    is_number = ~np.isnan(table.values(row))
    if not is_number.any():  # a row of nothing but NA is data, and is refused as such
        words = [word.lower() for word in table.words(row)]
        return not all(word in MISSING for word in words[len(words) > 1 :])
    if len(is_number) in table.widths[row + 1 : row + 4]:
        return False
    # A title can have a number in it, but it is mostly words and fits no row below.
    words = [word for word, number in zip(table.words(row), is_number, strict=True) if not number]
    return words[0] != "" and sum(word.lower() not in MISSING for word in words) > is_number.sum()


def holds_words(body: Table, place: int = 0) -> bool:
    """Whether a column is text. One stray word in a column of numbers is a bad cell."""
    sample = body.sampled()
    values = sample.without_first(place).grid(1)[:, 0]
    others = [word for word, value in zip(sample.column(place), values, strict=True) if value != value]
    return sum(word.lower() not in MISSING for word in others) > len(values) - len(others)


def has_empty_corner(table: Table) -> bool:
    """The header that pandas and R write above a label column starts with an empty cell."""
    return len(table) > 1 and table.words(0)[0] == "" and all(table[1:].sampled().column())


def are_identifiers(values: Floats) -> bool:
    """Whole numbers, no two alike."""
    return bool((values == np.floor(values)).all()) and len(np.unique(values)) == len(values)


def has_fractions(values: Floats) -> bool:
    return bool((values > np.floor(values)).any())


def counts_up(values: Floats) -> bool:
    """0, 1, 2, … or 1, 2, 3, …."""
    return len(values) > 1 and any(np.array_equal(values, np.arange(len(values)) + first) for first in (0, 1))


def ask_header(body: Table, data: str) -> NoReturn:
    words = body.words(0)
    shown = ", ".join(word[:20] for word in words[:4]) + ", …" * (len(words) > 4)
    raise InputError(
        f"Line {body.lines[0]} ({shown}) may be a header or {data}. Pass header=True or header=False."
    )


def require_width(body: Table, width: int, advice: str = "") -> None:
    for row in np.flatnonzero(body.widths != width)[:1].tolist():
        refuse_width(body, row, width, None, advice)


def refuse_width(
    body: Table, row: int, expected: int, labels: list[str] | None, advice: str = ""
) -> NoReturn:
    name = f" (row {labels[row][:40]!r})" if labels else ""
    raise InputError(
        f"Line {body.lines[row]}{name} has {body.widths[row]} values where {expected} are expected. "
        f"Look for a missing or an extra value.{advice}"
    )
