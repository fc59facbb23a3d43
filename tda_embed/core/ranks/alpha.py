"""The alpha filtration: the nerve of the balls, each cut to its Voronoi cell. It has Čech's persistence.

Its simplices are cliques of its own graph, and only those neighbours bound a cell. No triangulation is made.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from tda_embed.arrays import Booleans, Floats, Integers, read_only
from tda_embed.core.ranks.cliques import CechFiltration, cliques_above
from tda_embed.core.ranks.filtration import Batch, Layer, SimplicialFiltration, UndecidedError
from tda_embed.core.ranks.graph import Graph
from tda_embed.core.ranks.voronoi import FARTHEST, meeting_radii, rounding_error
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.forecast import require_edges
from tda_embed.runtime.progress import tracked
from tda_embed.runtime.stars import Neighbours, Stars, is_tiny
from tda_embed.runtime.workers import in_threads

_SLACKS = (4, 4000)  # in rounding errors. Points that are degenerate to about the first get the second.
_LAST_BITS = 1 + 1e-12
_ERROR, _RELATIVE_ERROR = 1e-6, 1e-3
_COST = 50  # of a candidate, against one of Čech's


@dataclass(frozen=True, eq=False)
class AlphaFiltration:
    """Listing it raises `UndecidedError` unless checked bounds show that it is as accurate as was asked.

    Attributes:
        exact_at: At these radii every simplex is known to be in the complex, or known not to be.
        accurate: Each radius is within a millionth of `max_radius`, and a thousandth of itself, of the truth.
    """

    points: Floats
    max_radius: float
    max_dimension: int
    budget: Budget
    exact_at: tuple[float, ...] = ()
    accurate: bool = False
    slack: float = _SLACKS[0]
    name = "alpha"

    @property
    def graph(self) -> Graph:
        return self._edges[0]

    def cofacets(self, layer: Layer) -> Iterator[Batch]:
        graph, radii = self._edges
        if layer.below is None:
            return iter([(graph.edges[:, ::-1], graph.edges[:, 1], radii)])
        walls = self._walls

        def meeting(facets: Integers, last: Integers, least: Floats) -> Batch:
            kept, radii = self._entering(walls, np.column_stack([layer.vertices_of(facets[:, -1]), last]))
            return facets.take(kept, axis=0), last[kept], np.maximum(radii, least[kept])

        return cliques_above(graph, layer, False, meeting, _COST)

    @cached_property
    def stars(self) -> Stars:
        def are_present(neighbours: Neighbours, simplices: Integers) -> Booleans:
            return self._bounds(neighbours, simplices)[0] <= self.max_radius

        return Stars.probed(self.points, self.max_radius, self.max_dimension, are_present)

    @property
    def estimated_sizes(self) -> list[float]:
        return self.stars.sizes

    def require_memory(self) -> None:
        self.stars.require_room(self.budget)

    def as_cech(self) -> CechFiltration:
        return CechFiltration(Graph.of_points(self.points, self.max_radius, self.budget), self.max_dimension)

    def or_cheaper(self) -> SimplicialFiltration:
        """Itself, or the Čech filtration if that is quicker."""
        if self.max_radius == 0 or is_tiny(len(self.points), self.max_dimension):
            return self.as_cech()
        return self if self.stars.prefers_alpha(self.budget) else self.as_cech()

    def fallback(self) -> SimplicialFiltration:
        """What to try if this one is undecided."""
        return replace(self, slack=_SLACKS[1]) if self.slack == _SLACKS[0] else self.as_cech()

    def _bounds(self, neighbours: Neighbours, simplices: Integers) -> tuple[Floats, Floats]:
        slack = self.slack * rounding_error(self.points.shape[1])
        return meeting_radii(read_only(self.points), neighbours, simplices, float(self.max_radius), slack)

    def _entering(self, neighbours: Neighbours, simplices: Integers) -> tuple[Integers, Floats]:
        """Which of the simplices are in the complex, and their radii."""
        (lower, upper), last = self._bounds(neighbours, simplices), self.max_radius
        possible = np.flatnonzero(lower <= last)
        lower, upper = lower[possible], upper[possible]
        surely = upper + last * rounding_error(self.points.shape[1])
        straddled = any(((lower <= radius) & (surely > radius)).any() for radius in self.exact_at)
        widths = np.minimum(upper, last) - lower
        if straddled or (
            self.accurate and (widths > np.minimum(_ERROR * last, _RELATIVE_ERROR * upper)).any()
        ):
            raise UndecidedError(self.fallback)
        inside = upper <= last * _LAST_BITS
        return possible[inside], np.minimum(upper[inside], last)

    @cached_property
    def _edges(self) -> tuple[Graph, Floats]:
        """Each point is tried with all others within reach of its ball, a few points at a time."""
        self.require_memory()
        points, tree = self.points, scipy.spatial.KDTree(self.points)

        def edges_from(block: slice) -> tuple[Integers, Floats, Floats]:
            longest = 2 * FARTHEST * self.max_radius
            near = scipy.spatial.KDTree(points[block]).sparse_distance_matrix(tree, longest, 2, "ndarray")
            owners, others = _nearest_first(near["i"], near["j"], near["v"], longest)
            owners += block.start
            pairs = np.column_stack([owners, others]).compress(owners < others, axis=0)
            kept, radii = self._entering((owners, others), pairs)
            order = np.lexsort(pairs[kept].T[::-1])
            edges = pairs[kept[order]]
            return edges, np.linalg.norm(points[edges[:, 0]] - points[edges[:, 1]], axis=1), radii[order]

        step, found, count = max(self.stars.block_size(self.budget), 1), [], 0
        blocks = [slice(start, start + step) for start in range(0, len(points), step)]
        for part in tracked(in_threads(edges_from, blocks), "Finding neighbouring cells", len(blocks)):
            require_edges(self.budget, count := count + len(part[0]))
            found.append(part)
        edges, lengths, radii = map(np.concatenate, zip(*found, strict=True))
        return Graph(len(points), edges, lengths, self.max_radius, points, self.budget), radii

    @property
    def _walls(self) -> Neighbours:
        edges, lengths = self.graph.edges, np.tile(self.graph.lengths, 2)
        return _nearest_first(edges.T.ravel(), edges.T[::-1].ravel(), lengths, 2 * self.max_radius)


def _nearest_first(owners: Integers, others: Integers, lengths: Floats, longest: float) -> Neighbours:
    order = np.argsort(owners + lengths / (2 * longest))
    return owners[order].astype(np.int32), others[order].astype(np.int32)
