"""The Rips barcode of many landmarks, at radii 3% apart, with the sampling scale where each bar lies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf, log

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.core.ranks.collapse import collapsed
from tda_embed.core.ranks.diagrams import surviving_ranks
from tda_embed.core.ranks.graph import Graph
from tda_embed.core.ranks.pairing import pairings
from tda_embed.engines import FilteredComplex
from tda_embed.errors import BudgetError
from tda_embed.estimation.spacing import SpacedLandmarks
from tda_embed.input import Sample
from tda_embed.runtime.budget import Budget

STEP = 1.03
_MOST_LEVELS = 250
_MOST_SIMPLICES = 1.5e6
_EFFORT = 2e6
_SMOOTHING_NEIGHBOURS = 25
_STAGES = (70_000, 180_000, 600_000)


@dataclass(frozen=True, eq=False)
class Bars:
    """One entry per bar, with the first point's component first.

    Attributes:
        deaths: Infinite for a bar that is alive at the complex's last radius.
        scale_at_birth: The size of the holes that sampling leaves where the bar is born.
        scale_at_death: And where it dies, or where it is born if it never does.
    """

    degrees: Integers
    births: Floats
    deaths: Floats
    scale_at_birth: Floats
    scale_at_death: Floats


@dataclass(frozen=True, eq=False)
class Barcode:
    """A collapsed complex on the first landmarks of the sample.

    Attributes:
        entries: The distances among those landmarks.
        cover: How far a kept point may be from them.
        scales: The size of the holes that sampling leaves near each.
        complete: Whether the complex runs until nothing more changes, or was cut short by its size.
    """

    complex: FilteredComplex
    entries: Floats
    cover: float
    scales: Floats
    complete: bool
    field: int
    bars: Bars

    @classmethod
    def of(
        cls,
        sample: Sample,
        spaced: SpacedLandmarks,
        noise: float,
        max_degree: int,
        field: int,
        budget: Budget,
    ) -> "Barcode":
        """With fewer landmarks if their complex gets too large, or too hard, before it is past the noise."""
        entries, count = sample.among(spaced.landmarks), len(spaced.landmarks)
        nearest = np.argsort(entries, axis=1)[:, :_SMOOTHING_NEIGHBOURS]
        spacing = np.maximum(spaced.spacing, spaced.spacing[nearest].mean(axis=1))
        while True:
            cover, last_try = float(spaced.covers[count - 1]), count < 60
            terms = np.stack([0.83 * spacing[:count], np.full(count, 1.3 * cover + noise)])
            scales = np.linalg.norm(terms / (unit := terms.max() or 1.0), 3, axis=0) * unit
            filtered, complete = _affordable(entries[:count, :count], max_degree, sample.cutoff / 2, budget)
            if complete or last_try or filtered.graph.max_radius > np.quantile(scales, 0.75):
                graph = replace(filtered.graph, budget=replace(budget, effort=_EFFORT))
                try:
                    bars = located_bars(FilteredComplex.of(graph, max_degree + 1, "rips"), scales, field)
                except BudgetError:
                    if last_try:
                        raise
                else:
                    return cls(filtered, entries[:count, :count], cover, scales, complete, field, bars)
            count //= 2

    def over(self, field: int) -> "Barcode":
        if field == self.field:
            return self
        return replace(self, field=field, bars=located_bars(self.complex, self.scales, field))

    @property
    def end(self) -> float:
        return self.complex.graph.max_radius

    @property
    def centre_radius(self) -> float:
        """The radius at which the most central landmark is next to all."""
        return float(self.entries.max(axis=1).min()) / 2

    @property
    def is_hollow(self) -> bool:
        """No landmark is central, as on a closed surface and unlike in a blob."""
        return 2 * self.centre_radius > 0.7 * float(self.entries.max())

    def ranks(self, first: float, second: float) -> tuple[int, ...]:
        spans, degrees = np.column_stack([self.bars.births, self.bars.deaths]), self.bars.degrees
        return surviving_ranks(
            [spans[degrees == k] for k in range(self.complex.max_dimension)], first, second
        )


def collapsed_graph(entries: Floats, radii: Sequence[float], budget: Budget) -> Graph:
    return collapsed(Graph.of_matrix(entries, radii[-1], None, budget), radii)


def located_bars(filtered: FilteredComplex, scales: Floats, field: int) -> Bars:
    columns = []
    for degree, pairing in enumerate(pairings(filtered, field)):
        lasting = pairing.bars[:, 0] < pairing.bars[:, 1]
        creators, killers = pairing.creators[lasting], pairing.killers[lasting]
        at_birth = scales[pairing.layer.vertices[creators]].max(axis=1)
        at_death = at_birth.copy()
        at_death[killers >= 0] = scales[pairing.above.vertices[killers[killers >= 0]]].mean(axis=1)
        columns.append((np.full(len(creators), degree), *pairing.bars[lasting].T, at_birth, at_death))
    return Bars(*map(np.concatenate, zip(*columns, strict=True)))


def _affordable(
    entries: Floats, max_degree: int, limit: float, budget: Budget
) -> tuple[FilteredComplex, bool]:
    """The complex up to where each component is a cone, or up to where it grows too large."""
    finite = np.where(entries < inf, entries, 0)
    radius_of_piece = np.where(entries < inf, finite.max(axis=1), inf).min(axis=1)
    top = limit if limit < inf else float(radius_of_piece.max()) / 2
    shortest = min(float(finite.min(where=finite > 0, initial=inf)) / 2, top)
    steps = min(int(log(top / shortest, STEP)) + 2, _MOST_LEVELS) if shortest < top else 1
    radii = np.geomspace(shortest, top, steps).tolist() if steps > 1 else [top]
    most = min(_MOST_SIMPLICES, budget.limit / 300)

    def cut(level: int) -> FilteredComplex:
        part = replace(graph.with_edges(graph.lengths <= 2 * radii[level]), max_radius=radii[level])
        return FilteredComplex.of(part, max_degree + 1, "rips")

    def fits(level: int) -> bool:
        return sum(cut(level).estimated_sizes) <= most

    # Edges that do not collapse are the slow ones, so look at the shortest before taking on more.
    lengths = np.sort(entries[np.triu(entries < inf, 1)])
    ends = [lengths[edges] / 2 if 1.2 * edges < len(lengths) else top for edges in _STAGES]
    small = 0
    for large in sorted(set(np.minimum(np.searchsorted(radii, ends), steps - 1).tolist())):
        graph = collapsed_graph(entries, radii[: large + 1], budget)
        if not fits(large):
            break
        small = large
    while large - small > 1:
        middle = (small + large) // 2
        small, large = (middle, large) if fits(middle) else (small, middle)
    return cut(small), small == steps - 1 and limit == inf
