"""From a file to its lines. xopen decompresses it, and Beautiful Soup decodes it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray
from xopen import xopen

from tda_embed.errors import BudgetError, InputError
from tda_embed.input.files.binary import blaming_the_file
from tda_embed.input.files.formats import STANDARD_INPUT
from tda_embed.runtime.budget import Budget

Strings = Any  # an Arrow array of strings

ADVICE = "Save it as .npy, which is read a row at a time"
_BLOCK_BYTES = (2**15, 2**20)
_LONGEST_READ = 2**33
_COPIES, _COPIES_TO_DECODE = 1.5, 8


@contextmanager
def releasing_memory() -> Iterator[None]:
    """Arrow keeps what it has freed for its own later use, which would count against the next step."""
    try:
        yield
    finally:
        pa.default_memory_pool().release_unused()


def read_text(path: Path, budget: Budget) -> Iterator[bytes]:
    """Whole lines of UTF-8, in blocks so small that those under way take little of the budget."""
    piped = str(path) == STANDARD_INPUT
    budget.require(0 if piped else _COPIES * path.stat().st_size, "Reading the text", ADVICE)
    size, most = (
        int(np.clip(budget.limit / 1000, *_BLOCK_BYTES)),
        int(np.clip(budget.limit, 1, _LONGEST_READ)),
    )
    with xopen(STANDARD_INPUT if piped else path, "rb", threads=0) as file, blaming_the_file("text"):
        while block := file.read(size) + file.readline(most // 4 + 1):
            budget.require(4 * len(block), "Reading the text", ADVICE)
            if block.isascii():
                yield block
                continue
            block += file.read(most // _COPIES_TO_DECODE) + file.readline(most // _COPIES_TO_DECODE)
            budget.require(_COPIES_TO_DECODE * len(block), "Decoding the text", ADVICE)
            block, start = _decoded(block).encode(), 0
            while start < len(block):
                stop = block.find(b"\n", start + size) + 1 or len(block)
                yield block[start:stop]
                start = stop


def _decoded(content: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    # It goes by a byte-order mark, or else takes the first of these that fits.
    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup or ""


def lines_of(text: bytes) -> Strings:
    """A view of the lines, each with its line end."""
    if b"\0" in text:
        raise InputError(
            "The file is not text. Save it as UTF-8 or, if it is binary, name its format with format=."
        )
    if len(text) >= 2**31:
        raise BudgetError(f"A line is longer than the limit of 2 GB. {ADVICE}.")
    codes = np.frombuffer(text, np.uint8)
    is_end = codes[:-1] == ord("\n")
    if b"\r" in text:
        is_end |= (codes[:-1] == ord("\r")) & (codes[1:] != ord("\n"))
    ends = np.flatnonzero(is_end) + 1
    offsets = np.concatenate([[0], ends, [len(text)]], dtype=np.int32)
    return pa.StringArray.from_buffers(len(ends) + 1, pa.py_buffer(offsets), pa.py_buffer(text))


# Arrow's own conversions import pandas, which takes longer than reading most files.
def to_numpy(array: Any, dtype: DTypeLike) -> NDArray[Any]:
    """A view of an Arrow array of numbers of this type, none of them null."""
    offset = array.offset * np.dtype(dtype).itemsize
    return np.frombuffer(array.buffers()[1] or b"", dtype, len(array), offset)


def take(array: Strings, places: NDArray[Any]) -> Strings:
    indices = pa.py_buffer(np.ascontiguousarray(places, np.int64))
    return array.take(pa.Array.from_buffers(pa.int64(), len(places), [None, indices]))
