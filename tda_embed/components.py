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

    graph = csr_array(adjacency) if isinstance(adjacency, np.ndarray) else adjacency
    labels = connected_components(graph, directed=False)[1]
    return np.asarray(np.unique(labels, return_index=True)[1][labels])
