"""Dense curves, which the interior-point method finishes."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import tda_embed as te
from tda_embed import datasets
from tda_embed.embedding import Program
from tda_embed.embedding.lowrank import staircase
from tda_embed.embedding.lowrank.interior_point import InteriorPoint
from tda_embed.embedding.lowrank.stiffness import Framework

NO_FLOORS = np.zeros(0, dtype=np.int64)


@pytest.mark.parametrize(
    ("size", "noise", "options"),
    [(1000, 0, {}), (2000, 0, {}), (700, 1e-4, {}), (700, 0, {"reach": 1, "distortion": 1e-3})],
)
def test_a_dense_circle_is_proved_in_few_steps(size, noise, options, measured, noisy):
    distances = noisy(datasets.circle(size, random_state=31).distances, noise)
    result = te.embed(distances, **options)
    found = measured(result.points, distances, result.epsilon)
    assert result.stop_reason == "converged"
    assert 0 < result.lower_bound <= found.distortion <= result.lower_bound + 0.05 * 0.001
    assert found.least_ratio >= result.c2
    assert result.iterations < 3000
    weights = result.dual_weights.toarray()
    eigenvalues = np.linalg.eigvalsh(np.diag(weights.sum(axis=1)) - weights)
    assert eigenvalues[0] >= -1e-13 * eigenvalues[-1]


@pytest.mark.parametrize("seed", [101, 108])
def test_points_that_lag_behind_the_gap_are_waited_for(seed):
    result = te.embed(datasets.circle(1000, random_state=seed).distances)
    assert (result.stop_reason, result.dimension) == ("converged", 2)


def test_a_curve_that_needs_a_third_axis(measured):
    angles = np.random.default_rng(32).uniform(0, 2 * np.pi, 700)
    vectors = np.column_stack([np.cos(angles), np.sin(angles), np.sin(3 * angles) / 2])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    distances = 2 * np.arctan2(cdist(vectors, vectors), cdist(vectors, -vectors))
    result = te.embed(distances)
    assert result.stop_reason == "converged"
    assert measured(result.points, distances, result.epsilon).distortion <= result.lower_bound + 0.05 * 0.001
    assert result.iterations < 3000


def test_the_descent_goes_on_alone_if_the_band_does_not_fit(monkeypatch):
    distances = datasets.circle(250, random_state=33).distances
    helped = te.embed(distances)
    monkeypatch.setattr(staircase, "BYTES_PER_PAIR", 10**9)
    alone = te.embed(distances)
    assert alone.stop_reason == helped.stop_reason == "converged"
    assert alone.iterations > helped.iterations
    assert helped.distortion == pytest.approx(alone.distortion, rel=0.01)


def test_newtons_method_reaches_a_polygons_closed_form():
    shape, step = datasets.circle(60, "even"), 2 * np.pi / 60
    best, worst = ((2 * np.sin(arc / 2) / arc) ** 2 for arc in (step, 4 * step))
    program = Program(shape.distances, 4.5 * step, 0.5)
    state = InteriorPoint(program, Framework(program, NO_FLOORS), shape.points * [1.1, 0.9])
    for _ in range(30):
        if state.gap > 1e-8:
            assert state.advance()
    state.measure()
    optimum = (best - worst) / (best + worst)
    assert (state.level, state.best_distortion) == pytest.approx((optimum, optimum), rel=1e-4)


def test_the_banded_factor_solves_the_stiffness_matrix():
    random, program = np.random.default_rng(0), Program(datasets.circle(40).distances, 0.7, 0.5)
    framework = Framework(program, np.arange(1, 40))  # floors from point 0, some on near pairs
    count = len(framework.first)
    directions, (axial, isotropic) = random.normal(size=(count, 3)), random.uniform(size=(2, count))
    loads = random.normal(size=(40, 3))
    moves = framework.solve(framework.factorise(directions, axial, isotropic, 0.1), loads)
    edges = moves[framework.first] - moves[framework.second]
    forces = (axial * (edges * directions).sum(axis=1))[:, None] * directions + isotropic[:, None] * edges
    assert np.allclose(framework.resultants(forces) + 0.1 * moves, loads)
    assert framework.factorise(directions, axial, -isotropic, 0.1) is None
