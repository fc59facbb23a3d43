"""From a file to blocks of cells. xopen decompresses it, Beautiful Soup decodes it, and Arrow splits it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from xopen import xopen

from tda_embed.arrays import Booleans, Floats, Integers
from tda_embed.errors import BudgetError, InputError
from tda_embed.input.formats.binary import ADVICE, blaming_the_file
from tda_embed.runtime.budget import Budget

Strings = Any  # an Arrow array of strings

NUMBER = r"(?i)^[+-]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]+)?|inf|infinity)$"
_SEVERAL_NUMBERS = r"^[-+\d.eE]+(?:[,;|\t ]+[-+\d.eE]+)+$"
_QUOTED_SEPARATOR = "\x1f"
_LONGEST_LINE, _LONGEST_CELL, _COPIES_TO_DECODE = 2**31, 10**5, 8
_SAMPLE_LINES, _SAMPLE_WIDTH = 24, 400


def read_text(path: Path, budget: Budget) -> Iterator[bytes]:
    """Whole lines of UTF-8, in blocks so small that those under way take little of the budget."""
    budget.require(1.5 * path.stat().st_size if path.is_file() else 0, "Reading the text", ADVICE)
    size = int(np.clip(budget.limit / 1000, 2**15, 2**20))
    most = int(np.clip(budget.limit / 4, 0, _LONGEST_LINE)) + 1

    def blocks(file: IO[bytes]) -> Iterator[bytes]:
        while block := file.read(size) + file.readline(most):
            budget.require(4 * len(block), "Reading the text", ADVICE)
            if len(block) >= _LONGEST_LINE:
                raise BudgetError(f"A line is longer than the limit of 2 GB. {ADVICE}.")
            yield block

    with xopen(str(path), "rb", threads=0) as file, blaming_the_file("text"):
        for block in blocks(file):
            if block.isascii():
                yield block
                continue
            from bs4.dammit import UnicodeDammit

            block += file.read(most // 2) + file.readline(most // 2)
            budget.require(_COPIES_TO_DECODE * len(block), "Decoding the text", ADVICE)
            # It goes by a byte-order mark, or else takes the first of these that fits.
            text = UnicodeDammit(block, user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup
            yield from blocks(BytesIO((text or "").encode()))


class Dialect(NamedTuple):
    """A space as the separator stands for any run of spaces and tabs."""

    separator: str
    decimal: str

    @classmethod
    def of(cls, text: bytes, decimal: str | None) -> "Dialect":
        """The one that turns most lines into numbers. `csv.Sniffer` wants equal rows, unlike triangles."""
        lines = pc.ascii_rtrim(_lines(text), "\r\n")
        filled = np.flatnonzero(as_numpy(pc.binary_length(lines)))
        places = filled[np.linspace(0, len(filled) - 1, min(len(filled), _SAMPLE_LINES)).astype(int)]
        text = "\n".join(pc.utf8_slice_codeunits(take(lines, places), 0, _SAMPLE_WIDTH).to_pylist()).encode()
        separators = [each for each in "\t;,|" if each.encode() in text]
        if not re.search(rb"\t-?\d{1,3} \d{3}\b", text):  # where spaces set off thousands
            separators.append(" ")
        # Of two that fit equally well, the first wins. Commas can be both only inside quotes.
        marks = decimal or (".," if b"," in text else ".")
        choices = [cls(each, mark) for mark in marks for each in separators if each != mark or b'"' in text]
        return max(choices, key=lambda dialect: dialect._fit(text))

    def _fit(self, text: bytes) -> tuple[float, int]:
        """A line scores 2 if it is all numbers, and 1 if it has words too, but no numbers run together."""
        cells, bounds, _ = self.split(text)
        is_number = matches(self.with_points(cells), NUMBER)
        is_word = ~is_number & (as_numpy(pc.binary_length(cells)) > 0)
        kinds = [is_number, is_word, is_word & matches(cells, _SEVERAL_NUMBERS)]
        has_numbers, has_words, run_together = np.logical_or.reduceat(kinds, bounds[:-1], axis=1)
        score = np.sum((2 - has_words) * (has_numbers & ~run_together))
        # A space yields to any other separator that fits nearly as well: it may be part of "site 3".
        return score * (0.6 if self.separator == " " else 1), is_number.sum()

    def split(self, text: bytes) -> tuple[Strings, Integers, Integers]:
        """The cells, the bounds of the lines among them, and the first byte of each line's cells, or 0.

        Empty cells at the end of a line are left out, but a blank line keeps one.
        """
        lines = self._unquoted_lines(text) if b'"' in text else _lines(text)
        if self.separator == " ":
            rows = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
        else:
            rows = pc.split_pattern(pc.ascii_rtrim(lines, f"{self.separator} \t\r\n"), self.separator)
        padded = any(gap in text for gap in {b" ", b"\t"} - {self.separator.encode()})
        cells = pc.ascii_trim_whitespace(rows.values) if padded else rows.values
        offsets, bounds = np.frombuffer(cells.buffers()[1], np.int32, len(cells) + 1), as_numpy(rows.offsets)
        lengths = np.diff(starts := offsets[bounds])
        if lengths.max() > _LONGEST_CELL and np.diff(offsets).max() > _LONGEST_CELL:
            raise InputError(f"A cell has over {_LONGEST_CELL:,} characters, so this is no table of numbers.")
        initials = np.frombuffer(cells.buffers()[2] or b"\0", np.uint8).take(starts[:-1], mode="clip")
        return cells, bounds, initials * (lengths > 0)

    def _unquoted_lines(self, text: bytes) -> Strings:
        """With a stand-in for each separator inside quotes. Broken quotes stay, and so make no number."""
        ends, least = (r" \t", "+") if self.separator == " " else (self.separator, "*")
        plain = f'(?:"[^"{ends}]{least}"|[^"{ends}]*)'
        if matches(lines := _lines(text), f"^{plain}(?:[{ends}]{plain})*\r?\n?$").all():  # far quicker
            return pc.replace_substring(lines, '"', "")
        in_quotes = rf'"(?<![^{ends}\s]")((?:[^"\r\n]++|"")*+)"(?![^{ends}\s])'
        parts = re.split(in_quotes, text.decode())
        cells = (cell.replace(self.separator, _QUOTED_SEPARATOR).replace('""', '"') for cell in parts[1::2])
        parts[1::2] = [cell or _QUOTED_SEPARATOR * (self.separator == " ") for cell in cells]
        return _lines("".join(parts).encode())

    def words(self, cells: Strings) -> list[str]:
        """The cells as the user wrote them."""
        written = pc.replace_substring(cells, _QUOTED_SEPARATOR, self.separator)
        return list(pc.utf8_trim_whitespace(written).to_pylist())

    def with_points(self, cells: Strings) -> Strings:
        """With a point as the decimal mark. Beside decimal commas a point groups digits, and is refused."""
        if self.decimal == ".":
            return cells
        mark = _QUOTED_SEPARATOR if self.separator == "," else ","
        _, offsets, characters = cells.buffers()
        swapped = bytes(characters or b"").translate(bytes.maketrans(f"{mark}.".encode(), b".'"))
        return pa.StringArray.from_buffers(len(cells), offsets, pa.py_buffer(swapped), offset=cells.offset)

    def numbers(self, cells: Strings, strict: bool = False) -> Floats:
        """NaN for each cell that is not a number and, if `strict`, for one that overflows to inf."""
        cells = self.with_points(cells)
        try:  # Arrow converts all cells or none
            pc.cast(cells[:1], pa.float64())  # it fails slowly on many words, so try one first
            values = as_numpy(pc.cast(cells, pa.float64()))
        except pa.ArrowInvalid:
            values, places = np.full(len(cells), np.nan), np.flatnonzero(matches(cells, NUMBER))
            values[places] = as_numpy(pc.cast(take(cells, places), pa.float64()))
        if strict and len(infinite := np.flatnonzero(np.isinf(values))):
            values = values.copy()
            values[infinite[~matches(take(cells, infinite), "(?i)inf")]] = np.nan
        return values


def _lines(text: bytes) -> Strings:
    """A view of the lines, each with its line end."""
    if b"\0" in text:
        raise InputError("The file is not text. Save it as UTF-8 or, if it is binary, name it with format=.")
    codes = np.frombuffer(text, np.uint8)
    is_end = codes[:-1] == ord("\n")
    if b"\r" in text:
        is_end |= (codes[:-1] == ord("\r")) & (codes[1:] != ord("\n"))
    offsets = np.concatenate([[0], np.flatnonzero(is_end) + 1, [len(text)]], dtype=np.int32)
    return pa.StringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(text))


@contextmanager
def releasing_memory() -> Iterator[None]:
    """Arrow keeps what it has freed for its own later use, which would count against the next step."""
    try:
        yield
    finally:
        pa.default_memory_pool().release_unused()


# Arrow's own conversions, to numpy and from it, import pandas. That takes longer than reading most files.
def as_numpy(numbers: Any) -> NDArray[Any]:
    return np.from_dlpack(numbers)


def take(cells: Strings, places: Integers) -> Strings:
    indices = pa.py_buffer(np.ascontiguousarray(places, np.int64))
    return cells.take(pa.Array.from_buffers(pa.int64(), len(places), [None, indices]))


def matches(cells: Strings, pattern: str) -> Booleans:
    return as_numpy(pc.cast(pc.match_substring_regex(cells, pattern), pa.uint8())).view(bool)
