from itertools import permutations
from math import inf

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tda_embed as te
from tda_embed import datasets
from tda_embed.core.theorems import Reach
from tda_embed.input import as_sample
from tda_embed.runtime.budget import Budget
from tda_embed.search.landmarks import FarthestPoints
from tda_embed.search.refutation import BrokenTriangle, Disagreement, DualBound, Gap
from tda_embed.search.refutation.stress import dual_bound
from tda_embed.search.refutation.triangles import broken_triangle

SPHERE = datasets.sphere(500)


def refuted(data, **options):
    certificate = te.certify(data, **options)
    assert (certificate.status, certificate.betti) == ("refuted", None)
    assert str(certificate).startswith("REFUTED")
    return certificate.witness


@pytest.mark.parametrize("reach", [1.3, 2, 3, 100, inf])
@pytest.mark.parametrize("route", [{}, {"embedder": None}, {"landmarks": 3}], ids=str)
def test_a_reach_set_too_high(reach, route):
    assert refuted(SPHERE.distances, reach=reach, covering_radius=SPHERE.covering_radius, **route)


def test_finer_landmarks_give_the_two_ranks():
    witness = refuted(SPHERE.points, kind="points", reach=3, covering_radius=SPHERE.covering_radius)
    assert isinstance(witness, Disagreement)
    assert (witness.first.betti, witness.second.betti) == ((1, 0, 0), (1, 0, 1))
    assert witness.second.landmarks > 20 * witness.first.landmarks


def test_the_dual_bound_gives_the_largest_reach_that_it_allows():
    witness = refuted(SPHERE.distances, reach=2, covering_radius=1.3)
    assert isinstance(witness, DualBound)
    assert 1 <= witness.largest_reach < 1.6


def test_any_dual_value_above_that_of_the_true_points_refutes():
    distances = datasets.sphere(80, "even").distances
    embedding = te.embed(distances, epsilon=1.5, c2=0.6)
    assert embedding.lower_bound > 1 - (4 * np.sin(1.5 / 4) / 1.5) ** 2
    for reach, false in ((2, True), (1, False)):
        assumed = Reach(reach=reach, covering_radius=0.4)
        assert bool(dual_bound(embedding.dual_weights.toarray(), assumed.bounds(distances), assumed)) == false


@given(st.integers(0, 10**6))
def test_no_weights_refute_true_hypotheses(seed):
    assumed = Reach(reach=1, covering_radius=1)
    weights = np.random.default_rng(seed).normal(-1, 1, (12, 12))
    assert (
        dual_bound(weights, assumed.bounds(datasets.circle(12, random_state=seed).distances), assumed) is None
    )


def test_geodesics_given_as_straight_lines():
    witness = refuted(SPHERE.distances, kind="euclidean", reach=1, covering_radius=0.4)
    assert (type(witness), witness.largest_reach) == (DualBound, 0)


def test_a_covering_radius_set_too_low_leaves_a_gap():
    witness = refuted(SPHERE.distances, reach=1, covering_radius=0.02)
    assert isinstance(witness, Gap)
    assert witness.longest_step < SPHERE.distances[witness.pair] == pytest.approx(witness.distance)


def test_an_isolated_point_refutes_nothing():
    points = np.vstack([datasets.circle(30, "even").points, [[3.01, 0]]])
    assert te.certify(points, kind="points", reach=1, covering_radius=0.11).betti == (2, 1, 0)


@pytest.mark.parametrize("change", [1.0, -1.0, inf])
@pytest.mark.parametrize("size", [300, 2100])
def test_one_wrong_entry(size, change):
    circle = datasets.circle(size, "even")
    distances, (i, j) = circle.distances.copy(), (size // 7, size // 3 + 1)
    distances[i, j] = distances[j, i] = distances[i, j] + change
    witness = refuted(distances, reach=1, covering_radius=0.1)
    assert isinstance(witness, BrokenTriangle)
    assert {i, j} <= set(witness.triple)
    assert witness.noise == pytest.approx(abs(change) / 3, rel=0.01)


@given(st.integers(0, 10**6), st.sampled_from([0, 0.05]))
def test_the_witness_is_the_worst_triple_and_its_noise_is_the_least_that_explains(seed, relative):
    upper = np.triu(np.random.default_rng(seed).uniform(0.1, 2, (19, 19)), 1)
    matrix = upper + upper.T

    def search(noise):
        assumed = Reach(reach=1, covering_radius=1, noise=noise, relative_noise=relative)
        return broken_triangle(FarthestPoints(as_sample(matrix)), assumed, Budget.of())

    def excess(triple):
        a, b, c = triple
        return matrix[a, c] / (1 + relative) - (matrix[a, b] + matrix[b, c]) / (1 - relative)

    witness = search(0)
    assert excess(witness.triple) == pytest.approx(max(map(excess, permutations(range(19), 3))))
    assert search(witness.noise) is None
    assert search(0.999 * witness.noise) is not None


def test_arccos_error_refutes_nothing():
    points = datasets.circle(200, "even").points
    assert te.certify(np.arccos(np.clip(points @ points.T, -1, 1)), reach=1, covering_radius=0.02).betti == (
        1,
        1,
        0,
    )


@pytest.mark.parametrize("make", [datasets.sphere, datasets.flat_torus])
def test_the_margins_hold_when_they_are_typed_back_in(make):
    shape = make(400, "even")
    margins = te.certify(shape.distances, reach=1, covering_radius=0.3).margins
    assert margins.reach < 0.5
    assert margins.covering_radius > 0.6
    for reach, delta in ((margins.reach, 0.3), (1, margins.covering_radius)):
        assert (
            te.certify(shape.distances, reach=reach, covering_radius=delta, embedder=None).betti
            == shape.betti
        )


@pytest.mark.parametrize("offset", [10, 100])
def test_the_gram_formulas_error_refutes_nothing(offset):
    from sklearn.metrics import pairwise_distances

    for seed in range(3):
        distances = pairwise_distances(datasets.circle(1000, random_state=seed).points + offset)
        assert te.certify(distances, reach=1, covering_radius=0.2).betti == (1, 1, 0)


def test_an_infinite_reach_allows_only_a_point():
    ring = datasets.circle(40, "even").points
    witness = refuted(ring, kind="points", reach=inf, covering_radius=0.08, landmarks=40)
    assert (witness.first.betti, witness.second.betti) == ((1, 1, 0), (1, 0, 0))


def test_the_finer_check_keeps_its_landmarks_when_the_budget_has_room():
    shape = te.datasets.circle(3000, "even")
    result = te.certify(
        shape.distances, reach=1, covering_radius=0.002, embedder=None, max_degree=1, landmarks=750
    )
    assert len(result.evidence.finer.claim.landmarks) == 3000
