"""`embed` and its result, as a user meets them."""

import pickle
from contextlib import contextmanager

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.manifold import smacof

import tda_embed as te
from tda_embed import datasets

SPHERE = datasets.sphere(120).distances


@pytest.mark.parametrize(
    ("shape", "epsilon", "dimension"),
    [(datasets.sphere(150), 0.6, 3), (datasets.flat_torus(256, "even"), 1.2, 4)],
)
def test_a_fixed_dimension_beats_stress_majorisation_tenfold(shape, epsilon, dimension, measured):
    result = te.embed(shape.distances, epsilon, n_components=dimension)
    peer = smacof(shape.distances, n_components=dimension, n_init=2, eps=1e-6, random_state=0)[0]
    assert result.points.shape == (len(peer), dimension)
    assert result.almost_isometric
    assert result.distortion == pytest.approx(measured(result.points, shape.distances, epsilon).distortion)
    assert result.distortion <= 0.1 * measured(peer, shape.distances, epsilon).distortion
    assert result.distortion <= 1.1 * result.lower_bound


@pytest.mark.parametrize("options", [{}, {"c2": 0.01}, {"epsilon": 1e-3}, {"epsilon": 0.2, "c2": 1e-3}])
@pytest.mark.parametrize(("shape", "dimension"), [(datasets.sphere, 2), (datasets.projective_plane, 3)])
def test_what_cannot_fit_is_not_called_almost_isometric(shape, dimension, options):
    result = te.embed(shape(100).distances, n_components=dimension, **options)
    assert result.floors_hold
    assert not result.almost_isometric
    assert "almost isometric" not in str(result)


@pytest.mark.parametrize(
    ("shape", "dimension"),
    [(datasets.segment, 1), (datasets.circle, 2), (datasets.sphere, 3), (datasets.flat_torus, 4)],
)
def test_the_smallest_dimension(shape, dimension):
    result = te.embed(shape(100, "even").distances, n_components="smallest", distortion=0.12)
    assert result.dimension == dimension
    assert result.distortion <= 0.12


def test_a_distortion_out_of_reach_is_said_to_be():
    result = te.embed(SPHERE, 1.5, n_components="smallest", distortion=0.01)
    assert result.stop_reason == "distortion not reached"
    assert result.lower_bound > 0.01


@pytest.mark.parametrize("wanted", [0.02, 0.05])
def test_epsilon_follows_from_the_distortion(wanted):
    result = te.embed(SPHERE, reach=1, distortion=wanted)
    assert 1 - (2 * np.sin(result.epsilon / 2) / result.epsilon) ** 2 == pytest.approx(wanted)
    assert 0.1 * wanted < result.distortion <= wanted
    low, high = result.a_priori_ratios
    assert high - 1 == pytest.approx(2 * result.epsilon / 27**0.5)
    assert low <= result.near_ratios[0] < 1 < result.near_ratios[1] <= high
    assert low <= result.path_ratios[0] < 1 < result.path_ratios[1] <= high
    assert "(5.1)" in str(result)
    assert "(5.2)" in str(result)


def test_the_defaults_are_stated():
    result = te.embed(SPHERE)
    assert 10 <= np.median((result.epsilon > SPHERE).sum(axis=1)) <= 20
    assert result.almost_isometric
    assert f"ε = {result.epsilon:.3g} (chosen)" in str(result)
    assert "chosen" not in str(te.embed(SPHERE, 0.7, 0.5))
    assert result.a_priori_ratios is None


@pytest.mark.parametrize(("noise", "slack"), [(0, 1e-9), (1e-4, 0.01), (0.01, 0.12)])
@pytest.mark.parametrize(
    ("shape", "epsilon", "dimension"), [(datasets.segment, 0.01, 1), (datasets.swiss_roll, 3, 2)]
)
def test_flat_shapes_stay_flat_though_the_near_pairs_leave_gaps(
    shape, epsilon, dimension, noise, slack, noisy
):
    distances = shape(100).distances
    points = te.embed(noisy(distances, noise), epsilon).points
    far = distances > distances.max() / 3
    assert np.allclose(cdist(points, points)[far], distances[far], rtol=slack)
    assert points[:, dimension:].var(axis=0).sum() <= 0.05 * slack * points.var(axis=0).sum()


@pytest.mark.parametrize("size", [1, 2, 3])
@pytest.mark.parametrize("dimension", [None, 2, 5])
def test_a_few_points(size, dimension):
    result = te.embed(1 - np.eye(size), n_components=dimension)
    assert result.dimension == (dimension or max(1, size - 1))
    assert np.allclose(cdist(result.points, result.points), 1 - np.eye(size))
    assert result.almost_isometric


@pytest.mark.parametrize(
    "options",
    [
        {"epsilon": 0},
        {"epsilon": float("nan")},
        {"epsilon": "1"},
        {"c2": 1.5},
        {"n_components": 0},
        {"n_components": 2.5},
        {"n_components": "smallest"},
        {"solver": "scs"},
        {"embedder": "tsne"},
        {"reach": -1},
        {"distortion": 0.1},
        {"tol": 0},
        {"random_state": -1},
        {"max_memory": "lots"},
    ],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(te.InputError, match=next(iter(options))):
        te.embed(SPHERE, **options)


def test_the_worst_pairs():
    result = te.embed(SPHERE, 0.7, embedder="mds")
    first, second = np.nonzero(np.triu(SPHERE < 0.7, 1))
    strains = (cdist(result.points, result.points)[first, second] / SPHERE[first, second]) ** 2 - 1
    order = np.argsort(-abs(strains))[:5]
    worst = result.worst_pairs(5)
    assert [(pair.first, pair.second) for pair in worst] == list(
        zip(first[order], second[order], strict=True)
    )
    assert abs(worst[0].strain) == pytest.approx(result.distortion)


def test_the_result_is_frozen_and_pickles():
    result = te.embed(SPHERE)
    with pytest.raises(ValueError, match="read-only"):
        result.points[0] = 0
    with pytest.raises(AttributeError):
        result.distortion = 0
    assert str(pickle.loads(pickle.dumps(result))) == str(result)


@pytest.mark.parametrize("seed", range(4))
def test_the_default_epsilon_keeps_a_random_circle_closed(seed):
    assert te.embed(datasets.circle(200, random_state=seed).distances).lower_bound > 1e-3


def test_an_interrupt_between_iterations_reaches_the_caller(monkeypatch):
    @contextmanager
    def interrupted(label):
        def report(note):
            raise KeyboardInterrupt

        yield report

    monkeypatch.setattr("tda_embed.embedding.lowrank.solver.task", interrupted)
    with pytest.raises(KeyboardInterrupt):
        te.embed(SPHERE)


def test_a_points_object_needs_no_kind():
    points = te.datasets.sphere(30).points
    np.testing.assert_array_equal(te.embed(te.Points(points)).points, te.embed(points, kind="points").points)
