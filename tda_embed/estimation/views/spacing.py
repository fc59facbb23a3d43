"""The finest view: the distances themselves, with each bar set against the spacing of the sample there."""

from dataclasses import dataclass
from math import exp, inf, log, sqrt
from typing import ClassVar

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.errors import BudgetError
from tda_embed.estimation.views.barcode import STEP, Bars, View, affordable_graph
from tda_embed.estimation.views.landmarks import spaced_landmarks
from tda_embed.input import Sample
from tda_embed.runtime.budget import Budget

_MOST_RADII = 250
_MOST_SIMPLICES = 1.5e6
_FEWEST_LANDMARKS = 60
SPARSE_QUANTILE = 0.9  # the resolution holds wherever the sample is no sparser than this
SMOOTHING_NEIGHBOURS = 25
# Farthest points that cover within r leave holes like those of a random sample with spacing 1.5·r.
SPACING_PER_COVER = 1.5


@dataclass(frozen=True, eq=False, kw_only=True)
class SpacingView(View):
    """Rips persistence on many farthest points.

    Attributes:
        scales: About the radius of the holes that sampling leaves at each landmark.
        usual_scales: The same, as it is around the landmark. A stray point does not raise it.
        complete: Whether the barcode runs until nothing more changes, or was cut short.
        could_be_finer: Whether the landmarks, and not the sample, set the scales.
    """

    scales: Floats
    usual_scales: Floats
    complete: bool
    could_be_finer: bool
    is_metric: ClassVar[bool] = True

    def entries(self, count: int) -> Floats:
        return self.space.among(self.landmarks[:count])

    def scores(self, bars: Bars) -> Floats:
        """log(death/scale) for a gap. For a hole, its mean with log(death/birth), and at most the latter."""
        scales, _ = self._scales_at(bars)
        with np.errstate(divide="ignore", invalid="ignore"):
            against = np.where(
                bars.degrees == 0, scales, np.sqrt(np.maximum(scales, bars.births) * bars.births)
            )
            scores = np.log(np.minimum(bars.deaths, self.end) / against)
        return np.where((bars.degrees == 0) & (bars.deaths == inf) & self.complete, inf, scores)

    def delays(self, bars: Bars) -> Floats:
        return np.asarray(bars.births / np.where(bars.births > 0, self._scales_at(bars)[1], 1))

    def _scales_at(self, bars: Bars) -> tuple[Floats, Floats]:
        """Where each bar ends, and where it starts."""
        # A gap is set against its sparser side, so that a stray point is no piece.
        ends = zip(bars.degrees, (self.scales[simplex] for simplex in bars.killers), strict=True)
        at_ends = np.array([own.mean() if degree else own.max() for degree, own in ends])
        return at_ends, np.array([self.usual_scales[simplex].max() for simplex in bars.creators])

    def death_at(self, score: float, delay: float | None) -> float:
        return exp(score) * sqrt(min(delay or 1, 1)) * float(np.quantile(self.scales, SPARSE_QUANTILE))

    @property
    def description(self) -> str:
        return f"Grew balls around {len(self.landmarks):,} well-spread points"


def spacing_view(
    space: Sample,
    wanted: int,
    repeat_radius: float,
    error: float,
    max_degree: int,
    field: int,
    budget: Budget,
) -> tuple[SpacingView, Bars]:
    """With fewer landmarks if their complex gets too large, or too hard, before it is past the spacing."""
    spaced = spaced_landmarks(space, wanted, repeat_radius)
    entries, count = space.among(spaced.landmarks), len(spaced.landmarks)
    around = spaced.spacing[np.argsort(entries, axis=1)[:, :SMOOTHING_NEIGHBOURS]]
    spacings = np.maximum(spaced.spacing, around.mean(axis=1)), np.median(around, axis=1)
    while True:
        cover, last_try = float(spaced.covers[count - 1]), count < _FEWEST_LANDMARKS
        scales, usual = (softly_larger(each[:count], SPACING_PER_COVER * cover + error) for each in spacings)
        radii = _radii(entries[:count, :count], space.cutoff / 2)
        graph = affordable_graph(entries[:count, :count], radii, max_degree, _MOST_SIMPLICES, budget)
        complete = graph.max_radius == radii[-1] and space.cutoff == inf
        if complete or last_try or graph.max_radius > np.median(scales):
            try:
                bars = Bars.of_rips(graph, max_degree, field)
                break
            except BudgetError:
                if last_try:
                    raise
        count //= 2
    used_all = count == len(spaced.landmarks)
    view = SpacingView(
        name="spacing",
        size=space.size if spaced.covers[-1] > repeat_radius else len(spaced.landmarks),  # repeats count once
        landmarks=spaced.landmarks[:count],
        covers=spaced.covers[:count],
        outliers=spaced.outliers,
        graph=graph,
        step=max(STEP, radii[-1] / radii[-2]) if len(radii) > 1 else STEP,
        space=space,
        scales=scales,
        usual_scales=usual,
        complete=complete,
        could_be_finer=used_all and cover > repeat_radius and cover >= float(np.median(spaced.spacing)) / 2,
    )
    return view, bars


def softly_larger(spacing: Floats, floor: float) -> Floats:
    unit = max(float(spacing.max()), floor) or 1.0  # or the cubes could overflow
    return np.asarray(unit * np.cbrt((spacing / unit) ** 3 + (floor / unit) ** 3))


def _radii(entries: Floats, limit: float) -> list[float]:
    """From the shortest edge up to the limit, or to where each component is a cone."""
    finite = np.where(entries < inf, entries, 0)
    radius_of_piece = np.where(entries < inf, finite.max(axis=1), inf).min(axis=1)
    top = limit if limit < inf else float(radius_of_piece.max()) / 2
    shortest = min(float(finite.min(where=finite > 0, initial=inf)) / 2, top)
    if shortest == top:
        return [top]
    return list(np.geomspace(shortest, top, min(int(log(top / shortest, STEP)) + 2, _MOST_RADII)).tolist())
