"""The graph of K(σ₁) with the degree-1 cocycles on its edges, and their sums around loops."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.classes.basis import Classes, values_on
from tda_embed.components import components

_BYTES_PER_VALUE = 80  # a cocycle on an edge, and the sums and solutions made from it


@dataclass(frozen=True, eq=False)
class Skeleton:
    """One component. `cocycles` has a row per edge (u, v) with u < v, and a column per class that it carries.

    Attributes:
        vertices: Its vertices in the whole complex. Edges index into these.
    """

    vertices: Integers
    edges: Integers
    lengths: Floats
    cocycles: Integers

    @classmethod
    def pieces(cls, classes: Classes) -> Iterator["Skeleton"]:
        """The components that carry a class. No cocycle reaches from one into another."""
        layer, budget = classes.complex.layer(1), classes.complex.graph.budget
        early = np.flatnonzero(layer.radii <= classes.first_radius)
        roots, homes = classes.components, classes.homes(1)
        cocycles, owners = classes.cocycles(1), roots[layer.vertices[early, 0]]
        dense = np.zeros(len(layer), np.int64)
        shortest = 1e-6 * classes.first_radius or 1.0  # for repeated points
        for root in np.unique(homes):
            vertices, edges = np.flatnonzero(roots == root), early[owners == root]
            carried = homes == root
            needed = classes.complex.nbytes + _BYTES_PER_VALUE * len(edges) * carried.sum()
            budget.require(needed, f"Following {carried.sum():,} loops of one piece", "Use fewer landmarks")
            values = values_on([cocycles[place] for place in np.flatnonzero(carried)], edges, dense)
            lengths = np.maximum(classes.complex.graph.lengths[edges], shortest)
            ends = np.searchsorted(vertices, layer.vertices[edges]).astype(np.int32)
            yield cls(vertices, ends, lengths, values.T)

    @property
    def size(self) -> int:
        return len(self.vertices)

    def trees(self, roots: Integers) -> tuple[Floats, Integers]:
        """Distances and parents of shortest paths, one row per root. A vertex with no parent is its own."""
        from scipy.sparse.csgraph import dijkstra

        distances, parents = dijkstra(self._graph, False, roots, return_predecessors=True)
        return distances, np.where(parents < 0, np.arange(self.size), parents)

    def forest(self) -> Integers:
        """Parents in a spanning tree of each piece."""
        distances, parents = self.trees(np.unique(components(self._graph)))
        return np.asarray(parents[distances.argmin(axis=0), np.arange(self.size)])

    def periods(self, parents: Integers) -> Integers:
        """For each edge, the cocycles summed around the loop that it closes in the tree."""
        vertices, keys = (
            np.arange(self.size),
            self.edges[:, 0].astype(np.int64) * self.size + self.edges[:, 1],
        )
        places = np.searchsorted(
            keys, np.minimum(parents, vertices) * self.size + np.maximum(parents, vertices)
        )
        sums = np.sign(vertices - parents)[:, None] * self.cocycles[np.minimum(places, len(keys) - 1)]
        while (parents != parents[parents]).any():  # each round doubles the stretch that is summed
            sums, parents = sums + sums[parents], parents[parents]
        return np.asarray(sums[self.edges[:, 0]] + self.cocycles - sums[self.edges[:, 1]])

    @cached_property
    def _graph(self) -> Any:
        from scipy.sparse import csr_array

        return csr_array((self.lengths, tuple(self.edges.T)), shape=(self.size, self.size))
