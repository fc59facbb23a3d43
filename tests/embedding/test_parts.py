"""The solver's parts, each against dense linear algebra."""

from fractions import Fraction
from math import inf, pi

import numpy as np
import pytest
from scipy.linalg import eigh
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial.distance import cdist

from tda_embed import datasets
from tda_embed.embedding import Program, Stress, constants
from tda_embed.embedding.duality import semidefinite
from tda_embed.embedding.duality.bound import lower_bound
from tda_embed.embedding.geometry import connectivity
from tda_embed.embedding.geometry.ratios import measure_ratios
from tda_embed.embedding.geometry.scaling import classical_scaling
from tda_embed.embedding.geometry.spanning_tree import spanning_tree
from tda_embed.embedding.lowrank.preconditioner import factorise


def laplacian(size, first, second, weights):
    matrix = np.zeros((size, size))
    matrix[first, second] = matrix[second, first] = -weights
    return matrix - np.diag(matrix.sum(axis=1))


@pytest.mark.parametrize("epsilon", [0.9, 4])
@pytest.mark.parametrize("panel", [7, 256])
def test_the_proof_turns_at_the_least_eigenvalue(panel, epsilon, monkeypatch):
    monkeypatch.setattr(semidefinite, "PANEL", panel)
    first, second = np.nonzero(np.triu(datasets.sphere(90, "even").distances < epsilon, 1))
    weights = np.random.default_rng(0).normal(size=len(first))
    pencil = (laplacian(90, first, second, each)[1:, 1:] for each in (weights, np.ones(len(first))))
    shift = -eigh(*pencil, eigvals_only=True)[0]
    assert semidefinite.is_stress(90, Stress(first, second, weights + shift * (1 + 1e-6)))
    assert not semidefinite.is_stress(90, Stress(first, second, weights + shift * (1 - 1e-6)))


def test_rounding_never_proves_a_false_stress():
    """On a triangle with weights a, b and −c the truth is c ≤ ab/(a + b), which fractions decide exactly."""
    refused = 0
    for a, b in np.random.default_rng(0).uniform(0.1, 10, (300, 2)):
        c = a * b / (a + b)
        if Fraction(c) > Fraction(a) * Fraction(b) / (Fraction(a) + Fraction(b)):
            refused += 1
            assert not semidefinite.is_stress(
                3, Stress(np.array([0, 1, 0]), np.array([1, 2, 2]), np.array([a, b, -c]))
            )
    assert refused > 50


@pytest.mark.parametrize("roots", [[0, 0, 0], [0, 1, 2], [0, 0, 2], [1, 0, 0], [1, 1, 1]])
def test_wrong_roots_never_prove_a_false_stress(roots):
    false = Stress(np.array([0, 1, 0]), np.array([1, 2, 2]), np.array([1, 1, -0.6]))
    assert not semidefinite.is_stress(3, false, np.array(roots))


@pytest.mark.parametrize("entries", [1, 1000, 10**6])
def test_components_are_joined_across_blocks(entries, monkeypatch):
    monkeypatch.setattr(connectivity, "ENTRIES_PER_BLOCK", entries)
    distances = datasets.sphere(150).distances
    count, labels = connected_components(distances < 0.25)
    assert 5 < count < 100
    found = connectivity.finite_components(np.where(distances < 0.25, distances, inf))
    expected = sorted(np.flatnonzero(labels == label).tolist() for label in range(count))
    assert [part.tolist() for part in found] == expected


def test_the_bound_of_a_square():
    """Diagonals² ≤ sides² gives 8(1 − t) ≤ 4(1 + t) on a 4-cycle, and 8·C₂² ≤ 4(1 + t) by the floors."""
    distances = np.array([[0, 1, 2, 1], [1, 0, 1, 2], [2, 1, 0, 1], [1, 2, 1, 0.0]])
    first, second = np.triu_indices(4, 1)
    stress = Stress(first, second, np.where(distances[first, second] == 1, 1.0, -1.0))
    assert lower_bound(Program(distances, 3, 0.1), stress) == pytest.approx(1 / 3)
    assert lower_bound(Program(distances, 3, 0.9), stress) == pytest.approx(0.62)
    assert lower_bound(Program(distances, 1.5, 0.8), stress) == pytest.approx(0.28)
    assert lower_bound(Program(distances, 1.5, 0.7), stress) == 0
    assert lower_bound(Program(distances, 0.5, 0.9), stress) == 0


def test_the_preconditioner_is_close_to_the_laplacian():
    distances = datasets.sphere(300).distances
    first, second = np.nonzero(np.triu(distances < 1, 1))
    weights = distances[first, second] ** -2
    factor = factorise(first, second, weights, np.ones(300), np.random.default_rng(0))
    lower = np.zeros((300, 300))
    lower[factor.order, np.arange(300)] = 1
    lower[factor.neighbours, np.repeat(np.arange(300), np.diff(factor.starts))] = -factor.shares
    exact = laplacian(300, first, second, weights) + np.eye(300)
    spectrum = eigh(exact, lower * factor.pivots @ lower.T, eigvals_only=True)
    assert 0.4 < spectrum[0] < spectrum[-1] < 2.5


def test_the_pass_over_all_pairs_lists_each_rows_worst_pair():
    shape = datasets.sphere(900)
    distances, ratios = shape.distances, cdist(shape.points, shape.points) / (shape.distances + np.eye(900))
    found = measure_ratios(
        Program(distances, 1, 0.7), shape.points, min_strain=0.05, max_floor_ratio=1, per_row=3
    )
    strains = np.triu(np.where(distances < 1, 1 - ratios**2, 0), 1)
    rows = np.flatnonzero(strains.max(axis=1) >= 0.05)
    assert len(rows) > 800
    assert set(rows * 900 + strains[rows].argmax(axis=1)) <= set(found.strained_pairs)
    assert (strains.flat[found.strained_pairs] >= 0.05).all()
    assert len(found.tight_floors) > 800
    assert (ratios.flat[found.tight_floors] < 0.7).all()
    assert found.distortion == pytest.approx(strains.max())


def test_the_spanning_tree_is_minimal():
    distances = datasets.flat_torus(60).distances
    assert distances[spanning_tree(distances)].sum() == pytest.approx(minimum_spanning_tree(distances).sum())


def test_krylov_scaling_matches_the_full_decomposition():
    distances = datasets.flat_torus(400).distances
    quick, full = classical_scaling(distances, 4), classical_scaling(distances)[:, :4]
    assert np.allclose(cdist(quick, quick), cdist(full, full), atol=1e-2)


@pytest.mark.parametrize("reach", [0.5, 1e9, inf])
def test_g_has_its_inverse(reach):
    c1 = constants.c1_of(reach)
    assert constants.g_inverse(constants.g(0.3, c1, 0.6), c1, 0.6) == pytest.approx(0.3, rel=1e-14)


def test_the_papers_constants():
    assert constants.c1_of(2) == pytest.approx(0.0962250449)
    assert constants.g(0.3, 0.2, 0.6) == pytest.approx(0.55)
    assert constants.rho(0.5, 0.2) == pytest.approx(0.55)
    assert [constants.largest_c2(reach, 10) for reach in (1, 4, inf)] == [0.2, 2 / pi, 2 / pi]
    assert constants.a_priori_distortion(1.1, 1) is None
