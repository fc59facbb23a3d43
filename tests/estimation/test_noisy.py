"""Noisy data with a known answer. The rates, on many seeds, are in `benchmarks/`."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import tda_embed as te
from benchmarks import filled, noisy
from benchmarks.noisy import SHAPES
from benchmarks.outcomes import correlation, outcome


def rng(seed=41):
    return np.random.default_rng(seed)


def estimated(points, **options):
    return te.certify(points, kind="points", **options)


@cache
def ring(noise=0.3, dimension=50):
    """1,000 points and 200 more, their angles, and the estimate from the 1,000."""
    angles = rng().uniform(0, 2 * np.pi, 1200)
    points = noisy.blurred(rng(), noisy.placed(rng(), noisy.on_circle(angles), dimension), noise)
    return points, angles[:, None], estimated(points[:1000])


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_the_benchmark_at_its_target_noise(shape):
    result = estimated(noisy.benchmark(rng(), shape, shape.bearable))
    assert (result.status, result.betti, result.estimate.reach) == ("estimated", shape.betti, None)
    accepted = [feature for feature in result.estimate.features if feature.accepted]
    assert len(accepted) == sum(shape.betti) - 1
    assert max(feature.p_value for feature in accepted) <= 0.01
    assert [len(result.cocycles(degree)) for degree in range(3)] == list(shape.betti)
    assert result.ring.cup_rank(1, 1) == (shape.name == "torus")
    assert "principal components of 50" in result.estimate.steps[0]


@pytest.mark.parametrize("name", ["circle", "sphere"])
def test_too_much_noise_is_not_a_point(name):
    result = estimated(noisy.benchmark(rng(), SHAPES[name], 0.6))
    assert (result.status, result.estimate.resolution > 1) == ("inconclusive", True)
    assert "noise" in result.reason


@pytest.mark.parametrize("noise", [0.3, 0.45])
def test_a_tube_that_noise_fills_is_below_the_resolution(noise):
    result = estimated(noisy.benchmark(rng(), SHAPES["torus"], noise))
    assert outcome(result, SHAPES["torus"].radii) in ("Misses a small feature", "Inconclusive")
    assert 1 < result.estimate.resolution < 3


def test_a_clean_ring_needs_no_walk_to_confirm_it():
    assert [te.certify(te.datasets.circle(size).distances).betti for size in (100, 300, 600)] == [
        (1, 1, 0)
    ] * 3


def test_a_hole_above_the_resolution_is_found_and_the_resolution_follows_the_sample():
    square = rng().uniform(-1, 1, (4000, 2))
    sparse, dense = estimated(square[:300]), estimated(square)
    assert sparse.betti == dense.betti == (1, 0, 0)
    assert dense.estimate.resolution < sparse.estimate.resolution / 2
    assert estimated(square[np.hypot(*square.T) > dense.estimate.resolution]).betti == (1, 1, 0)


@pytest.mark.parametrize("condition", noisy.CONDITIONS)
def test_a_ring_under_each_condition(condition):
    assert estimated(noisy.CONDITIONS[condition](rng(), SHAPES["circle"], 0.05)).betti == (1, 1, 0)


def test_a_ring_with_two_peaks_of_density_is_one_piece():
    angles = rng().vonmises(0, 1.5, 1200) / 2 + np.pi * rng(1).integers(2, size=1200)
    assert estimated(noisy.blurred(rng(), noisy.on_circle(angles), 0.08)).betti == (1, 1, 0)


def test_spike_counts_on_a_ring():
    angles = rng().uniform(0, 2 * np.pi, (1000, 1))
    result = estimated(noisy.spike_counts(rng(), angles, 20, 4))
    assert result.betti == (1, 1, 0)
    assert correlation(result.circular_coordinates(), angles) > 0.85


@pytest.mark.parametrize("family", filled.FAMILIES, ids=lambda family: family.__name__)
def test_no_feature_in_a_shape_without_one(family):
    for seed, (size, dimension) in enumerate([(60, 2), (200, 300), (400, 3), (300, 12)]):
        assert estimated(family(rng(seed), size, dimension)).betti in (None, (1, 0, 0))


def test_points_and_their_matrix_agree():
    points, _, result = ring()
    from_matrix = te.certify(cdist(points[:1000], points[:1000]))
    assert from_matrix.betti == result.betti == (1, 1, 0)
    assert from_matrix.estimate.resolution == pytest.approx(result.estimate.resolution, rel=0.1)
    new = from_matrix.circular_coordinates(cdist(points[1000:], points[:1000]))
    assert correlation(new, result.circular_coordinates(points[1000:])) > 0.99


@pytest.mark.parametrize(("noise", "dimension"), [(0.3, 50), (0.15, 1500)])
def test_angles_on_the_sample_and_on_new_points(noise, dimension):
    points, angles, result = ring(noise, dimension)
    found = np.vstack([result.circular_coordinates(), result.circular_coordinates(points[1000:])])
    assert min(correlation(found, angles), correlation(found[1000:], angles[1000:])) > 0.9
    (loop,) = result.cycles(1)
    turns = np.angle(np.exp(1j * np.diff(angles[[*loop, loop[0]], 0]))).sum() / (2 * np.pi)
    assert abs(turns) == pytest.approx(1)


def test_points_that_were_not_fitted_are_projected_like_the_rest():
    """Otherwise they would form a smaller ring inside the first."""
    from tda_embed.estimation.projection import projection
    from tda_embed.runtime.budget import Budget

    found = projection(
        te.Points(noisy.benchmark(rng(), SHAPES["circle"], 0.25, 2000, 600)), Budget(48 * 400**2)
    )
    radii, fitted = np.hypot(*found.points.points.T[:2]), np.isin(np.arange(600), found.fitted)
    assert 0 < fitted.sum() < 600
    assert radii[fitted].mean() == pytest.approx(radii[~fitted].mean(), rel=0.12)


def test_new_points_are_checked_and_matched_by_column():
    circle = te.datasets.circle(60, "even")
    frame = pd.DataFrame(circle.points, columns=["x", "y"])
    result = estimated(frame, reach=1, covering_radius=0.06)
    assert np.allclose(result.circular_coordinates(frame[["y", "x"]]), result.circular_coordinates())
    with pytest.raises(te.InputError, match="row of 2 coordinates"):
        result.circular_coordinates(np.zeros((4, 3)))
    with pytest.raises(te.InputError, match="new point 1 is nan"):
        result.circular_coordinates([[0, 1], [np.nan, 0]])
    with pytest.raises(te.InputError, match="60 distances"):
        te.certify(circle.distances).circular_coordinates(circle.points)


@pytest.mark.parametrize("gap", [0.12, 0.25])
def test_photographs_whose_opposite_views_nearly_meet(gap):
    """A figure of eight, lifted at its crossing by one or two steps."""
    angles = np.arange(72) * np.pi / 36
    curve = np.column_stack([np.sin(angles), np.sin(2 * angles) / 2, gap * np.cos(angles)])
    result = estimated(rng().permutation(noisy.blurred(rng(), noisy.placed(rng(), curve, 400), 0.001)))
    assert (result.betti, result.estimate.candidates[0].view) == ((1, 1, 0), "chain")
    assert result.circular_coordinates().shape == (72, 1)


def test_rows_in_order_around_a_ring_are_no_time_series():
    for noise in (0, 0.02, 0.2):
        points = noisy.on_circle(np.sort(rng().uniform(0, 2 * np.pi, 600)))
        assert estimated(noisy.blurred(rng(), points, noise)).betti == (1, 1, 0)


def test_the_holes_of_a_random_path_are_not_reported():
    results = [estimated(noisy.drifting(rng(seed), 400, 3, 0.99)) for seed in range(8)]
    assert {result.betti for result in results} <= {None, (1, 0, 0)}
    assert any(sum(result.estimate.candidates[0].betti) > 1 for result in results)


@pytest.mark.parametrize("seed", [2, 3])
def test_two_even_rings_that_touch_are_not_one_chain(seed):
    ring = noisy.on_circle(np.arange(100) * np.pi / 50)
    assert estimated(noisy.blurred(rng(seed), np.vstack([ring, ring + np.array([2, 0])]), 0.005)).betti in (
        None,
        (1, 2, 0),
    )


@pytest.mark.parametrize(("repeats", "jitter"), [(4, 1e-9), (4, 1e-3), (10, 1e-3)])
def test_replicates_count_as_one_point(repeats, jitter):
    for seed in (4, 6, 7, 9):
        blob = rng(seed).normal(size=(60, 2))
        assert (
            estimated(noisy.blurred(rng(), np.repeat(blob, repeats, 0), jitter)).betti
            == estimated(blob).betti
        )


def test_a_few_points_beside_many_repeats_are_not_lost_in_the_resolution():
    result = estimated(np.vstack([np.zeros((5000, 2)), noisy.on_circle(np.arange(8) * np.pi / 4)]))
    assert (result.status, result.estimate.resolution > 0.5) == ("inconclusive", True)


def test_a_wide_table_and_its_matrix_measure_the_same_noise():
    points = noisy.benchmark(rng(), SHAPES["circle"], 0.1, 3000, 200)
    own, matrix = estimated(points), cdist(points, points)
    from_matrix = te.certify(matrix)
    assert from_matrix.estimate.resolution == pytest.approx(own.estimate.resolution, rel=0.15)
    assert np.allclose(own.circular_coordinates(points[:9]), own.circular_coordinates()[:9])
    assert np.allclose(from_matrix.circular_coordinates(matrix[:9]), from_matrix.circular_coordinates()[:9])
    with pytest.raises(te.InputError, match="finite distance"):
        from_matrix.circular_coordinates(np.where(matrix[:2] > 0, np.inf, 0))


def test_a_reach_that_discards_loops_raises_the_resolution():
    ring = noisy.circle(rng(), 100)
    result = estimated(np.vstack([ring, ring + np.array([5, 0])]), reach=1.4)
    assert (result.betti, result.estimate.resolution) == ((2, 0, 0), 1.4)
    assert estimated(np.vstack([ring, ring + np.array([5, 0])]), reach=0.5).estimate.remarks == ()


def test_the_classes_of_a_tight_cluster_are_cheap():
    result = estimated(np.vstack([rng().normal(size=(250, 2)), 1e-7 * rng(0).normal(size=(250, 2)) + 9]))
    assert (result.betti, result.ring.cup_rank(1, 1)) == ((2, 0, 0), 0)


def test_a_thinly_sampled_patch_of_a_clean_sheet_is_no_hole():
    square = rng().uniform(-1, 1, (2000, 2))
    result = estimated(square[(np.hypot(*square.T) > 0.5) | (rng(1).random(2000) < 0.3)])
    assert result.betti in (None, (1, 0, 0))
    assert (1, 1, 0) in [candidate.betti for candidate in result.estimate.candidates]


def test_a_clean_wide_table_is_turned_into_the_space_that_it_spans():
    result = estimated(noisy.benchmark(rng(), SHAPES["sphere"], 0, 3000, 300))
    assert (result.betti, result.coordinates.shape[1]) == ((1, 0, 1), 3)
    assert np.allclose(cdist(result.coordinates, result.coordinates), result.sample.among(result.landmarks))


@pytest.mark.parametrize("noise", [0.1, 0.2])
def test_a_neck_that_noise_closes_gives_no_second_loop(noise):
    assert estimated(noisy.benchmark(rng(), SHAPES["eyeglasses"], noise)).betti in (None, (1, 1, 0))


def test_angles_come_from_the_view_that_sees_the_ring_best():
    """Here the spacing view has the loop too, but only among the noise."""
    angles = (draws := rng(15)).uniform(0, 2 * np.pi, (1000, 1))
    points = noisy.blurred(draws, noisy.placed(draws, noisy.on_circle(angles[:, 0])), 0.35)
    assert correlation(estimated(points).circular_coordinates(), angles) > 0.89
