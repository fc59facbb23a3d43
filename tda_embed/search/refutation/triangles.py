"""No metric fits the bounds if lo_ij > hi_ik + hi_kj for some triple."""

from dataclasses import dataclass, replace
from itertools import pairwise
from math import inf

import numpy as np

from tda_embed.arrays import Floats, Integers, largest_finite, read_only
from tda_embed.core.bounds import Uncertainty
from tda_embed.figures import rounded_up
from tda_embed.input import Sample
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.compiled import kernel
from tda_embed.runtime.forecast import most_landmarks
from tda_embed.runtime.progress import task
from tda_embed.runtime.workers import in_threads
from tda_embed.search.finer import FINE_LANDMARKS
from tda_embed.search.landmarks import FarthestPoints

EVERY_TRIPLE_UP_TO = 2000
# arccos and the Gram formula lose half their digits on short distances. An excess below this fraction
# of the long side, or of a typical distance, is theirs.
_TOLERANCE = 1e-6
_BLOCK = 16
_BYTES_PER_ENTRY = 60  # with those of the search for a gap


@dataclass(frozen=True)
class BrokenTriangle:
    """The way from `triple[0]` to `triple[2]` is shorter through `triple[1]`.

    Attributes:
        noise: The least `noise` that would explain this triple, the worst one found.
    """

    triple: tuple[int, int, int]
    noise: float

    def explain(self, sample: Sample) -> str:
        start, via, end = map(sample.name, self.triple)
        cure = f"noise={rounded_up(self.noise):g} would" if self.noise < inf else "no noise would"
        return f"No metric fits: from point {start} to {end} is shorter through {via}, and {cure} explain it."


def checks_every_triple(sample: Sample, budget: Budget) -> bool:
    affordable = _BYTES_PER_ENTRY * sample.size**2 <= budget.limit
    return sample.kind != "points" and sample.size <= EVERY_TRIPLE_UP_TO and affordable


def broken_triangle(order: FarthestPoints, uncertainty: Uncertainty, budget: Budget) -> BrokenTriangle | None:
    """Search every triple of a small sample. In a large one, search those of three fine landmarks, those of
    two coarse ones and any point, and, if it is in memory, every pair with a landmark next to it.
    """
    sample = order.sample
    if sample.kind == "points" or sample.size < 3:
        return None
    every_triple = checks_every_triple(sample, budget)
    fine = min(FINE_LANDMARKS, most_landmarks(budget))
    among = np.arange(sample.size) if every_triple else order.take(fine)
    entries = sample.among(among) if every_triple else order.entries(fine)
    typical = float(np.median(entries[0][entries[0] < inf]))
    uncertainty = replace(uncertainty, noise=uncertainty.noise + _TOLERANCE * typical / 3)
    triples = [among[found] for found in _worst(entries, uncertainty, None)]
    if not every_triple:
        pivots = among[: int(np.clip(4e6 // sample.size, 8, 64))]
        pivots = pivots[: max(int(budget.limit / (_BYTES_PER_ENTRY * sample.size)), 1)]
        rows = np.array([sample.row(index) for index in pivots])
        triples += _worst(rows, uncertainty, pivots)
    if not every_triple and sample.in_memory and sample.cutoff == inf:
        triples += _worst_through_nearest(
            sample, uncertainty, among[: max(int(budget.limit / (16 * sample.size)), 1)]
        )
    witnesses = [witness for triple in triples if (witness := _confirmed(sample, uncertainty, triple))]
    return max(witnesses, key=lambda witness: witness.noise, default=None)


def _worst(rows: Floats, uncertainty: Uncertainty, pivots: Integers | None) -> list[Integers]:
    """Suspect triples, screened in float32. Row a belongs to column `pivots[a]`, or to column a if square."""
    stated = np.array([uncertainty.noise, uncertainty.rounding, uncertainty.cutoff])
    scale = max(largest_finite(rows), largest_finite(stated)) or 1.0
    lower, upper = np.empty(rows.shape, np.float32), np.empty(rows.shape, np.float32)
    for start in range(0, len(rows), _BLOCK):  # in pieces that stay in the cache
        bounds = uncertainty.bounds(rows[start : start + _BLOCK])
        lower[start : start + _BLOCK] = bounds.lower * ((1 - _TOLERANCE) / scale)
        upper[start : start + _BLOCK] = bounds.upper / scale
    columns = np.arange(len(rows)) if pivots is None else np.array(pivots)
    spans = list(pairwise([*range(0, len(rows), _BLOCK), len(rows)]))
    found = []
    with task("Checking triangles", len(spans)) as advance:
        for triple in in_threads(lambda span: _screen(lower, upper, columns, span, pivots is None), spans):
            found += [np.array(triple)] if triple[0] >= 0 else []
            advance()
    return found


def _worst_through_nearest(sample: Sample, uncertainty: Uncertainty, landmarks: Integers) -> list[Integers]:
    """One pass, which finds any entry that is off by more than twice the landmarks' covering radius."""
    rows = [read_only(sample.row(index)) for index in landmarks]
    shrink = (1 - _TOLERANCE) * (1 - uncertainty.relative_noise) / (1 + uncertainty.relative_noise)
    worst, found = 0.0, []
    with task("Checking triangles", sample.size) as advance:
        for start in range(0, sample.size, 256):
            nearest = np.argmin([row[start : start + 256] for row in rows], axis=0).tolist()
            for index, place in enumerate(nearest, start):
                excess, other = _screen_row(read_only(sample.row(index)), rows[place], index, shrink, worst)
                if other >= 0:
                    worst, found = excess, [np.array([index, landmarks[place], other])]
            advance(len(nearest))
    return found


def _confirmed(sample: Sample, uncertainty: Uncertainty, triple: Integers) -> BrokenTriangle | None:
    if len(set(triple)) < 3:
        return None
    bounds = uncertainty.bounds(sample.among(triple))
    start, via, end = np.roll(np.arange(3), 1 - int(bounds.entries[[1, 0, 0], [2, 2, 1]].argmax()))
    long_side, detour = bounds.lower[start, end], bounds.upper[start, via] + bounds.upper[via, end]
    if not long_side * (1 - _TOLERANCE / 2) > detour:
        return None
    per_noise = 1 / (1 + uncertainty.relative_noise) + 2 / (1 - uncertainty.relative_noise)
    noise = uncertainty.noise + float(long_side - detour) / per_noise
    return BrokenTriangle((int(triple[start]), int(triple[via]), int(triple[end])), noise)


@kernel()
def _screen(
    lower: Floats, upper: Floats, columns: Integers, span: tuple[int, int], square: bool
) -> tuple[int, int, int]:
    """The worst triple made of a row in the span, a later row and any column."""
    worst, found = np.float32(0), (-1, -1, -1)
    for b in range(span[0] + 1, len(lower)):
        first = b + 1 if square else 0
        low_b, high_b = lower[b, first:], upper[b, first:]
        for a in range(span[0], min(span[1], b)):
            low_a, high_a = lower[a, first:], upper[a, first:]
            low, high, suspect = lower[a, columns[b]], upper[a, columns[b]], False
            least_detour, most_apart = low - worst, high + worst
            for j in range(len(low_b)):  # free of branches, so that it runs on vectors
                suspect |= (
                    (high_a[j] + high_b[j] < least_detour)
                    | (low_a[j] - high_b[j] > most_apart)
                    | (low_b[j] - high_a[j] > most_apart)
                )
            if suspect:
                for j in range(len(low_b)):
                    for excess in (
                        low - high_a[j] - high_b[j],
                        low_a[j] - high_b[j] - high,
                        low_b[j] - high_a[j] - high,
                    ):
                        if excess > worst:
                            worst, found = excess, (columns[a], columns[b], first + j)
    return found


@kernel()
def _screen_row(
    row: Floats, landmarks_row: Floats, index: int, shrink: float, worst: float
) -> tuple[float, int]:
    """The later point whose triple with this point and its landmark is worse than `worst`, or −1."""
    own, theirs, step, suspect, found = row[index:], landmarks_row[index:], landmarks_row[index], False, -1
    for j in range(len(own)):
        suspect |= (shrink * own[j] - theirs[j] > step + worst) | (shrink * theirs[j] - own[j] > step + worst)
    for j in range(len(own) if suspect else 0):
        for excess in (shrink * own[j] - theirs[j] - step, shrink * theirs[j] - own[j] - step):
            if excess > worst:
                worst, found = excess, index + j
    return worst, found
