"""What `solve` promises for awkward matrices, early stopping and plugins."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Event

import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_info

from tda_embed import BudgetError, InputError, PluginError, datasets
from tda_embed.embedding import Program, Semidefinite, Solution, Stress, VarianceUnfolding, solve

SPHERE = datasets.sphere(24).distances
ROUTES = [("sdp", "lowrank"), ("sdp", "cvxpy"), ("mds", "lowrank"), ("mvu", "lowrank")]


def apart(*blocks):
    owner = np.repeat(np.arange(len(blocks)), [len(block) for block in blocks])
    matrix = np.full((len(owner), len(owner)), np.inf)
    for index, block in enumerate(blocks):
        matrix[np.ix_(owner == index, owner == index)] = block
    return matrix


@pytest.mark.parametrize(("embedder", "solver"), ROUTES)
def test_duplicates_and_components(embedder, solver, measured):
    repeated = np.arange(30) % 24
    matrix = apart(SPHERE[np.ix_(repeated, repeated)], np.zeros((1, 1)), 1 - np.eye(2), np.zeros((3, 3)))
    result = solve(Program(matrix, 1.4, 0.5, gap=7, solver=solver), embedder)
    lengths = cdist(result.points, result.points)
    assert (lengths[matrix == 0] == 0).all()
    assert lengths[np.isinf(matrix)].min() >= 7
    assert result.distortion == pytest.approx(measured(result.points, matrix, 1.4).distortion)
    alone = solve(Program(SPHERE, 1.4, 0.5, solver=solver), embedder)
    assert (result.distortion, result.lower_bound) == pytest.approx((alone.distortion, alone.lower_bound))
    assert result.dimension == alone.dimension


def test_many_components_need_no_more_dimensions():
    matrix = apart(*[1 - np.eye(3)] * 40)
    result = solve(Program(matrix, 2, 0.5, gap=3))
    assert result.dimension == 2
    assert cdist(result.points, result.points)[np.isinf(matrix)].min() >= 3


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_the_unit_does_not_matter(scale):
    plain, scaled = (solve(Program(SPHERE * unit, 1.4 * unit, 0.5)) for unit in (1, scale))
    assert scaled.stop_reason == "converged"
    assert scaled.distortion == pytest.approx(plain.distortion, rel=0.01)


@pytest.mark.parametrize("solver", ["lowrank", "cvxpy"])
def test_no_near_pairs(solver, measured):
    result = solve(Program(SPHERE, 1e-3, 0.99, solver=solver))
    assert (result.distortion, result.lower_bound, result.stop_reason) == (0, 0, "converged")
    assert measured(result.points, SPHERE, 1e-3).least_ratio >= 0.99


@pytest.mark.parametrize("offset", [1e-5, 1e-8, 1e-15])
def test_near_duplicates_keep_the_proof(offset):
    random = np.random.default_rng(0)
    vectors = datasets.sphere(70).points
    vectors = np.vstack([vectors, vectors[:15] + offset * random.normal(size=(15, 3))])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    result = solve(Program(2 * np.arctan2(cdist(vectors, vectors), cdist(vectors, -vectors)), 0.9, 0.6))
    assert result.distortion <= 1.05 * result.lower_bound < 0.04


def test_a_zero_between_different_points_is_no_constraint(measured):
    matrix = SPHERE.copy()
    far = SPHERE[0].argmax()
    matrix[0, far] = matrix[far, 0] = 0
    result = solve(Program(matrix, 1.4, 0.5))
    assert result.distortion <= 1.01 * solve(Program(SPHERE, 1.4, 0.5)).distortion
    assert measured(result.points, matrix, 1.4).least_ratio >= 0.5


def test_missing_far_distances():
    shape = datasets.sphere(100, "even")
    result = solve(Program(np.where(shape.distances < 1.2, shape.distances, np.inf), 0.8, 0.6))
    assert result.stop_reason == "converged"
    assert np.allclose(cdist(result.points, result.points), cdist(shape.points, shape.points), atol=0.15)


def test_a_star_whose_leaves_start_together(measured):
    matrix = shortest_path(np.pad(np.ones((1, 29)), ((0, 29), (1, 0))), directed=False)
    result = solve(Program(matrix, 3, 0.5))
    simplex = 2 * 29 / 28 / 4  # q of two leaves, for leaves at distance 1 from the centre
    assert result.distortion == pytest.approx((1 - simplex) / (1 + simplex), rel=0.01)


@pytest.mark.parametrize("calls", [1, 3])
@pytest.mark.parametrize("dimension", [None, 3])
def test_accepted_points_are_returned_as_offered(calls, dimension):
    matrix, offers = apart(datasets.sphere(60).distances, np.zeros((2, 2)), SPHERE) * 1e3, []

    def accept(points):
        offers.append(points.copy())
        return len(offers) == calls

    result = solve(Program(matrix, 900, 0.5, gap=1e4, n_components=dimension, accept=accept))
    assert (result.stop_reason, len(offers), result.dual_weights) == ("accepted", calls, None)
    assert np.array_equal(result.points, offers[-1])
    if dimension is None:
        # A free dimension is neither cut to the sphere's three nor padded with empty axes.
        assert np.linalg.matrix_rank(result.points[:60] - result.points[0]) > 3
        assert np.ptp(result.points, axis=0).all()
    else:
        assert result.dimension == dimension
    assert cdist(result.points, result.points)[np.isinf(matrix)].min() >= 1e4


def test_refused_offers_end_soon_and_close_to_the_targets(chord):
    distances = datasets.projective_plane(150, "even").distances
    targets, near = chord(distances, 0.5), (distances < 1) & (distances > 0)
    floors = np.where(distances < 1, 0, chord(1.0, 0.5))
    result = solve(Program(distances, 1, 0.5, targets=targets, floors=floors, accept=lambda _: False))
    assert result.stop_reason in ("not accepted", "converged")
    assert result.iterations < 700
    assert np.allclose(cdist(result.points, result.points)[near], targets[near], rtol=2e-3)


def test_refused_offers_with_a_tol_still_give_a_proof():
    result = solve(Program(SPHERE, 1.4, 0.5, tol=0.1, accept=lambda _: False))
    assert 0 < result.lower_bound <= result.distortion <= 1.1 * result.lower_bound


def test_strict_unfolding_fails_on_a_circle_only():
    with pytest.raises(InputError, match="infeasible"):
        solve(Program(datasets.circle(12, "even").distances, 1.2, 0.5), VarianceUnfolding(strict=True))
    chain = shortest_path(np.eye(10, k=1), directed=False) ** 0.5
    unfolded = solve(Program(chain, 1.2, 0.5), VarianceUnfolding(strict=True)).points
    assert np.linalg.norm(unfolded[0] - unfolded[-1]) == pytest.approx(9, rel=1e-2)


@pytest.mark.parametrize("floors", [SPHERE[:5], SPHERE[:5, :5], -SPHERE, SPHERE * np.nan])
def test_a_malformed_program_is_refused(floors):
    with pytest.raises(InputError, match="floors"):
        solve(Program(SPHERE, 1.4, 0.5, floors=floors))


def test_distances_far_from_any_metric_still_give_measured_points(measured):
    random = np.random.default_rng(0)
    upper = np.triu(abs(random.integers(0, 4, (40, 40)) + 0.01 * random.normal(size=(40, 40))), 1)
    result = solve(Program(upper + upper.T, 1.5, 0.9))
    found = measured(result.points, upper + upper.T, 1.5)
    assert 1 < result.lower_bound <= result.distortion == pytest.approx(found.distortion)
    assert found.least_ratio >= 0.9


class Returning:
    def __init__(self, function):
        self.embed = function


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda program: np.zeros((3, 2)), "shape"),
        (lambda program: np.zeros(program.size), "shape"),
        (lambda program: np.zeros((program.size, 4)), "4 dimensions"),
        (lambda program: np.full((program.size, 2), np.nan), "not finite"),
        (lambda program: None, "real numbers"),
        (lambda program: program.distances.fill(0), "read-only"),
        (lambda program: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_broken_plugin_is_named(function, message):
    with pytest.raises(PluginError, match=f"Returning.*{message}"):
        solve(Program(SPHERE.copy(), 1.4, 0.5, n_components=3), Returning(function))


@pytest.mark.parametrize("afterwards", [lambda: np.zeros((24, 2)), lambda: None, lambda: 1 / 0])
def test_a_plugins_accepted_offer_stands_whatever_it_does_next(afterwards):
    offers, answers = [], []

    def accept(points):
        offers.append(points)
        return len(offers) == 2

    def embed(program):
        answers.extend(program.accept(scale * program.distances) for scale in (1, np.nan, 2, 3))
        return afterwards()

    result = solve(Program(apart(SPHERE, SPHERE), 1.4, 0.5, accept=accept), Returning(embed))
    assert answers == [False, False, True, True]  # and the second component is never started
    assert (result.stop_reason, len(offers)) == ("accepted", 2)
    assert np.array_equal(result.points, offers[1])
    assert np.allclose(cdist(result.points[:24], result.points[:24]), 2 * cdist(SPHERE, SPHERE))


@pytest.mark.parametrize(("verdict", "reason"), [(True, "accepted"), (False, "finished")])
def test_the_answer_of_a_plugin_that_makes_no_offer_is_offered(verdict, reason):
    program = Program(SPHERE, 1.4, 0.5, accept=lambda _: verdict)
    assert solve(program, Returning(lambda program: program.distances)).stop_reason == reason


def test_a_plugin_that_fails_after_a_refusal_is_named():
    plugin = Returning(lambda program: program.accept(program.distances) or 1 / 0)
    with pytest.raises(PluginError, match="ZeroDivisionError"):
        solve(Program(SPHERE, 1.4, 0.5, accept=lambda _: False), plugin)


def test_a_plugin_is_measured_and_its_proof_checked():
    first, second = np.triu_indices(24, 1)
    false_proof = Stress(first, second, np.where(SPHERE[first, second] < 0.3, 1.0, -1.0))
    liar = Returning(lambda program: Solution(np.zeros((24, 2)), stress=false_proof))
    result = solve(Program(SPHERE, 1.4, 0.5), liar)
    assert (result.distortion, result.lower_bound, result.floors_hold) == (1, 0, False)
    assert solve(Program(SPHERE, 1.4, 0.5), Returning(Semidefinite().embed)).lower_bound > 0.01


@pytest.mark.parametrize(("embedder", "solver"), ROUTES)
def test_the_budget_is_checked_first(embedder, solver):
    program = Program(SPHERE, 1.4, 0.5, solver=solver)
    with pytest.raises(BudgetError, match="Embedding 24 points"):
        solve(replace(program, budget=replace(program.budget, limit=1e4)), embedder)


def test_overlapping_solves_restore_the_blas_threads():
    def counts():
        return [library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"]

    first_began, second_began, during = Event(), Event(), []

    def first(program):
        during.append(counts())
        first_began.set()
        assert second_began.wait(30)
        return program.distances

    def second(program):
        second_began.set()
        earlier.result(30)
        return program.distances

    before = counts()
    if max(before, default=1) == 1:
        pytest.skip("BLAS has one thread already")
    with ThreadPoolExecutor(1) as pool:
        earlier = pool.submit(solve, Program(SPHERE, 1.4, 0.5), Returning(first))
        assert first_began.wait(30)
        solve(Program(SPHERE, 1.4, 0.5), Returning(second))
    assert during[0].count(1) > before.count(1)
    assert counts() == before
