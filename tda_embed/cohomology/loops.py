"""A basis of short loops: the shortest independent ones among two shortest paths and an edge."""

import numpy as np

from tda_embed.arrays import Integers
from tda_embed.cohomology.classes import Classes
from tda_embed.cohomology.reduction import independent_rows
from tda_embed.cohomology.skeleton import Skeleton

_ROOTS_PER_CLASS = 6


def short_loops(classes: Classes) -> list[Integers]:
    """Each loop lists its vertices once, in order. Shorter loops come first."""
    if not classes.cocycles(1):
        return []
    skeleton = Skeleton.of(classes)
    # A loop that a cocycle sees must cross that cocycle's support, so the roots are taken there.
    supports = (np.unique(skeleton.edges[column != 0, 0]) for column in skeleton.cocycles.T)
    roots = np.unique(np.concatenate([each[:: 1 + len(each) // _ROOTS_PER_CLASS] for each in supports]))
    distances, parents = skeleton.trees(roots)
    candidates = []
    for tree, (reach, parent) in enumerate(zip(distances, parents, strict=True)):
        periods, lengths = skeleton.periods(parent), reach[skeleton.edges].sum(axis=1) + skeleton.lengths
        periods = periods % classes.field if classes.field else periods
        edges = np.flatnonzero(periods.any(axis=1) & np.isfinite(lengths))
        edges = edges[np.argsort(lengths[edges])]
        for edge in edges[independent_rows(periods[edges], classes.field)]:
            candidates.append((lengths[edge], tree, edge, periods[edge]))
    candidates.sort(key=lambda candidate: candidate[0])
    chosen = independent_rows(np.array([candidate[3] for candidate in candidates]), classes.field)
    return [_loop(parents[candidates[place][1]], *skeleton.edges[candidates[place][2]]) for place in chosen]


def _loop(parents: Integers, u: int, v: int) -> Integers:
    out, back = [u], [v]
    for path in (out, back):
        while parents[path[-1]] != path[-1]:
            path.append(parents[path[-1]])
    while len(out) > 1 and len(back) > 1 and out[-2] == back[-2]:  # the stretch that both paths share
        del out[-1], back[-1]
    return np.array(out[::-1] + back[:-1])
