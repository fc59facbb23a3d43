"""Which layout a text file has. Everything that needs Arrow is imported from here."""

from pathlib import Path

from tda_embed.input.columns import Columns
from tda_embed.input.distances import Distances
from tda_embed.input.files import off
from tda_embed.input.files.clouds import text_points
from tda_embed.input.files.edges import looks_like_named_pairs, pairs_matrix
from tda_embed.input.files.margins import Stated
from tda_embed.input.files.matrices import text_matrix
from tda_embed.input.files.phylip import looks_like_phylip, phylip_matrix
from tda_embed.input.files.table import Table
from tda_embed.input.files.text import read_lines, releasing_memory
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
    lines = read_lines(path, budget)
    table = Table.of(lines, stated.decimal, budget)
    if format == "phylip" or (format is None and looks_like_phylip(table)):
        return phylip_matrix(table, lines, stated)
    if format == "sparse" or (format is None and looks_like_named_pairs(table)):
        return pairs_matrix(table, stated, absent, threshold)
    return text_matrix(table, format, stated)


@releasing_memory()
def points_in_text(
    path: Path, format: str | None, stated: Stated, columns: Columns | None, budget: Budget
) -> Points:
    lines = read_lines(path, budget)
    if format == "off" or (format is None and off.looks_like_off(lines)):
        lines = off.without_comments(lines)
        body = off.vertices(Table.of(lines, stated.decimal, budget))
        every = range(body.widths[0])
        return text_points(body, stated._replace(header=False, label_column=False), columns or every)
    return text_points(Table.of(lines, stated.decimal, budget), stated, columns)
