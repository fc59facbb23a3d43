"""Points in text, one per line."""

from itertools import groupby

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.errors import InputError
from tda_embed.input import columns as choice
from tda_embed.input.files import margins
from tda_embed.input.files.cloud_header import without_header
from tda_embed.input.files.digits import coordinate_precision
from tda_embed.input.files.table import Table
from tda_embed.input.points import Points

_LABEL_NAMES = frozenset({"id", "index", "label", "name", "unnamed: 0", "#"})
_SUMMARY_NAMES = frozenset({"total", "grand total", "sum", "mean", "average", "all"})


def text_points(table: Table, stated: margins.Stated, columns: choice.Columns | None) -> Points:
    table.require_words(10 * int(table.widths.max()))  # several rows are looked at as text
    header, body = without_header(table.without_margin(), stated.header, columns)
    width = max(int(np.bincount(body.sampled().widths).argmax()), len(header or ()))
    if header is not None and len(header) < width - 1:
        raise InputError(
            f"The header has {len(header)} names, and most rows from line {body.lines[0]} on have {width} "
            "values. Look for a missing name or an extra value."
        )
    labelled = stated.label_column
    if header is not None and len(header) == width - 1:  # as R writes a table
        if labelled is None and columns is None:
            _require_row_names(body)
        header = [*header, str(width - 1)] if labelled is False else ["", *header]
    names = header or [str(place) for place in range(width)]

    worded = _columns_of_words(body, width)
    if labelled is None:
        labelled = 0 in worded or names[0] == "" or (width > 2 and names[0].lower() in _LABEL_NAMES)
    if columns is not None:
        places = choice.places_of(columns, names)
        labelled = labelled and 0 not in places
    else:
        worded -= {0} if stated.label_column is False else set()
        places = [place for place in range(int(labelled), width) if place not in worded]
        for place in worded - ({0} if stated.label_column or names[0].lower() in _LABEL_NAMES else set()):
            choice.refuse_measurements(body.sampled().column(place), names, place)
    labels = body.column() if labelled else None
    for row in (0, -1):
        if labels and labels[row].lower() in _SUMMARY_NAMES:
            raise InputError(
                f"Line {body.lines[row]} ({labels[row]!r}) looks like a summary, not a point. Remove it."
            )

    _require_cells(body, names, places, labels)
    values = _numbers(body, places, labels)
    if columns is None:
        places, values = choice.without_identifiers(values, names, places, stated.label_column is False)
    if labels is None and 0 not in places and header and choice.names_the_rows(names[0]):
        labels = body.column()
    others = sorted(set(range(width)) - set(places))
    body.require_words(len(body) * len(others))
    kept = {place: labels if labels and place == 0 else body.column(place) for place in others}
    return Points(
        values,
        labels,
        stated.rounding,
        precision=coordinate_precision(body, places, values, bool(stated.decimal)),
        columns=[names[place] for place in places] if header or others else None,
        annotations=choice.by_name(kept, names),
    )


def _require_row_names(body: Table) -> None:
    if not (margins.holds_words(body) or margins.counts_up(body.grid(1)[:, 0])):
        raise InputError(
            f"From line {body.lines[0]} the first column has no name, so it may name the points or be a "
            "coordinate. Pass label_column=True or label_column=False."
        )


def _columns_of_words(body: Table, width: int) -> set[int]:
    """A column that mixes words with fractions is a measurement with gaps, and is refused as such."""
    values = body.sampled().grid(width)
    doubtful = np.flatnonzero(2 * np.isnan(values).sum(axis=0) > len(values)).tolist()
    return {
        place
        for place in doubtful
        if margins.holds_words(body, place) and (place == 0 or not margins.has_fractions(values[:, place]))
    }


def _require_cells(body: Table, names: list[str], places: list[int], labels: list[str] | None) -> None:
    """A row may end early only where the rest is annotation."""
    if not places:
        raise InputError(choice.NO_COORDINATES)
    if body.widths.max() <= max(places):
        raise InputError(
            f"The header names {len(names)} columns, and {names[max(places)][:40]!r} has no values. "
            "Choose the coordinates with columns=."
        )
    for row in np.flatnonzero((body.widths <= max(places)) | (body.widths > len(names)))[:1].tolist():
        margins.refuse_width(body, row, len(names), labels)


def _numbers(body: Table, places: list[int], labels: list[str] | None) -> Floats:
    """Neighbouring columns are converted together."""
    parts = []
    for _, pairs in groupby(enumerate(places), lambda pair: pair[1] - pair[0]):
        run = [place for _, place in pairs]
        cells = body.without_first(run[0]) if run[0] else body
        cells = cells.first_cells(len(run)) if cells.widths.max() > len(run) else cells
        parts.append(cells.numbers(labels).reshape(len(body), len(run)))
    return parts[0] if len(parts) == 1 else np.hstack(parts)
