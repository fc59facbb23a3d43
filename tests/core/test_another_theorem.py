"""A second theorem, written here alone, is searched for, printed, saved and verified by the package as it is.

It is for a compact set whose thickenings never change, such as two sides of a triangle, which has no reach:
if σ₁ > δ and σ₂ > σ₁ + δ, the bars alive from σ₁ to σ₂ are its cohomology (after Chazal and Oudot).
"""

import json
from dataclasses import dataclass
from math import inf

import numpy as np
import pytest

import tda_embed as te
from tda_embed.core.bounds import up
from tda_embed.core.theorems import THEOREMS, Theorem
from tda_embed.core.theorems.theorem import Rung, at_least, below


@dataclass(frozen=True, kw_only=True)
class WeakFeatureSize(Theorem):
    name = "weak feature size"
    scale_name = "feature_size"
    scale_symbol = "w"

    # With defaults, since `certify` has no keywords for them. The second is only there to be printed.
    feature_size: float = 10.0
    corners: int = 1

    def check(self, pairs, delta, rungs):
        (first, second), top = rungs, pairs.max_degree + 1
        inner, middle = first.sigma_double_prime, second.sigma_double_prime
        return (
            below("δ < σ″₁", delta, inner)
            or at_least("σ₁", first.sigma, pairs.holding(inner, 2 * inner, top))
            or at_least("σ′₁", first.sigma_prime, pairs.outer(first.sigma, top))
            or below("σ′₁ + δ < σ″₂", max(first.sigma_prime, inner) + delta, middle)
            or at_least("σ₂", second.sigma, max(first.sigma, pairs.holding(middle, 2 * middle, top)))
            or at_least("σ′₂", second.sigma_prime, pairs.outer(second.sigma, top))
            or below("σ′₂ < w", max(second.sigma_prime, middle), self.feature_size)
        )

    def least_rungs(self, pairs, delta):
        top = pairs.max_degree + 1

        def rung(inner, least):
            sigma = max(least, up(pairs.holding(inner, 2 * inner, top)))
            return Rung(inner, sigma, up(pairs.outer(sigma, top)))

        first = rung(up(delta), 0)
        return first, rung(up(max(first.sigma_prime, first.sigma_double_prime) + delta), first.sigma)


@pytest.fixture(autouse=True)
def listed(monkeypatch):
    monkeypatch.setitem(THEOREMS, WeakFeatureSize.name, WeakFeatureSize)


STEPS = np.linspace(0, 60, 121)[:, None]
CORNER = np.vstack([STEPS * (1, 0), STEPS[1:] * (0.5, 0.75**0.5)])
FIGURE_EIGHT = np.vstack([12 * te.datasets.circle(200, "even").points + (side, 0) for side in (-12, 12)])


@pytest.mark.parametrize(
    ("points", "betti"), [(CORNER, (1, 0)), (FIGURE_EIGHT, (1, 2))], ids=["corner", "eight"]
)
@pytest.mark.parametrize("kind", ["points", "euclidean"])
def test_it_goes_through_every_stage(points, betti, kind, tmp_path):
    data = points if kind == "points" else np.linalg.norm(points[:, None] - points, axis=2)
    result = te.certify(data, kind=kind, covering_radius=0.25, max_degree=1)
    assert (result.status, result.betti, len(result.cycles(1))) == ("certified", betti, betti[1])
    assert result.margins.feature_size < 5 < 10 * result.margins.covering_radius
    for text in (str(result), result._repr_html_()):
        assert "feature size ≥ 10, covering radius ≤ 0.25, corners = 1" in text
        assert "down to feature size" in text

    result.save(path := tmp_path / "saved.json")
    saved = te.read_certificate(path)
    assert (saved.theorem, saved.hypotheses.feature_size, saved.hypotheses.reach) == (
        "weak feature size",
        10,
        None,
    )
    assert te.verify(path, data).hypotheses == result.hypotheses
    assert te.verify(path, data).ok
    assert not te.verify(path, data, covering_radius=6).ok
    with pytest.raises(te.InputError, match="no reach to pin"):
        te.verify(path, data, reach=inf)


def test_it_gives_its_own_advice_and_leaves_the_other_theorem_alone():
    result = te.certify(CORNER, kind="points", covering_radius=6)
    assert (result.status, "σ′₂ < w fails" in result.reason, "δ ≤" in result.reason) == (
        "inconclusive",
        True,
        True,
    )
    assert (
        te.certify(te.datasets.circle(30).distances, reach=1, covering_radius=0.6).hypotheses.name == "reach"
    )


def test_a_file_may_leave_no_hypothesis_to_its_default(tmp_path):
    te.certify(CORNER, kind="points", covering_radius=0.25).save(path := tmp_path / "saved.json")
    path.write_text(path.read_text().replace('"corners"', '"edges"'))
    with pytest.raises(te.InputError, match="lacks the entry `corners`"):
        te.verify(path, CORNER)


def test_a_release_without_it_says_so(tmp_path, monkeypatch):
    te.certify(CORNER, kind="points", covering_radius=0.25).save(path := tmp_path / "saved.json")
    assert json.loads(path.read_text())["theorem"] == "weak feature size"
    monkeypatch.delitem(THEOREMS, WeakFeatureSize.name)
    with pytest.raises(te.InputError, match="theorem 'weak feature size', which this release does not have"):
        te.verify(path, CORNER)
