"""How small a hole could have been missed, and whether finding none means that there is none."""

from dataclasses import dataclass
from math import inf, isqrt, sqrt

import numpy as np
from scipy.special import ndtri, pdtr, pdtrc

from tda_embed.arrays import Floats
from tda_embed.embedding.geometry.scaling import classical_scaling
from tda_embed.estimation.reading import RIPS_RANGE, SIGNIFICANT, SUGGESTIVE, least_death
from tda_embed.estimation.survey import Survey
from tda_embed.estimation.views.subsample import Subsample, random_indices
from tda_embed.input import Sample

# Gaussian noise of a third of a sphere's radius lifts the density at its centre to a quarter of that on it.
_RADII_PER_DEVIATION = 3
_POINTS_PROBED, _POINTS_FOR_TAILS = 200, 1000
_FEWEST_POINTS_FOR_A_MIDDLE = 30
_FEWEST_IN_A_BALL = 8
_DIRECTIONS = 24
_FARTHEST_PROBED = 10


@dataclass(frozen=True)
class Blur:
    """What can be said of the sample as a whole, in the input's units.

    Attributes:
        noise: About the largest standard deviation of Gaussian noise that the data allows.
        spread: The root mean square distance from the centre, without the noise that was measured.
        extent: No hole of the data has a larger radius.
        hides_shape: The measured noise would blur a hole as wide as the whole shape.
        middle_is_filled: The centre holds about as many points as other places do.
    """

    noise: float
    spread: float
    extent: float
    hides_shape: bool
    middle_is_filled: bool

    @classmethod
    def of(cls, sample: Sample, survey: Survey, points: Subsample) -> "Blur":
        # Random points find the centre, and farthest points the rare parts.
        farthest = survey.spacing.landmarks[:_FARTHEST_PROBED]
        if len(farthest) == 1:  # all others may have been set aside
            farthest = np.append(farthest, survey.spacing.outliers[:_FARTHEST_PROBED])
        probe = sample.among(np.union1d(random_indices(sample.size, _POINTS_PROBED), farthest))
        extent = float(np.where(probe < inf, probe, 0).max())
        if points.distances.max() == inf:  # nothing is known of the whole
            return cls(0.0, extent, max(extent, sample.cutoff if sample.cutoff < inf else 0), False, False)
        some = random_indices(len(points), _POINTS_FOR_TAILS)
        distances = points.distances[some][:, some].astype(float)
        noise, variance = points.unit * _noise_bound(distances), points.unit**2 * np.mean(distances**2) / 2
        hides_shape = False
        if projection := survey.projection:
            variance = max(variance - projection.axes.shape[1] * projection.noise**2, 0)
            # With more dimensions than points, noise also turns the axes away from the shape.
            measured = projection.noise * (1 + projection.dimension / len(projection.fitted)) ** 0.25
            noise = max(noise, measured)
            hides_shape = projection.clear > 1 and _RADII_PER_DEVIATION * measured > sqrt(variance)
        extent *= sqrt(_from_centre(probe / (extent or 1)).max())
        return cls(noise, sqrt(variance), extent, hides_shape, _is_filled(distances))

    @property
    def radius(self) -> float:
        """Of the largest hole that the noise could hide."""
        return _RADII_PER_DEVIATION * self.noise


def sampling_radius(survey: Survey, tests: int) -> float:
    """Of the largest hole that would not have been significant, in the finest view that could accept one."""
    for view in survey.views:
        if view.is_metric or view.name == "walk":
            death = max(least_death(view, k, SIGNIFICANT / tests) for k in range(survey.max_degree + 1))
            if death <= view.end or (view is survey.spacing and survey.spacing.complete):
                return death / RIPS_RANGE
    return inf


def _noise_bound(distances: Floats) -> float:
    """With Gaussian noise σ, any two quantiles of a coordinate are at least as far apart as the noise's own.

    That is sharpest at the edges of the data, so the tails are used, in the plane of its two widest axes.
    """
    size = len(distances)
    outer, inner = min(2, size // 20), max(isqrt(size), 1)
    if size < 2 * inner + 1 or not distances.any():
        return 0.0
    plane, angles = classical_scaling(distances, 2), np.linspace(0, np.pi, _DIRECTIONS, endpoint=False)
    values = np.sort(plane @ [np.cos(angles), np.sin(angles)] if plane.shape[1] == 2 else plane, axis=0)
    widths = (values[inner] - values[outer] + values[-1 - outer] - values[-1 - inner]) / 2
    return float(widths.min() / (ndtri((inner + 1) / (size + 1)) - ndtri((outer + 1) / (size + 1))))


def _from_centre(distances: Floats) -> Floats:
    """The squared distance of each point from the mean of all."""
    means = (distances**2).mean(axis=1)
    return np.asarray(means - means.mean() / 2)


def _is_filled(distances: Floats) -> bool:
    """Count the points in two balls at the centre. Elsewhere they hold a tenth and a fortieth of all."""
    size = len(distances)
    if size < _FEWEST_POINTS_FOR_A_MIDDLE:
        return False
    usual = np.maximum([size // 10, size // 40], _FEWEST_IN_A_BALL)
    radii = np.median(np.sort(distances, axis=1)[:, usual], axis=0)
    counts = np.count_nonzero(_from_centre(distances)[:, None] <= radii**2, axis=0)
    more_than_a_third = counts[0] > 0 and pdtrc(counts[0] - 1, usual[0] / 3) < SUGGESTIVE
    return bool(more_than_a_third and (pdtr(counts, usual) > SIGNIFICANT).all())
