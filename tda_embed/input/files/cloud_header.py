"""The header of a table of points. Its names may be numbers, and must never pass for a point."""

import numpy as np

from tda_embed.arrays import Booleans, Floats
from tda_embed.input.columns import Columns, names_the_rows
from tda_embed.input.files import margins
from tda_embed.input.files.table import MISSING, Table

_FEWEST_TO_COMPARE = 8


def without_header(
    table: Table, header: bool | None, columns: Columns | None
) -> tuple[list[str] | None, Table]:
    """The names of the columns, if there are any, and the rows of points."""
    if header is not False and _counts_the_rows(table) and table.widths[0] < table.widths[-1]:
        table = table[1:]
    heading, body = margins.split_heading(table, header)
    width, above = int(body.widths[0]), heading.words(-1) if len(heading) else []
    if _spans(above, width, body):
        return above, body
    if header is not False and len(body) > 1:
        if (header and len(above) < width) or _has_the_chosen_names(body, columns) or _is_plainly_names(body):
            return body.words(0), body[1:]
        if _may_be_names(body):
            return (body.words(0), body[1:]) if header else margins.ask_header(body, "a point")
    # numpy writes its header as a comment. It names the columns if it has a word for each.
    commented = len(table.comment) == width > 1 and header is not False
    return list(table.comment) if commented else None, body


def _spans(words: list[str], width: int, body: Table) -> bool:
    """As opposed to a title. R leaves out the name of the first column."""
    return len(words) >= max(width - 1, min(width, 2)) and (
        body.dialect.separator != " " or len(words) <= width
    )


def _counts_the_rows(table: Table) -> bool:
    """As in "24 3" above 24 points. In an XYZ file, a line of comment follows."""
    words = table.words(0)
    numbers = len(words) <= 3 and all(word.isdecimal() and len(word) < 12 for word in words)
    return (
        numbers and len(table) > 3 and int(words[0]) in range(len(table) - 1 - (len(words) == 1), len(table))
    )


def _has_the_chosen_names(body: Table, columns: Columns | None) -> bool:
    """Names such as 2019 and 2020 settle it. Names such as 0 and 1 may be meant as positions."""
    names, words = {*map(str, columns)} if isinstance(columns, list | tuple) else set(), body.words(0)
    return names <= {*words} and not names <= {*map(str, range(len(words)))}


def _is_plainly_names(body: Table) -> bool:
    """What pandas writes: a corner cell above the labels, or the names 0, 1, 2 above fractions."""
    words, values, below = body.words(0), body.values(0), body[1:].sampled()
    labelled = margins.holds_words(below) or margins.are_identifiers(below.grid(1)[:, 0])
    if labelled and names_the_rows(words[0]) and len(words) > 1:
        return margins.has_empty_corner(body) or margins.are_identifiers(values[1:])
    names = words[int(np.isnan(values[0])) :]
    if len(names) < 3 or names != [str(place) for place in range(len(names))]:
        return False
    return not any(word.lstrip("-").isdecimal() for word in below.words_at(below.places()))


def _may_be_names(body: Table) -> bool:
    """Whether the first row is unlike those below, in a way that years, wavelengths or counts would be."""
    sample = body[1:].sampled()
    below = sample.grid(int(body.widths[0]))
    numeric = 2 * np.isfinite(below).sum(axis=0) > len(below)
    words, first, below = np.array(body.words(0), object)[numeric], body.values(0)[numeric], below[:, numeric]
    if not np.isfinite(first).all():
        return any(word.lower() not in MISSING for word in words[np.isnan(first)])
    if not len(first):
        return False
    fractions, bare = margins.has_fractions(below), all(word.isdecimal() for word in words)
    if _counts_the_rows(body) and (fractions or first[-1] == len(first)):
        return True
    if bare and len(first) > 1 and margins.are_identifiers(first):
        consecutive = _is_consecutive(first) and not _is_consecutive(below[0])
        if consecutive or (fractions and first.min() > 0) or (_are_years(first) and not _are_years(below[0])):
            return True
    if len(below) >= _FEWEST_TO_COMPARE and (first[1:] > first[:-1]).all():
        # A first point such as 0.0, 1.0 is short too, but keeps its decimal mark.
        if (bare or margins.has_fractions(first)) and _is_shortest(list(words), sample, numeric):
            return True
        if not numeric[0] and not _has_digit(body.words(0)[0]) and all(map(_has_digit, sample.column())):
            return True
    if len(first) > 5 and _is_monotonic(first) and not any(map(_is_monotonic, below)):
        return True
    finite = np.isfinite(below)
    low, high = (
        below.min(axis=0, where=finite, initial=1e300),
        below.max(axis=0, where=finite, initial=-1e300),
    )
    outside = (first > high + (high - low)) | (first < low - (high - low))
    return len(below) >= _FEWEST_TO_COMPARE and bool(outside.all())


def _is_shortest(words: list[str], sample: Table, numeric: Booleans) -> bool:
    """Whether each of these numbers has far fewer decimals than any in the sample."""

    def decimals(word: str) -> int:
        return len(word.partition(sample.dialect.decimal)[2])

    others = (word for place in np.flatnonzero(numeric)[:4] for word in sample.column(place))
    return max(map(decimals, words)) + 2 <= min(map(decimals, others))


def _has_digit(word: str) -> bool:
    return any(character.isdecimal() for character in word)


def _are_years(values: Floats) -> bool:
    return bool(((values >= 1900) & (values <= 2100)).all())


def _is_consecutive(values: Floats) -> bool:
    return bool((values[1:] == values[:-1] + 1).all())


def _is_monotonic(values: Floats) -> bool:
    return bool((values[1:] > values[:-1]).all() or (values[1:] < values[:-1]).all())
