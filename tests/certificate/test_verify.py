import json
import os
import subprocess
import sys
from copy import deepcopy
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import tda_embed as te
from tda_embed import datasets

SAMPLE = Path(__file__).with_name("saved") / "version_1.json"
STEPS = np.abs(np.subtract.outer(np.arange(24), np.arange(24)))
# A circle of length 24 in whole numbers, so that its hash is the same on every machine.
POLYGON = np.minimum(STEPS, 24 - STEPS)


@pytest.mark.parametrize(
    "options", [{}, {"embedder": None}, {"filtration": "rips", "field": 3}, {"kind": "points"}], ids=str
)
def test_verification_uses_another_engine(options, tmp_path):
    shape = datasets.projective_plane(200, "even")
    data = shape.points if options.get("kind") else shape.distances
    certificate = te.certify(data, reach=0.5, covering_radius=shape.covering_radius, **options)
    certificate.save(tmp_path / "saved.json")
    result = te.verify(tmp_path / "saved.json", data)
    assert (result.ok, result.betti, result.hypotheses.reach) == (True, certificate.betti, 0.5)
    assert result.engine != certificate.persistence.engine or not find_spec("gudhi")
    assert "reach ≥ 0.5" in str(result)


def test_an_engine_that_disagrees_with_the_core_fails_the_verification(monkeypatch):
    pytest.importorskip("gudhi")
    monkeypatch.setattr("tda_embed.engines.adapters.Gudhi.diagrams", lambda *_: [[[0, np.inf]], [], []])
    result = te.verify(SAMPLE, POLYGON)
    assert (result.ok, "'gudhi' gives (1, 0, 0), and ours (1, 1, 0)" in result.reason) == (False, True)


def test_verification_imports_no_solver():
    script = (
        "import sys, numpy, tda_embed; steps = abs(numpy.arange(24) - numpy.arange(24)[:, None]);"
        "assert tda_embed.verify(sys.argv[1], numpy.minimum(steps, 24 - steps));"
        "assert not [name for name in sys.modules if 'embedding' in name or 'cvxpy' in name]"
    )
    assert subprocess.run([sys.executable, "-c", script, SAMPLE], check=False).returncode == 0


@pytest.mark.parametrize("other", [POLYGON * 1.001, POLYGON[:-1, :-1], STEPS, np.ones((24, 2))])
def test_other_data(other):
    result = te.verify(SAMPLE, other)
    assert not result
    assert "not what was certified" in result.reason


def test_pinned_hypotheses():
    assert te.verify(SAMPLE, POLYGON, reach=3.81, covering_radius=0.5, noise=0).ok
    assert "contradicts" in te.verify(SAMPLE, POLYGON, covering_radius=0.49).reason
    for weaker in ({"reach": 1.5}, {"covering_radius": 2}, {"noise": 0.5}, {"relative_noise": 0.2}):
        result = te.verify(SAMPLE, POLYGON, **weaker)
        assert not result.ok
        assert all(getattr(result.hypotheses, name) == value for name, value in weaker.items())


def places(content, path=()):
    yield path
    if isinstance(content, dict | list):
        for key in content if isinstance(content, dict) else range(min(len(content), 3)):
            yield from places(content[key], (*path, key))


@pytest.mark.parametrize("name", ["version_1.json", "version_2.json"])
def test_no_edit_makes_a_false_claim_verify_or_a_traceback(name, tmp_path):
    original, outcomes = json.loads(SAMPLE.with_name(name).read_text()), []
    pinned = {"reach": 3.8, "covering_radius": 0.5, "noise": 0}
    for *parents, key in list(places(original))[1:]:
        for value in (
            None,
            True,
            -1,
            0,
            1,
            2,
            5,
            0.3,
            1e-200,
            1e200,
            1e308,
            10**400,
            float("nan"),
            "inf",
            "x",
            [],
            {},
            ...,
        ):
            holder = edited = deepcopy(original)
            for parent in parents:
                holder = holder[parent]
            if value is ...:
                del holder[key]
            else:
                holder[key] = value
            (tmp_path / "edited.json").write_text(json.dumps(edited))
            try:
                outcomes.append(te.verify(tmp_path / "edited.json", POLYGON, **pinned).ok)
            except te.InputError:
                outcomes.append(None)
            if outcomes[-1]:
                assert edited["betti"] == [1, 1, 0], (parents, key, value)
    assert {True, False, None} == set(outcomes)


@pytest.mark.parametrize(
    ("radius", "betti"), [(0.01, "components"), (30.0, [1, 0, 0])], ids=["too small", "too large"]
)
def test_a_consistent_forgery_fails_the_check(radius, betti, tmp_path):
    content = json.loads(SAMPLE.read_text())
    content["betti"] = [len(content["landmarks"]), 0, 0] if betti == "components" else betti
    for rung in content["rungs"]:
        rung["sigma"] = radius
    (tmp_path / "forged.json").write_text(json.dumps(content))
    assert "interleaving does not hold" in te.verify(tmp_path / "forged.json", POLYGON).reason


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a usable"),
        (b"\xff\xfe\x00", "not a usable"),
        (b"[" * 10**5, "not a usable"),
        (b"[1]", "format"),
        (b'{"format": "tda_embed certificate", "version": 2}', "lacks the entry"),
        (b'{"format": "tda_embed certificate", "version": 1}', "lacks the entry"),
    ],
    ids=range(6),
)
def test_malformed_files(content, message, tmp_path):
    (tmp_path / "bad.json").write_bytes(content)
    with pytest.raises(te.InputError, match=message):
        te.verify(tmp_path / "bad.json", POLYGON)


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "saved.json").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(te.InputError, match="No space"):
        te.certify(POLYGON, reach=3.8, covering_radius=0.5).save(path)
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("saved.json", "old")]


def test_an_estimate_saves_and_proves_nothing(tmp_path):
    te.certify(POLYGON).save(tmp_path / "saved.json")
    assert te.read_certificate(tmp_path / "saved.json").betti == (1, 1, 0)
    assert "claims no proof" in te.verify(tmp_path / "saved.json", POLYGON).reason


def test_rounding_is_a_hypothesis_of_the_file(tmp_path):
    path, lopsided = tmp_path / "saved.json", POLYGON + np.triu(np.full((24, 24), 1e-3), 1)
    te.certify(lopsided, rounding=1e-3, reach=3.8, covering_radius=0.5).save(path)
    assert te.verify(path, lopsided).ok
    content = json.loads(SAMPLE.read_text())
    content["hypotheses"] |= {"rounding": 5, "relative_rounding": "inf"}
    path.write_text(json.dumps(content))
    assert not te.verify(path, POLYGON).ok
    te.certify(single := POLYGON.astype(np.float32) / 7, rounding=0, reach=0.54, covering_radius=0.08).save(
        path
    )
    unpinned, pinned = te.verify(path, single), te.verify(path, single, rounding=0)
    assert unpinned.ok
    assert pinned.ok
    assert (
        unpinned.hypotheses.rounding >= te.input.as_sample(single).rounding > pinned.hypotheses.rounding == 0
    )


def test_a_matrix_cannot_pass_as_coordinates(tmp_path):
    te.certify(POLYGON, kind="points", reach=1, covering_radius=0.5).save(tmp_path / "saved.json")
    assert (
        "for coordinates" in te.verify(tmp_path / "saved.json", POLYGON, reach=1, covering_radius=0.5).reason
    )
    assert te.verify(tmp_path / "saved.json", POLYGON, kind="points").ok
