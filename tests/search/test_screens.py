"""The screens that skip work must find what brute force finds."""

from math import inf

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components, shortest_path
from scipy.spatial.distance import cdist, squareform

from tda_embed import datasets
from tda_embed.core.bounds import Uncertainty
from tda_embed.core.theorems import Reach
from tda_embed.input import as_sample
from tda_embed.runtime.budget import Budget
from tda_embed.search.landmarks import FarthestPoints
from tda_embed.search.refutation.blocks import block_order
from tda_embed.search.refutation.excess import Excess
from tda_embed.search.refutation.gaps import gap
from tda_embed.search.refutation.min_plus import worst_triples
from tda_embed.search.refutation.pivots import worst_through_nearest, worst_with_two_pivots
from tda_embed.search.refutation.triangles import broken_triangle

SIZE, TOLERANCE = 203, 1e-6


def metrics():
    rng = np.random.default_rng(0)
    tree = np.zeros((SIZE, SIZE))
    tree[np.arange(1, SIZE), rng.integers(np.arange(1, SIZE))] = rng.uniform(0.1, 1, SIZE - 1)
    sphere, side = datasets.sphere(SIZE).distances, rng.random(SIZE) < 0.4
    clouds = {
        "high dimension": rng.normal(size=(SIZE, 30)),
        "duplicates": rng.random((40, 2))[rng.integers(40, size=SIZE)],
        "an outlier": np.vstack([rng.random((SIZE - 1, 2)), [[1e9, 0]]]),
    }
    return {
        "sphere": sphere,
        "torus": datasets.flat_torus(SIZE).distances,
        "circle": datasets.circle(SIZE).distances,
        "tree": np.minimum(paths := shortest_path(tree, directed=False), paths.T),
        "two pieces": np.where(side[:, None] == side, sphere, inf),
        "huge": 1e90 * sphere,
        "tiny": 1e-90 * sphere,
        **{name: cdist(points, points) for name, points in clouds.items()},
    }


METRICS = metrics()
UNCERTAINTIES = [Uncertainty(), Uncertainty(noise=0.01), Uncertainty(noise=0.003, relative_noise=0.05)]


def excesses(matrix, assumed, a, via, b):
    bounds = assumed.bounds(matrix)
    with np.errstate(invalid="ignore"):
        excess = bounds.lower[a, b] * (1 - TOLERANCE) - bounds.upper[a, via] - bounds.upper[via, b]
    return np.where(np.isnan(excess), -inf, excess)


def worst_of(matrix, assumed, triples):
    """Over the triples' three choices of a long side."""
    turned = [np.roll(triples, turn, axis=-1).reshape(-1, 3).T.astype(int) for turn in range(3)]
    return max(excesses(matrix, assumed, *each).max(initial=0) for each in turned)


def screened(matrix, assumed):
    return worst_triples(matrix, matrix[matrix < inf].max(), Excess.of(assumed, TOLERANCE))


def with_faults(matrix, rng, count):
    matrix = matrix.copy()
    for _ in range(count):
        a, b = rng.choice(len(matrix), 2, replace=False)
        matrix[a, b] = matrix[b, a] = min(matrix[a, b], np.median(matrix[matrix < inf])) * rng.uniform(0, 4)
    return matrix


@pytest.mark.parametrize("assumed", UNCERTAINTIES, ids=str)
@pytest.mark.parametrize("name", METRICS)
def test_a_side_barely_too_long_is_found_and_one_barely_short_enough_is_not(name, assumed):
    matrix, rng = METRICS[name].copy(), np.random.default_rng(1)
    upper = assumed.bounds(matrix).upper
    for _ in range(150):
        a, b = rng.choice(SIZE, 2, replace=False)
        detour, true = np.delete(upper[a] + upper[b], [a, b]).min(), matrix[a, b]
        if not 0 < detour < inf:
            continue
        limit = detour / (1 - TOLERANCE) * (1 + assumed.relative_noise) + assumed.noise
        for factor, expected in ((1 + 5e-7, {a, b}), (1 - 5e-7, set()), (inf, {a, b})):
            matrix[a, b] = matrix[b, a] = limit * factor
            assert {end for triple in screened(matrix, assumed) for end in triple[::2]} == expected
        matrix[a, b] = matrix[b, a] = true


@pytest.mark.parametrize("assumed", [*UNCERTAINTIES, Uncertainty(cutoff=0.7)], ids=repr)
@pytest.mark.parametrize("name", ["sphere", "circle", "tree", "duplicates", "two pieces"])
def test_the_worst_of_several_faults_is_found(name, assumed):
    rng = np.random.default_rng(2)
    for size in (3, 16, 17, 33, 90, 130):
        matrix = with_faults(METRICS[name][:size, :size], rng, 3)
        matrix[matrix > assumed.cutoff] = inf
        worst = excesses(matrix, assumed, *np.ix_(*[range(size)] * 3)).max(initial=0)
        assert worst_of(matrix, assumed, screened(matrix, assumed) or np.zeros((0, 3))) == pytest.approx(
            worst, abs=1e-5
        )


@pytest.mark.parametrize("form", [np.asarray, np.float32, squareform], ids=["square", "float32", "flat"])
@pytest.mark.parametrize("assumed", UNCERTAINTIES, ids=str)
@pytest.mark.parametrize("name", ["sphere", "tree", "duplicates", "two pieces"])
def test_the_partial_checks_find_the_worst_of_their_triples(name, assumed, form):
    rng, excess = np.random.default_rng(3), Excess.of(assumed, TOLERANCE)
    sample = as_sample(form(with_faults(METRICS[name], rng, 300)))
    matrix, landmarks, points = np.asarray(sample, float), FarthestPoints(sample).take(20), np.arange(SIZE)

    def worst(*columns):
        return worst_of(matrix, assumed, np.stack(np.broadcast_arrays(*columns), axis=-1))

    found = worst_with_two_pivots(sample, landmarks, excess)
    assert 0 < worst(*np.ix_(landmarks, landmarks, points)) == pytest.approx(worst(*np.transpose(found)))
    first, later = np.triu_indices(SIZE, 1)
    nearest = landmarks[matrix[landmarks].argmin(axis=0)][first]
    expected = max(
        excesses(matrix, assumed, *ends, later).max() for ends in ((first, nearest), (nearest, first))
    )
    assert worst(*np.transpose(worst_through_nearest(sample, landmarks, excess))) >= expected > 0


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_matrix_that_needs_tidying_gives_the_same_witness(dtype):
    matrix = with_faults(METRICS["sphere"], np.random.default_rng(4), 1)
    untidy = matrix + np.random.default_rng(4).uniform(-1e-8, 1e-8, matrix.shape)
    samples = [as_sample(each.astype(dtype)) for each in (matrix, untidy)]
    first, second = (broken_triangle(FarthestPoints(each), Uncertainty(), Budget.of()) for each in samples)
    assert set(first.triple) == set(second.triple)


@pytest.mark.parametrize("name", METRICS)
def test_the_blocks_hold_every_point(name):
    matrix = METRICS[name]
    order = block_order(matrix, 16, matrix[matrix < inf].max())
    assert (len(order), set(order)) == (208, set(range(SIZE)))


@pytest.mark.parametrize("noise", [0, 0.02])
@pytest.mark.parametrize("name", ["sphere", "circle", "tree", "duplicates"])
def test_a_gap_is_found_just_when_short_steps_leave_pieces(name, noise):
    matrix, assumed = METRICS[name], Reach(reach=100, covering_radius=1, noise=noise)
    for delta in np.geomspace(0.01, 1, 40):
        pieces = connected_components(matrix - noise <= 2 * delta)[0]
        assert (gap(np.arange(SIZE), matrix, assumed, delta) is None) == (pieces == 1)
