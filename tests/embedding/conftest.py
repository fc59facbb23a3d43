from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.distance import cdist


@pytest.fixture
def measured():
    """t and the least ratio of some points, computed without the package."""

    def measure(points, distances, epsilon):
        counted = (distances > 0) & np.isfinite(distances)
        ratios, given = cdist(points, points)[counted] / distances[counted], distances[counted]
        distortion = abs(ratios[given < epsilon] ** 2 - 1).max(initial=0)
        return SimpleNamespace(distortion=distortion, least_ratio=ratios.min(initial=np.inf))

    return measure


@pytest.fixture
def chord():
    """The straight distance between the ends of an arc of a circle."""
    return lambda arc, radius: 2 * radius * np.sin(np.minimum(arc / (2 * radius), np.pi / 2))


@pytest.fixture
def noisy():
    """The matrix with each distance moved by up to a share of itself."""

    def perturb(distances, share, seed=0):
        upper = np.triu(np.random.default_rng(seed).uniform(-share, share, distances.shape), 1)
        return distances * (1 + upper + upper.T)

    return perturb
