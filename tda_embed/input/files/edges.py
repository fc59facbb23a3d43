"""One pair per line: Ripser's `i j distance`, counting from 0, or two names and a distance."""

from math import inf

import numpy as np

from tda_embed.arrays import Integers
from tda_embed.errors import InputError
from tda_embed.input.distances import Distances
from tda_embed.input.files import margins
from tda_embed.input.files.digits import distance_precision
from tda_embed.input.files.table import Table
from tda_embed.input.graphs import ABSENT_CHOICES, Graph


def looks_like_named_pairs(table: Table) -> bool:
    sample = table.sampled()[1:]  # the first line may be a header
    if not len(sample) or sample.widths[-1] != 3 or np.isnan(sample.values(-1)[2]):
        return False
    sample = sample[sample.widths == 3]
    return margins.holds_words(sample, 0) and margins.holds_words(sample, 1)


def pairs_matrix(
    table: Table, stated: margins.Stated, absent: str | None, threshold: float | None
) -> Distances:
    heading, body = margins.split_heading(table.without_margin(), stated.header)
    unnamed = len(body) > 1 and body.words(0)[:2] == ["", ""]  # the header that pandas gives a stacked matrix
    body = body[1:] if unnamed or (stated.header and not len(heading)) else body
    margins.require_width(body, 3, advice=' Each line is "i j distance".')
    named = stated.label_column
    if named is None:
        named = margins.holds_words(body, 0) or margins.holds_words(body, 1)
    ends, labels = _named_ends(body) if named else (_numbered_ends(body), None)
    distances = body.without_first(2)
    lengths, size = distances.numbers(), int(ends.max()) + 1
    precision = distance_precision(distances, lengths, bool(stated.decimal)).overridden(stated.rounding)
    with body.budget.in_force():
        if not named or absent is not None or threshold is not None:
            return Graph(size, (ends[:, 0], ends[:, 1], lengths), absent, threshold, precision, labels)
        graph = Graph(size, (ends[:, 0], ends[:, 1], lengths), "beyond", None, precision, labels)
    apart = np.sort(ends[ends[:, 0] != ends[:, 1]], axis=1)
    if missing := size * (size - 1) // 2 - len(np.unique(apart[:, 0] * size + apart[:, 1])):
        raise InputError(f"{missing:,} pairs of the {size:,} points have no line. Pass {ABSENT_CHOICES}.")
    graph.cutoff = inf  # no pair is unknown
    return graph


def _named_ends(body: Table) -> tuple[Integers, list[str]]:
    body.require_words(3 * len(body))
    first, second = body.column(0), body.column(1)
    if "" in first or "" in second:
        raise InputError(f"Line {body.lines[(first + second).index('') % len(body)]}: a name is missing.")
    # The name that the first two lines share is the matrix's first point.
    pairs = zip(first, second, strict=True) if first[:1] == first[1:2] else zip(second, first, strict=True)
    places: dict[str, int] = {}
    ends = np.fromiter((places.setdefault(name, len(places)) for pair in pairs for name in pair), np.int64)
    return ends.reshape(-1, 2), list(places)


def _numbered_ends(body: Table) -> Integers:
    values = body.first_cells(2).numbers().reshape(-1, 2)
    valid = ((values == np.floor(values)) & (values >= 0) & (values < 2**31 - 1)).all(axis=1)
    named = "If they are names, pass label_column=True."
    for row in np.flatnonzero(~valid)[:1].tolist():
        first, second, _ = (word[:40] for word in body.words(row))
        raise InputError(f"Line {body.lines[row]}: {first} and {second} must be indices, from 0. {named}")
    # Reading a file that counts from 1 would add a point, and with it a component.
    if values.min() > 0:
        raise InputError(
            "No line mentions point 0, and indices count from 0. Subtract 1 from each or, if point 0 really "
            f'has no edge, add the line "0 0 0". {named}'
        )
    return values.astype(np.int64)
