import numpy as np
import pytest

import tda_embed as te
from tda_embed.core import decide
from tda_embed.core.theorems.pairs import Pairs
from tda_embed.figures import rounded_down, rounded_up
from tda_embed.input import as_sample
from tda_embed.search.finer import finer_claim
from tda_embed.search.landmarks import FarthestPoints
from tda_embed.search.rungs import is_promising


@pytest.mark.parametrize("noise", [{}, {"noise": 0.01, "relative_noise": 0.01}], ids=str)
@pytest.mark.parametrize("sampling", ["random", "even"])
@pytest.mark.parametrize("make", [te.datasets.sphere, te.datasets.flat_torus, te.datasets.circle])
def test_the_variants_are_the_last_numbers_of_three_digits_that_pass(make, sampling, noise):
    distances = make(400, sampling).distances
    claim = te.certify(distances, reach=1, covering_radius=0.3, embedder=None, **noise).evidence.claim
    sample, theorem = as_sample(distances), claim.theorem
    order = FarthestPoints(sample)
    finer, entries = finer_claim(order, 300, claim), order.entries(300)
    pairs = Pairs.of(entries, entries, theorem, claim.max_degree, False)
    assert finer.rungs == theorem.least_rungs(pairs, theorem.landmark_radius(order.radius(300)))
    assert [variant.status for variant in decide(sample, finer).variants] == ["certified"] * 2
    (reach, _, _), (_, radius, _) = finer.variants
    for further in ((rounded_down(np.nextafter(reach, 0)), 0.3), (1, rounded_up(np.nextafter(radius, 9)))):
        weaker = theorem.restated(*further)
        assert not is_promising(weaker, pairs, weaker.landmark_radius(order.radius(300)))
