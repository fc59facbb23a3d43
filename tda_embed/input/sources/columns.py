"""Which columns of a table are coordinates. An id taken for one would stretch a circle into a helix."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tda_embed.errors import InputError

Columns = Sequence[str | int]

_ID_NAME = re.compile(r"(?i:(.*[\W_])?id|id[\W_].*)|.*[a-z](ID|Id)")
# Above identifiers, if the column is the first or has only whole numbers.
ROW_NAME = re.compile(
    rf"(?i:|#|index|idx|label|name|frame|subject|unnamed: \d+|level_\d+)|{_ID_NAME.pattern}"
)
# Suspect whatever their values, and then only above whole or sorted numbers.
_TIME_NAME = re.compile(r"(?i)(time|timestamp|date)([\W_].*)?|sample([\W_]?name)?")
_COUNTER_NAME = re.compile(
    r"(?i)(.*[\W_])?(index|idx|label|frame|subject|patient|participant|sample|class|cluster|group|batch|trial"
    r"|step|time|year|no|nr|number)([\W_].*)?|.*id"
)
_GENERIC_NAME = re.compile(r"(V|X|Var|Column ?)?\d+")
# A number with a unit, a currency sign, thousands separators, a typeset minus or Fortran's exponent.
_MEASUREMENT = re.compile(r"[-+−–(<>$€£\s]*\d[\d.,'’\s]*([deDE][-+−]?\d+)?([^\d\s_]{0,4}|\s[^\d\s].*)")
_FRACTION = re.compile(r"(?<![\w:.])\d+\.\d")
_FEWEST_ROWS, _FEWEST_FOR_A_TREND, _PROBED_ROWS = 4, 8, 64


def coordinates_among(
    names: Sequence[str],
    text: Mapping[int, Sequence[str]],
    numbers: Callable[[list[int]], NDArray[Any]],
    columns: Columns | None,
    label_column: bool | None,
) -> tuple[list[int], NDArray[Any]]:
    """The places of the coordinates, and their values. `text` has some words of each column of text."""
    if columns is not None:
        return (places := _places_of(columns, names)), numbers(places)
    for place, words in text.items():
        _refuse_measurements(words, names[place], place)
    if places := [place for place in range(bool(label_column), len(names)) if place not in text]:
        values = numbers(places)
        if kept := axes_without_ids(values, names, places, label_column is False):
            return [places[axis] for axis in kept], values if len(kept) == len(places) else values[:, kept]
    raise InputError("No column holds coordinates. Choose them with columns=.")


def _places_of(columns: Columns, names: Sequence[str]) -> list[int]:
    """By name if all are names, and else by position from 0."""
    if isinstance(columns, str) or not isinstance(columns, Iterable) or not (wanted := list(columns)):
        raise InputError(f"columns must be a list of names or of positions from 0, not {columns!r}.")
    by_name, places = {*map(str, wanted)} <= {*names}, []
    for each in wanted:
        if not by_name and re.fullmatch(r"\d{1,9}", str(each)) and int(each) < len(names):
            places.append(int(each))
        elif names.count(str(each)) == 1:
            places.append(names.index(str(each)))
        else:
            problem = "Several columns are called" if str(each) in names else "There is no column"
            raise InputError(f"{problem} {each!r}. The columns are {listed(names)}.")
    if len(set(places)) < len(places):
        raise InputError("columns lists a column twice.")
    return places


def listed(names: Sequence[str]) -> str:
    shown = [name[:40] or '""' for name in names]
    return ", ".join(shown if len(shown) <= 8 else [*shown[:6], "…", shown[-1]])


def _refuse_measurements(words: Sequence[str], name: str, place: int) -> None:
    """Text such as "1.5 mm" is a coordinate that would be lost if it were set aside as an annotation."""
    # "3.10.7" is no measurement, and among labels in the first column, nor is "12b".
    found = [word for word in words if len(word) < 60 and word.count(".") < 2 + ("±" in word)]
    found = [word for word in found if _MEASUREMENT.fullmatch(word) or (place > 0 and _FRACTION.search(word))]
    if place == 0:
        found = [word for word in found if re.search(r"\d[.,]\d|^[−–]|^-*\d+$", word)]
    # Some whole numbers among words, as in 1, 2, X, are the names of classes.
    if 3 * sum(not word.isdecimal() for word in found) > len(words) or len(found) > 0.8 * len(words):
        odd = [word for word in words if not re.fullmatch(r"[-+.\de]*\d", word)] or words
        raise InputError(
            f"Column {name[:40]!r} holds text such as {odd[0][:40]!r}, which is not a number. Write plain "
            "numbers, with no units or thousands separators, or choose the coordinates with columns=."
        )


def axes_without_ids(
    values: NDArray[Any], names: Sequence[str], places: Sequence[int], first_is_stated: bool = False
) -> list[int]:
    """Leave out the columns that both name and values show to be ids. Refuse those that only may be."""
    probes = values[np.linspace(0, len(values) - 1, min(len(values), _PROBED_ROWS)).astype(int)].astype(float)
    kept = dict.fromkeys(range(len(places)))
    if len(places) < 2 or not np.abs(probes).max() <= 1e100:  # `Points` says what is wrong with these
        return list(kept)
    whole, steps = np.all(probes == np.floor(probes), axis=0), np.diff(probes, axis=0)
    ordered, varying = np.all(steps >= 0, axis=0) | np.all(steps <= 0, axis=0), steps.any(axis=0)
    distinct, mixed = np.all(np.diff(np.sort(probes, axis=0), axis=0), axis=0), not whole.all()
    has_axes = {"x", "y"} <= {names[place].lower() for place in places} and len(values) >= _FEWEST_ROWS
    several_vary = varying.sum() > 1
    for axis, place in enumerate(places):
        name, column, regular = names[place], values[:, axis], whole[axis] or ordered[axis]
        if (place == 0 and first_is_stated) or name.lower() in ("x", "y", "z", "w"):
            continue
        if ROW_NAME.fullmatch(name) and whole[axis] and (mixed or (distinct[axis] and len(places) > 2)):
            del kept[axis]
            continue
        # With no name to go by, even steps with fractions may well be those of a helix or of a graph's x.
        named = not _GENERIC_NAME.fullmatch(name)
        may_be_a_time = ordered[axis] and (named or whole[axis]) and several_vary
        suspect_names = [_ID_NAME, _TIME_NAME, *([ROW_NAME, _COUNTER_NAME] if regular else [])]
        if any(pattern.fullmatch(name) for pattern in suspect_names):
            doubt = "is named like an id or a counter"
        elif has_axes and varying[axis] and regular:
            doubt = "is whole or sorted, and stands beside x and y"
        elif may_be_a_time and _rises_evenly(column, named and mixed):
            doubt = "rises as frames or times do"
        elif whole[axis] and (mixed or (distinct[axis] and not ordered.all())) and _counts(column, mixed):
            doubt = "holds whole numbers that seem to count rows or groups"
        else:
            continue
        others = [names[other][:40] for other in places if other != place]
        example = f", as in columns={others!r}" if len(others) <= 6 else ""
        first = (
            " For the first column, label_column=True or label_column=False will do." if place == 0 else ""
        )
        raise InputError(
            f"Column {name[:40]!r} {doubt}, so it may not be a coordinate. Choose the coordinates with "
            f"columns=, by name or by position from 0{example}.{first}"
        )
    return list(kept)


def _rises_evenly(column: NDArray[Any], or_by_groups: bool) -> bool:
    """In equal steps, but for rounding and a few dropped frames. Or from one group's number to the next."""
    steps = np.diff(column.astype(float))
    if len(column) < _FEWEST_FOR_A_TREND:
        return len(column) >= _FEWEST_ROWS and bool((steps == 1).all())
    if (usual := np.median(steps[:1000])) == 0:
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
