"""Which columns of a table are coordinates. An id taken for one would stretch a circle into a helix."""

import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from tda_embed.errors import InputError

Columns = Sequence[str | int]

NO_COORDINATES = "No column holds coordinates. Choose them with columns=."
_INDEX_NAME = re.compile(r"|#|index|idx|label|name|frame|subject|unnamed: \d+|level_\d+", re.IGNORECASE)
_ID_NAME = re.compile(r"(?i:(.*[\W_])?id|id[\W_].*)|.*[a-z](ID|Id)")
# Whatever their values, and then only above whole or sorted numbers.
_CLOCK_NAME = re.compile(r"(time|timestamp|date)([\W_].*)?|sample([\W_]?name)?", re.IGNORECASE)
_COUNTER_NAME = re.compile(
    r"(.*[\W_])?(index|idx|label|frame|subject|patient|participant|sample|class|cluster|group|batch|trial|step"
    r"|time|year|no|nr|number)([\W_].*)?|.*id",
    re.IGNORECASE,
)
_AXIS_NAME = re.compile(r"[xyzw]", re.IGNORECASE)
_GENERIC_NAME = re.compile(r"(V|X|Var|Column ?)?\d+")
# A number with a unit, a currency sign, thousands separators, a typeset minus or Fortran's exponent.
_MEASUREMENT = re.compile(r"[-+−–(<>$€£\s]*\d[\d.,'’\s]*([deDE][-+−]?\d+)?([^\d\s_]{0,4}|\s[^\d\s].*)")
_FRACTION = re.compile(r"(?<![\w:.])\d+\.\d")
_FEWEST_ROWS, _FEWEST_FOR_A_TREND, _PROBED_ROWS = 4, 8, 64


def names_the_rows(name: str) -> bool:
    """Whether a column of this name holds identifiers, if it is the first or has only whole numbers."""
    return bool(_INDEX_NAME.fullmatch(name) or _ID_NAME.fullmatch(name))


def places_of(columns: Columns, names: Sequence[str]) -> list[int]:
    """The places of the columns that the user chose: by name if all are names, and else from 0."""
    if isinstance(columns, str) or not isinstance(columns, Iterable) or not (wanted := list(columns)):
        raise InputError(f"columns must be a list of names or of positions from 0, not {columns!r}.")
    texts = [str(each) for each in wanted]
    by_name = set(texts) <= set(names)
    places = []
    for each, text in zip(wanted, texts, strict=True):
        position = text.isdecimal() and len(text) < 10 and isinstance(each, Integral | str) and not by_name
        if position and int(text) < len(names):
            places.append(int(text))
        elif names.count(text) == 1:
            places.append(names.index(text))
        else:
            problem = "Several columns are called" if text in names else "There is no column"
            raise InputError(f"{problem} {each!r}. The columns are {listed(names)}.")
    if len(set(places)) < len(places):
        raise InputError("columns lists a column twice.")
    return places


def listed(names: Sequence[str]) -> str:
    shown = [name[:40] or '""' for name in names]
    return ", ".join(shown if len(shown) <= 8 else [*shown[:6], "…", shown[-1]])


def by_name(columns: Mapping[int, Any], names: Sequence[str]) -> dict[str, Any]:
    """Annotations, under their position where they have no name of their own."""
    return {
        names[place] if names[place] and names.count(names[place]) == 1 else f"column {place}": values
        for place, values in columns.items()
    }


def refuse_measurements(words: Sequence[str], names: Sequence[str], place: int) -> None:
    """Text such as "1.5 mm" is a coordinate that would be lost if it were set aside as an annotation."""
    # "3.10.7" is no measurement, and among labels in the first column, nor is "12b".
    found = [word for word in words if len(word) < 60 and word.count(".") < 2 + ("±" in word)]
    found = [word for word in found if _MEASUREMENT.fullmatch(word) or (place > 0 and _FRACTION.search(word))]
    if place == 0:
        found = [word for word in found if re.search(r"\d[.,]\d|^[−–]", word) or word.lstrip("-").isdecimal()]
    # Some whole numbers among words, as in 1, 2, X, are the names of classes.
    if 3 * sum(not word.isdecimal() for word in found) > len(words) or len(found) > 0.8 * len(words):
        odd = [word for word in words if not re.fullmatch(r"[-+.\de]*\d", word)] or words
        raise InputError(
            f"Column {names[place][:40]!r} holds text such as {odd[0][:40]!r}, which is not a number. "
            "Write plain numbers, with no units or thousands separators, or choose the coordinates "
            "with columns=."
        )


def without_identifiers(
    values: NDArray[Any], names: Sequence[str], places: list[int], first_is_stated: bool = False
) -> tuple[list[int], NDArray[Any]]:
    """Set aside the columns that both name and values show to be ids. Refuse those that only may be."""
    probes = values[np.linspace(0, len(values) - 1, min(len(values), _PROBED_ROWS)).astype(int)].astype(float)
    if len(places) < 2 or not np.isfinite(probes).all() or np.abs(probes).max(initial=0) > 1e100:
        return places, values
    whole, steps = np.all(probes == np.floor(probes), axis=0), np.diff(probes, axis=0)
    ordered = np.all(steps >= 0, axis=0) | np.all(steps <= 0, axis=0)
    distinct, mixed = np.all(np.diff(np.sort(probes, axis=0), axis=0), axis=0), not whole.all()
    varying, kept = np.count_nonzero(steps.any(axis=0)), []
    has_axes = {"x", "y"} <= {names[place].lower() for place in places} and len(values) >= _FEWEST_ROWS
    for axis, place in enumerate(places):
        name, column = names[place], values[:, axis]
        # With no name to go by, even steps with fractions may well be those of a helix or of a graph's x.
        named = not _GENERIC_NAME.fullmatch(name)
        if (place == 0 and first_is_stated) or _AXIS_NAME.fullmatch(name):
            pass
        elif names_the_rows(name) and whole[axis] and (mixed or (distinct[axis] and len(places) > 2)):
            continue
        elif (
            _ID_NAME.fullmatch(name)
            or _CLOCK_NAME.fullmatch(name)
            or ((names_the_rows(name) or _COUNTER_NAME.fullmatch(name)) and (whole[axis] or ordered[axis]))
        ):
            _ask(names, places, place, "is named like an id or a counter")
        elif has_axes and steps[:, axis].any() and (whole[axis] or ordered[axis]):
            _ask(names, places, place, "is whole or sorted, and stands beside x and y")
        elif (
            varying > 1
            and ordered[axis]
            and (named or whole[axis])
            and _rises_like_a_clock(column, named and mixed)
        ):
            _ask(names, places, place, "rises as frames or times do")
        elif whole[axis] and (mixed or (distinct[axis] and not ordered.all())) and _counts(column, mixed):
            _ask(names, places, place, "holds whole numbers that seem to count rows or groups")
        kept.append(axis)
    if not kept:
        raise InputError(NO_COORDINATES)
    return [places[axis] for axis in kept], values if len(kept) == len(places) else values[:, kept]


def _rises_like_a_clock(column: NDArray[Any], or_by_groups: bool) -> bool:
    """In equal steps, but for rounding and a few dropped frames. Or from one group's number to the next."""
    steps = np.diff(column.astype(float))
    if len(column) < _FEWEST_FOR_A_TREND:
        return len(column) >= _FEWEST_ROWS and bool((steps == 1).all())
    usual = np.median(steps[:1000])
    if usual == 0:
        return bool(or_by_groups and np.count_nonzero(steps) > 1 and (column == np.floor(column)).all())
    return bool(np.mean(np.abs(steps - usual) < 0.3 * abs(usual)) > 0.9)


def _counts(column: NDArray[Any], beside_fractions: bool) -> bool:
    """Ids differ in every row. Frames, subjects and clusters repeat, but skip no number from −1 up."""
    values = np.unique(column)
    if len(column) < _FEWEST_ROWS or len(values) < 2 or values[0] < -1 or (values != np.floor(values)).any():
        return False
    distinct, gapless = len(values) == len(column), values[-1] - values[0] + 1 == len(values)
    if beside_fractions:
        return bool(distinct or gapless)
    return bool(distinct and len(column) >= _FEWEST_FOR_A_TREND and (gapless or (values == column).all()))


def _ask(names: Sequence[str], places: list[int], place: int, why: str) -> NoReturn:
    others = [names[other][:40] for other in places if other != place]
    example = f", as in columns={others!r}" if len(others) <= 6 else ""
    first = " For the first column, label_column=True or label_column=False will do." * (place == 0)
    raise InputError(
        f"Column {names[place][:40]!r} {why}, so it may not be a coordinate. Choose the coordinates with "
        f"columns=, by name or by position from 0{example}.{first}"
    )
