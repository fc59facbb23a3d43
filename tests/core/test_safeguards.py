"""Each safeguard of the check, with an input whose answer turns wrong once it is taken out."""

from dataclasses import dataclass, replace
from math import inf, pi, sqrt

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import tda_embed as te
from tda_embed.core import Claim, bounds, decide
from tda_embed.core.theorems import Reach, reach
from tda_embed.core.theorems.pairs import Pairs
from tda_embed.core.theorems.theorem import Rung
from tda_embed.input import as_sample


@dataclass
class Case:
    entries: np.ndarray
    kind: str
    reach: float
    delta: float
    filtration: str
    truth: tuple
    coordinates: np.ndarray | None = None
    noise: float = 0

    def answer(self):
        """The core alone. Refutation would catch some of these by other means."""
        degree, cech = len(self.truth) - 1, self.filtration == "cech"
        theorem = Reach(kind=self.kind, reach=self.reach, covering_radius=self.delta, noise=self.noise)
        built = self.entries if self.coordinates is None else chords(self.coordinates)
        pairs = Pairs.of(built, self.entries, theorem, degree, cech)
        claim = Claim(
            theorem=theorem,
            rungs=theorem.least_rungs(pairs, theorem.landmark_radius(None)),
            landmarks=np.arange(len(built)),
            coordinates=self.coordinates,
            filtration=self.filtration,
            max_degree=degree,
            field=2,
        )
        return decide(as_sample(self.entries, self.kind, rounding=0), claim).betti


def chords(points):
    return cdist(points, points)


def polygon(size):
    steps = np.abs(np.subtract.outer(np.arange(size), np.arange(size)))
    return 2 * np.sin(pi * np.minimum(steps, size - steps) / size)


def float_angles():
    apart = np.abs(np.subtract.outer(*[2 * pi * np.arange(12) / 12] * 2))
    return np.minimum(apart, 2 * pi - apart)


def without_projection(patch):
    patch.setattr(reach, "projected_radius", lambda radius, alpha: radius)


def without_second_rung(patch):
    patch.setattr(Reach, "second_sigma", lambda self, pairs, first, r: first.sigma)


def with_unstable_projection(patch):
    patch.setattr(
        reach, "projected_radius", lambda b, alpha: sqrt(2 * alpha * (alpha - sqrt(alpha**2 - b**2)))
    )


def with_second_spread_too_small(patch):
    patch.setattr(reach, "dimensions", lambda pairs: (max(pairs.max_degree, 1),) * 2)


def without_the_last_inequality(patch):
    below = reach.below
    patch.setattr(reach, "below", lambda name, *sides: None if name == "σ′₂ < α" else below(name, *sides))


def without_slack(patch):
    """Neither the bounds nor the radii move outwards. Either alone would absorb the arithmetic's error."""
    patch.setattr(bounds, "SLACK", 0)


def without_clamping(patch):
    clamped = bounds.Uncertainty.bounds

    def unclamped(self, entries):
        return replace(clamped(self, entries), lower=entries - self.noise)

    patch.setattr(bounds.Uncertainty, "bounds", unclamped)


SEGMENT, SQUARE = chords(np.arange(4.0)[:, None]), np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
CRESCENT, CORNERS = np.array([[0.6, 0.8], [-0.6, 0.8], [0, 1.6]]), np.eye(4) / sqrt(2)
# name: (the case, the removal, the wrong answer, whether the first rung keeps its sharpening)
ROWS = {
    "ψ": (
        Case(chords(CRESCENT), "euclidean", 1, 0.61, "cech", (1, 0), CRESCENT),
        without_projection,
        (1, 1),
        True,
    ),
    "second rung": (
        Case(SEGMENT, "geodesic", inf, 0.5, "rips", (1, 0), SQUARE),
        without_second_rung,
        (1, 1),
        True,
    ),
    "stable ψ": (
        Case(SEGMENT, "euclidean", 1e9, 0.5, "rips", (1, 0), SQUARE),
        with_unstable_projection,
        (1, 1),
        True,
    ),
    "ϑ": (
        Case(1 - np.eye(3), "euclidean", inf, 0.58, "cech", (1, 0), CORNERS[:3]),
        with_second_spread_too_small,
        (1, 1),
        True,
    ),
    "ϑ, p = 2": (
        Case(1 - np.eye(4), "euclidean", inf, 0.62, "cech", (1, 0, 0), CORNERS),
        with_second_spread_too_small,
        (1, 0, 1),
        True,
    ),
    "σ′₂ < α": (
        Case(polygon(15), "euclidean", 1, 0.75, "rips", (1, 1)),
        without_the_last_inequality,
        (1, 0),
        False,
    ),
    "σ′₂ < α, sharpened": (
        Case(polygon(24), "euclidean", 1, 0.82, "rips", (1, 1)),
        without_the_last_inequality,
        (1, 0),
        True,
    ),
    "slack, where σ′₂ is the reach": (
        Case(polygon(12), "euclidean", 1, 0.75, "rips", (1, 1)),
        without_slack,
        (1, 0),
        False,
    ),
    "slack, where σ′₂ is the reach, sharpened": (
        Case(polygon(24), "euclidean", 1, 0.8, "rips", (1, 1)),
        without_slack,
        (1, 0),
        True,
    ),
    "clamping": (
        Case(0.5 - np.eye(2) / 2, "euclidean", inf, 0.01, "cech", (1, 0), CORNERS[:2] / 2, noise=2),
        without_clamping,
        (2, 0),
        True,
    ),
    "slack, where a pair is at 2δ": (
        Case(float_angles(), "geodesic", 1, pi / 12, "rips", (1, 1)),
        without_slack,
        (1, 0),
        True,
    ),
}


@pytest.mark.parametrize("name", ROWS)
def test_the_answer_is_right_with_the_safeguard_and_wrong_without(name, monkeypatch):
    case, remove, wrong, sharpened = ROWS[name]
    if not sharpened:
        assert case.answer() == case.truth
        monkeypatch.setattr(reach, "dimensions", lambda pairs: (pairs.max_degree + 1,) * 2)
    refusal_is_right = "σ′₂" in name
    assert case.answer() == (None if refusal_is_right else case.truth)
    remove(monkeypatch)
    assert case.answer() == wrong


def test_proposition_6_4_is_false_as_printed():
    circle, c1, c2, sigma = te.datasets.circle(12, "even"), 1 / (3 * sqrt(3)), 2 / pi, 0.2
    sigma_prime, delta = (1 + c1 * sigma / c2) * sigma / c2, circle.covering_radius
    assert (1 + c1 * delta) * delta <= sigma_prime < sqrt(3 / 5) / 2
    points = te.embed(circle.distances, epsilon=0.6, c2=c2).points
    assert te.persistence(points, kind="points", max_radius=sigma).betti(sigma) == (12, 0, 0)
    hypotheses = {"reach": 1, "covering_radius": delta, "epsilon": 0.6, "c2": c2}
    assert te.certify(circle.distances, radii="paper", **hypotheses).status == "inconclusive"
    assert te.certify(circle.distances, **hypotheses).betti == (1, 1, 0)


@pytest.mark.parametrize("field", ["sigma_double_prime", "sigma", "sigma_prime"])
@pytest.mark.parametrize("rung", [0, 1])
@pytest.mark.parametrize("factor", [0.999, np.nan])
@pytest.mark.parametrize("cech", [False, True])
def test_every_measured_radius_is_the_least_that_passes(field, rung, factor, cech):
    sphere = te.datasets.sphere(60, "even")
    theorem = Reach(reach=1, covering_radius=0.4)
    pairs = Pairs.of(chords(sphere.points), sphere.distances, theorem, 2, cech)
    rungs = list(theorem.least_rungs(pairs, 0.4))
    assert theorem.check(pairs, 0.4, rungs) is None
    rungs[rung] = replace(rungs[rung], **{field: factor * getattr(rungs[rung], field)})
    assert theorem.check(pairs, 0.4, rungs) is not None


@pytest.mark.parametrize(
    ("inequality", "first", "second"),
    [
        (None, (0.6, 0.5001, 0.6), (0.7, 0.5001, 0.7)),
        ("σ″₁ ≥ δ", (0.55, 0.5001, 0.6), (0.7, 0.5001, 0.7)),
        ("σ″₁ < α", (10, 0.5001, 0.6), (10, 0.5001, 0.7)),
        ("σ₁ ≥ the", (0.6, 0.4, 0.6), (0.7, 0.5001, 0.7)),
        ("σ′₁ ≥ the", (0.6, 0.5001, 0.55), (0.7, 0.5001, 0.7)),
        ("σ′₁ < α", (0.6, 0.5001, 10), (inf, 0.5001, 0.7)),
        ("σ″₂ ≥ the", (0.6, 0.5001, 0.6), (0.6, 0.5001, 0.7)),
        ("σ″₂ < α", (0.6, 0.5001, 0.6), (10, 0.5001, 0.7)),
        ("σ₂ ≥ the", (0.6, 0.5001, 0.6), (0.7, 0.4, 0.7)),
        ("σ₂ ≥ σ₁", (0.6, 5, 0.6), (0.7, 0.5001, 0.7)),
        ("σ′₂ ≥ the", (0.6, 0.5001, 0.6), (0.7, 0.5001, 0.6)),
        ("σ′₂ < α", (0.6, 0.5001, 0.6), (0.7, 0.5001, 10)),
    ],
)
def test_each_inequality_is_checked(inequality, first, second):
    theorem, entries = Reach(reach=10, covering_radius=0.6), 1 - np.eye(2)
    failure = theorem.check(Pairs.of(entries, entries, theorem, 2, False), 0.6, (Rung(*first), Rung(*second)))
    assert failure is None if inequality is None else failure.startswith(inequality)


def test_the_landmarks_cover_within_delta_plus_the_displacement_plus_the_upper_bound():
    points = Reach(kind="points", reach=9, covering_radius=1, noise=0.1, rounding=0.01)
    assert points.landmark_radius(None) == pytest.approx(1 + 0.11)
    assert points.landmark_radius(2) == pytest.approx(1 + 0.11 + 2.22)
    assert replace(points, kind="euclidean", relative_noise=0.5).landmark_radius(2) == pytest.approx(1 + 4.22)


def test_midpoints_stay_safe_when_chords_are_given_as_geodesics():
    """In degree 1 the second rung may start from geodesic midpoints, if it passes for chords as well."""
    theorem, entries = Reach(reach=1, covering_radius=0.8), polygon(360)
    pairs = Pairs.of(entries, entries, theorem, 1, False)
    first = theorem.least_rungs(pairs, 0.8)[0]
    by_projection, by_midpoints = theorem.by_projection(first), theorem.middle(pairs, first)
    assert (by_projection, by_midpoints) == pytest.approx((0.894, 0.8), abs=0.003)
    assert theorem.second_sigma(pairs, first, by_midpoints) == pytest.approx(by_projection, abs=0.005)
