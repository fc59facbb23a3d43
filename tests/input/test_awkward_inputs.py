"""Inputs that break other tools, from the matrix to the verdict."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import tda_embed as te
from tda_embed.input import as_sample, graph_distances, neighbour_geodesics


def verdict(data, scale=1.0, **options):
    certificate = te.certify(data, reach=scale, covering_radius=0.14 * scale, **options)
    return certificate.status, certificate.betti


CIRCLE = ("certified", (1, 1, 0))


def test_a_repeated_point(circle):
    order = [*range(24), 3]
    assert verdict(circle[np.ix_(order, order)]) == CIRCLE


@pytest.mark.parametrize(("entry", "error"), [((0, 1), 1e-16), ((5, 5), 1e-12), ((5, 5), 2e-8)])
def test_a_small_discrepancy(circle, entry, error):
    clean = as_sample(circle.copy()).rounding
    circle[entry] += error
    assert as_sample(circle).rounding >= clean + error / 2
    assert as_sample(circle).discrepancy == pytest.approx(error, abs=1e-16)
    assert verdict(circle) == CIRCLE


def test_float32_and_five_digits(circle, tmp_path):
    np.savetxt(tmp_path / "five.txt", circle, fmt="%.5g")
    for data in (circle.astype(np.float32), tmp_path / "five.txt"):
        sample = as_sample(data)
        assert 0 < np.abs(np.asarray(sample) - circle).max() <= sample.rounding < 1e-4
        assert verdict(data) == CIRCLE


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_scale(circle, scale):
    assert verdict(circle * scale, scale) == CIRCLE


def changed(matrix, value, *entries):
    for entry in entries:
        matrix[entry] = value
    return matrix


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (np.triu, "lower triangle is all zeros"),
        (np.tril, "upper triangle is all zeros"),
        (lambda c: changed(c, 1.0, (3, 9)), "from point 3 to point 9"),
        (lambda c: changed(c, np.inf, (9, 3)), "from point 3 to point 9"),
        (np.cos, "looks like similarities"),
        (lambda c: changed(c, np.nan, (3, 9), (9, 3)), "points 3 and 9 is missing"),
        (lambda c: changed(c, -1.0, (3, 9), (9, 3)), "points 3 and 9 is negative"),
        (lambda c: changed(c, 0.1, (4, 4)), "point 4 to itself"),
        (lambda c: c[:, :2], 'kind="points"'),
        (lambda c: c[:0, :0], "no points"),
        (lambda c: c * 1e150, "too extreme"),
        (lambda c: c * 1e-150, "too extreme"),
    ],
)
def test_refusals(circle, spoil, message):
    with pytest.raises(te.InputError, match=message):
        verdict(spoil(circle))


def test_two_components(circle):
    apart = np.full_like(circle, np.inf)
    assert verdict(np.block([[circle, apart], [apart, circle]])) == ("certified", (2, 2, 0))


def test_shuffled_sparse_entries_and_an_explicit_zero(circle):
    first, second = np.append(np.arange(24), 3), np.append((np.arange(24) + 1) % 24, 24)
    lengths = np.append(np.full(24, np.pi / 12), 0)
    order = np.random.default_rng(0).permutation(25)
    graph = sparse.coo_array((lengths[order], (first[order], second[order])), (25, 25))
    distances = graph_distances(graph, "path")
    assert np.allclose(distances.row(24), [*circle[3], 0])
    assert verdict(distances) == ("estimated", (1, 1, 0))
    assert verdict(distances, relative_noise=1e-9) == CIRCLE


def test_a_disconnected_neighbour_graph():
    angles = np.arange(24) * np.pi / 12
    ring = np.column_stack([np.cos(angles), np.sin(angles)])
    distances = neighbour_geodesics(np.vstack([ring, ring + 10]), n_neighbors=2)
    square = np.asarray(distances)
    assert np.isinf(square[:24, 24:]).all()
    assert np.count_nonzero(square == 0) == 48
    assert verdict(distances) == ("estimated", (2, 2, 0))


def test_radii_below_every_distance(circle):
    assert len(te.persistence(circle, max_radius=0.01).diagrams[0]) == 24


def test_one_point_and_two():
    assert verdict([[0]]) == ("certified", (1, 0, 0))
    assert verdict([[0, 0.1], [0.1, 0]]) == ("certified", (1, 0, 0))
    assert verdict([[0, 5], [5, 0]]) == ("certified", (2, 0, 0))


def test_a_nearly_complete_complex():
    points = np.random.default_rng(0).random((3000, 5))
    with pytest.raises(te.BudgetError):
        te.persistence(points, kind="points", filtration="cech", max_radius=5, max_memory="100MB")


def test_shuffled_columns_of_a_frame(circle):
    names = [f"p{index}" for index in range(24)]
    assert verdict(pd.DataFrame(circle, names, names)[sorted(names)]) == CIRCLE


def test_a_memory_map(circle, tmp_path):
    np.save(tmp_path / "circle.npy", circle)
    assert verdict(np.load(tmp_path / "circle.npy", mmap_mode="r")) == CIRCLE
