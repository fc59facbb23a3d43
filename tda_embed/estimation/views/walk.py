"""Views for noisy data: two points are close if short random walks from them end in the same places.

A walk seldom crosses a hole or a neck by the few edges that noise lays over it. Closeness is then replaced by
its rank, which makes the view blind to scale, to bending and to uneven density. A bar's length in √rank is
a difference of counts, with about the same spread everywhere.
"""

from dataclasses import dataclass
from math import sqrt

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array

from tda_embed.arrays import Booleans, Floats, Integers
from tda_embed.components import components
from tda_embed.errors import BudgetError
from tda_embed.estimation.views.barcode import Bars, View, affordable_graph, farthest_first
from tda_embed.estimation.views.subsample import Singles, Subsample, ranks_in_rows
from tda_embed.runtime.budget import Budget

FEWEST_POINTS = 100  # with fewer, one walk reaches them all
NEIGHBOURS = 15  # a random curve of a thousand points seldom has a gap that this many cannot bridge
_STEPS = 10
_LANDMARKS = 300
_MOST_SIMPLICES = 4e5
_LEVEL_STEP, _LAST_LEVEL = 0.25, 24  # in √rank
_FEWEST_IN_A_GROUP = 40
_LEAST_SHARE_DROPPED = 0.02  # with less, the dense view is the plain one again


@dataclass(frozen=True, eq=False, kw_only=True)
class WalkView(View):
    """Rips persistence of mutual ranks. A rank is shown as the usual distance to a neighbour of that rank.

    Attributes:
        levels: The values of √rank at which the barcode is known.
        lengths: The distance that stands for each.
        steps: For each pair of landmarks, the first level at which it is an edge.
    """

    levels: Floats
    lengths: Floats
    steps: Integers

    def entries(self, count: int) -> Floats:
        entries: Floats = np.append(self.lengths, np.inf)[self.steps[:count, :count]]
        return entries

    def scores(self, bars: Bars) -> Floats:
        """The bar's length in √rank. A gap between pieces counts from the spacing of the landmarks."""
        births = np.where(bars.degrees == 0, self._spacing, self._level(bars.births))
        return self._level(np.minimum(bars.deaths, self.end)) - births

    def delays(self, bars: Bars) -> Floats:
        return self._level(bars.births) - self._spacing

    def death_at(self, score: float, delay: float | None) -> float:
        return (
            float(np.interp(self._spacing + score + (delay or 0), self.levels, self.lengths, right=np.inf))
            / 2
        )

    @property
    def description(self) -> str:
        walks = f"compared {self.size:,} points by where short random walks from them lead"
        return (
            f"Set aside the thinly populated parts, and {walks}"
            if self.name == "dense"
            else walks.capitalize()
        )

    @property
    def _spacing(self) -> float:
        return float(np.interp(self.covers[-1], self.lengths, self.levels))

    def _level(self, radii: Floats) -> Floats:
        return np.asarray(np.interp(2 * radii, self.lengths, self.levels))


def walk_views(
    points: Subsample, is_dense: Booleans, max_degree: int, field: int, budget: Budget
) -> list[tuple[WalkView, Bars]]:
    """On all the points, and on those of the densely populated parts, where there are enough of each."""
    if len(points) < FEWEST_POINTS:
        return []
    near = _neighbour_graph(points)
    plans = [("walk", points, near.maximum(near.T))]
    dense = points.only(is_dense)
    if FEWEST_POINTS <= len(dense) <= (1 - _LEAST_SHARE_DROPPED) * len(points):
        plans.append(("dense", *_without_weak_links(dense)))
    views = []
    for name, kept, edges in plans:
        ranks = _mutual_ranks(edges, kept.distances)
        outliers = np.setdiff1d(points.indices, kept.indices)
        views.append(_ranked_view(name, kept, outliers, ranks, max_degree, field, budget))
    return views


def _neighbour_graph(points: Subsample) -> csr_array:
    size, nearest = len(points), points.nearest[:, : NEIGHBOURS + 1].astype(np.int32)
    starts = np.arange(size + 1, dtype=np.int32) * nearest.shape[1]
    return csr_array((np.ones(nearest.size, np.float32), nearest.ravel(), starts), shape=(size, size))


def _without_weak_links(points: Subsample) -> tuple[Subsample, csr_array]:
    """Large groups that no mutual neighbours join are taken as separate, and what lies between is dropped."""
    near = _neighbour_graph(points)
    edges, groups = near.maximum(near.T), components(near.minimum(near.T))
    large = np.bincount(groups)[groups] >= _FEWEST_IN_A_GROUP  # smaller ones are chance clumps
    if len(np.unique(groups[large])) < 2 or large.sum() < FEWEST_POINTS:
        return points, edges
    edges = edges.tocoo()
    edges.data *= groups[edges.row] == groups[edges.col]
    return points.only(large), edges.tocsr()[large][:, large]


def _mutual_ranks(edges: csr_array, distances: Singles) -> Integers:
    """By the Hellinger distance between lazy walks, and by plain distance where two walks never meet."""
    size = len(distances)
    step = ((diags_array(1 / edges.sum(axis=1)) @ edges + eye_array(size)) / 2).astype(np.float32)
    walks = step.toarray()
    for _ in range(_STEPS - 1):
        walks = step @ walks
    np.sqrt(walks, out=walks)
    overlap = walks @ walks.T
    apart = np.where(overlap > 0, -overlap, distances)
    np.fill_diagonal(apart, -np.inf)
    ranks = ranks_in_rows(apart)
    return np.asarray(np.maximum(ranks, ranks.T))


def _ranked_view(
    name: str,
    points: Subsample,
    outliers: Integers,
    ranks: Integers,
    max_degree: int,
    field: int,
    budget: Budget,
) -> tuple[WalkView, Bars]:
    # Past 60% of the points even a circle is filled.
    levels = np.arange(0, min(sqrt(0.6 * len(points)), _LAST_LEVEL), _LEVEL_STEP)
    usual = points.usual_distances(np.ceil(levels**2).astype(int))
    lengths = usual * (1 + 1e-6 * levels)  # strictly rising, even on a grid
    places, covers = farthest_first(ranks, _LANDMARKS)
    steps = np.searchsorted(levels**2, ranks[places][:, places]).astype(np.uint8)
    entries = np.append(lengths, np.inf)[steps]
    most = _MOST_SIMPLICES
    while True:
        graph = affordable_graph(entries, (lengths[1:] / 2).tolist(), max_degree, most, budget)
        try:
            bars = Bars.of(graph, max_degree, field)
            break
        except BudgetError:
            if (most := most / 4) < _LANDMARKS:
                raise
    view = WalkView(
        name=name,
        space=points.space,
        size=len(points),
        landmarks=points.indices[places],
        covers=np.interp(covers, levels**2, lengths),
        outliers=outliers,
        graph=graph,
        levels=levels,
        lengths=lengths,
        steps=steps,
    )
    return view, bars
