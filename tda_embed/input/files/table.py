"""A text file as rows of cells."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tda_embed.arrays import Booleans, Floats, Integers
from tda_embed.errors import InputError
from tda_embed.input.files.dialect import Dialect, find_dialect
from tda_embed.input.files.text import ADVICE, Strings, take, to_numpy
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.progress import task
from tda_embed.runtime.workers import in_threads

MISSING = frozenset({"", "na", "nan", "n/a", "#n/a", "<na>", "null", "none", "?", "-", "--", "–", "—"})

_BYTES_PER_CELL = 20  # its number, a copy in another order, and masks
_BYTES_PER_ROW = 100
_BYTES_PER_WORD = 100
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
    def of(cls, lines: list[Strings], decimal: str | None, budget: Budget) -> "Table":
        """The lines that are neither blank nor comments."""
        if not lines:
            raise InputError("The file is empty, and so has no points.")
        dialect, held = find_dialect(lines, decimal), sum(block.nbytes for block in lines)
        for block in lines:
            if held + 16 * block.nbytes > budget.limit:  # one line may hold a whole triangle
                cells = pc.sum(pc.count_substring(block, dialect.separator)).as_py() + len(block)
                budget.require(held + 2 * block.nbytes + 16 * cells, "Reading the text", ADVICE)

        def split(block: Strings) -> tuple[Strings, Integers, Integers]:
            rows, cells = dialect.split(block)
            offsets = to_numpy(rows.offsets, np.int32)
            characters = np.frombuffer(cells.buffers()[1], np.int32)[cells.offset :][offsets]
            return cells, offsets, np.flatnonzero(characters[1:] == characters[:-1])

        blocks, firsts, blank = [], [0], []
        budget.require(held := held + _BYTES_PER_ROW * sum(map(len, lines)), "Reading the text", ADVICE)
        bounds, row = np.zeros(sum(map(len, lines)) + 1, np.int64), 0
        with task("Reading", len(lines)) as advance:
            for cells, offsets, empty in in_threads(split, lines):
                held += cells.nbytes + _BYTES_PER_CELL * len(cells)
                budget.require(held, "Reading the text", ADVICE)
                np.add(offsets, np.int64(firsts[-1]), out=bounds[row : row + len(offsets)])
                blocks.append(cells)
                firsts.append(firsts[-1] + len(cells))
                blank.append(empty + row)
                row += len(offsets) - 1
                advance()
        starts, numbers = bounds[:-1], np.arange(1, len(bounds))
        table = cls(dialect, blocks, np.array(firsts), starts, bounds[1:], numbers, starts, budget.less(held))
        return table._without_asides(np.concatenate(blank))

    def _without_asides(self, blank: Integers) -> "Table":
        kept, comments = np.ones(len(self), bool), {}
        kept[blank] = False
        if any(b"#" in bytes(block.buffers()[2] or b"") for block in self.blocks):
            marked = pc.cast(pc.starts_with(self.cells_at(self.starts), "#"), pa.uint8())
            for row in np.flatnonzero(to_numpy(marked, np.uint8)).tolist():
                words, rest = self.words(row), self.values(row)[1:]
                # "#3" followed by numbers is a labelled row, and dropping it would lose a point.
                if 2 * np.count_nonzero(rest == rest) < max(len(rest), 1) or words[0].split()[0] == "#":
                    kept[row], comments[row] = False, words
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
        margin = next((place for place, word in enumerate(self.words(0)) if word), 0)
        margin = min(margin, next((place for place, word in enumerate(self.words(-1)) if word), 0))
        return self.without_first(margin) if margin and self.first_cells(margin).holds_only({""}) else self

    def sampled(self) -> "Table":
        """A few rows from all over, by which to judge what a column holds."""
        count = min(len(self), int(np.clip(_SAMPLE_CELLS // max(self.widths[-1], 1), *_SAMPLE_ROWS)))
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
        return self.words_at(np.arange(self.starts[row], self.stops[row]))

    def values(self, row: int) -> Floats:
        """The numbers of a row, with NaN for its other cells."""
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
        values, filled = np.empty(int(self.widths.sum())), 0
        for part in in_threads(lambda block: self._numbers_in(block, labels), range(len(self.blocks))):
            values[filled : filled + len(part)] = part
            filled += len(part)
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
