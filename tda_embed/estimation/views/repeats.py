"""Repeated measurements of one point. They are no more evidence than the point alone."""

import numpy as np

from tda_embed.estimation.views.subsample import random_indices
from tda_embed.input import Sample

_POINTS_PROBED, _MOST_REPEATS = 25, 20
_JUMP = 8  # from one neighbour to the next, the usual distance in a sample grows about twofold at the most


def repeat_radius(space: Sample) -> float:
    """Points this close count as one. It is 0 unless most points come in tight groups."""
    count = min(_MOST_REPEATS, space.size - 1)
    rows = map(space.row, random_indices(space.size, _POINTS_PROBED).tolist())
    usual = np.median([np.sort(np.partition(row, count)[: count + 1]) for row in rows], axis=0)
    jumps = np.flatnonzero((usual[:-1] > 0) & (usual[1:] > _JUMP * usual[:-1]) & np.isfinite(usual[1:]))
    return float(np.sqrt(usual[jumps[-1]]) * np.sqrt(usual[jumps[-1] + 1])) if len(jumps) else 0.0
