import numpy as np
import pytest

import tda_embed as te
from tda_embed import options
from tda_embed.input import as_sample
from tda_embed.search.landmarks import FarthestPoints


@pytest.mark.parametrize("kind", ["geodesic", "points"])
def test_each_landmark_is_the_farthest_point_and_the_radius_is_exact(kind):
    sphere = te.datasets.sphere(200)
    sample = as_sample(sphere.points if kind == "points" else sphere.distances, kind)
    order, distances = FarthestPoints(sample), sample.among(np.arange(200))
    for count in (1, 7, 50):
        gaps = distances[order.take(count)].min(axis=0)
        assert order.radius(count) == gaps.max() == gaps[order.take(count + 1)[-1]]
        assert (order.entries(count) == distances[np.ix_(order.take(count), order.take(count))]).all()


@pytest.mark.parametrize("kind", ["geodesic", "points"])
def test_given_landmarks_come_first_and_duplicates_are_taken_once_each(kind):
    order = FarthestPoints(as_sample(np.zeros((5, 5)), kind), [3, 1])
    assert order.take(5).tolist() == [3, 1, 0, 2, 4]
    assert (order.radius(4), order.radius(5)) == (0, None)


@pytest.mark.parametrize("bad", [[], [0, 0], [-1], [5], [0.5], [[0], [1, 2]], "ab", [True]])
def test_bad_indices(bad):
    with pytest.raises(te.InputError):
        options.indices(bad, 5)
