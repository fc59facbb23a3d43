"""Which separator and decimal mark a text file uses."""

import numpy as np

from tda_embed.errors import InputError
from tda_embed.input.files.scanner import INFINITE, WORD, Cells, Dialect, scan, unpacked

# Of two that fit equally well, the first wins. Commas can be both only inside quotes.
_DIALECTS = [Dialect(separator, decimal) for decimal in ".," for separator in ",;\t |"]
_SAMPLE_BYTES = 2**13


def find_dialect(text: bytes, decimal: str | None) -> Dialect:
    """The one that turns most lines into numbers. `csv.Sniffer` wants equal rows, which triangles lack."""
    if decimal not in (None, ".", ","):
        raise InputError(f"decimal must be '.' or ',', not {decimal!r}.")
    places = {0, len(text) // 2, max(0, len(text) - _SAMPLE_BYTES)} if len(text) > _SAMPLE_BYTES else {0}
    sample = b"".join(
        text[text.rfind(b"\n", 0, at) + 1 : text.index(b"\n", min(at + _SAMPLE_BYTES, len(text) - 1)) + 1]
        for at in places
    )
    candidates = [
        dialect
        for dialect in _DIALECTS
        if decimal in (None, dialect.decimal)
        and (dialect.separator == " " or dialect.separator.encode() in sample)
        and (dialect.decimal == "." or decimal == "," or b"," in sample)
        and (dialect != (",", ",") or b'"' in sample)
    ]

    def rank(dialect: Dialect) -> tuple[int, bool, int]:
        """A space yields to any other separator that fits as many lines: it may be part of "site 3"."""
        lines, numbers = _fit(scan(sample, 0, len(sample), dialect))
        return lines, lines > 0 and dialect.separator != " ", numbers

    return max(candidates, key=rank)


def _fit(cells: Cells) -> tuple[int, int]:
    """A line scores 2 if it is all numbers, and 1 if it is a label and then numbers."""
    starts = np.concatenate([[0], cells.line_ends[:-1]])
    starts = starts[starts < cells.line_ends]
    if len(starts) == 0:
        return 0, 0
    is_word = cells.forms == WORD
    words = np.add.reduceat(is_word, starts)
    numbers = np.add.reduceat(cells.forms >= INFINITE, starts)
    regular = (numbers > 0) & (words == is_word[starts])
    return int((regular * (2 - words)).sum()), int(numbers.sum())


def check_grouping(text: bytes, dialect: Dialect, cells: Cells) -> None:
    """Refuse a file in which every mark could as well separate thousands, as in 1,234."""
    if dialect.decimal == "." and dialect.separator != ";":
        return
    for forms in (cells.forms[:_SAMPLE_BYTES], cells.forms):  # the first few nearly always settle it
        digits, _, places = unpacked(np.unique(forms[forms > INFINITE]))
        grouped = (places == -3) & (digits >= 4) & (digits <= 6)
        short = (places == 0) & (digits <= 3)
        if not (grouped | short).all():
            return
    # Points are the usual decimal mark, and are doubted only next to numbers that have none.
    if grouped.any() and (dialect.decimal == "," or (short & (digits > 0)).any()):
        offset = cells.offsets[np.argmax((cells.forms > INFINITE) & (unpacked(cells.forms)[2] == -3))]
        end = text.index(dialect.decimal.encode(), offset) + 4
        line, number = text.count(b"\n", 0, offset) + 1, text[offset:end].decode().lstrip('"')
        raise InputError(
            f"Line {line}: in {number}, the mark may be a decimal mark or a thousands separator. Pass "
            f"decimal={dialect.decimal!r} for the first, or save the file without thousands separators."
        )
