from collections import Counter

import pytest

import tda_embed as te
from benchmarks.campaign import guarded
from benchmarks.trials import outcome, trial


@pytest.mark.parametrize("first", range(0, 400, 100))
def test_certified_implies_right_and_true_hypotheses_are_never_refuted(first):
    outcomes = {seed: outcome(seed) for seed in range(first, first + 100)}
    assert {seed: result for seed, result in outcomes.items() if result in ("wrong", "refuted")} == {}
    assert min(Counter(outcomes.values())[status] for status in ("certified", "inconclusive")) >= 20


@pytest.mark.slow
def test_the_same_beyond_surfaces():
    outcomes = Counter(guarded(seed, large=True) for seed in (11, 14, 21, 23, 24, 27))  # the quickest shapes
    assert set(outcomes) <= {"certified", "inconclusive", "refused"}
    assert outcomes["certified"] >= 3


def test_a_saved_result_verifies_exactly_when_it_is_certified(tmp_path):
    for seed in range(1000, 1080):
        data, options, _ = trial(seed)
        certificate = te.certify(data, **options)
        certificate.save(tmp_path / "saved.json")
        assert te.verify(tmp_path / "saved.json", data).ok == (certificate.status == "certified"), seed
