"""Ripser's sparse format: `i j distance` on each line, counting points from 0."""

import numpy as np

from tda_embed.errors import InputError
from tda_embed.input.distances import Distances
from tda_embed.input.files import margins
from tda_embed.input.files.digits import printed_precision
from tda_embed.input.files.table import Table
from tda_embed.input.graphs import Graph


def sparse_matrix(
    table: Table, header: bool | None, absent: str | None, threshold: float | None, rounding: float | None
) -> Distances:
    body = margins.split_heading(table.without_margin(), header)[1]
    for row in np.flatnonzero(body.widths != 3)[:1].tolist():
        margins.refuse_width(body, row, 3, None, ' Each line is "i j distance".')
    values, forms = body.numbers()
    values, forms = values.reshape(-1, 3), forms.reshape(-1, 3)
    valid = ((values == np.floor(values)) & (values >= 0) & (values < 2**31 - 1))[:, :2].all(axis=1)
    for row in np.flatnonzero(~valid)[:1].tolist():
        first, second, _ = body.words(row)
        raise InputError(f"Line {body.lines[row]}: {first} and {second} must be indices of points, from 0.")
    ends = values[:, :2].astype(np.int64)
    # Reading a file that counts from 1 would add a point, and with it a component.
    if ends.min() > 0:
        raise InputError(
            "No line mentions point 0, and indices count from 0. Subtract 1 from each or, if point 0 really "
            'has no edge, add the line "0 0 0".'
        )
    precision = printed_precision(values[:, 2], forms[:, 2]).overridden(rounding)
    return Graph(int(ends.max()) + 1, (ends[:, 0], ends[:, 1], values[:, 2]), absent, threshold, precision)
