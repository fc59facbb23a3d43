"""One view of the data: dissimilarities among landmarks, and the barcode that they give."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import ClassVar

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.core.ranks.collapse import collapsed
from tda_embed.core.ranks.diagrams import surviving_ranks
from tda_embed.core.ranks.graph import Graph
from tda_embed.core.ranks.pairing import pairings
from tda_embed.engines import FilteredComplex
from tda_embed.input import Sample
from tda_embed.runtime.budget import Budget
from tda_embed.search.landmarks import FarthestPoints

STEP = 1.03  # from one radius of a barcode to the next
_EFFORT = 2e6  # additions in a reduction: data with no shape can fill in without end
_BYTES_PER_SIMPLEX = 300
_EDGES_PER_STAGE = (70_000, 180_000, 600_000)


@dataclass(frozen=True, eq=False)
class Bars:
    """One entry per bar, with the first landmark's component first.

    Attributes:
        deaths: Infinite for a bar that is alive at the complex's last radius.
        creators: The landmarks, by place, of the simplex that starts each bar.
        killers: Those of the simplex that ends it, or of the creator if none does.
    """

    degrees: Integers
    births: Floats
    deaths: Floats
    creators: list[Integers]
    killers: list[Integers]
    max_degree: int

    @classmethod
    def of_rips(cls, graph: Graph, max_degree: int, field: int) -> "Bars":
        return cls.of(_limited_rips(graph, max_degree), field)

    @classmethod
    def of(cls, simplices: FilteredComplex, field: int) -> "Bars":
        spans, degrees, creators, killers = [], [], [], []
        for degree, pairing in enumerate(pairings(simplices, field)):
            lasting = pairing.bars[:, 0] < pairing.bars[:, 1]
            starts, ends = pairing.layer.vertices[pairing.creators[lasting]], pairing.killers[lasting]
            closing = iter(pairing.above.vertices[ends[ends >= 0]])
            spans.append(pairing.bars[lasting])
            degrees += [degree] * len(starts)
            creators += list(starts)
            killers += [next(closing) if end >= 0 else start for start, end in zip(starts, ends, strict=True)]
        births, deaths = np.vstack(spans).T
        return cls(np.array(degrees), births, deaths, creators, killers, simplices.max_dimension - 1)

    def ranks(self, first: float, second: float) -> tuple[int, ...]:
        spans = np.column_stack([self.births, self.deaths])
        return surviving_ranks([spans[self.degrees == k] for k in range(self.max_degree + 1)], first, second)


@dataclass(frozen=True, eq=False, kw_only=True)
class View(ABC):
    """A way to look at the data. Its radii are in the input's units.

    Attributes:
        name: The row of the null table.
        space: What it looks at: the sample, or its projection.
        size: How many points it draws on, for that table.
        landmarks: Input indices, in farthest-point order.
        covers: Entry i bounds the dissimilarity from any of those points to the first i + 1 landmarks.
        outliers: Input indices of the points that it sets aside.
        graph: The collapsed graph, whose Rips complex has the barcode.
        step: A bar may really end earlier than the barcode says, by up to this factor.
    """

    name: str
    space: Sample
    size: int
    landmarks: Integers
    covers: Floats
    outliers: Integers
    graph: Graph
    step: float = STEP
    is_metric: ClassVar[bool] = False  # whether the dissimilarities are the distances themselves

    @abstractmethod
    def entries(self, count: int) -> Floats:
        """The dissimilarities among the first `count` landmarks."""

    @abstractmethod
    def scores(self, bars: Bars) -> Floats:
        """How far each bar outlasts the holes that sampling leaves."""

    @abstractmethod
    def delays(self, bars: Bars) -> Floats:
        """How late each bar is born, against the spacing of the sample: a late one bridges a gap."""

    @abstractmethod
    def death_at(self, score: float, delay: float | None) -> float:
        """The radius until which a bar must last to reach this score. A piece has no delay."""

    @property
    @abstractmethod
    def description(self) -> str:
        """What was done to the data, in plain words."""

    def complex(self, max_degree: int) -> FilteredComplex:
        """The one that has the barcode."""
        return _limited_rips(self.graph, max_degree)

    def carrier(self, count: int, radius: float, max_degree: int, budget: Budget) -> FilteredComplex:
        """That of the first `count` landmarks up to a radius, with no edge collapsed."""
        points = None if self.space.points is None else self.space.points[self.landmarks[:count]]
        return FilteredComplex.of(
            Graph.of_matrix(self.entries(count), radius, points, budget), max_degree + 1, "rips"
        )

    @property
    def end(self) -> float:
        return self.graph.max_radius

    @property
    def nbytes(self) -> int:
        arrays = (*vars(self).values(), self.graph.edges, self.graph.lengths)
        return sum(array.nbytes for array in arrays if isinstance(array, np.ndarray))


def _limited_rips(graph: Graph, max_degree: int) -> FilteredComplex:
    limited = replace(graph, budget=replace(graph.budget, effort=_EFFORT))
    return FilteredComplex.of(limited, max_degree + 1, "rips")


def collapsed_graph(entries: Floats, radii: Sequence[float], budget: Budget) -> Graph:
    return collapsed(Graph.of_matrix(entries, radii[-1], None, budget), radii)


def affordable_graph(
    entries: Floats, radii: Sequence[float], max_degree: int, most_simplices: float, budget: Budget
) -> Graph:
    """The collapsed graph up to the last of these radii at which its complex is small enough."""
    most = min(most_simplices, budget.limit / _BYTES_PER_SIMPLEX)

    def cut(level: int) -> Graph:
        return replace(graph.with_edges(graph.lengths <= 2 * radii[level]), max_radius=radii[level])

    def fits(level: int) -> bool:
        return sum(FilteredComplex.of(cut(level), max_degree + 1, "rips").estimated_sizes) <= most

    # Edges that do not collapse are the slow ones, so look at the shortest before taking on more.
    lengths = np.sort(entries[np.triu(entries < inf, 1)])
    ends = [lengths[edges] / 2 if 1.2 * edges < len(lengths) else radii[-1] for edges in _EDGES_PER_STAGE]
    small = 0
    for large in sorted(set(np.minimum(np.searchsorted(radii, ends), len(radii) - 1).tolist())):
        graph = collapsed_graph(entries, radii[: large + 1], budget)
        if not fits(large):
            break
        small = large
    while large - small > 1:
        middle = (small + large) // 2
        small, large = (middle, large) if fits(middle) else (small, middle)
    return cut(small)


class _WholeNumbers(Sample):
    """Whole-number dissimilarities, in the form that `FarthestPoints` reads."""

    def __init__(self, entries: Integers) -> None:
        self.entries, self.size = entries, len(entries)

    def row(self, index: int) -> Floats:
        return np.asarray(self.entries[index], float)

    def among(self, indices: Integers) -> Floats:
        return np.asarray(self.entries[np.ix_(indices, indices)], float)


def farthest_first(entries: Integers, count: int) -> tuple[Integers, Floats]:
    """Places in a symmetric matrix in farthest-point order, and how well each beginning covers the rest."""
    order = FarthestPoints(_WholeNumbers(entries))
    places = order.take(count)
    return places, np.array([order.radius(place + 1) or 0.0 for place in range(len(places))])
