"""Inputs in memory. Every source keeps the same contract."""

import pickle
import sys

import networkx as nx
import numpy as np
import pandas as pd
import psutil
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

from tda_embed import InputError
from tda_embed.input import Points, as_sample, graph_distances, neighbour_geodesics, row_distances


def mapped(array, folder):
    np.save(folder / "mapped.npy", array)
    return np.load(folder / "mapped.npy", mmap_mode="r")


SOURCES = {
    "array": lambda m, c, f: m,
    "fortran": lambda m, c, f: np.asfortranarray(m),
    "strided": lambda m, c, f: np.repeat(m, 2, axis=1)[:, ::2],
    "float32": lambda m, c, f: m.astype(np.float32),
    "float16": lambda m, c, f: m.astype(np.float16),
    "big-endian": lambda m, c, f: m.astype(">f8"),
    "lists": lambda m, c, f: m.tolist(),
    "slightly asymmetric": lambda m, c, f: m + 1e-9 * np.tri(7),
    "condensed": lambda m, c, f: squareform(m),
    "frame": lambda m, c, f: pd.DataFrame(m)[[3, 1, 0, 2, 6, 5, 4]],
    "mixed frame": lambda m, c, f: pd.DataFrame(m).astype({2: np.float32}),
    "map": lambda m, c, f: mapped(m, f),
    "fortran map": lambda m, c, f: mapped(np.asfortranarray(m, np.float32), f),
    "view of a map": lambda m, c, f: np.asarray(mapped(np.pad(m, 2), f))[2:-2, 2:-2],
    "condensed map": lambda m, c, f: mapped(squareform(m), f),
    "points": lambda m, c, f: Points(c),
    "function": lambda m, c, f: row_distances(m.__getitem__, 7),
    "beyond": lambda m, c, f: graph_distances(sparse.csr_array(np.tril(m)), "beyond"),
    "paths": lambda m, c, f: graph_distances(nx.from_numpy_array(m), "path"),
    "neighbours": lambda m, c, f: neighbour_geodesics(c, radius=100),
}


@pytest.mark.parametrize("source", SOURCES)
def test_contract(source, matrix, cloud, tmp_path):
    made = as_sample(SOURCES[source](matrix, cloud, tmp_path))
    assert as_sample(made) is made
    for sample in (made, pickle.loads(pickle.dumps(made))):
        assert sample.size == len(sample) == 7
        error = sample.rounding + 1e-15
        assert error < (0.01 if source == "float16" else 1e-3)
        for index in range(7):
            row = sample.row(index)
            assert row.dtype == np.float64
            assert row[index] == 0
            assert np.abs(row - matrix[index]).max() <= error
            assert not (row.flags.writeable and np.shares_memory(row, matrix))
        chosen = np.array([5, 0, 3, 5])
        block = sample.among(chosen)
        assert block.dtype == np.float64
        assert (block == block.T).all()
        assert not block.diagonal().any()
        assert np.abs(block - matrix[np.ix_(chosen, chosen)]).max() <= error


def test_arrays_are_not_copied_and_stay_writable(matrix):
    for array in (matrix, np.asfortranarray(matrix)):
        assert np.shares_memory(as_sample(array).row(2), array)
        assert array.flags.writeable


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("entry", [(0, 1), (127, 128), (128, 127), (299, 0), (298, 299), (130, 260)])
@pytest.mark.parametrize("value", [np.nan, -1, 9, np.inf])
def test_every_tile_is_checked(dtype, entry, value):
    square = squareform(pdist(np.random.default_rng(0).random((300, 2)))).astype(dtype)
    square[entry] = value
    with pytest.raises(InputError, match="({0} .*{1}|{1} .*{0}) ".format(*entry)):
        as_sample(square)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_what_arccos_leaves_on_the_diagonal(dtype):
    points = np.random.default_rng(0).normal(size=(200, 3)).astype(dtype)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    angles = np.arccos(np.clip(points @ points.T, -1, 1))
    for data in (angles, row_distances(angles.__getitem__, 200)):
        sample = as_sample(data)
        assert sample.rounding >= angles.diagonal().max() > 0
        assert not sample.among(np.arange(200)).diagonal().any()


def test_stated_rounding_and_kind(matrix):
    assert as_sample([[0, 1], [1, 0]]).rounding == 0
    sample = as_sample(matrix)
    restated = as_sample(sample, "euclidean", 0.25)
    assert (restated.kind, restated.rounding) == ("euclidean", 0.25)
    assert sample.kind == "geodesic"
    matrix[0, 1] += 0.01
    rows = row_distances(matrix.__getitem__, 7, rounding=0.01)
    assert rows.rounding == pytest.approx(0.01, rel=1e-3)
    assert rows.among(np.arange(2))[0, 1] == matrix[1, 0]
    assert as_sample(matrix, rounding=0.01).rounding == pytest.approx(0.02)


def test_points_far_from_the_origin_keep_short_distances():
    assert as_sample([[1e9, 0], [1e9 + 3, 4]], "points").row(0)[1] == 5


def test_labels(matrix, cloud):
    names = list("abcdefg")
    assert as_sample(pd.DataFrame(matrix, columns=names)).labels == tuple(names)
    assert as_sample(pd.DataFrame(cloud, names), "points").labels == tuple(names)
    assert as_sample(pd.DataFrame(matrix)).labels is None
    matrix[1, 2] = np.nan
    with pytest.raises(InputError, match=r"1 \('b'\) and 2 \('c'\)"):
        as_sample(pd.DataFrame(matrix, names, names))


PAIR = [[0, 1], [1, 0]]
EDGE = sparse.csr_array(PAIR)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: as_sample(None), "NoneType"),
        (lambda: as_sample([[0, 1], [1]]), "row 1 has 1"),
        (lambda: as_sample([[0, "x"], ["x", 0]]), "not a number"),
        (lambda: as_sample([[0, None], [None, 0]]), "missing"),
        (lambda: as_sample(np.ma.masked_equal(PAIR, 1)), "missing"),
        (lambda: as_sample(np.array(PAIR, complex)), "real numbers"),
        (lambda: as_sample(np.array(PAIR, bool)), "real numbers"),
        (lambda: as_sample([1, 2, 3, 4]), "do not fill a triangle"),
        (lambda: as_sample([1, np.nan, 3]), "points 0 and 2"),
        (lambda: as_sample(PAIR, "cosine"), "kind must be"),
        (lambda: as_sample(PAIR, rounding=-1), "rounding must be"),
        (lambda: as_sample([[0, 1], [np.inf, 0]], "points"), "Coordinate 0 of point 1"),
        (lambda: as_sample(Points(PAIR), "geodesic"), "neighbour_geodesics"),
        (lambda: as_sample(as_sample(PAIR), "points"), "not coordinates"),
        (lambda: as_sample(pd.DataFrame(PAIR, ["a", "b"], ["a", "c"])), "label 'b'"),
        (lambda: as_sample(pd.DataFrame({"name": ["a", "b"], "a": [0, 1], "b": [1, 0]})), "column 'name'"),
        (lambda: as_sample(EDGE), "graph_distances"),
        (lambda: as_sample(nx.path_graph(3)), "graph_distances"),
        (lambda: as_sample(abs), "row_distances"),
        (lambda: graph_distances(EDGE), "absent entry"),
        (lambda: graph_distances(-EDGE, "path"), "negative"),
        (lambda: graph_distances(sparse.csr_array([[0, 1], [2, 0]]), "path"), "0 and 1 has two distances"),
        (lambda: graph_distances(nx.path_graph(3), "path"), "weight=None"),
        (lambda: as_sample(graph_distances(EDGE, "path"), "euclidean"), "not straight"),
        (lambda: row_distances(lambda index: [0, 1, 2], 2), "must return 2"),
        (lambda: neighbour_geodesics(PAIR, 1, 1.0), "not both"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_rows_are_checked_when_they_are_read(circle, tmp_path):
    circle[3, 9], circle[5, 6] = 1, np.nan
    for sample in (as_sample(mapped(circle, tmp_path)), row_distances(circle.__getitem__, 24)):
        sample.among(np.array([2, 3]))
        with pytest.raises(InputError, match="from point 3 to point 9"):
            sample.among(np.array([2, 3, 9]))
        with pytest.raises(InputError, match="points 5 and 6"):
            sample.row(5)


def test_absent_entries():
    chain = sparse.coo_array(([1.0, 2.0], ([0, 2], [1, 1])), (4, 4))
    assert graph_distances(chain, "path").row(0).tolist() == [0, 1, 3, np.inf]
    beyond = graph_distances(chain, "beyond")
    assert (beyond.cutoff, beyond.row(0).tolist()) == (2, [0, 1, np.inf, np.inf])
    lowered = graph_distances(chain, "beyond", 1.5)
    assert (lowered.cutoff, lowered.row(1).tolist()) == (1.5, [1, 0, np.inf, np.inf])
    hops = graph_distances(nx.path_graph("xyz"), "path", weight=None)
    assert (hops.labels, hops.rounding, hops.row(0).tolist()) == (("x", "y", "z"), 0, [0, 1, 2])


def test_rounding_adds_up_along_a_path():
    chain = sparse.diags_array(np.full(999, 0.1, np.float32), offsets=1)
    distances = graph_distances(chain, "path")
    assert 1e-6 < abs(distances.row(0)[-1] - 99.9) <= distances.rounding


def test_copies_of_a_point_do_not_cut_the_neighbour_graph():
    distances = neighbour_geodesics(np.repeat([[0.0], [1.0], [2.5]], 5, axis=0), n_neighbors=1)
    assert distances.approximate
    assert distances.row(0).tolist() == [0] * 5 + [1] * 5 + [2.5] * 5


@pytest.mark.skipif(sys.platform != "linux", reason="needs files with holes")
def test_a_huge_map_stays_on_disk(tmp_path):
    np.lib.format.open_memmap(tmp_path / "huge.npy", "w+", np.float32, (50_000, 50_000))
    before = psutil.Process().memory_info().rss
    sample = as_sample(tmp_path / "huge.npy")
    assert sample.among(np.arange(500)).shape == (500, 500)
    assert psutil.Process().memory_info().rss - before < 40e6
    assert len(pickle.dumps(sample)) < 2000


class Annotated:
    """As AnnData is to numpy: a length, and slices that are of its own type."""

    obsm = None

    def __len__(self):
        return 4763

    def __getitem__(self, index):
        pytest.fail("the container was indexed")


@pytest.mark.parametrize("data", [Annotated(), [Annotated()] * 3])
def test_an_unknown_container_is_refused_at_once(data):
    for call in (lambda: as_sample(data, "points"), lambda: as_sample(data), lambda: Points(data)):
        with pytest.raises(InputError, match=r"Annotated is not read.*obsm"):
            call()


def test_a_sparse_table_of_features():
    with pytest.raises(InputError, match="toarray") as refusal:
        as_sample(sparse.csr_array(np.eye(5, 3)), "points")
    assert "graph_distances" not in str(refusal.value)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("size", [2, 127, 129, 300])
def test_the_extremes_of_a_matrix_are_found_wherever_they_lie(dtype, size):
    rng = np.random.default_rng(size)
    plain = squareform(rng.uniform(1, 2, size * (size - 1) // 2)).astype(dtype)
    corners = [(0, 1), (size - 1, 0), (size - 2, size - 1), (size - 1, size - 2)]
    for i, j in [*corners, *(rng.choice(size, 2, replace=False) for _ in range(40))]:
        matrix = plain.copy()
        matrix[i, j] = matrix[j, i] = 3
        assert ((sample := as_sample(matrix)).longest, sample.discrepancy) == (3, 0)
        matrix[i, j] = np.nextafter(dtype(3), dtype(0))
        assert as_sample(matrix).discrepancy == 3 - matrix[i, j]
        matrix[i, j] = matrix[j, i] = np.inf
        assert as_sample(matrix).longest == matrix[matrix < np.inf].max()
        for wrong, message in ((np.nan, "missing"), (-1, "negative")):
            matrix[i, j] = matrix[j, i] = wrong
            with pytest.raises(InputError, match=message):
                as_sample(matrix)


@pytest.mark.parametrize("asymmetry", [0, 1e-9])
def test_a_block_of_a_matrix_keeps_the_order_of_its_indices(matrix, asymmetry):
    skewed, indices = matrix + asymmetry * np.tri(len(matrix), k=-1), np.array([5, 0, 6, 2, 0])
    sample = as_sample(skewed)
    np.testing.assert_array_equal(
        sample.among(indices), np.minimum(skewed, skewed.T)[np.ix_(indices, indices)]
    )
    with pytest.raises(IndexError):
        sample.among(np.array([0, len(matrix)]))
