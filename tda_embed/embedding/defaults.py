"""The choice of ε and C₂ when they are not given."""

from math import ceil, isqrt

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.embedding.constants import epsilon_for, largest_c2
from tda_embed.embedding.geometry.spanning_tree import spanning_tree

DEFAULT_C2 = 0.5  # spheres, flat tori and projective spaces allow 2/π
LEAST_NEIGHBOURS = 10  # fewer leave the shape loose, and more raise the distortion that curvature forces
POINTS_PER_NEIGHBOUR = 3  # in a small sample at most a third are neighbours, so that near stays local
SAMPLED_ROWS = 500  # each is sorted, and a quantile needs no more
SERVED_QUANTILE = 0.75  # the share of the points that get their neighbours: outliers must not set ε
# A curve would come apart at its widest gap, so ε spans this multiple of a spanning tree's edges. An edge
# over this multiple of the neighbours' radius leads to an outlier, and is ignored.
TREE_EDGE_FACTOR = 1.5
JUST_ABOVE = 1 + 1e-6  # near means d < ε, and a distance that ties with the one chosen must be near too


def choose_epsilon(
    distances: Floats, diameter: float, reach: float | None, distortion: float | None
) -> float:
    """From the reach if there is one. Else so that most points have max(10, √n) near neighbours."""
    all_near = diameter * JUST_ABOVE if diameter > 0 else 1.0
    if reach is not None:
        return min(reach if distortion is None else epsilon_for(distortion, reach), all_near)
    wanted, radii = max(LEAST_NEIGHBOURS, isqrt(len(distances))), []
    for row in distances[:: ceil(len(distances) / SAMPLED_ROWS)]:
        others = np.sort(row[(row > 0) & np.isfinite(row)])
        if len(others):
            neighbours = min(wanted, max(2, len(others) // POINTS_PER_NEIGHBOUR), len(others))
            radii.append(others[neighbours - 1])
    if not radii:
        return all_near
    radius = float(np.quantile(radii, SERVED_QUANTILE, method="higher"))
    edges = distances[spanning_tree(distances)]
    widest_gap = float(edges.max(where=edges < TREE_EDGE_FACTOR * radius, initial=0))
    return max(radius, TREE_EDGE_FACTOR * widest_gap) * JUST_ABOVE


def choose_c2(diameter: float, reach: float | None) -> float:
    """The largest value that Lemma A.2 allows, if there is a reach."""
    return DEFAULT_C2 if reach is None else largest_c2(reach, diameter)
