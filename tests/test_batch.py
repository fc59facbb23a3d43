import os
import threading

import joblib
import numpy as np
import pandas
import pytest

import tda_embed as te
from tda_embed.sklearn import CertifiedCohomology

CIRCLE, SPHERE = te.datasets.circle(24, "even").distances, te.datasets.sphere(60, "even").distances
HYPOTHESES = {"reach": 1, "covering_radius": 0.4}
EXPECTED = [("certified", (1, 1, 0)), ("error", None), ("certified", (1, 0, 1))]


def outcomes(results):
    return [(result.status, result.betti) for result in results]


@pytest.mark.parametrize("n_jobs", [None, 2])
def test_one_result_per_input_in_order(n_jobs):
    results = te.certify_many([CIRCLE, -CIRCLE, SPHERE], n_jobs=n_jobs, **HYPOTHESES)
    assert outcomes(results) == EXPECTED
    assert (results[1].error, results[0].cycles(1) != []) == ("InputError", True)


def test_options_for_each_input():
    results = te.certify_many(
        [CIRCLE, 10 * CIRCLE], each=[{}, {"reach": 10, "covering_radius": 2}], **HYPOTHESES
    )
    assert [result.hypotheses.reach for result in results if result.status == "certified"] == [1, 10]
    with pytest.raises(TypeError, match="raech"):
        te.certify_many([CIRCLE], raech=1)


@pytest.mark.parametrize("trouble", ["a worker dies", "an input does not pickle"])
def test_no_failure_loses_the_rest(trouble):
    class Fatal:
        def embed(self, program):
            os._exit(1)

    each = [{}, {"embedder": Fatal() if "dies" in trouble else threading.Lock()}, {}]
    assert outcomes(te.certify_many([CIRCLE, CIRCLE, SPHERE], each=each, n_jobs=2, **HYPOTHESES)) == EXPECTED


def test_a_dask_cluster():
    from distributed import Client, get_task_stream

    cluster = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with Client(**cluster), joblib.parallel_config(backend="dask"), get_task_stream() as tasks:
        assert outcomes(te.certify_many([CIRCLE, -CIRCLE, SPHERE], **HYPOTHESES)) == EXPECTED
    assert tasks.data


def test_workers_see_a_memory_map_as_it_is_here(tmp_path):
    points = te.datasets.circle(200, "even").points
    np.save(tmp_path / "wide.npy", points.T.copy())
    np.save(tmp_path / "zeros.npy", 0 * points)
    transposed, edited = np.load(tmp_path / "wide.npy", "r").T, np.load(tmp_path / "zeros.npy", "c")
    edited[:] = points
    inputs = [transposed, edited, te.Points(edited), pandas.DataFrame(transposed, copy=False)]
    table = CertifiedCohomology(1, 0.02, kind="points", n_jobs=2).fit_transform(inputs)
    assert table.tolist() == [[1, 1, 0]] * 4


def test_workers_follow_a_change_of_folder(tmp_path, monkeypatch):
    for name, matrix, expected in (("a", CIRCLE, EXPECTED[0]), ("b", SPHERE, EXPECTED[2])):
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        np.save("data.npy", matrix)
        assert outcomes(te.certify_many(["data.npy"] * 2, n_jobs=2, **HYPOTHESES)) == [expected] * 2


def test_one_input_is_no_batch():
    with pytest.raises(te.InputError, match="a list of inputs"):
        te.certify_many("data.csv")
