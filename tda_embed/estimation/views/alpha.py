"""Clean, dense points at their own scale: an alpha complex whose balls grow with the spacing around them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from tda_embed.arrays import Floats
from tda_embed.core.ranks.alpha import AlphaFiltration
from tda_embed.core.ranks.complex import Complex
from tda_embed.engines import FilteredComplex
from tda_embed.engines.balls import decided
from tda_embed.engines.filtered import ListedFiltration
from tda_embed.errors import BudgetError
from tda_embed.estimation.views.barcode import Bars
from tda_embed.estimation.views.landmarks import ISOLATION, neighbour_rank
from tda_embed.estimation.views.spacing import (
    SMOOTHING_NEIGHBOURS,
    SPACING_PER_COVER,
    SPARSE_QUANTILE,
    SpacingView,
    softly_larger,
)
from tda_embed.estimation.views.subsample import random_indices
from tda_embed.input import Points, Sample
from tda_embed.runtime.budget import Budget
from tda_embed.search.landmarks import FarthestPoints

_MOST_POINTS, _MOST_LANDMARKS, _FEWEST_LANDMARKS = 100_000, 20_000, 1500
_MOST_COORDINATES = 30
_MOST_SECONDS = 1.5  # as forecast, and not as measured, so that every machine gives the same answer
_EFFORT = 1e7  # simplices, should the Čech complex have to stand in
_FEWER = 0.7
_DENSE_QUANTILE, _SPACING_PER_GAP = 0.1, 4  # points closer than this share of the spacing add nothing
_END = 2.2  # in spacings: sampling leaves holes of about one
_SHAKE = 1e-3  # of the spacing: a mesh has ties, and near ties that rounding cannot settle
_LASTING, _FEWEST_HOLES = 1.2, 300
_RANDOM_HOLES, _GRID_HOLES = 0.68, 0.55  # their size in spacings, and a grid's as a share of that
_PROBES, _MOST_DIMENSIONS, _THIN = 30, 3, 0.25
_STEP = 1 + 1e-6


@dataclass(frozen=True, eq=False, kw_only=True)
class AlphaView(SpacingView):
    """A radius here is a multiple of the local spacing, shown as the length that it is where the sample is
    sparse. So a fine handle that is finely sampled is there together with a coarse void.
    """

    filtration: ListedFiltration

    def complex(self, max_degree: int) -> FilteredComplex:
        return FilteredComplex(self.filtration)

    def carrier(self, count: int, radius: float, max_degree: int, budget: Budget) -> FilteredComplex:
        return FilteredComplex(ListedFiltration.cut(Complex(self.filtration), radius, "alpha"))

    def _scales_at(self, bars: Bars) -> tuple[Floats, Floats]:
        return np.full(len(bars.births), self.scales[0]), np.full(len(bars.births), self.usual_scales[0])

    @property
    def description(self) -> str:
        return f"Grew balls around {len(self.landmarks):,} points, each in step with the spacing there"

    @property
    def nbytes(self) -> int:
        return super().nbytes + sum(array.nbytes for batch in self.filtration.batches for array in batch)


def alpha_view(
    space: Sample, repeat_radius: float, error: float, max_degree: int, field: int, budget: Budget
) -> tuple[AlphaView, Bars] | None:
    """None without coordinates, beyond three dimensions of its own, or if it affords too few landmarks."""
    if space.points is None or space.points.shape[1] > _MOST_COORDINATES:
        return None
    if space.points.shape[1] > _MOST_DIMENSIONS and not is_thin(space):  # its cost could not be foreseen
        return None
    used = random_indices(space.size, min(_MOST_POINTS, int(budget.limit / (100 * space.points.shape[1]))))
    used = used[np.sort(np.unique(space.points[used], axis=0, return_index=True)[1])]
    if len(used) < _FEWEST_LANDMARKS:
        return None
    points = space.points[used]
    order, spacing, repeats = _spaced(points, repeat_radius)
    count = len(spacing)
    while count >= _FEWEST_LANDMARKS:
        places, cover = order.take(count), order.radius(count) or 0.0
        around = spacing[KDTree(points[places]).query(points[places], SMOOTHING_NEIGHBOURS)[1]]
        kept = np.flatnonzero(spacing[:count] <= ISOLATION * np.median(around, axis=1))
        scales = softly_larger(around[kept].mean(axis=1), SPACING_PER_COVER * cover + error)
        centres = points[places[kept]]
        shaken = centres + _SHAKE * scales[:, None] * np.random.default_rng(0).normal(size=centres.shape)
        alpha = AlphaFiltration(shaken, _END * scales.max(), max_degree + 1, budget, accurate=True)
        if alpha.stars.alpha_seconds <= _MOST_SECONDS:
            break
        count = int(_FEWER * count)
    else:
        return None
    unit = float(np.quantile(scales, SPARSE_QUANTILE))
    try:
        limited = replace(alpha, budget=replace(budget, effort=_EFFORT))
        filtration = _rescaled(decided(limited), scales / unit, _END * unit)
        bars = Bars.of(FilteredComplex(filtration), field)
    except BudgetError:
        return None
    filtration.graph = replace(filtration.graph, points=centres)
    view = AlphaView(
        name="alpha",
        space=space,
        size=len(points) // repeats,
        landmarks=used[places[kept]],
        covers=np.array([order.radius(place + 1) or 0.0 for place in kept.tolist()]),
        outliers=used[np.delete(places, kept)],
        graph=filtration.graph,
        step=_STEP,
        scales=np.full(len(kept), unit * _size_of_holes(bars, unit)),
        usual_scales=np.full(len(kept), unit),
        complete=False,
        could_be_finer=False,
        filtration=filtration,
    )
    return view, bars


def _spaced(points: Floats, repeat_radius: float) -> tuple[FarthestPoints, Floats, int]:
    """Farthest points, the sample's spacing at as many as are of use, and how often a point is repeated."""
    order, tree, probes = (
        FarthestPoints(Points(points)),
        KDTree(points),
        points[random_indices(len(points), 500)],
    )
    repeats = int(np.median(tree.query_ball_point(probes, repeat_radius, return_length=True)))
    rank = [neighbour_rank(len(points)) * repeats + 1]
    least = max(
        float(np.quantile(tree.query(probes, rank)[0], _DENSE_QUANTILE)) / _SPACING_PER_GAP, repeat_radius
    )
    count = _FEWEST_LANDMARKS
    while count < min(_MOST_LANDMARKS, len(points)) and (order.radius(count) or 0.0) > least:
        count = min(count + count // 10, _MOST_LANDMARKS, len(points))
    return order, tree.query(points[order.take(count)], rank)[0][:, 0], repeats


def _size_of_holes(bars: Bars, unit: float) -> float:
    """Against those of a random sample with the same spacing. An even one, such as a mesh, has smaller."""
    holes = bars.deaths[(bars.degrees == 1) & (bars.deaths > _LASTING * bars.births) & (bars.deaths < np.inf)]
    if len(holes) < _FEWEST_HOLES:
        return 1.0
    return float(np.clip(np.quantile(holes, SPARSE_QUANTILE) / (_RANDOM_HOLES * unit), _GRID_HOLES, 1))


def is_thin(space: Sample) -> bool:
    """Whether the points around a point span fewer dimensions than there are. Noise would fill them all."""
    if space.points is None or space.size <= SMOOTHING_NEIGHBOURS:
        return False
    points, shares = space.points[random_indices(space.size, _MOST_POINTS)], []
    for row in cdist(points[random_indices(len(points), _PROBES)], points):
        near = points[np.argpartition(row, SMOOTHING_NEIGHBOURS)[:SMOOTHING_NEIGHBOURS]]
        spreads = np.linalg.svd(near - near.mean(axis=0), compute_uv=False)[: _MOST_DIMENSIONS + 1]
        shares.append(spreads[-1] / (spreads[0] or 1))
    return bool(np.median(shares) < _THIN)


def _rescaled(simplices: Complex, scales: Floats, end: float) -> ListedFiltration:
    """Each radius is divided by the mean scale at the simplex's vertices."""
    batches, below = [], np.zeros(len(scales))
    for layer in map(simplices.layer, range(1, simplices.max_dimension + 1)):
        below = np.maximum(layer.radii / scales[layer.vertices].mean(axis=1), below[layer.facets].max(axis=1))
        batches.append((layer.facets, layer.last, below))
    return ListedFiltration.cut(
        Complex(ListedFiltration(simplices.graph, len(batches), batches)), end, "alpha"
    )
