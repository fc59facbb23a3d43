"""The graph of K(σ₁) with the degree-1 cocycles on its edges, and their sums around loops."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.cohomology.classes import Classes
from tda_embed.forest import join


@dataclass(frozen=True, eq=False)
class Skeleton:
    """`cocycles` has one row per edge (u, v) with u < v, and one column per class."""

    size: int
    edges: Integers
    lengths: Floats
    cocycles: Integers

    @classmethod
    def of(cls, classes: Classes) -> "Skeleton":
        layer = classes.complex.layer(1)
        early = np.flatnonzero(layer.radii <= classes.first_radius)
        lengths = np.maximum(2 * layer.radii[early], 1e-6 * classes.first_radius or 1.0)  # repeated points
        return cls(classes.complex.graph.size, layer.vertices[early], lengths, classes.values(1, early).T)

    def trees(self, roots: Integers) -> tuple[Floats, Integers]:
        """Distances and parents of shortest paths, one row per root. A vertex with no parent is its own."""
        from scipy.sparse.csgraph import dijkstra

        distances, parents = dijkstra(self._graph(), False, roots, return_predecessors=True)
        return distances, np.where(parents < 0, np.arange(self.size), parents)

    def forest(self) -> Integers:
        """Parents in a spanning tree of each piece."""
        distances, parents = self.trees(np.unique(join(self.size, *self.edges.T)[0]))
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

    def _graph(self) -> Any:
        from scipy.sparse import csr_array

        return csr_array((self.lengths, tuple(self.edges.T)), shape=(self.size, self.size))
