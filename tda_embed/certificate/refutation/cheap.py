"""The rules of refutation that need no solver. `certify` and `verify` both run them."""

import numpy as np

from tda_embed.certificate.hypotheses import Hypotheses
from tda_embed.certificate.refutation.gaps import Gap, gap
from tda_embed.certificate.refutation.ranks import FinerCheck, finer_check
from tda_embed.certificate.refutation.triangles import (
    FINE_LANDMARKS,
    BrokenTriangle,
    broken_triangle,
    checks_every_triple,
)
from tda_embed.landmarks import FarthestPoints
from tda_embed.radii.room import most_landmarks
from tda_embed.runtime.budget import Budget

_MOST_FINE_LANDMARKS = 3000


def first_witness(
    order: FarthestPoints, hypotheses: Hypotheses, budget: Budget, metric: bool = False
) -> BrokenTriangle | Gap | None:
    """What shows before any landmarks are chosen. `metric` says that the triangles are checked already."""
    count = None if checks_every_triple(order.sample, budget) else min(most_landmarks(budget), FINE_LANDMARKS)
    return (None if metric else broken_triangle(order, hypotheses, budget)) or _gap(order, hypotheses, count)


def on_finer_landmarks(
    order: FarthestPoints, hypotheses: Hypotheses, used: int, max_degree: int, budget: Budget
) -> tuple[Gap | None, FinerCheck | None]:
    """A gap among several times as many landmarks as were `used`, or else the check on them."""
    wanted = int(np.clip(4 * used, FINE_LANDMARKS, _MOST_FINE_LANDMARKS))
    count = min(order.sample.size, most_landmarks(budget), wanted)
    unseen = count > FINE_LANDMARKS and not checks_every_triple(order.sample, budget)
    if unseen and (witness := _gap(order, hypotheses, count)):
        return witness, None
    return None, finer_check(order, count, hypotheses, max_degree, budget)


def _gap(order: FarthestPoints, hypotheses: Hypotheses, count: int | None) -> Gap | None:
    indices = np.arange(order.sample.size) if count is None else order.take(count)
    delta = hypotheses.landmark_radius(None if count is None else order.radius(count))
    return gap(indices, hypotheses.bounds(order.sample.among(indices)), hypotheses.reach, delta)
