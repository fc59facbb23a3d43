"""The low-rank solver against cvxpy, closed forms, and its own dual bound."""

from math import pi, sin

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import tda_embed as te
from tda_embed import datasets
from tda_embed.embedding import Program, solve
from tda_embed.embedding.duality.bound import lower_bound

SMALL = {
    "sphere": (datasets.sphere, 1.3, 0.6, 0),
    "torus": (datasets.flat_torus, 2.4, 0.5, 0),
    "projective plane": (datasets.projective_plane, 0.9, 0.6, 0),
    "circle": (datasets.circle, 1.0, 0.6, 0),
    "noisy roll": (datasets.swiss_roll, 25, 0.6, 0.05),
    "binding floors": (datasets.sphere, 1.3, 0.85, 0),
}


@pytest.mark.parametrize("name", SMALL)
def test_agrees_with_cvxpy(name, measured, noisy):
    shape, epsilon, c2, noise = SMALL[name]
    distances = noisy(shape(28, random_state=11).distances, noise)
    reference, ours = (te.embed(distances, epsilon, c2, solver=solver) for solver in ("cvxpy", "lowrank"))
    theirs = measured(reference.points, distances, epsilon).distortion
    assert reference.lower_bound <= ours.distortion <= 1.01 * reference.lower_bound
    assert ours.distortion / 1.05 <= ours.lower_bound <= theirs
    # The circle has points 0.001 apart, which Clarabel's own points do not resolve. It must say so.
    assert (reference.stop_reason == "converged") == (theirs <= 1.05 * reference.lower_bound)
    if name != "circle":
        assert theirs == pytest.approx(reference.lower_bound, rel=1e-3)


def test_targets_and_floors_agree_with_cvxpy(chord):
    distances = datasets.flat_torus(25, random_state=3).distances
    targets, floors = chord(distances, 1.2), np.where(distances < 2.2, 0, 2.1)
    near, values = (distances > 0) & (distances < 2.2), []
    for solver in ("cvxpy", "lowrank"):
        program = Program(distances, 2.2, 0.5, targets=targets, floors=floors, solver=solver)
        result = solve(program)
        lengths = cdist(result.points, result.points)
        assert (lengths >= floors).all()
        values.append(abs((lengths[near] / targets[near]) ** 2 - 1).max())
        assert values[-1] / 1.05 <= lower_bound(program, result.stress) <= values[-1]
        assert result.lower_bound <= te.embed(distances, 2.2, 0.5).distortion
    assert values[1] == pytest.approx(values[0], rel=0.01)


@pytest.mark.parametrize("size", [40, 500])
def test_polygon_has_its_closed_form(size):
    step = 2 * pi / size
    longest = int(0.5 / step) * step
    best, worst = ((2 * sin(arc / 2) / arc) ** 2 for arc in (step, longest))
    optimum = (best - worst) / (best + worst)
    result = te.embed(datasets.circle(size, "even").distances, 0.5)
    assert result.lower_bound <= optimum <= result.distortion <= 1.01 * optimum


@pytest.mark.parametrize(
    ("shape", "size", "sampling", "epsilon", "noise"),
    [
        (datasets.sphere, 130, "random", 0.6, 0),
        (datasets.sphere, 180, "even", 0.6, 0.01),
        (datasets.flat_torus, 196, "even", 1.0, 0),
        (datasets.klein_bottle, 170, "random", 1.3, 0),
        (datasets.projective_space, 160, "random", 0.7, 0),
        (datasets.projective_plane, 900, "random", 0.35, 0),
    ],
)
def test_the_gap_is_proved(shape, size, sampling, epsilon, noise, measured, noisy):
    distances = noisy(shape(size, sampling, random_state=12).distances, noise)
    result = te.embed(distances, epsilon, 0.55)
    found = measured(result.points, distances, epsilon)
    assert result.stop_reason == "converged"
    assert result.distortion == pytest.approx(found.distortion, rel=1e-9)
    assert result.least_ratio == pytest.approx(found.least_ratio, rel=1e-9)
    assert found.least_ratio >= 0.55
    assert result.lower_bound <= result.distortion <= 1.05 * result.lower_bound

    weights = result.dual_weights.toarray()
    assert np.array_equal(weights, weights.T)
    eigenvalues = np.linalg.eigvalsh(np.diag(weights.sum(axis=1)) - weights)
    assert eigenvalues[0] >= -1e-13 * eigenvalues[-1]
    # Points with a smaller t would make Σ w·|x_i − x_j|² negative.
    near, t = distances < epsilon, result.lower_bound * (1 - 1e-6)
    assert near[weights > 0].all()
    extreme = np.where(weights > 0, 1 + t, np.maximum(near * (1 - t), 0.55**2))
    assert (weights * extreme * distances**2).sum() < 0


def test_tol_tightens_the_gap():
    result = te.embed(datasets.sphere(100, random_state=13).distances, 0.7, tol=1e-3)
    assert result.lower_bound <= result.distortion <= 1.001 * result.lower_bound


def test_a_tight_tol_frees_a_point_that_is_stuck_in_too_low_a_rank():
    result = te.embed(datasets.sphere(150, random_state=23, dimension=5).distances, 1.2, 0.6, tol=3e-3)
    assert result.distortion <= 1.003 * result.lower_bound


def test_an_impossible_tol_ends_with_an_honest_reason():
    result = te.embed(datasets.sphere(12).distances, 2, tol=1e-15)
    assert result.stop_reason in ("stalled", "iteration limit")
    assert result.lower_bound <= result.distortion <= 1.001 * result.lower_bound


def test_the_rank_grows_when_it_must(noisy):
    result = te.embed(noisy(1 - np.eye(50), 0.3), 2)
    assert result.stop_reason == "converged"
    assert result.dimension > 12


def test_euclidean_distances_are_recovered_exactly():
    points = np.random.default_rng(0).normal(size=(80, 30))
    result = te.embed(points, kind="points")
    assert result.dimension == 30
    assert np.allclose(cdist(result.points, result.points), cdist(points, points), rtol=1e-9)


def test_results_repeat_and_leave_the_global_generator_alone():
    distances = datasets.sphere(80).distances
    before = np.random.get_state()  # noqa: NPY002
    first, again, other = (te.embed(distances, random_state=seed).points for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    np.testing.assert_equal(np.random.get_state(), before)  # noqa: NPY002


@pytest.mark.slow
def test_two_thousand_points(measured):
    distances = datasets.sphere(2000, random_state=14).distances
    result = te.embed(distances, 0.4, 0.6)
    found = measured(result.points, distances, 0.4)
    assert found.least_ratio >= 0.6
    assert result.lower_bound <= found.distortion <= 1.05 * result.lower_bound
