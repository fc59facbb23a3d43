"""Views for noisy data: two points are close if short random walks from them end in the same places.

A walk seldom crosses a hole or a neck by the few edges that noise lays over it. Closeness is then replaced by
its rank, which makes the view blind to scale, to bending and to uneven density. A bar's length in √rank is
a difference of counts, with about the same spread everywhere.
"""

from dataclasses import dataclass
from math import sqrt

import numpy as np
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.sparse import csr_array, diags_array, eye_array
from scipy.spatial.distance import squareform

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
_LOOPS_FOLLOWED = 30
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
        detours: For the edges that close the longest loops, the level at which other points join their ends.
    """

    levels: Floats
    lengths: Floats
    steps: Integers
    detours: dict[tuple[int, ...], float]

    def entries(self, count: int) -> Floats:
        entries: Floats = np.append(self.lengths, np.inf)[self.steps[:count, :count]]
        return entries

    def scores(self, bars: Bars) -> Floats:
        """The bar's length in √rank. A gap between pieces counts from the spacing of the landmarks."""
        births = np.where(bars.degrees == 0, self._spacing, self._level(bars.births))
        return self._level(np.minimum(bars.deaths, self.end)) - births

    def delays(self, bars: Bars) -> Floats:
        """A loop's gap is judged with all the points, since the landmarks avoid thin places."""
        births = self._level(bars.births)
        delays = np.where(bars.degrees == 1, births, births - self._spacing)
        for bar in np.flatnonzero(bars.degrees == 1):
            delays[bar] = self.detours.get(tuple(bars.creators[bar].tolist()), delays[bar])
        return delays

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
        outliers = np.setdiff1d(points.indices, kept.indices)
        views.append(_walk_view(name, kept, edges, outliers, max_degree, field, budget))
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


def _well_surrounded(step: csr_array, points: Subsample) -> Integers:
    """All but the quarter of the points that lie most thinly, against the places that their walks reach.

    As landmarks, those would span a hole that they have strayed into. A thin stretch of the shape stays.
    """
    own = around = np.log(points.distance_to(NEIGHBOURS))
    for _ in range(_STEPS):
        around = step @ around
    return np.sort(np.argsort(own - around, kind="stable")[: len(points) * 3 // 4])


def _mutual_ranks(step: csr_array, distances: Singles) -> Integers:
    """By the Hellinger distance between walks, and by plain distance where two walks never meet."""
    walks = step.toarray()
    for _ in range(_STEPS - 1):
        walks = step @ walks
    np.sqrt(walks, out=walks)
    overlap = walks @ walks.T
    apart = np.where(overlap > 0, -overlap, distances)
    np.fill_diagonal(apart, -np.inf)
    ranks = ranks_in_rows(apart)
    return np.asarray(np.maximum(ranks, ranks.T))


def _detours(bars: Bars, ranks: Integers, places: Integers) -> dict[tuple[int, ...], float]:
    """The longest step on the best path between an edge's ends, through the points that lie between them."""
    loops, levels = np.flatnonzero(bars.degrees == 1), {}
    for bar in loops[np.argsort(bars.births[loops] - bars.deaths[loops])[:_LOOPS_FOLLOWED]]:
        ends = places[bars.creators[bar]]
        between = np.flatnonzero(ranks[ends].max(axis=0) <= ranks[ends[0], ends[1]])
        joining = cophenet(linkage(squareform(ranks[between][:, between], checks=False), "single"))
        first, second = np.searchsorted(between, ends)
        levels[tuple(bars.creators[bar].tolist())] = sqrt(squareform(joining)[first, second])
    return levels


def _walk_view(
    name: str,
    points: Subsample,
    edges: csr_array,
    outliers: Integers,
    max_degree: int,
    field: int,
    budget: Budget,
) -> tuple[WalkView, Bars]:
    step = ((diags_array(1 / edges.sum(axis=1)) @ edges + eye_array(len(points))) / 2).astype(np.float32)
    eligible = _well_surrounded(step, points)
    ranks = _mutual_ranks(step, points.distances)
    # Past 60% of the points even a circle is filled.
    levels = np.arange(0, min(sqrt(0.6 * len(points)), _LAST_LEVEL), _LEVEL_STEP)
    usual = points.usual_distances(np.ceil(levels**2).astype(int))
    lengths = usual * (1 + 1e-6 * levels)  # strictly rising, even on a grid
    places, covers = farthest_first(ranks[eligible][:, eligible], _LANDMARKS)
    places = eligible[places]
    steps = np.searchsorted(levels**2, ranks[places][:, places]).astype(np.uint8)
    entries = np.append(lengths, np.inf)[steps]
    most = _MOST_SIMPLICES
    while True:
        graph = affordable_graph(entries, (lengths[1:] / 2).tolist(), max_degree, most, budget)
        try:
            bars = Bars.of_rips(graph, max_degree, field)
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
        detours=_detours(bars, ranks, places),
    )
    return view, bars
