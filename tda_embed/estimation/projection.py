"""Dropping the directions that hold only noise, from points or from their straight-line distances.

In many dimensions noise adds to every distance and hides the shape. It spreads evenly over the principal
components, while a shape stands out in a few.
"""

from dataclasses import dataclass
from math import inf, isqrt, sqrt

import numpy as np
from scipy.spatial import KDTree

from tda_embed.arrays import Floats, Integers
from tda_embed.embedding.geometry.scaling import centred
from tda_embed.estimation.views.subsample import random_indices
from tda_embed.input import Points, Sample
from tda_embed.runtime.budget import Budget

_FEWEST_DIMENSIONS = 8  # fewer components show no level of noise
_MOST_COMPONENTS = 50
MOST_CLEAN_COMPONENTS = 200  # past this, distances are too slow
_NEGLIGIBLE = 1e-8  # of the variance
_POINTS_FITTED, _POINTS_PROBED = 1500, 200
_BYTES_PER_PAIR = 48  # the Gram matrix, its eigenvectors and LAPACK's workspace
_NUMBERS_PER_BLOCK = 10**6
# Singular values of noise end 2.5 to 2.6 times as far above their median as their upper quartile lies,
# whatever the shape of the table (Marchenko–Pastur). A little is added for chance.
_FENCE = 3.0
_LEAST_CLEARANCE = 1.05  # a kept component counts as at least this far above the edge
# Neighbours share what belongs to the shape. Of noise they leave at least this much unshared.
_UNSHARED = 0.2
_MOST_ALIKE = 1e-4  # the least relative variance of those eigenvalues that is believed


@dataclass(frozen=True, eq=False)
class Projection:
    """A linear map of coordinates or, for a matrix, of the squared distances to some of its points.

    Attributes:
        fitted: The input indices of the points from which it was learnt.
        as_fitted: Where the map takes those, before the pull of their own noise is undone.
        points: The whole sample, projected.
        components: How many principal components there were.
        dimension: How many directions the data had.
        clear: How many of them stand above the noise.
        noise: The standard deviation along a direction that was dropped.
    """

    fitted: Integers
    as_fitted: Floats
    centre: Floats
    axes: Floats
    points: Points
    components: int
    dimension: int
    clear: int
    noise: float

    def of_new(self, rows: Floats, from_distances: bool) -> Floats:
        """Rows of coordinates, or of distances to all points of the sample."""
        features = rows[:, self.fitted] ** 2 if from_distances else rows
        points: Floats = (features - self.centre) @ self.axes
        gaps, nearest = KDTree(self.as_fitted).query(points)
        again = gaps <= 1e-9 * np.abs(self.as_fitted).max()  # a point of the sample keeps its place
        points[again] = self.points.points[self.fitted[nearest[again]]]
        return points

    @property
    def nbytes(self) -> int:
        return self.points.nbytes + self.axes.nbytes

    @property
    def description(self) -> str:
        if (kept := self.axes.shape[1]) == self.components:
            return f"Turned the points into the {kept} dimensions that they span"
        return f"Kept the {kept} leading principal components of {self.components:,}, and dropped the rest"


def projection(sample: Sample, budget: Budget) -> Projection | None:
    """None if the data is better taken as it is."""
    count = min(_POINTS_FITTED, isqrt(int(max(budget.limit, 0)) // _BYTES_PER_PAIR))
    if sample.points is not None:
        count = min(count, int(budget.limit / 24 / sample.points.shape[1]))
    if min(count, sample.size) <= _FEWEST_DIMENSIONS or not _may_be_noisy(sample):
        return None
    fitted = random_indices(sample.size, count)
    if sample.points is None:
        features = sample.among(fitted) ** 2
        unit, centre = float(features.max()), features.mean(axis=0)
        if unit == inf:
            return None
        scores = _principal_scores(centred(features / (-2 * unit))) * sqrt(unit)
    else:
        features = sample.points[fitted]
        features -= (centre := features.mean(axis=0))
        scores = _scores_of_points(features)
    singular = np.linalg.norm(scores, axis=0)
    width = len(singular) if sample.points is None else sample.points.shape[1]
    weights, clear = _denoising_weights(scores, singular)
    if weights is None and sample.points is not None and width > _MOST_COMPONENTS and len(singular):
        weights = np.ones(_enough_components(singular))  # only to make distances quick
    if weights is None:
        return None
    kept = len(weights)
    duals = scores[:, :kept] * (weights / singular[:kept] ** 2)
    axes = duals / -2 if sample.points is None else features.T @ duals
    budget.require(16 * sample.size * kept, "The principal components", "Use fewer points")
    points, dropped = _projected(sample, fitted, centre, axes), scores[:, kept:] ** 2
    # A fitted point's own noise has turned the axes towards it. Undo that, and it is like any other point.
    leading = np.maximum(singular[:kept], _LEAST_CLEARANCE * singular[kept:].max(initial=0))
    as_fitted = points[fitted]
    points[fitted] /= 1 + dropped @ (1 / (leading**2 - singular[kept:, None] ** 2))
    if sample.points is None and width >= len(fitted) - 1 > kept + 1:
        # The matrix hides its dimension, but the more there are, the more alike the eigenvalues of noise.
        bulk = singular[kept:] ** 2
        width = max(width, round(len(fitted) / max(float(np.var(bulk / bulk.mean())), _MOST_ALIKE)))
    noise = sqrt(dropped.sum(axis=1).mean() / max(width - kept, 1))
    return Projection(fitted, as_fitted, centre, axes, Points(points), len(singular), width, clear, noise)


def _denoising_weights(scores: Floats, singular: Floats) -> tuple[Floats | None, int]:
    """For each component to keep, or None if the rest are not noise. And how many stand above the noise."""
    if len(singular) < _FEWEST_DIMENSIONS:
        return None, 0
    edge = _noise_edge(singular, len(scores))
    clear = int(np.count_nonzero(singular > edge))
    kept = min(max(clear, 2) if clear else 3, _MOST_COMPONENTS)  # a loop needs two, and a void three
    if not _is_noise(scores, kept):
        return None, clear
    # A component just above the edge is mostly noise, so it counts for little.
    weights = np.sqrt(1 - (edge / np.maximum(singular[:kept], _LEAST_CLEARANCE * edge)) ** 2)
    return weights / weights[0], clear


def _enough_components(singular: Floats) -> int:
    shares = np.cumsum((singular / singular[0]) ** 2)
    return min(int(np.searchsorted(shares, (1 - _NEGLIGIBLE) * shares[-1])) + 1, MOST_CLEAN_COMPONENTS)


def _may_be_noisy(sample: Sample) -> bool:
    """Whether it has many dimensions. A matrix must look like straight-line distances, too."""
    if sample.points is not None:
        return bool(sample.points.shape[1] >= _FEWEST_DIMENSIONS)
    probe = sample.among(random_indices(sample.size, _POINTS_PROBED))
    if sample.approximate or not 0 < probe.max() < inf:
        return False
    values = np.linalg.eigvalsh(centred(-((probe / probe.max()) ** 2)))
    return bool(values[-_FEWEST_DIMENSIONS] > _least_eigenvalue(values))


def _least_eigenvalue(rising: Floats) -> float:
    """Negative eigenvalues come from rounding or from curved distances. So do positive ones of their size."""
    return max(-2 * float(rising[0]), 1e-12 * float(rising[-1]))


def _principal_scores(gram: Floats) -> Floats:
    values, vectors = np.linalg.eigh(gram)
    real = np.flatnonzero(values > _least_eigenvalue(values))[::-1]
    return np.asarray(vectors[:, real] * np.sqrt(values[real]))


def _scores_of_points(points: Floats) -> Floats:
    if len(points) <= points.shape[1]:
        return _principal_scores(points @ points.T)
    axes = _principal_scores(points.T @ points)
    return np.asarray(points @ (axes / np.linalg.norm(axes, axis=0)))


def _noise_edge(singular: Floats, size: int) -> float:
    """Where the singular values of the noise end. Those above are left out, and the rest are asked again."""
    bulk, aspect = singular, len(singular) / size
    while True:
        median, quartile = np.quantile(bulk, [0.5, 0.75])
        edge = float(median + _FENCE * (quartile - median))
        if aspect < 0.5:  # few values give no sure quartile, but then the law's own edge is known
            edge = float(_LEAST_CLEARANCE * median * (1 + sqrt(aspect)) / sqrt(1 - aspect / 3))
        if bulk[0] <= edge or np.count_nonzero(bulk <= edge) < len(singular) / 2:
            return edge
        bulk = bulk[bulk <= edge]


def _is_noise(scores: Floats, kept: int) -> bool:
    """Whether the dropped components differ between neighbours much as between any two points."""
    squares, probes = (scores**2).sum(axis=1), random_indices(len(scores), _POINTS_PROBED)
    apart = squares[probes, None] + squares - 2 * scores[probes] @ scores.T
    apart[apart < 1e-9 * squares.mean()] = inf  # a point itself, and its repeats
    rank = len(scores) // 100
    own, nearest = scores[probes, kept:], scores[np.argpartition(apart, rank, axis=1)[:, rank], kept:]
    return bool(((own - nearest) ** 2).sum() > _UNSHARED * (own**2 + nearest**2).sum())


def _projected(sample: Sample, fitted: Integers, centre: Floats, axes: Floats) -> Floats:
    """A block at a time, so that no second copy of the data is made."""
    points = np.zeros((sample.size, axes.shape[1]))
    if sample.points is not None:
        rows = max(_NUMBERS_PER_BLOCK // len(centre), 1)
        for start in range(0, sample.size, rows):
            points[start : start + rows] = (sample.points[start : start + rows] - centre) @ axes
        return points
    rows = max(_NUMBERS_PER_BLOCK // sample.size, 1)
    for start in range(0, len(fitted), rows):
        block = slice(start, start + rows)
        squares = np.array([sample.row(index) for index in fitted[block].tolist()]) ** 2
        points += (squares.T - centre[block]) @ axes[block]
    return points
