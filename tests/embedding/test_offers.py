"""The first points that `accept` sees, for programs like those of `certify`."""

from functools import partial

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from tda_embed import datasets
from tda_embed.embedding import Program, solve


@pytest.fixture
def first_offer(chord):
    """With the chords of a circle as targets: the points, and their t."""

    def offer(distances, radius):
        targets, near = chord(distances, radius), (distances > 0) & (distances < 2 * radius)
        floors = np.where(distances < 2 * radius, 0, chord(2 * radius, radius))
        points = solve(Program(distances, 2 * radius, 0.5, targets, floors, accept=lambda _: True)).points
        lengths = cdist(points, points)
        assert (lengths >= floors).all()
        return points, abs((lengths[near] / targets[near]) ** 2 - 1).max()

    return offer


@pytest.mark.parametrize(
    ("shape", "dimension"),
    [
        (partial(datasets.sphere, dimension=4), 5),
        (datasets.projective_plane, 5),
        (datasets.projective_space, 9),
    ],
)
@pytest.mark.parametrize(("share", "worst"), [(1, 1e-9), (0.95, 0.04)])
def test_nearly_euclidean_targets_come_in_their_own_dimension(shape, dimension, share, worst, first_offer):
    sample = shape(320, "even")
    points, distortion = first_offer(sample.distances, share * sample.reach)
    assert points.shape[1] == dimension
    assert distortion < worst


def test_a_torus_starts_close_to_its_targets(first_offer):
    assert first_offer(datasets.flat_torus(144, "even").distances, 1)[1] < 0.1


def test_far_targets_that_mean_nothing_do_not_spoil_the_start():
    distances = datasets.sphere(80).distances
    plain = solve(Program(distances, 0.9, 0.5))
    zeros = solve(Program(distances, 0.9, 0.5, targets=np.where(distances < 0.9, distances, 0)))
    assert zeros.stop_reason == "converged"
    assert zeros.distortion == pytest.approx(plain.distortion, rel=0.01)


def test_euclidean_floors_are_offered_first(chord):
    distances = datasets.sphere(64).distances
    floors = chord(distances, 1)
    points = solve(Program(distances, 1.5, 0.1, floors=floors, tol=0.1, accept=lambda _: True)).points
    ratios = cdist(points, points)[distances > 0] / floors[distances > 0]
    assert ratios.min() >= 1
    assert ratios.max() == pytest.approx(ratios.min())


def test_floors_that_say_nothing_are_not_offered():
    distances = datasets.sphere(64).distances
    result = solve(Program(distances, 1, 0.1, floors=np.zeros((64, 64)), accept=lambda _: True))
    plain = solve(Program(distances, 1, 0.1, accept=lambda _: True))
    assert result.distortion == pytest.approx(plain.distortion)


def test_later_offers_leave_out_unused_axes():
    dimensions = []
    distances = datasets.circle(60, "even").distances
    solve(Program(distances, 1, 0.5, accept=lambda points: dimensions.append(points.shape[1])))
    assert len(dimensions) > 3
    assert set(dimensions[1:-1]) == {2}
