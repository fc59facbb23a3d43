"""A text file as rows of cells."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tda_embed.arrays import Booleans, Floats, Integers
from tda_embed.errors import InputError
from tda_embed.input.files.dialect import NUMBER, Dialect
from tda_embed.input.files.splitting import split_text
from tda_embed.input.files.text import ADVICE, Strings, take, to_numpy
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.workers import in_threads

MISSING = frozenset({"", "na", "nan", "n/a", "#n/a", "<na>", "null", "none", "?", "-", "--", "–", "—"})
_SPREADSHEET_ERRORS = frozenset({"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!"})

_BYTES_PER_WORD = 120
_BYTES_PER_PROBE = 48  # the indices, masks and copies with which one cell is tried as a number
_WIDEST_MARGIN = 100
_SAMPLE_CELLS, _SAMPLE_ROWS = 4000, (9, 200)


@dataclass(frozen=True)
class Table:
    """Row r is the cells from `starts[r]` up to `stops[r]`, and is on line `lines[r]` of the file.

    Attributes:
        blocks: All cells of the file. Block b starts with cell `firsts[b]`.
        origins: The first cell of each row's line, from which messages count the columns.
        comment: The words of a comment just above the first row.
        budget: What is left beside the table and its numbers.
    """

    dialect: Dialect
    blocks: list[Strings]
    firsts: Integers
    starts: Integers
    stops: Integers
    lines: Integers
    origins: Integers
    budget: Budget
    comment: tuple[str, ...] = ()

    @classmethod
    def of(cls, text: Iterable[bytes], decimal: str | None, budget: Budget) -> "Table":
        """The lines that are neither blank nor comments."""
        dialect, parts, budget = split_text(text, decimal, budget)
        blocks, ends, blank, marked = zip(*parts, strict=True)
        firsts = np.cumsum([0, *map(len, blocks)])
        bounds = np.concatenate([[0], *ends], dtype=np.int64)
        for some, before in zip(np.split(bounds[1:], np.cumsum([*map(len, ends)])), firsts, strict=True):
            some += before
        starts, lines = bounds[:-1], np.arange(1, len(bounds))
        table = cls(dialect, list(blocks), firsts, starts, bounds[1:], lines, starts, budget)
        return table._without_asides(np.concatenate(blank), np.flatnonzero(np.concatenate(marked)))

    def _without_asides(self, blank: Booleans, marked: Integers) -> "Table":
        """Without the blank lines, and those among the `marked` that are comments."""
        kept = ~blank
        kept[marked] = False
        usual_width, comments = self.widths[kept.argmax()], {}
        self.require_words(3 * int(self.widths[marked].sum()))
        every = iter(self.words_at(self[marked].places()))
        for row in marked.tolist():
            words = list(islice(every, self.widths[row]))
            numbers = sum(bool(NUMBER.match(word.replace(",", "."))) for word in words[1:])
            # "#3" followed by numbers is a labelled row, and dropping it would lose a point.
            like_a_row = 2 * numbers >= max(len(words) - 1, 1) or (numbers and len(words) == usual_width)
            kept[row] = (like_a_row and words[0].split()[0] != "#") or words[0] in _SPREADSHEET_ERRORS
            comments[row] = words
        if not kept.any():
            raise InputError("The file has no numbers, and so no points.")
        first, *others = comments.get(int(kept.argmax()) - 1, ["#"])
        comment = [first.lstrip("# "), *others]
        return replace(self if kept.all() else self[kept], comment=tuple(comment[not comment[0] :]))

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, rows: slice | Booleans | Integers) -> "Table":
        starts, stops, lines, origins = (a[rows] for a in (self.starts, self.stops, self.lines, self.origins))
        return replace(self, starts=starts, stops=stops, lines=lines, origins=origins)

    @cached_property
    def widths(self) -> Integers:
        return self.stops - self.starts

    def without_first(self, counts: int | Integers = 1) -> "Table":
        """Without the first cells of each row."""
        return replace(self, starts=np.minimum(self.starts + counts, self.stops))

    def first_cells(self, counts: int | Integers = 1) -> "Table":
        return replace(self, stops=np.minimum(self.starts + counts, self.stops))

    def without_margin(self) -> "Table":
        """Without the empty columns on the left, as when a spreadsheet's table starts at B2."""
        ends = self[np.array([0, len(self) - 1])].first_cells(_WIDEST_MARGIN)
        margin = min(next((place for place, word in enumerate(ends.words(row)) if word), 0) for row in (0, 1))
        return self.without_first(margin) if margin and self.first_cells(margin).holds_only({""}) else self

    def sampled(self) -> "Table":
        """A few rows from all over, by which to judge what a column holds."""
        count = min(
            len(self), int(np.clip(_SAMPLE_CELLS // max(self.stops[-1] - self.starts[-1], 1), *_SAMPLE_ROWS))
        )
        return self[np.linspace(0, len(self) - 1, count).astype(int)]

    def cells_at(self, places: Integers) -> Strings:
        """Cells by their numbers, which rise."""
        cuts = np.searchsorted(places, self.firsts)
        parts = [
            take(self.blocks[block], places[cuts[block] : cuts[block + 1]] - self.firsts[block])
            for block in np.flatnonzero(np.diff(cuts))
        ]
        return pa.concat_arrays(parts or [self.blocks[0][:0]])

    def places(self) -> Integers:
        """The numbers of the cells of all rows, end to end."""
        return _ranges(self.starts, self.stops)

    def words(self, row: int) -> list[str]:
        """The cells of a row as they are written, without quotes."""
        # A header's words are copied as they are judged.
        self.require_words(3 * (self.stops[row] - self.starts[row]))
        return self.words_at(np.arange(self.starts[row], self.stops[row]))

    def values(self, row: int) -> Floats:
        """The numbers of a row, with NaN for its other cells."""
        self.budget.require(
            _BYTES_PER_PROBE * (self.stops[row] - self.starts[row]), "Reading the text", ADVICE
        )
        return self.dialect.numbers_among(self.cells_at(np.arange(self.starts[row], self.stops[row])))

    def column(self, place: int = 0) -> list[str]:
        """One word per row, which is empty if the row ends sooner."""
        present = self.widths > place
        words = self.words_at(self.starts[present] + place)
        if len(words) == len(self):
            return words
        remaining = iter(words)
        return [next(remaining) if there else "" for there in present.tolist()]

    def grid(self, width: int) -> Floats:
        """The first numbers of each row, with NaN for words and for cells that are not there."""
        part, values = self.first_cells(width), np.full((len(self), width), np.nan)
        present = np.arange(width) < part.widths[:, None]
        values[present] = self.dialect.numbers_among(self.cells_at(part.places()))
        return values

    def holds_only(self, words: frozenset[str] | set[str]) -> bool:
        """Whether every cell, in lower case, is one of these."""
        found = (pc.unique(self._cells_in(block)) for block in range(len(self.blocks)))
        return all(
            len(cells) < 99 and {w.lower() for w in self.dialect.words(cells)} <= words for cells in found
        )

    def numbers(self, labels: Sequence[str] | None = None) -> Floats:
        """The numbers of all rows, end to end. Every cell must be one."""
        # The cells of the rows up to the start of each block, which tell where its numbers go.
        rows, running = np.searchsorted(self.stops, self.firsts, "right"), np.cumsum(self.widths)
        begun = np.maximum(self.firsts - self.starts.take(rows, mode="clip"), 0) * (rows < len(self))
        places, values = np.where(rows, running.take(rows - 1), 0) + begun, np.empty(running[-1])

        def convert(block: int) -> None:
            values[places[block] : places[block + 1]] = self._numbers_in(block, labels)

        list(in_threads(convert, range(len(self.blocks))))
        return values

    def require_words(self, count: int) -> None:
        self.budget.require(_BYTES_PER_WORD * count, f"Keeping {count:,} cells as text", ADVICE)

    def words_at(self, places: Integers) -> list[str]:
        self.require_words(len(places))
        return self.dialect.words(self.cells_at(places))

    def _spans_in(self, block: int) -> tuple[Integers, Integers]:
        """The rows' starts and stops within a block."""
        first, last = self.firsts[block : block + 2]
        rows = slice(np.searchsorted(self.stops, first, "right"), np.searchsorted(self.starts, last))
        return np.maximum(self.starts[rows], first) - first, np.minimum(self.stops[rows], last) - first

    def _cells_in(self, block: int) -> Strings:
        starts, stops = self._spans_in(block)
        if len(starts) and (starts[1:] == stops[:-1]).all():
            return self.blocks[block][starts[0] : stops[-1]]
        return take(self.blocks[block], _ranges(starts, stops))

    def _numbers_in(self, block: int, labels: Sequence[str] | None) -> Floats:
        cells = self._cells_in(block)
        try:
            values = self.dialect.numbers(cells)
        except pa.ArrowInvalid:
            values = self.dialect.numbers_among(cells)  # only to find the culprit
        if not np.isfinite(values).all():
            special = np.flatnonzero(~np.isfinite(values))
            spelt = pc.cast(pc.match_substring(take(cells, special), "inf", ignore_case=True), pa.uint8())
            for place in special[np.isnan(values[special]) | (to_numpy(spelt, np.uint8) == 0)][:1]:
                cell = self.firsts[block] + _ranges(*self._spans_in(block))[place]
                self.refuse_cell(cell, labels, overflows=bool(np.isinf(values[place])))
        return values

    def refuse_cell(
        self, cell: int, labels: Sequence[str] | None = None, overflows: bool = False
    ) -> NoReturn:
        row = int(np.searchsorted(self.stops, cell, side="right"))
        place = f"Line {self.lines[row]}, column {cell - self.origins[row] + 1}"
        place += f" (row {labels[row][:40]!r})" if labels else ""
        (word,) = self.words_at(np.array([cell]))
        if word.lower() in MISSING:
            raise InputError(f"{place}: a value is missing ({word or 'an empty cell'}). Fill it in.")
        if overflows:
            raise InputError(f"{place}: {word[:40]} is too extreme to compute with. Change the unit.")
        raise InputError(
            f"{place}: {word[:40]!r} is not a number. Write plain numbers such as "
            f"-1234{self.dialect.decimal}5, with no units or thousands separators."
        )


def _ranges(starts: Integers, stops: Integers) -> Integers:
    """Each start up to its stop, end to end."""
    widths = stops - starts
    return np.repeat(stops - np.cumsum(widths), widths) + np.arange(widths.sum())
