"""There is one bound on rounding. It is the one printed, and it errs to the safe side."""

import json
import re
from math import pi

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.neighbors import kneighbors_graph

import tda_embed as te
from tda_embed.figures import exactly, rounded_down, rounded_up

CIRCLE = ("certified", (1, 1, 0))


def circle(size):
    return te.datasets.circle(size, "even").distances


def outcome(result):
    return result.status, result.betti


@pytest.fixture
def saved(tmp_path):
    def save(array, style):
        np.savetxt(tmp_path / "data.txt", array, style)
        return tmp_path / "data.txt"

    return save


@pytest.mark.parametrize(("style", "rounding"), [("%f", 5e-7), ("%.1f", 0.05), ("%.0f", 0.5)])
def test_a_file_of_zeros_proves_nothing(saved, style, rounding):
    result = te.certify(saved(1e-7 * circle(40), style), reach=1e-7, covering_radius=1e-8)
    assert (result.status, result.uncertainty.rounding) == ("inconclusive", rounding)
    points = saved(1e-7 * te.datasets.circle(40, "even").points, style)
    assert te.certify(points, kind="points", reach=1e-7, covering_radius=1e-8).status == "inconclusive"


@pytest.mark.parametrize(("scale", "style"), [(161.1, "%.2e"), (1.004 * 9 / (2 * pi), "%.1f")])
def test_rounded_numbers_that_happen_to_be_whole(saved, scale, style):
    result = te.certify(saved(scale * circle(9), style), reach=scale, covering_radius=scale * pi / 9)
    assert outcome(result) == CIRCLE


@pytest.mark.parametrize("ending", [".0", ""])
def test_large_float32_numbers_in_text(tmp_path, ending):
    truth = 1.2345679e9 * circle(9)
    rows = [
        [np.format_float_positional(value, trim="-") + ending for value in row] for row in np.float32(truth)
    ]
    (path := tmp_path / "data.txt").write_text("\n".join(map(" ".join, rows)))
    distances = te.read_distances(path)
    assert 0 < np.abs(np.asarray(distances) - truth).max() <= distances.rounding
    assert outcome(te.certify(path, reach=1.2345679e9, covering_radius=1.2345679e9 * pi / 9)) == CIRCLE


@pytest.mark.parametrize("size", [24, 5000])
@pytest.mark.parametrize(
    "styles", ["%.6f %.1f", "%.1f %.6f", "%.6f %.5f", "%.6g %.2g", "%.17g %.3e", "%.6f %.0f"]
)
def test_the_coarsest_column_counts(saved, styles, size):
    truth = 20 * te.datasets.circle(size).points
    points = te.read_points(saved(truth, styles), columns=[0, 1])
    worst = np.linalg.norm(points.points - truth, axis=1).max()
    assert worst <= points.rounding < 3 * worst


@pytest.mark.parametrize("size", [60, 20_000])
@pytest.mark.parametrize("coarse", ["%.1f", "%.2g"])
def test_the_coarsest_stretch_counts(tmp_path, coarse, size):
    truth = te.datasets.circle(size).points
    with (path := tmp_path / "joined.txt").open("w") as file:
        np.savetxt(file, truth[: 2 * size // 3], "%.6f")
        np.savetxt(file, truth[2 * size // 3 :], coarse)
    points = te.read_points(path)
    assert np.linalg.norm(points.points - truth, axis=1).max() <= points.rounding


def test_geodesics_computed_in_float32():
    for size in range(7, 60):
        angles = (2 * pi * np.arange(size) / size).astype(np.float32)
        gaps = np.abs(angles[:, None] - angles)
        result = te.certify(np.minimum(gaps, np.float32(2 * pi) - gaps), reach=1, covering_radius=pi / size)
        assert outcome(result) == CIRCLE, size


def test_the_printed_hypotheses_are_those_in_use():
    stated = {
        "reach": 0.99999996,
        "covering_radius": 0.4999996,
        "noise": 1.23456789e-3,
        "relative_noise": 1 / 300,
    }
    result = te.certify(circle(24).astype(np.float32), **stated)
    printed = [float(number) for number in re.findall(r"[≤≥] ([\d.e-]+)", str(result.hypotheses))]
    assert printed == [*stated.values(), result.hypotheses.rounding]
    assert result.hypotheses.rounding >= result.sample.rounding
    bounds = te.certify(np.float32(circle(24)), reach=1, covering_radius=0.2).hypotheses.bounds(
        np.array([1e-4])
    )
    assert bounds.upper[0] - 1e-4 >= result.hypotheses.rounding


@given(st.floats(1e-100, 1e100), st.integers(1, 6))
def test_figures_round_to_their_side(value, digits):
    assert rounded_down(value, digits) <= float(exactly(value)) == value <= rounded_up(value, digits)
    assert rounded_up(value, digits) <= 2 * rounded_down(value, digits)


def edited(path, betti, **hypotheses):
    content = json.loads(path.read_text())
    content["hypotheses"] |= hypotheses
    content |= {"betti": betti, "landmarks": list(range(betti[0])), "coordinates": None, "filtration": "rips"}
    delta = content["hypotheses"]["covering_radius"] * (1 + 1e-9)
    content["rungs"] = [
        {"sigma_double_prime": radius, "sigma": 0, "sigma_prime": 0} for radius in (delta, delta * (1 + 1e-9))
    ]
    path.write_text(json.dumps(content))
    return path


@pytest.mark.parametrize("less", [{"relative_rounding": 0}, {"rounding": 0}])
def test_a_file_cannot_assume_less_rounding_than_the_data_shows(saved, tmp_path, less):
    data, path = saved(circle(11), "%.1f"), tmp_path / "saved.json"
    te.certify(data, reach=1, covering_radius=pi / 11, landmarks=list(range(11))).save(path)
    assert te.verify(path, data).ok
    result = te.verify(edited(path, [11, 0, 0], **less), data)
    assert (result.ok, result.hypotheses.rounding) == (False, 0.05)


def test_verify_refutes_hypotheses_that_are_just_false(tmp_path):
    data, path = np.abs(np.arange(5)[:, None] - np.arange(5)), tmp_path / "saved.json"
    te.certify(data, reach=1e6, covering_radius=0.5, landmarks=list(range(5))).save(path)
    result = te.verify(edited(path, [5, 0, 0], covering_radius=0.4999996), data)
    assert not result.ok
    assert "no chain" in result.reason
    assert "covering radius ≤ 0.4999996" in str(result)


def test_verify_finds_a_broken_triangle_away_from_the_landmarks(tmp_path):
    data, path = circle(60).copy(), tmp_path / "saved.json"
    te.certify(data, reach=1, covering_radius=0.06, landmarks=list(range(0, 60, 5))).save(path)
    data[1, 2] = data[2, 1] = 3
    assert "No metric fits" in te.verify(path, data).reason


def test_paths_through_a_graph_need_their_error_stated(tmp_path):
    shape = te.datasets.circle(200)
    hypotheses = {"reach": 1, "covering_radius": shape.covering_radius}
    broken = te.graph_distances(kneighbors_graph(shape.points, 5, mode="distance"), "path")
    assert outcome(te.certify(broken, **hypotheses)) == ("inconclusive", None)
    joined = te.graph_distances(kneighbors_graph(shape.points, 20, mode="distance"), "path")
    result = te.certify(joined, **hypotheses)
    assert (*outcome(result), result.estimate.candidates[0].betti) == ("estimated", (1, 1, 0), (1, 1, 0))
    (proved := te.certify(joined, relative_noise=0.02, **hypotheses)).save(tmp_path / "saved.json")
    assert outcome(proved) == CIRCLE
    assert te.verify(tmp_path / "saved.json", joined).ok
    assert not te.verify(tmp_path / "saved.json", joined, relative_noise=0).ok


def test_stated_rounding_is_that_of_one_edge():
    ring = nx.cycle_graph(100)
    for distances in (
        te.graph_distances(ring, "path", weight=None, rounding=0.01),
        te.input.as_sample(te.graph_distances(ring, "path", weight=None), rounding=0.01),
    ):
        assert 50 * 0.01 <= distances.rounding <= 1


@pytest.mark.parametrize("form", ["coo", "csr", "csc", "lil", "dok", "bsr", "dia"])
def test_an_entry_given_twice_is_summed_as_scipy_does(form):
    twice = sparse.coo_array(([1.0, 1.0, 3.0], ([0, 0, 1], [1, 1, 2])), (3, 3))
    assert te.graph_distances(twice.copy().asformat(form), "path").row(0).tolist() == [0, 2, 5]
    unsummed = sparse.csr_array(([1.0, 1.0, 3.0], [1, 1, 2], [0, 2, 3, 3]), (3, 3))
    assert (te.graph_distances(unsummed, "path").row(0).tolist(), unsummed.nnz) == ([0, 2, 5], 3)


def test_a_plane_circle_has_no_voids():
    for sampling in ("random", "even"):
        bars = te.persistence(te.datasets.circle(100, sampling).points, kind="points").diagrams
        assert [len(each) for each in bars] == [100, 1, 0]


@pytest.mark.parametrize(
    ("make", "cut", "truth"), [(te.datasets.circle, 0.13, (1, 1, 0)), (te.datasets.sphere, 0.6, (1, 0, 1))]
)
def test_a_bar_alive_at_the_cut_is_not_dismissed(make, cut, truth):
    matrix = make(500).distances
    result = te.certify(te.graph_distances(sparse.csr_array(np.where(matrix <= cut, matrix, 0)), "beyond"))
    assert result.betti in (truth, None)
    assert result.betti or "unknown" in result.reason or "gaps" in result.reason


def test_infinity_cannot_part_what_finite_steps_join():
    matrix = circle(400)
    with pytest.raises(te.InputError, match="separate components"):
        te.certify(pd.DataFrame(np.where(matrix < 0.02, matrix, np.inf)))


def test_an_estimate_never_offers_an_infinite_reach():
    for seed in range(4):
        result = te.certify(np.random.default_rng(seed).normal(size=(300, 8)), kind="points")
        assert result.estimate.reach != np.inf
        assert "Provable  no:" not in str(result)


@pytest.mark.parametrize("dtype", ["Float32", "float32[pyarrow]"])
def test_a_frame_keeps_the_precision_of_its_dtype(dtype):
    single = np.float32(circle(10))
    assert (
        te.input.as_sample(pd.DataFrame(single).astype(dtype)).rounding >= te.input.as_sample(single).rounding
    )


@pytest.mark.parametrize("coarse", [slice(None, None, 3), slice(-10, None)], ids=["interleaved", "appended"])
@pytest.mark.parametrize("size", [30, 3000])
def test_a_few_coarse_rows_among_rows_that_keep_their_zeros(tmp_path, size, coarse):
    truth, styles = te.datasets.circle(size).points, np.full(size, "%.6f %.6f\n")
    styles[coarse] = "%.1f %.1f\n"
    (path := tmp_path / "a.txt").write_text(
        "".join(style % tuple(row) for style, row in zip(styles, truth, strict=True))
    )
    assert te.read_points(path).rounding >= 0.05


def test_a_float32_column_beside_a_float64_one(saved):
    truth = 500 * te.datasets.circle(50).points
    points = te.read_points(saved(np.column_stack([truth[:, 0], np.float32(truth[:, 1])]), "%.18e"))
    assert 1e-6 < np.abs(points.points - truth).max() <= points.rounding


def test_a_file_cannot_settle_a_layout_by_its_rounding(tmp_path):
    (data := tmp_path / "a.csv").write_text("0\n0.1,0\n0.2,0.1,0\n")
    sample = te.read_distances(data, "lower-diagonal", rounding=0)
    te.certify(sample, reach=0.045, covering_radius=0.03).save(tmp_path / "saved.json")
    with pytest.raises(te.InputError, match="format="):
        te.verify(tmp_path / "saved.json", data)


def test_a_coarse_column_of_nothing_but_zeros(saved):
    assert te.read_points(saved(te.datasets.circle(40).points * (1, 0.04), "%.6f %.1f")).rounding >= 0.05
