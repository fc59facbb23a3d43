"""Clean, dense points are seen at their own scale."""

import pickle

import numpy as np
import pytest

import tda_embed as te
from benchmarks import calibrate, fine
from tda_embed.estimation.null import Null


def estimate(points, **options):
    return te.certify(points, kind="points", **options)


@pytest.fixture(scope="module")
def bottle():
    points = fine.klein_bottle(np.random.default_rng(0), 10_000)
    return points, estimate(points)


def test_a_klein_bottle_with_a_narrow_neck(bottle):
    points, result = bottle
    assert (result.status, result.betti, result.estimate.candidates[0].view) == (
        "estimated",
        (1, 2, 1),
        "alpha",
    )
    assert estimate(points, landmarks=1000).betti == (1, 1, 1)


def test_its_classes_come_from_the_alpha_complex(bottle):
    points, result = bottle
    result = pickle.loads(pickle.dumps(result))
    assert (result.name(2)[0].name, result.over(3).betti) == ("Klein bottle", (1, 1, 0))
    assert result.persistence.betti(*result.estimate.radii) == (1, 2, 1)
    np.testing.assert_array_equal(result.coordinates, points[result.landmarks])
    neck, _ = result.cycles()
    assert np.ptp(points[neck], axis=0).max() < 0.5
    with pytest.warns(UserWarning, match="torsion"):
        (angle,) = result.circular_coordinates().T
    true = np.arctan2(points[:, 1], points[:, 0])
    order = np.argsort(true)[::50]
    assert abs(np.sum((np.diff(angle[order]) + np.pi) % (2 * np.pi) - np.pi)) == pytest.approx(
        2 * np.pi, abs=0.5
    )


@pytest.mark.parametrize(
    "name", ["Mesh of genus 3", pytest.param("Genus 5, unequal handles", marks=pytest.mark.slow)]
)
def test_surfaces_with_thin_handles(name):
    draw, size, betti = fine.FAMILIES[name]
    result = estimate(draw(np.random.default_rng(0), size))
    assert (result.betti, result.name(2)[0].name) == (betti, f"genus {betti[1] // 2} surface")


def test_a_torus_drawn_by_a_path_is_still_a_torus():
    time = np.arange(40_000) * 0.008
    angles = np.column_stack([time, time * (1 + 5**0.5) / 2])
    assert estimate(np.hstack([np.cos(angles), np.sin(angles)])).betti == (1, 2, 1)


def test_agreement_only_makes_the_resolution_finer():
    points = te.datasets.sphere(12_000).points
    both, coarse = estimate(points), estimate(points, landmarks=1000)
    assert (both.betti, both.estimate.candidates[0].view) == ((1, 0, 1), "spacing")
    assert both.estimate.resolution < coarse.estimate.resolution


def test_the_table_matches_fresh_draws_from_the_null():
    records = [
        each
        for shape in (1, 2, 6, 7)
        for seed in range(1000, 1005)
        for each in calibrate.simulated_dense(shape, 2500, seed)
    ]
    chances = [
        Null.of("alpha", "score", 1, size).chance(value) for row, size, value in records if row.endswith("1")
    ]
    assert len(chances) == 20
    assert 0.001 < min(chances) < 0.5
