"""The rules of refutation that need no solver. `certify` and `verify` both run them."""

import numpy as np

from tda_embed.arrays import read_only
from tda_embed.core import Claim
from tda_embed.core.theorems import Reach, Theorem
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.forecast import most_landmarks
from tda_embed.search.finer import FINE_LANDMARKS, finer_count
from tda_embed.search.landmarks import FarthestPoints
from tda_embed.search.refutation.gaps import Gap, gap
from tda_embed.search.refutation.stored import all_entries
from tda_embed.search.refutation.stress import DualBound, not_euclidean
from tda_embed.search.refutation.triangles import (
    BrokenTriangle,
    broken_triangle,
    checks_every_triple,
)

_MOST_IN_A_GRAM_MATRIX = 200


def first_witness(
    order: FarthestPoints, theorem: Theorem, budget: Budget, metric: bool = False
) -> BrokenTriangle | Gap | None:
    """What shows before any landmarks are chosen. `metric` says that the triangles are checked already."""
    count = None if checks_every_triple(order.sample, budget) else min(most_landmarks(budget), FINE_LANDMARKS)
    return (None if metric else broken_triangle(order, theorem, budget)) or _gap(order, theorem, count)


def finer_gap(order: FarthestPoints, claim: Claim, budget: Budget) -> Gap | None:
    """Among the finer landmarks, unless `first_witness` has seen them all."""
    count = finer_count(order, claim, budget)
    unseen = count > FINE_LANDMARKS and not checks_every_triple(order.sample, budget)
    return _gap(order, claim.theorem, count) if unseen else None


def gram_witness(order: FarthestPoints, claim: Claim) -> DualBound | None:
    """A dual bound from the Gram matrix of the claim's landmarks, which come first in `order`."""
    if not isinstance(claim.theorem, Reach) or claim.theorem.kind == "points":
        return None
    entries = order.entries(min(len(claim.landmarks), _MOST_IN_A_GRAM_MATRIX))
    return not_euclidean(claim.theorem.bounds(entries), claim.theorem)


def _gap(order: FarthestPoints, theorem: Theorem, count: int | None) -> Gap | None:
    """Among the first `count` landmarks, or among all points."""
    if not isinstance(theorem, Reach):
        return None
    indices = np.arange(order.sample.size) if count is None else order.take(count)
    entries = all_entries(order.sample) if count is None else read_only(order.entries(count))
    delta = theorem.landmark_radius(None if count is None else order.radius(count))
    return gap(indices, entries, theorem, delta)
