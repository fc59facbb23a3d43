"""Which layout a text file has. Everything that needs Arrow is imported from here."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from tda_embed.input.columns import Columns
from tda_embed.input.distances import Distances
from tda_embed.input.files import off
from tda_embed.input.files.clouds import text_points
from tda_embed.input.files.edges import looks_like_named_pairs, pairs_matrix
from tda_embed.input.files.margins import Stated
from tda_embed.input.files.matrices import text_matrix
from tda_embed.input.files.phylip import looks_like_phylip, may_be_phylip, phylip_matrix
from tda_embed.input.files.table import Table
from tda_embed.input.files.text import ADVICE, read_text, releasing_memory
from tda_embed.input.points import Points
from tda_embed.runtime.budget import Budget

__all__ = ["Stated", "distances_in_text", "points_in_text"]


@releasing_memory()
def distances_in_text(
    path: Path,
    format: str | None,
    stated: Stated,
    absent: str | None,
    threshold: float | None,
    budget: Budget,
) -> Distances:
    start, text = _opened(path, budget)
    kept: list[bytes] = []
    if may_be_phylip(start):  # its names may have to be cut out by their width
        for block in text:
            budget.require(len(block), "Reading the text", ADVICE)
            kept.append(block)
            budget = budget.less(len(block))
    table = Table.of(kept or text, stated.decimal, budget)
    if format == "phylip" or (format is None and looks_like_phylip(table)):
        return phylip_matrix(table, kept, stated)
    if format == "sparse" or (format is None and looks_like_named_pairs(table)):
        return pairs_matrix(table, stated, absent, threshold)
    return text_matrix(table, format, stated)


@releasing_memory()
def points_in_text(
    path: Path, format: str | None, stated: Stated, columns: Columns | None, budget: Budget
) -> Points:
    start, text = _opened(path, budget)
    if format == "off" or (format is None and off.looks_like_off(start)):
        body = off.vertices(Table.of(map(off.without_comments, text), stated.decimal, budget))
        every = range(body.widths[0])
        return text_points(body, stated._replace(header=False, label_column=False), columns or every)
    return text_points(Table.of(text, stated.decimal, budget), stated, columns)


def _opened(path: Path, budget: Budget) -> tuple[bytes, Iterator[bytes]]:
    """The first block, and all of them. A pipe can be read only once."""
    text = read_text(path, budget)
    start = next(text, b"")
    return start, chain([start], text)
