"""Which separator and decimal mark a text file uses, and the cells and numbers that follow from them."""

import csv
import re
from itertools import pairwise
from math import nan
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tda_embed.arrays import Floats
from tda_embed.errors import InputError
from tda_embed.input.files.text import Strings, lines_of, take, to_numpy

NUMBER = re.compile(r"(?i)^[+-]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]+)?|inf|infinity)$")
_SEVERAL_NUMBERS = re.compile(r"[-+\d.eE]+(?:[,;|\t ]+[-+\d.eE]+)+")
_SPACED_THOUSANDS = re.compile(r"\t-?\d{1,3} \d{3}\b")
_QUOTED_SEPARATOR = "\x1f"
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 24, 400


class Dialect(NamedTuple):
    """A space as the separator stands for any run of spaces and tabs."""

    separator: str
    decimal: str

    def split(self, text: bytes) -> tuple[Any, Strings]:
        """The lines as Arrow lists, without the empty cells at their ends, and all their cells."""
        lines = self._unquoted(lines_of(text)) if b'"' in text else lines_of(text)
        if self.separator == " ":
            rows = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
            return rows, rows.values
        padded = b" " in text or (self.separator != "\t" and b"\t" in text)
        rows = pc.split_pattern(pc.ascii_rtrim(lines, f"{self.separator} \t\r\n"), self.separator)
        return rows, pc.ascii_trim_whitespace(rows.values) if padded else rows.values

    def _unquoted(self, lines: Strings) -> Strings:
        """Quotes around a plain word just go. The others need the csv module."""
        ends, least = (r" \t", "+") if self.separator == " " else (self.separator, "*")
        cell = f'(?:"[^"{ends}]{least}"|[^"{ends}]*)'
        if pc.all(pc.match_substring_regex(lines, f"^{cell}(?:[{ends}]{cell})*\r?\n?$")).as_py():
            return pc.replace_substring(lines, '"', "")
        return lines_of("".join(map(self._unquoted_line, lines.to_pylist())).encode())

    def _unquoted_line(self, line: str) -> str:
        """With a stand-in for each separator inside quotes. Broken quotes stay, and so make no number."""
        start, quote, rest = line.rpartition('"')
        if not quote or rest[:1] not in f"{self.separator} \t\r\n":
            return line
        spaced = self.separator == " "
        start = start.replace("\t", " ").lstrip() if spaced else start
        try:
            (cells,) = csv.reader([f'{start}"'], delimiter=self.separator, skipinitialspace=True, strict=True)
        except csv.Error:
            return line
        cells = [
            cell.replace(self.separator, _QUOTED_SEPARATOR) or _QUOTED_SEPARATOR * spaced for cell in cells
        ]
        return self.separator.join(cells) + rest

    def words(self, cells: Strings) -> list[str]:
        """The cells as the user wrote them."""
        words: list[str] = pc.utf8_trim_whitespace(
            pc.replace_substring(cells, _QUOTED_SEPARATOR, self.separator)
        ).to_pylist()
        return words

    def with_points(self, cells: Strings) -> Strings:
        """With a point as the decimal mark. Beside decimal commas a point groups digits, and is refused."""
        if self.decimal == ".":
            return cells
        mark = _QUOTED_SEPARATOR if self.separator == "," else ","
        _, offsets, characters = cells.buffers()
        swapped = bytes(characters or b"").translate(bytes.maketrans(f"{mark}.".encode(), b".'"))
        return pa.StringArray.from_buffers(len(cells), offsets, pa.py_buffer(swapped), offset=cells.offset)

    def numbers(self, cells: Strings) -> Floats:
        """Raises `pyarrow.ArrowInvalid` if a cell is not a number."""
        return to_numpy(pc.cast(self.with_points(cells), pa.float64()), np.float64)

    def numbers_among(self, cells: Strings) -> Floats:
        """NaN for each cell that is not a number."""
        matches = pc.match_substring_regex(self.with_points(cells), NUMBER.pattern)
        places = np.flatnonzero(to_numpy(pc.cast(matches, pa.uint8()), np.uint8))
        values = np.full(len(cells), nan)
        values[places] = self.numbers(take(cells, places))
        return values


# Of two that fit equally well, the first wins. Commas can be both only inside quotes.
_DIALECTS = [Dialect(separator, decimal) for decimal in ".," for separator in "\t;,| "]


def find_dialect(block: Strings, decimal: str | None) -> Dialect:
    """The one that turns most lines into numbers. `csv.Sniffer` wants equal rows, which triangles lack."""
    if decimal not in (None, ".", ","):
        raise InputError(f"decimal must be '.' or ',', not {decimal!r}.")
    filled = np.flatnonzero(to_numpy(pc.binary_length(pc.ascii_rtrim_whitespace(block)), np.int32) > 0)
    places = filled[np.unique(np.linspace(0, len(filled) - 1, min(len(filled), _SAMPLE_LINES)).astype(int))]
    lines = pc.utf8_slice_codeunits(take(block, places), 0, _SAMPLE_CHARACTERS).to_pylist()
    text = "\n".join(line.rstrip("\r\n") for line in lines)
    candidates = [
        dialect
        for dialect in _DIALECTS
        if decimal in (None, dialect.decimal)
        and (dialect.separator in text if dialect.separator != " " else not _SPACED_THOUSANDS.search(text))
        and (dialect.decimal == "." or decimal == "," or "," in text)
        and (dialect != (",", ",") or '"' in text)
    ]

    def rank(dialect: Dialect) -> tuple[float, int]:
        """A space yields to any other separator that fits nearly as well: it may be part of "site 3"."""
        fit, numbers = _fit(dialect, text.encode())
        return fit * (0.6 if dialect.separator == " " else 1), numbers

    return max(candidates, key=rank, default=Dialect(" ", decimal or "."))


def _fit(dialect: Dialect, text: bytes) -> tuple[int, int]:
    """A line scores 2 if it is all numbers, and 1 if it also has words that are not numbers run together."""
    rows, cells = dialect.split(text)
    offsets, texts = rows.offsets.to_pylist(), dialect.with_points(cells).to_pylist()
    written, score, total = cells.to_pylist(), 0, 0
    for start, stop in pairwise(offsets):
        filled = [place for place in range(start, stop) if texts[place]]
        words = [written[place] for place in filled if not NUMBER.match(texts[place])]
        if len(words) < len(filled) and not any(map(_SEVERAL_NUMBERS.fullmatch, words)):
            score += 1 if words else 2
        total += len(filled) - len(words)
    return score, total
