from math import pi

import numpy as np
import pytest

import tda_embed as te
from tda_embed import datasets
from tda_embed.core.theorems.sampling import SamplingModel


@pytest.mark.parametrize(
    "make", [datasets.circle, datasets.sphere, datasets.flat_torus, datasets.projective_plane]
)
@pytest.mark.parametrize("confidence", [0.5, 0.9])
def test_the_bound_holds_in_simulation_and_is_not_idle(make, confidence):
    shape = make(3)
    plan = te.plan(shape.reach, shape.dimension, shape.volume, confidence)

    def covered(size):
        return np.mean(
            [make(size, random_state=seed).covering_radius <= plan.covering_radius for seed in range(30)]
        )

    assert covered(plan.samples) >= confidence
    assert covered(plan.samples // 5) < confidence


def test_the_bound_against_the_exact_law_of_the_circle():
    """n random arcs, each a share a of the circle, miss a point with probability at most n·(1 − a)ⁿ⁻¹."""
    for confidence in (0.9, 0.999999):
        size = SamplingModel(1, 2 * pi, confidence).samples_needed(1, 0.1)
        assert (1 - confidence) / 10 < size * (1 - 0.1 / pi) ** (size - 1) <= 1 - confidence


def test_a_planned_sample_certifies_with_its_probability(tmp_path):
    plan = te.plan(reach=1, dimension=2, volume=4 * pi, confidence=0.95)
    assert 0.6 < plan.covering_radius < 0.65
    distances = datasets.sphere(plan.samples).distances
    certificate = te.certify(distances, reach=1, dimension=2, volume=4 * pi, confidence=0.95, embedder=None)
    assert (certificate.status, certificate.betti, certificate.probability) == ("certified", (1, 0, 1), 0.95)
    assert "at least 0.95" in str(certificate)
    certificate.save(tmp_path / "saved.json")
    assert te.verify(tmp_path / "saved.json", distances).hypotheses.sampling.confidence == 0.95


@pytest.mark.parametrize("size", [3, 40])
def test_too_small_a_sample_is_told_how_many_points_it_takes(size):
    certificate = te.certify(datasets.sphere(size).distances, reach=1, dimension=2, volume=4 * pi)
    assert certificate.status == "inconclusive"
    assert f"takes {te.plan(1, 2, 4 * pi).samples} points" in certificate.reason


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"volume": 3}, "as small as"),
        ({"confidence": 1}, "confidence"),
        ({"noise": 0.9}, "noise is too large"),
    ],
)
def test_impossible_plans(options, message):
    with pytest.raises(te.InputError, match=message):
        te.plan(**{"reach": 1, "dimension": 2, "volume": 13, **options})
