"""`max_memory` holds through every entry, and a result keeps little."""

import gc
import sys
import tracemalloc

import numpy as np
import pytest
from scipy import sparse

import tda_embed as te
from benchmarks.budget import circles, peak
from tda_embed.runtime import budget
from tda_embed.sklearn import CertifiedCohomology, IsometricEmbedding

SPHERE = te.datasets.sphere(400)
HYPOTHESES = {"reach": 1, "covering_radius": 0.45}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
@pytest.mark.parametrize(
    ("case", "megabytes", "finishes"),
    [
        ("Rips", 100, False),
        ("Rips", 500, False),
        ("Čech", 105, False),
        ("text matrix", 120, True),
        ("every triangle", 40, True),
        ("loops", 500, True),
        ("angles", 500, True),
        ("batch", 500, True),
    ],
)
def test_the_real_peak(case, megabytes, finishes):
    rise, finished = peak(case, megabytes)
    assert rise <= megabytes
    assert finished == finishes


@pytest.mark.parametrize("hypotheses", [{"reach": 1, "covering_radius": 0.55}, {}], ids=["proof", "estimate"])
def test_a_result_keeps_about_a_megabyte(hypotheses):
    matrix = te.datasets.sphere(200).distances
    te.certify(matrix, **hypotheses).over(3).ring.cup_rank(1, 1)
    tracemalloc.start()
    result = te.certify(matrix, **hypotheses)
    assert (len(result.cocycles(2)), result.name(2)[0].name, result.over(3).betti) == (1, "sphere", (1, 0, 1))
    gc.collect()
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert kept < 1.5e6


def test_loops_and_angles_of_many_components():
    points = circles(40)
    result = te.certify(points, kind="points", reach=1, covering_radius=0.16)
    assert sorted({index // 20 for index in loop}.pop() for loop in result.cycles(1)) == list(range(40))
    angles = result.circular_coordinates().reshape(40, 20, 40)
    turns = np.angle(np.exp(1j * (np.roll(angles, 1, axis=1) - angles))).sum(axis=1) / (2 * np.pi)
    assert np.allclose(turns @ turns.T, np.eye(40))  # each angle winds once, around a circle of its own


@pytest.fixture
def files(tmp_path):
    np.savetxt(tmp_path / "matrix.csv", SPHERE.distances, delimiter=",")
    sparse.save_npz(tmp_path / "graph.npz", sparse.csr_array(SPHERE.distances))
    np.savetxt(tmp_path / "graph.sparse", [(i, j, 0.5) for i in range(300) for j in range(i)], "%g")
    te.certify(tmp_path / "matrix.csv", **HYPOTHESES).save(tmp_path / "saved.json")
    return tmp_path


ENTRIES = {
    "certify": lambda at, b: te.certify(at / "matrix.csv", max_memory=b, **HYPOTHESES),
    "verify": lambda at, b: te.verify(at / "saved.json", at / "matrix.csv", max_memory=b),
    "persistence": lambda at, b: te.persistence(at / "matrix.csv", max_radius=0.1, max_memory=b),
    "embed": lambda at, b: te.embed(at / "matrix.csv", tol=0.5, max_memory=b),
    "sparse text": lambda at, b: te.read_distances(at / "graph.sparse", absent="beyond", max_memory=b),
    "sparse npz": lambda at, b: te.read_distances(at / "graph.npz", absent="beyond", max_memory=b),
    "graph": lambda at, b: te.graph_distances(sparse.csr_array(SPHERE.distances), "path", max_memory=b),
    "neighbours": lambda at, b: te.neighbour_geodesics(SPHERE.points, 100, max_memory=b),
    "cohomology": lambda at, b: CertifiedCohomology(max_memory=b, **HYPOTHESES).fit([at / "matrix.csv"]),
    "embedding": lambda at, b: IsometricEmbedding(metric="euclidean", max_memory=b).fit(SPHERE.points),
}


def test_the_stated_budget_replaces_the_default(files, monkeypatch):
    for entry in ENTRIES.values():
        with pytest.raises(te.BudgetError, match="the budget is 2 MB"):
            entry(files, "2MB")
    monkeypatch.setattr(budget, "DEFAULT_CEILING", 1000)
    assert all(entry(files, "1GB") for entry in ENTRIES.values())


def test_the_results_of_a_batch_count_against_its_budget(tmp_path):
    np.save(
        tmp_path / "matrix.npy",
        te.datasets.sphere(1000).distances.astype(np.float32)[np.triu_indices(1000, 1)],
    )
    results = te.certify_many(
        [tmp_path / "matrix.npy"] * 16, max_memory="30MB", reach=1, covering_radius=0.25
    )
    assert results[0].status == "certified"
    assert sum(each.sample.nbytes + each.nbytes for each in results if each.status != "error") <= 30e6


def test_a_refusal_advises_no_other_filtration():
    points = np.random.default_rng(0).normal(size=(3000, 4))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    with pytest.raises(te.BudgetError) as refusal:
        te.certify(points, kind="points", reach=1, covering_radius=0.6, max_degree=3, max_memory="1MB")
    assert "rips" not in str(refusal.value).lower()


def test_no_limit_at_all(files):
    assert all(entry(files, np.inf) for entry in ENTRIES.values())
    large = te.datasets.sphere(2100).distances
    assert te.certify_many([large], max_memory="inf", **HYPOTHESES)[0].betti == (1, 0, 1)
