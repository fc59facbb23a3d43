"""The rules of refutation that need no solver. `certify` and `verify` both run them."""

import numpy as np

from tda_embed.core import Claim, Verdict
from tda_embed.core.theorems import Reach, Theorem
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.forecast import most_landmarks
from tda_embed.search.landmarks import FarthestPoints
from tda_embed.search.refutation import Witness
from tda_embed.search.refutation.gaps import Gap, gap
from tda_embed.search.refutation.ranks import disagreement, finer_verdict
from tda_embed.search.refutation.stress import not_euclidean
from tda_embed.search.refutation.triangles import (
    FINE_LANDMARKS,
    BrokenTriangle,
    broken_triangle,
    checks_every_triple,
)

_MOST_FINE_LANDMARKS = 3000
_MOST_IN_A_GRAM_MATRIX = 200


def first_witness(
    order: FarthestPoints, theorem: Theorem, budget: Budget, metric: bool = False
) -> BrokenTriangle | Gap | None:
    """What shows before any landmarks are chosen. `metric` says that the triangles are checked already."""
    count = None if checks_every_triple(order.sample, budget) else min(most_landmarks(budget), FINE_LANDMARKS)
    return (None if metric else broken_triangle(order, theorem, budget)) or _gap(order, theorem, count)


def on_finer_landmarks(
    order: FarthestPoints, claim: Claim, budget: Budget
) -> tuple[Gap | None, Verdict | None]:
    """A gap among several times as many landmarks as the claim has, or else the verdict on them."""
    wanted = int(np.clip(4 * len(claim.landmarks), FINE_LANDMARKS, _MOST_FINE_LANDMARKS))
    count = min(order.sample.size, most_landmarks(budget), wanted)
    unseen = count > FINE_LANDMARKS and not checks_every_triple(order.sample, budget)
    if unseen and (witness := _gap(order, claim.theorem, count)):
        return witness, None
    return None, finer_verdict(order, count, claim.theorem, claim.max_degree, claim.field, budget)


def witness_without_solver(order: FarthestPoints, verdict: Verdict, budget: Budget) -> Witness | None:
    """Every rule here, for a claim on the first landmarks of `order`."""
    claim, theorem = verdict.claim, verdict.claim.theorem
    witness: Witness | None = first_witness(order, theorem, budget)
    if witness is None and isinstance(theorem, Reach) and theorem.kind != "points":
        entries = order.entries(min(len(claim.landmarks), _MOST_IN_A_GRAM_MATRIX))
        witness = not_euclidean(theorem.bounds(entries), theorem)
    if witness is not None:
        return witness
    found, finer = on_finer_landmarks(order, claim, budget)
    return found or disagreement(verdict, finer)


def _gap(order: FarthestPoints, theorem: Theorem, count: int | None) -> Gap | None:
    """Among the first `count` landmarks, or among all points."""
    if not isinstance(theorem, Reach):
        return None
    indices = np.arange(order.sample.size) if count is None else order.take(count)
    entries = order.sample.among(indices) if count is None else order.entries(count)
    delta = theorem.landmark_radius(None if count is None else order.radius(count))
    return gap(indices, theorem.bounds(entries), theorem.reach, delta)
