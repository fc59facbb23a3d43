"""Cutting text into cells, a block at a time and within the budget."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tda_embed.arrays import Booleans, Integers
from tda_embed.errors import InputError
from tda_embed.input.files.dialect import Dialect, find_dialect
from tda_embed.input.files.text import ADVICE, Strings, lines_of, take, to_numpy
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.progress import task
from tda_embed.runtime.workers import in_threads

_BYTES_PER_CELL = 20  # its number, a copy in another order, and masks
_BYTES_PER_LINE = 100
_LONGEST_CELL = 10**5


class Block(NamedTuple):
    """The cells of some lines.

    Attributes:
        ends: For each line, the number of cells up to its end.
        blank: Which lines have only empty cells.
        marked: Which lines start with #.
    """

    cells: Strings
    ends: Integers
    blank: Booleans
    marked: Booleans


def split_text(
    text: Iterable[bytes], decimal: str | None, budget: Budget
) -> tuple[Dialect, list[Block], Budget]:
    """With the dialect, which the first block settles, and what is left of the budget."""
    text = iter(text)
    first = next(text, b"")
    _require_room(first, budget)
    dialect, blocks, held = find_dialect(lines_of(first), decimal), [], 0

    def split(some: bytes) -> Block:
        return _split(some, dialect, budget.less(held))

    with task("Reading") as advance:
        for block in in_threads(split, chain([first], text)):
            held += block.cells.get_total_buffer_size() + _BYTES_PER_CELL * len(block.cells)
            held += _BYTES_PER_LINE * len(block.ends)
            budget.require(held, "Reading the text up to here", ADVICE)
            blocks.append(block)
            advance()
    return dialect, blocks, budget.less(held)


def _split(text: bytes, dialect: Dialect, budget: Budget) -> Block:
    _require_room(text, budget)
    rows, cells = dialect.split(text)
    offsets = to_numpy(rows.offsets, np.int32)
    starts = np.frombuffer(cells.buffers()[1], np.int32, len(cells) + 1, 4 * cells.offset)
    characters = np.diff(starts[offsets])
    if characters.max() > _LONGEST_CELL and np.diff(starts).max() > _LONGEST_CELL:
        raise InputError(f"A cell has over {_LONGEST_CELL:,} characters, so this is no table of numbers.")
    marked = np.zeros(len(rows), bool)
    if b"#" in text:
        marked = to_numpy(pc.cast(pc.starts_with(take(cells, offsets[:-1]), "#"), pa.uint8()), np.bool_)
    return Block(cells, offsets[1:], characters == 0, marked)


def _require_room(text: bytes, budget: Budget) -> None:
    """One block may be a whole triangle on one line. Its cells are counted only if that could matter."""
    if (_BYTES_PER_LINE + _BYTES_PER_CELL) * len(text) > budget.limit:
        cells, lines = (sum(map(text.count, marks)) for marks in (b",;| \t", b"\r\n"))
        copies = 30 if b'"' in text else 10  # quoted lines may pass through Python's wider strings
        budget.require(copies * len(text) + 24 * cells + _BYTES_PER_LINE * lines, "Reading the text", ADVICE)
