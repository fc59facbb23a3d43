"""The whole search: a claim for the core to decide, and whatever speaks against its hypotheses."""

from dataclasses import dataclass, replace

import numpy as np

from tda_embed.arrays import Integers
from tda_embed.core.theorems import Theorem
from tda_embed.core.theorems.theorem import Rungs
from tda_embed.embedding import Embedding
from tda_embed.runtime.forecast import most_landmarks
from tda_embed.search.advice import why_inconclusive
from tda_embed.search.attempt import Attempt
from tda_embed.search.landmarks import FarthestPoints
from tda_embed.search.paper import Constants
from tda_embed.search.quickest import quickest_landmarks
from tda_embed.search.refutation import Witness
from tda_embed.search.refutation.cheap import first_witness
from tda_embed.search.refutation.dual_search import dual_bound_of, find_dual_bound
from tda_embed.search.route import Route

_LANDMARKS_SHOWN = 100  # with a refuted result


@dataclass(frozen=True, eq=False)
class Proposal:
    """The best attempt, without its matrices.

    Attributes:
        failure: Why it has no prospect and what would help, or None if its check passed.
    """

    landmarks: Integers
    embedding: Embedding | None
    rungs: Rungs
    constants: Constants | None
    failure: str | None
    witness: Witness | None


def propose(
    order: FarthestPoints, theorem: Theorem, route: Route, landmarks: int | Integers | None, metric: bool
) -> Proposal:
    """`order` starts with the `landmarks`, if they are indices. `metric` skips the check of triangles."""
    sample = order.sample
    witness = first_witness(order, theorem, route.budget, metric) or find_dual_bound(order, theorem)
    if witness is not None:
        count = min(sample.size, most_landmarks(route.budget), _LANDMARKS_SHOWN)
        attempt = Attempt.on_input(order, theorem, route, count)
    elif landmarks is None:
        attempt = quickest_landmarks(order, theorem, route)
    else:
        count = len(landmarks) if isinstance(landmarks, np.ndarray) else min(landmarks, sample.size)
        attempt = Attempt.on_input(order, theorem, route, count).embedded()
    witness = witness or dual_bound_of(attempt.embedding, attempt.entries, theorem)
    if attempt.embedding is None and sample.points is None and route.model == "cech":
        attempt = replace(attempt, route=replace(route, model="rips"))  # it stopped before the embedding
    failure = attempt.failure
    if failure is not None and witness is None:
        failure = why_inconclusive(attempt, sample.size, landmarks is not None)
    embedding = attempt.embedding
    if embedding is not None and sample.labels is not None:
        embedding = replace(embedding, labels=tuple(sample.labels[index] for index in attempt.landmarks))
    return Proposal(attempt.landmarks, embedding, attempt.rungs, attempt.paper_constants(), failure, witness)
