"""A basis of short loops: the shortest independent ones among two shortest paths and an edge."""

import numpy as np

from tda_embed.arrays import Integers
from tda_embed.classes.basis import Classes
from tda_embed.classes.independence import independent_rows
from tda_embed.classes.skeleton import Skeleton

_ROOTS_PER_CLASS = 6


def short_loops(classes: Classes) -> list[Integers]:
    """Each loop lists its vertices once, in order. Shorter loops come first."""
    found = [loop for skeleton in Skeleton.pieces(classes) for loop in _basis(skeleton, classes.field)]
    return [loop for _, loop in sorted(found, key=lambda pair: pair[0])]


def _basis(skeleton: Skeleton, field: int) -> list[tuple[float, Integers]]:
    """Lengths and loops. Each tree's loops compete with the best so far, so that few are held at once."""
    # A loop that a cocycle sees must cross that cocycle's support, so the roots are taken there.
    supports = (np.unique(skeleton.edges[column != 0, 0]) for column in skeleton.cocycles.T)
    roots = np.unique(np.concatenate([each[:: 1 + len(each) // _ROOTS_PER_CLASS] for each in supports]))
    best: list[tuple[float, Integers]] = []
    best_periods = skeleton.cocycles[:0]
    for root in roots:
        (reach,), (parents,) = skeleton.trees(np.array([root]))
        periods, lengths = skeleton.periods(parents), reach[skeleton.edges].sum(axis=1) + skeleton.lengths
        periods = periods % field if field else periods
        edges = np.flatnonzero(periods.any(axis=1) & np.isfinite(lengths))
        rows = np.vstack([best_periods, periods[edges]])
        order = np.argsort(np.append([length for length, _ in best], lengths[edges]), kind="stable")
        chosen = order[independent_rows(rows[order], field)]
        best_periods, earlier = rows[chosen], best
        best = []
        for place in chosen.tolist():
            if place < len(earlier):
                best.append(earlier[place])
            else:
                edge = edges[place - len(earlier)]
                best.append((lengths[edge], skeleton.vertices[_loop(parents, *skeleton.edges[edge])]))
    return best


def _loop(parents: Integers, u: int, v: int) -> Integers:
    out, back = [u], [v]
    for path in (out, back):
        while parents[path[-1]] != path[-1]:
            path.append(parents[path[-1]])
    while len(out) > 1 and len(back) > 1 and out[-2] == back[-2]:  # the stretch that both paths share
        del out[-1], back[-1]
    return np.array(out[::-1] + back[:-1])
