"""Connected components. Every stage finds them here."""

from typing import TYPE_CHECKING

import numpy as np

from tda_embed.arrays import Booleans, Integers

if TYPE_CHECKING:
    from scipy.sparse import sparray


def components(adjacency: "sparray | Booleans") -> Integers:
    """For each vertex, the least vertex of its component. Every stored entry is an edge, either way."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    if isinstance(adjacency, np.ndarray) and adjacency[:1].all():
        return np.zeros(len(adjacency), np.intp)
    if isinstance(adjacency, np.ndarray):  # by rows, in half the time that scipy's conversion takes
        size, places = len(adjacency), np.flatnonzero(adjacency)
        starts = np.searchsorted(places, size * np.arange(size + 1)).astype(np.int32)
        adjacency = csr_array((np.ones(len(places)), (places % size).astype(np.int32), starts), (size, size))
    labels = connected_components(adjacency, directed=False)[1]
    return np.asarray(np.unique(labels, return_index=True)[1][labels])
