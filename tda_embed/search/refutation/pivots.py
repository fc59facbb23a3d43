"""Triples that have a landmark in them, for samples too large for every triple to be checked."""

from math import inf

import numpy as np

from tda_embed.arrays import Floats, Integers, largest_finite
from tda_embed.input import Sample
from tda_embed.runtime.compiled import kernel
from tda_embed.runtime.progress import tracked
from tda_embed.runtime.workers import in_threads
from tda_embed.search.refutation.excess import Excess
from tda_embed.search.refutation.stored import StoredRows, is_square, rows_of

_ENTRIES_AT_A_TIME = 4 * 10**6


def worst_with_two_pivots(sample: Sample, pivots: Integers, excess: Excess) -> list[Integers]:
    """The worst triple of two pivots and any point, screened in float32, if there is a suspect."""
    rows = np.array([sample.row(index) for index in pivots])
    unit = excess.unit(largest_finite(rows))
    steps = np.multiply(rows, 1 / unit, out=np.empty(rows.shape, np.float32), casting="same_kind")
    shrink, floor, cutoff = map(np.float32, excess.in_units_of(unit))
    sides = shrink * (steps if cutoff == inf else np.where(steps < inf, steps, cutoff))
    triple = _worst_of_pivots(sides, steps, np.array(pivots), floor)
    return [np.array(triple)] if triple[0] >= 0 else []


def worst_through_nearest(sample: Sample, landmarks: Integers, excess: Excess) -> list[Integers]:
    """One pass, which finds any entry that is off by more than twice the landmarks' covering radius."""
    theirs, places = rows_of(sample, landmarks)
    nearest, in_place = _nearest(theirs, places), is_square(sample)
    # In place, a landmark's points follow each other and its row stays in the cache. A flat triangle is
    # quicker in its own order, and its rows must be made, so they come a few at a time.
    points = np.argsort(nearest, kind="stable") if in_place else np.arange(sample.size)
    step = 1 + (_ENTRIES_AT_A_TIME // sample.size if in_place else len(landmarks) // 16)
    parts = np.split(points, range(step, sample.size, step))

    def screen(part: Integers) -> tuple[int, int]:
        own = rows_of(sample, part)
        return _worst_of_rows(
            part, own, StoredRows(theirs, places[nearest[part]]), excess.shrink, excess.floor
        )

    pairs = tracked((in_threads if in_place else map)(screen, parts), "Checking triangles", len(parts))
    return [np.array([point, landmarks[nearest[point]], other]) for point, other in pairs if other >= 0]


@kernel()
def _worst_of_pivots(
    sides: Floats, steps: Floats, pivots: Integers, worst: np.float32
) -> tuple[int, int, int]:
    """`steps` are the pivots' rows, and `sides` what those entries count for as a long side."""
    found = (-1, -1, -1)
    for b in range(len(pivots)):
        side_b, step_b = sides[b], steps[b]
        for a in range(b):
            side_a, step_a, side, step = sides[a], steps[a], sides[a, pivots[b]], steps[a, pivots[b]]
            least_detour, most_apart, suspect = side - worst, step + worst, False
            for j in range(len(step_b)):  # free of branches, so that it runs on vectors
                suspect |= (
                    (step_a[j] + step_b[j] < least_detour)
                    | (side_a[j] - step_b[j] > most_apart)
                    | (side_b[j] - step_a[j] > most_apart)
                )
            for j in range(len(step_b) if suspect else 0):
                for excess in (
                    side - step_a[j] - step_b[j],
                    side_a[j] - step_b[j] - step,
                    side_b[j] - step_a[j] - step,
                ):
                    if excess > worst:
                        worst, found = excess, (pivots[a], pivots[b], j)
    return found


@kernel()
def _nearest(rows: Floats, places: Integers) -> Integers:
    """For each column, the first of these rows that is least there."""
    least, nearest = rows[places[0]].copy(), np.zeros(rows.shape[1], np.int64)
    for landmark in range(1, len(places)):
        row = rows[places[landmark]]
        for j in range(len(row)):
            nearest[j] = landmark if row[j] < least[j] else nearest[j]
            least[j] = min(least[j], row[j])
    return nearest


@kernel()
def _worst_of_rows(
    points: Integers, of_points: StoredRows, of_landmarks: StoredRows, shrink: float, worst: float
) -> tuple[int, int]:
    """One of the points and a later one, whose triple with the former's landmark is worst. Or else −1, −1."""
    found = (-1, -1)
    for place, point in enumerate(points):
        row = of_points.matrix[of_points.places[place]]
        landmarks_row = of_landmarks.matrix[of_landmarks.places[place]]
        own, theirs = row[point + 1 :], landmarks_row[point + 1 :]
        step, suspect = max(landmarks_row[point], 0.0), False
        for j in range(len(own)):
            suspect |= (shrink * own[j] - theirs[j] > step + worst) | (
                shrink * theirs[j] - own[j] > step + worst
            )
        for j in range(len(own) if suspect else 0):
            for excess in (
                shrink * own[j] - max(theirs[j], 0) - step,
                shrink * theirs[j] - max(own[j], 0) - step,
            ):
                if excess > worst:
                    worst, found = excess, (point, point + 1 + j)
    return found
