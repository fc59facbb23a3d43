"""The choice of ε and C₂ when they are not given."""

from math import isqrt

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.embedding.constants import epsilon_for, largest_c2
from tda_embed.embedding.graphs import spanning_tree

DEFAULT_C2 = 0.5  # spheres, flat tori and projective spaces allow 2/π
_PAST_TIES = 1 + 1e-6


def choose_epsilon(
    distances: Floats, diameter: float, reach: float | None, distortion: float | None
) -> float:
    """From the reach if there is one. Else so that most points have max(10, √n) near neighbours."""
    if reach is not None:
        wanted = reach if distortion is None else epsilon_for(distortion, reach)
        return min(wanted, diameter * _PAST_TIES or 1.0)
    count, radii = max(10, isqrt(len(distances))), []
    for row in distances[:: -(-len(distances) // 500)]:
        others = np.sort(row[(row > 0) & np.isfinite(row)])
        if len(others):
            radii.append(others[min(count, max(2, len(others) // 3), len(others)) - 1])
    if not radii:
        return diameter * _PAST_TIES or 1.0
    radius = float(np.quantile(radii, 0.75, method="higher"))
    # A curve would come apart at its widest gap. A far longer link leads to an outlier, and is ignored.
    links = distances[spanning_tree(distances)]
    return max(radius, 1.5 * float(links.max(where=links < 1.5 * radius, initial=0))) * _PAST_TIES


def choose_c2(diameter: float, reach: float | None) -> float:
    """The largest value that Lemma A.2 allows, if there is a reach."""
    return DEFAULT_C2 if reach is None else largest_c2(reach, diameter)
