"""A text file as rows of cells."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple, NoReturn

import numpy as np
import pyarrow as pa

from tda_embed.arrays import Booleans, Floats, Integers
from tda_embed.errors import InputError
from tda_embed.input.formats.binary import ADVICE
from tda_embed.input.formats.text import NUMBER, Dialect, Strings, matches, take
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.progress import task
from tda_embed.runtime.workers import in_threads

MISSING = frozenset({"", "na", "nan", "n/a", "#n/a", "<na>", "null", "none", "?", "-", "--", "–", "—"})
_SPREADSHEET_ERRORS = r"^#(N/A|DIV/0!|VALUE!|REF!|NAME\?|NUM!)$"
_BYTES_PER_CELL = 20  # its number, a copy in another order, and masks
_BYTES_PER_PROBE = 48  # the indices, masks and copies with which one cell is tried as a number
_BYTES_PER_LINE, _BYTES_PER_WORD = 100, 120
_WIDEST_MARGIN, _MOST_HEADING_LINES = 100, 1000
_SAMPLE_CELLS, _SAMPLE_ROWS = 4000, (9, 200)


class TextOptions(NamedTuple):
    """What the user says of a text file. None leaves it to the reader, which refuses where it cannot tell."""

    header: bool | None
    label_column: bool | None
    decimal: str | None
    rounding: float | None


@dataclass(frozen=True)
class Table:
    """Row r is the cells from `starts[r]` up to `stops[r]`, numbered through the whole file.

    Attributes:
        blocks: All cells. Block b starts with cell `block_starts[b]`, and each line with `line_starts`.
        budget: What is left beside the table and its numbers.
        comment: The words of a comment just above the first row.
    """

    starts: Integers
    stops: Integers
    blocks: list[Strings]
    block_starts: Integers
    line_starts: Integers
    dialect: Dialect
    options: TextOptions
    budget: Budget
    comment: tuple[str, ...] = ()

    @classmethod
    def of(cls, text: Iterable[bytes], options: TextOptions, budget: Budget) -> "Table":
        """The lines that are neither blank nor comments. The first block settles the dialect."""

        def affordable(block: bytes) -> bytes:
            # One block may be a whole triangle on one line. Its cells are counted only if that could matter.
            if (_BYTES_PER_LINE + _BYTES_PER_CELL) * len(block) > budget.limit:
                cells, lines = (sum(map(block.count, marks)) for marks in (b",;| \t", b"\r\n"))
                copies = 30 if b'"' in block else 10  # quoted lines may pass through Python's wider strings
                needed = copies * len(block) + 24 * cells + _BYTES_PER_LINE * lines
                budget.require(needed, "Reading the text", ADVICE)
            return block

        text = map(affordable, text)
        dialect = Dialect.of(first := next(text, b""), options.decimal)
        blocks, bounds, initials = [], [np.zeros(1, np.int64)], []
        with task("Reading") as advance:
            for cells, their_bounds, their_initials in in_threads(dialect.split, chain([first], text)):
                held = cells.nbytes + _BYTES_PER_CELL * len(cells) + _BYTES_PER_LINE * len(their_bounds)
                budget.require(held, "The next block of text", ADVICE)
                budget = budget.less(held)
                blocks.append(cells)
                bounds.append(their_bounds[1:] + bounds[-1][-1:])
                initials.append(their_initials)
                advance()
        lines, block_starts = np.concatenate(bounds), np.cumsum([0, *map(len, blocks)])
        table = cls(lines[:-1], lines[1:], blocks, block_starts, lines, dialect, options, budget)
        return table._without_comments(np.concatenate(initials))

    def _without_comments(self, initials: Integers) -> "Table":
        """And without blank lines. `initials` has the first byte of each line's cells, or 0."""
        kept, marked = initials > 0, np.flatnonzero(initials == ord("#"))
        marked = marked[matches(self.cells(self.starts[marked]), "^#")]  # not after an empty cell
        if len(marked):
            kept[marked], comments = False, self[marked]
            # "#3" followed by numbers is a labelled row, and dropping it would lose a point.
            numbers = np.add.reduceat(~np.isnan(comments.values()), comments._ends - comments.widths)
            usual, firsts = comments.widths == self.widths[kept.argmax()], self.cells(comments.starts)
            like_a_row = (numbers > 0) & ((2 * numbers >= comments.widths - 1) | usual)
            kept[marked] = (like_a_row & ~matches(firsts, r"^#(\s|$)")) | matches(firsts, _SPREADSHEET_ERRORS)
        if not kept.any():
            raise InputError("The file has no numbers, and so no points.")
        first, *others = self[kept.argmax() - 1].words() if kept.argmax() - 1 in marked else ["#"]
        comment = (first.lstrip("# "), *others) if first.lstrip("# ") else tuple(others)
        return replace(self if kept.all() else self[kept], comment=comment)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, rows: int | np.intp | slice | Booleans | Integers) -> "Table":
        return replace(self, starts=np.atleast_1d(self.starts[rows]), stops=np.atleast_1d(self.stops[rows]))

    @cached_property
    def widths(self) -> Integers:
        return self.stops - self.starts

    @cached_property
    def _ends(self) -> Integers:
        """Where each row ends among the `values`."""
        return np.cumsum(self.widths)

    def cut(self, first: int | Integers, stop: int | Integers | None = None) -> "Table":
        """The slice `first:stop` of each row."""
        stops = self.stops if stop is None else np.minimum(self.starts + stop, self.stops)
        return replace(self, starts=np.minimum(self.starts + first, stops), stops=stops)

    def sampled(self) -> "Table":
        """A few rows from all over, by which to judge what a column holds."""
        count = np.clip(_SAMPLE_CELLS // max(self.stops[-1] - self.starts[-1], 1), *_SAMPLE_ROWS)
        return self[np.linspace(0, len(self) - 1, min(len(self), count)).astype(int)]

    def locate(self, indices: int | np.intp | Integers) -> Integers:
        """The cells that are at these indices of `values`."""
        rows = np.searchsorted(self._ends, indices, side="right")
        return np.atleast_1d(self.stops[rows] - self._ends[rows] + indices)

    def line_of(self, cells: Integers) -> int:
        """That of the first of these cells, counted from 1."""
        return int(np.searchsorted(self.line_starts, cells[0], side="right"))

    def line(self, row: int | np.intp = 0) -> int:
        return self.line_of(self[row].starts)

    def cells(self, places: Integers) -> Strings:
        """Some cells by their numbers, which rise."""
        self.budget.require(_BYTES_PER_WORD * len(places), f"Keeping {len(places):,} cells as text", ADVICE)
        parts = np.split(places, np.searchsorted(places, self.block_starts[1:-1]))
        found = zip(self.blocks, parts, self.block_starts[:-1], strict=True)
        texts = [take(block, part - start) for block, part, start in found if len(part)]
        return pa.concat_arrays(texts or [self.blocks[0][:0]])

    def words(self) -> list[str]:
        """The cells of all rows as they are written, end to end."""
        self.budget.require(3 * _BYTES_PER_WORD * self.widths.sum(), "Judging a row of words", ADVICE)
        return self.dialect.words(self.cells(_ranges(self.starts, self.stops)))

    def column(self, place: int = 0) -> list[str]:
        """One word per row, which is empty if the row ends sooner."""
        present = self.widths > place
        words = self.dialect.words(self.cells(self.starts[present] + place))
        remaining = iter(words)
        return words if present.all() else [next(remaining) if there else "" for there in present]

    def grid(self, width: int) -> Floats:
        """The first numbers of each row, with NaN for words and for cells that are not there."""
        part, values = self.cut(0, width), np.full((len(self), width), np.nan)
        cells = self.cells(_ranges(part.starts, part.stops))
        values[np.arange(width) < part.widths[:, None]] = self.dialect.numbers(cells)
        return values

    def values(self, strict: bool = False) -> Floats:
        """The numbers of all rows, end to end, with NaN as in `Dialect.numbers`."""
        values = np.empty(self._ends[-1])

        def convert(block: int) -> None:
            first, last = self.block_starts[block : block + 2]
            rows = slice(np.searchsorted(self.stops, first, "right"), np.searchsorted(self.starts, last))
            starts, stops = np.maximum(self.starts[rows], first), np.minimum(self.stops[rows], last)
            if not len(starts):
                return
            if (starts[1:] == stops[:-1]).all():
                cells = self.blocks[block][starts[0] - first : stops[-1] - first]
            else:
                cells = take(self.blocks[block], _ranges(starts - first, stops - first))
            done = self._ends[rows.start] - self.stops[rows.start] + starts[0]
            values[done : done + len(cells)] = self.dialect.numbers(cells, strict)

        first, last = np.searchsorted(self.block_starts[1:-1], [self.starts[0], self.stops[-1]], "right")
        list(in_threads(convert, range(first, last + 1)))
        return values

    def row(self, row: int | np.intp) -> Floats:
        self.budget.require(_BYTES_PER_PROBE * self[row].widths[0], "Judging a row", ADVICE)
        return self[row].values()

    def numbers(self) -> Floats:
        """The `values`, where every cell must be a number."""
        if not np.isnan((values := self.values(strict=True)).min()):
            return values
        line = self.line_of(cell := self.locate(np.isnan(values).argmax()))
        cells = self.cells(np.append(self.line_starts[line - 1], cell))
        (label, word), spelt = self.dialect.words(cells), matches(self.dialect.with_points(cells), NUMBER)
        place = f"Line {line}, column {cell[0] - self.line_starts[line - 1] + 1}"
        place += "" if spelt[0] or label in ("", word) else f" (row {label[:40]!r})"
        if word.lower() in MISSING:
            raise InputError(f"{place}: a value is missing ({word or 'an empty cell'}). Fill it in.")
        if spelt[1]:
            raise InputError(f"{place}: {word[:40]} is too extreme to compute with. Change the unit.")
        raise InputError(
            f"{place}: {word[:40]!r} is not a number. Write plain numbers such as "
            f"-1234{self.dialect.decimal}5, with no units or thousands separators."
        )

    def require_widths(self, expected: int | Integers, advice: str = "") -> None:
        if (wrong := self.widths != expected).any():
            row = wrong.argmax()
            found = f"Line {self.line(row)} has {self.widths[row]} values"
            wanted = np.broadcast_to(expected, len(self))[row]
            raise InputError(f"{found} where {wanted} are expected. Look for a missing or extra one.{advice}")

    def holds_words(self, place: int = 0) -> bool:
        """Whether a column is text. One stray word in a column of numbers is a bad cell."""
        sample = self.sampled().cut(place)
        is_number = ~np.isnan(sample.grid(1)[:, 0])
        words = [word for word in sample[~is_number].column() if word.lower() not in MISSING]
        return len(words) > int(is_number.sum())

    def has_empty_corner(self) -> bool:
        """The header that pandas and R write above a label column starts with an empty cell."""
        return len(self) > 1 and self[0].column() == [""] and all(self[1:].sampled().column())

    def ask_header(self, data: str) -> NoReturn:
        shown = ", ".join(word[:20] for word in self[0].cut(0, 4).words()) + (
            ", …" if self.widths[0] > 4 else ""
        )
        advice = "Pass header=True or header=False."
        raise InputError(f"Line {self.line()} ({shown}) may be a header or {data}. {advice}")

    def without_margin(self) -> "Table":
        """Without the empty columns on the left, as when a spreadsheet's table starts at B2."""
        ends = [self[row].cut(0, _WIDEST_MARGIN).words() for row in (0, -1)]
        margin = min(next((place for place, word in enumerate(words) if word), 0) for words in ends)
        return self.cut(margin) if not any(any(self.column(place)) for place in range(margin)) else self

    def split_heading(self) -> tuple["Table", "Table"]:
        """The lines of words above the data, of which the last may be a header, and the rest."""
        count, most = 0, min(len(self), _MOST_HEADING_LINES)
        while self.options.header is not False and count < most and self._is_heading(count):
            count += 1
        if count == most or (self.options.header and len(self) == 1):
            line, (word,) = self.line(most - 1), self[most - 1].column()
            raise InputError(f"No row has numbers below a header. Line {line} starts with {word[:40]!r}.")
        return self[:count], self[count:]

    def _is_heading(self, row: int) -> bool:
        if not np.isnan(self[row].grid(1)[0, 0]):
            return False
        is_number = ~np.isnan(self.row(row))
        if is_number.any() and len(is_number) in self.widths[row + 1 : row + 4]:
            return False
        words = self[row].words()
        if words[-1].startswith('"') and words[-1].count('"') % 2:
            raise InputError(f"Line {self.line(row)} ends inside quotes. Keep each label on one line.")
        is_word = ~is_number & np.array([word.lower() not in MISSING for word in words])
        if not is_number.any():  # a row of nothing but NA is data, and is refused as such
            return bool(is_word[len(words) > 1 :].any())
        # A title can have a number in it, but it is mostly words and fits no row below.
        return words[0] != "" and bool(is_word.sum() > is_number.sum())


def _ranges(starts: Integers, stops: Integers) -> Integers:
    """Each start up to its stop, end to end."""
    widths = stops - starts
    return np.repeat(stops - np.cumsum(widths), widths) + np.arange(widths.sum())


def are_identifiers(values: Floats) -> bool:
    """Whole numbers, no two alike."""
    return bool((values == np.floor(values)).all()) and len(np.unique(values)) == values.size


def has_fractions(values: Floats) -> bool:
    return bool((values > np.floor(values)).any())
