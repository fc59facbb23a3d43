"""Files of every version open whole. Each sample was written by the release that had its version."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tda_embed as te

FOLDER = Path(__file__).with_name("saved")
STEPS = np.abs(np.subtract.outer(np.arange(24), np.arange(24)))
POLYGON, LINE = np.minimum(STEPS, 24 - STEPS), np.arange(9)[:, None] * [1, 2]
# file: its data, its theorem, and whether it is a proof
FILES = {
    "version_1": (POLYGON, "reach", True),
    "version_1_sampling": (POLYGON, "reach", True),
    "version_1_convex": (LINE, "reach", True),
    "version_1_inconclusive": (POLYGON, "reach", False),
    "version_1_estimate": (POLYGON, None, False),
    "version_2": (POLYGON, "reach", True),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_opens_whole_verifies_and_is_written_again_in_version_2(name, tmp_path):
    (data, theorem, proves), path = FILES[name], FOLDER / f"{name}.json"
    original, saved = json.loads(path.read_text()), te.read_certificate(path)
    assert (saved.status, saved.theorem, saved.landmarks.tolist()) == (
        original["status"],
        theorem,
        original["landmarks"],
    )
    saved.save(again := tmp_path / "again.json")
    assert json.loads(again.read_text()) == original | {"version": 2, "theorem": theorem, "columns": None}
    assert te.verify(path, data).ok == te.verify(again, data).ok == proves


def test_the_hypotheses_of_version_1_keep_their_names_and_types():
    sampling, convex, estimate = (
        te.read_certificate(FOLDER / f"version_1_{name}.json").hypotheses
        for name in ("sampling", "convex", "estimate")
    )
    assert (sampling.sampling.confidence, sampling.relative_rounding) == (0.5, 2**-52)
    assert (convex.kind, convex.reach, convex.noise) == ("points", np.inf, 0.25)
    assert (estimate.reach, estimate.covering_radius, estimate.sampling) == (None, None, None)


def test_a_new_file_has_the_keys_of_the_sample(tmp_path):
    sample = json.loads((FOLDER / "version_2.json").read_text())
    for hypotheses in ({"reach": 3.8, "covering_radius": 0.5}, {}):
        te.certify(POLYGON, **hypotheses).save(tmp_path / "new.json")
        new = json.loads((tmp_path / "new.json").read_text())
        assert (new.keys(), new["hypotheses"].keys()) == (sample.keys(), sample["hypotheses"].keys())
        assert (new["version"], new["theorem"]) == (2, "reach" if hypotheses else None)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 3}, "version is 3, and this release reads up to 2"),
        ({"betti": [1, -1, 0]}, r"\$.betti\[1\]"),
        ({"landmarks": [0.5]}, "Expected `int`"),
        ({"coordinates": [[0.0]]}, "one row of finite numbers per landmark"),
        ({"hypotheses": {"kind": "geodesic", "reach": 1, "covering_radius": 1}}, "lacks the entry `noise`"),
        ({"rungs": [dict.fromkeys(("sigma", "sigma_prime", "sigma_double_prime"), -1)] * 2}, "not negative"),
        ({"filtration": "alpha"}, r"\$.filtration"),
    ],
    ids=str,
)
def test_a_malformed_part_is_named(changes, message, tmp_path):
    content = json.loads((FOLDER / "version_2.json").read_text()) | changes
    (tmp_path / "bad.json").write_text(json.dumps(content))
    with pytest.raises(te.InputError, match=message):
        te.read_certificate(tmp_path / "bad.json")


def test_the_columns_are_recorded_but_the_file_does_not_get_to_choose_them(tmp_path):
    points = te.datasets.circle(40, "even").points
    table = pd.DataFrame({"u": points[:, 0], "v": points[:, 1], "heat": np.sin(np.arange(40.0) ** 2)})
    options = {"kind": "points", "reach": 1, "covering_radius": 0.1}
    te.certify(table, columns=["u", "v"], **options).save(path := tmp_path / "saved.json")
    assert te.read_certificate(path).columns == ("u", "v")
    assert te.verify(path, table, columns=["u", "v"]).ok
    assert te.verify(path, points).ok
    unpinned = te.verify(path, table)
    assert (unpinned.ok, "columns=['u', 'v']" in unpinned.reason) == (False, True)
