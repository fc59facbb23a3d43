"""A text file as lines of cells."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from tda_embed.arrays import Booleans, Floats, Integers
from tda_embed.errors import InputError
from tda_embed.input.files.dialect import check_grouping, find_dialect
from tda_embed.input.files.scanner import EMPTY, INFINITE, WORD, Cells, Dialect, scan
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.progress import task

MISSING = frozenset({"", "na", "nan", "n/a", "#n/a", "<na>", "null", "none", "?", "-"})

_CHUNK = 2**19
_BYTES_PER_CELL = 32  # a value, a form and an offset, and a copy without the labels


@dataclass(frozen=True)
class Table:
    """Row r is the cells from `starts[r]` up to `stops[r]`, and is on line `lines[r]` of the file."""

    text: bytes
    dialect: Dialect
    cells: Cells
    starts: Integers
    stops: Integers
    lines: Integers

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, rows: slice | Booleans) -> "Table":
        return replace(self, starts=self.starts[rows], stops=self.stops[rows], lines=self.lines[rows])

    @cached_property
    def widths(self) -> Integers:
        return self.stops - self.starts

    @cached_property
    def first_forms(self) -> Integers:
        """The form of each row's first cell."""
        return np.where(self.widths > 0, self.cells.forms.take(self.starts, mode="clip"), EMPTY)

    def without_first(self, counts: int | Integers = 1) -> "Table":
        """Without the first cells of each row."""
        return replace(self, starts=np.minimum(self.starts + counts, self.stops))

    def first_cells(self, count: int) -> "Table":
        return replace(self, stops=np.minimum(self.starts + count, self.stops))

    def without_margin(self) -> "Table":
        """Without the empty columns on the left, as when a spreadsheet's table starts at B2."""
        table = self
        while table.widths.all() and (table.first_forms == EMPTY).all():
            table = table.without_first()
        return table

    def forms(self, row: int) -> Integers:
        return self.cells.forms[self.starts[row] : self.stops[row]]

    def values(self, row: int) -> Floats:
        return self.cells.values[self.starts[row] : self.stops[row]]

    def word(self, cell: int) -> str:
        """A cell as it is written, without quotes."""
        return _word_at(self.text, self.dialect, self.cells.offsets[cell])

    def words(self, row: int) -> list[str]:
        return [self.word(cell) for cell in range(self.starts[row], self.stops[row])]

    def first_words(self) -> list[str]:
        return [self.word(cell) for cell in self.starts.tolist()]

    def numbers(self, labels: list[str] | None = None) -> tuple[Floats, Integers]:
        """The values and forms of all rows, end to end. Every cell must be a number."""
        kept: slice | Booleans = slice(self.starts[0], self.stops[-1])
        if (self.starts[1:] != self.stops[:-1]).any():
            edges = np.concatenate(
                [[0], np.stack([self.starts, self.stops], 1).ravel(), [len(self.cells.forms)]]
            )
            kept = np.repeat(np.arange(len(edges) - 1) % 2 == 1, np.diff(edges))
        forms = self.cells.forms[kept]
        if forms.min(initial=INFINITE) < INFINITE:
            self.refuse_cell(int(np.arange(len(self.cells.forms))[kept][np.argmax(forms < INFINITE)]), labels)
        return self.cells.values[kept], forms

    def refuse_cell(self, cell: int, labels: list[str] | None = None) -> NoReturn:
        row = int(np.searchsorted(self.stops, cell, side="right"))
        line = int(np.searchsorted(self.cells.line_ends, cell, side="right")) + 1
        column = cell + 1 - (self.cells.line_ends[line - 2] if line > 1 else 0)
        place = f"Line {line}, column {column}" + (f" (row {labels[row]!r})" if labels else "")
        word = self.word(cell)
        if word.lower() in MISSING:
            raise InputError(f"{place}: a value is missing ({word or 'an empty cell'}). Fill it in.")
        raise InputError(
            f"{place}: {word[:40]!r} is not a number. Write plain numbers such as "
            f"1234{self.dialect.decimal}5, with no units or thousands separators."
        )


def _word_at(text: bytes, dialect: Dialect, offset: int) -> str:
    ends = b" \t" if dialect.separator == " " else dialect.separator.encode()
    found = re.compile(rb'(?:"((?:[^"\n]|"")*)"?)?([^\n' + ends + rb"]*)").match(text, offset)
    assert found is not None
    return ((found[1] or b"").replace(b'""', b'"') + found[2]).decode().strip()


def read_table(path: Path, decimal: str | None, budget: Budget) -> Table:
    size = path.stat().st_size
    with path.open("rb") as file:
        text = file.read(_CHUNK)
        if len(text) == _CHUNK:
            characters = np.frombuffer(text, np.uint8)
            inside = characters > ord(",")  # digits, letters, "." and "-"
            cells = np.count_nonzero(inside[:-1] > inside[1:]) * size / _CHUNK
            budget.require(
                size + _BYTES_PER_CELL * cells,
                f"Reading {path.name} as text",
                "Save it as .npy, which is read a row at a time",
            )
            text = path.read_bytes() if size else text + file.read()  # a pipe has no size
    return table_of(_plain(text), decimal)


def _plain(text: bytes) -> bytes:
    """UTF-8 with no byte-order mark, in which every line ends with a newline."""
    advice = "Save it as UTF-8 text or, if it is binary, name its format with format=."
    if not text.isascii():
        try:
            text = text.decode("utf-8-sig").encode()
        except UnicodeDecodeError as error:
            line = text.count(b"\n", 0, error.start) + 1
            raise InputError(f"Line {line} is not in the UTF-8 encoding. {advice}") from error
    if b"\0" in text:
        raise InputError(f"The file has zero bytes, so its encoding is not UTF-8. {advice}")
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return text if text.endswith(b"\n") else text + b"\n"


def table_of(text: bytes, decimal: str | None) -> Table:
    """The lines that are neither blank nor comments."""
    dialect = find_dialect(text, decimal)
    cells = _scan_all(text, dialect)
    stops = cells.line_ends
    table = Table(
        text, dialect, cells, np.concatenate([[0], stops[:-1]]), stops, np.arange(1, len(stops) + 1)
    )
    kept = table.widths > 0
    for row in np.flatnonzero(table.first_forms == WORD).tolist() if b"#" in text else ():
        offset, rest = cells.offsets[table.starts[row]], table.forms(row)[1:]
        # "#3" followed by numbers is a labelled row, and dropping it would lose a point.
        if text.startswith(b"#", offset):
            mostly_numbers = 2 * np.count_nonzero(rest >= INFINITE) >= max(len(rest), 1)
            kept[row] = mostly_numbers and table.words(row)[0].split()[0] != "#"
    if not kept.any():
        raise InputError("The file has no numbers, and so no points.")
    if decimal is None:
        check_grouping(text, dialect, cells)
    return table if kept.all() else table[kept]


def _scan_all(text: bytes, dialect: Dialect) -> Cells:
    """A chunk at a time, so that its scratch space stays in the cache and Ctrl-C works."""
    cuts = sorted({0, len(text), *(text.index(b"\n", at) + 1 for at in range(_CHUNK, len(text), _CHUNK))})
    # Filling arrays of about the right size spares a second copy of every cell.
    kinds = (np.float64, np.uint16, np.int32 if len(text) < 2**30 else np.int64)
    joined: list[NDArray[Any]] = [np.empty(0, kind) for kind in kinds]
    line_ends, total = [], 0
    with task("Reading", len(cuts) - 1) as advance:
        for start, stop in pairwise(cuts):
            chunk = scan(text, start, stop, dialect)
            _convert_hard_numbers(text, dialect, chunk)
            needed = total + len(chunk.values)
            for place, part in enumerate(chunk[:3]):
                if needed > len(joined[place]):
                    larger = np.empty(int(1.1 * needed * len(text) / stop), kinds[place])
                    larger[:total] = joined[place][:total]
                    joined[place] = larger
                joined[place][total:needed] = part
            line_ends.append(chunk.line_ends + total)
            total = needed
            advance()
    return Cells._make([*(array[:total] for array in joined), np.concatenate(line_ends)])


def _convert_hard_numbers(text: bytes, dialect: Dialect, cells: Cells) -> None:
    for cell in np.flatnonzero(np.isnan(cells.values) & (cells.forms > INFINITE)):
        value = float(_word_at(text, dialect, cells.offsets[cell]).replace(",", "."))
        cells.values[cell] = min(max(value, -1e308), 1e308)  # 1e999 is too large, and is not inf
