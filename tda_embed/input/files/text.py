"""From a file to its lines. xopen decompresses, Beautiful Soup decodes, and Arrow finds the line ends."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import DTypeLike, NDArray
from xopen import xopen

from tda_embed.errors import BudgetError, InputError
from tda_embed.input.files.binary import blaming_the_file
from tda_embed.input.files.formats import STANDARD_INPUT
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.workers import in_threads

Strings = Any  # an Arrow array of strings

ADVICE = "Save it as .npy, which is read a row at a time"
_NOT_TEXT = "The file is not text. Save it as UTF-8 or, if it is binary, name its format with format=."
_BLOCK_BYTES = 2**21
_COPIES = 3  # the lines, the cells and the numbers
_COPIES_TO_DECODE = 8


@contextmanager
def releasing_memory() -> Iterator[None]:
    """Arrow keeps what it has freed for its own later use, which would count against the next step."""
    try:
        yield
    finally:
        pa.default_memory_pool().release_unused()


def read_lines(path: Path, budget: Budget) -> list[Strings]:
    """The lines of the file, in blocks."""
    piped = str(path) == STANDARD_INPUT
    budget.require(0 if piped else _COPIES * path.stat().st_size, "Reading the text", ADVICE)
    blocks, size = [], 0
    with xopen(STANDARD_INPUT if piped else path, "rb", threads=0) as file:
        for block in in_threads(lines_of, _whole_lines(file, budget)):
            blocks.append(block)
            size += block.nbytes
            budget.require(_COPIES * size, "Reading the text", ADVICE)
    return blocks


def _whole_lines(file: BinaryIO, budget: Budget) -> Iterator[bytes]:
    """Blocks of UTF-8, small enough that those under way are a small part of the budget."""
    block_bytes, most = int(np.clip(budget.limit / 500, 2**12, _BLOCK_BYTES)), int(min(budget.limit, 2**33))
    with blaming_the_file("text"):
        while block := file.read(block_bytes) + file.readline(most // _COPIES):
            budget.require(_COPIES * len(block), "Reading the text", ADVICE)
            if block.isascii():
                yield block
                continue
            block += file.read(most // _COPIES_TO_DECODE)
            budget.require(_COPIES_TO_DECODE * len(block), "Decoding the text", ADVICE)
            block, start = _decoded(block).encode(), 0
            while start < len(block):
                stop = block.find(b"\n", start + block_bytes) + 1 or len(block)
                yield block[start:stop]
                start = stop


def _decoded(content: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def lines_of(text: bytes) -> Strings:
    """Read as a table of one column, since its delimiter occurs in no text."""
    if b"\0" in text or b"\1" in text:
        raise InputError(_NOT_TEXT)
    if len(text) >= 2**31 - 1:
        raise BudgetError(f"A line is longer than the limit of 2 GB. {ADVICE}.")
    try:
        table = pa.csv.read_csv(
            pa.py_buffer(text),
            pa.csv.ReadOptions(column_names=["line"], block_size=len(text) + 1, use_threads=False),
            pa.csv.ParseOptions(delimiter="\1", quote_char=False, ignore_empty_lines=False),
            pa.csv.ConvertOptions(column_types={"line": pa.string()}, check_utf8=False),
        )
    except pa.ArrowInvalid as error:
        raise InputError(_NOT_TEXT) from error
    return table["line"].chunk(0) if table["line"].num_chunks == 1 else table["line"].combine_chunks()


def joined_lines(lines: list[str]) -> Strings:
    return lines_of("\n".join([*lines, ""]).encode())


# Arrow's own conversions import pandas, which takes longer than reading most files.
def to_numpy(array: Any, dtype: DTypeLike) -> NDArray[Any]:
    """A view of an Arrow array of numbers of this type, none of them null."""
    offset = array.offset * np.dtype(dtype).itemsize
    return np.frombuffer(array.buffers()[1] or b"", dtype, len(array), offset)


def take(array: Strings, places: NDArray[Any]) -> Strings:
    indices = pa.py_buffer(np.ascontiguousarray(places, np.int64))
    return array.take(pa.Array.from_buffers(pa.int64(), len(places), [None, indices]))
