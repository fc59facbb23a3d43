"""A filtered complex as results and plugins see it."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from tda_embed.arrays import Integers
from tda_embed.core import Verdict
from tda_embed.core.claim import Claim, Model
from tda_embed.core.ranks.cliques import CechFiltration, RipsFiltration
from tda_embed.core.ranks.complex import Complex
from tda_embed.core.ranks.filtration import Batch, Layer
from tda_embed.core.ranks.graph import Graph
from tda_embed.engines.deferred import Deferred
from tda_embed.engines.trees import TREE_BYTES
from tda_embed.errors import InputError
from tda_embed.input import Sample
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.forecast import SMALLER_COMPLEX, layer_bytes
from tda_embed.runtime.progress import task

if TYPE_CHECKING:
    from gudhi import SimplexTree

_SIMPLICES_PER_INSERTION = 100_000
_SIMPLICES_KEPT = 12_000  # about half a megabyte


@dataclass(eq=False)
class ListedFiltration:
    """Simplices that were given outright: one batch for each dimension from 1 up."""

    graph: Graph
    max_dimension: int
    batches: list[Batch]
    name: str = "listed"

    @classmethod
    def cut(cls, simplices: Complex, radius: float, name: str) -> "ListedFiltration":
        """The simplices that have entered by a radius. The edges must be those of the graph."""
        batches: list[Batch] = []
        places = np.arange(simplices.graph.size, dtype=np.int32)
        for layer in map(simplices.layer, range(1, simplices.max_dimension + 1)):
            kept = layer.radii <= radius
            batches.append((places[layer.facets[kept]], layer.last[kept], layer.radii[kept]))
            places = np.cumsum(kept, dtype=np.int32) - 1
        graph = replace(simplices.graph.with_edges(simplices.layer(1).radii <= radius), max_radius=radius)
        return cls(graph, simplices.max_dimension, batches, name)

    def cofacets(self, layer: Layer) -> Iterator[Batch]:
        yield self.batches[layer.dimension]

    @property
    def estimated_sizes(self) -> list[float]:
        return [self.graph.size, *(len(radii) for _, _, radii in self.batches)]


class FilteredComplex(Complex):
    """Simplices up to `max_dimension` on the vertices of `graph`, each with the radius at which it enters.

    `layer(k)` gives those of dimension k, with their `vertices`, `facets` and `radii`.

    Example:
        >>> import tda_embed as te
        >>> triangle = te.persistence([[0, 3, 4], [3, 0, 5], [4, 5, 0]]).complex
        >>> triangle.layer(1).radii.tolist()
        [1.5, 2.0, 2.5]
    """

    @classmethod
    def of(cls, graph: Graph, max_dimension: int, model: Model) -> "FilteredComplex":
        return cls((CechFiltration if model == "cech" else RipsFiltration)(graph, max_dimension))

    @classmethod
    def of_claim(cls, sample: Sample, claim: Claim, max_radius: float, budget: Budget) -> "FilteredComplex":
        """The Čech or Rips complex that a claim speaks of, with no edge collapsed."""
        if claim.coordinates is not None:
            graph = Graph.of_points(claim.coordinates, max_radius, budget)
        elif sample.points is not None:
            graph = Graph.of_points(sample.points[claim.landmarks], max_radius, budget)
        else:
            graph = Graph.of_matrix(sample.among(claim.landmarks), max_radius, None, budget)
        return cls.of(graph, claim.max_degree + 1, claim.filtration)

    @classmethod
    def of_verdict(
        cls, sample: Sample, verdict: Verdict, max_radius: float, budget: Budget
    ) -> "FilteredComplex":
        """The same, or the alpha complex if the ranks came from that."""
        if verdict.diagrams and verdict.claim.filtration == "cech":
            return cls(verdict.diagrams.filtration)
        return cls.of_claim(sample, verdict.claim, max_radius, budget)

    @classmethod
    def from_simplices(
        cls, graph: Graph, max_dimension: int, simplices: Iterable[tuple[Sequence[int], float]]
    ) -> "FilteredComplex":
        """The complex of a filtration plugin.

        Args:
            graph: The graph that the plugin was given. Simplices past its `max_radius` are left out.
            max_dimension: Larger simplices are left out too.
            simplices: Pairs of vertices and radius, in any order. Each facet must be there, and no later.

        Example:
            >>> import tda_embed as te
            >>> graph = te.persistence([[0, 3, 4], [3, 0, 5], [4, 5, 0]]).complex.graph
            >>> path = te.plugins.FilteredComplex.from_simplices(graph, 1, [((1, 0), 1.5), ((0, 2), 2.0)])
            >>> path.layer(1).vertices.tolist()
            [[0, 1], [0, 2]]
        """
        listed: list[dict[tuple[int, ...], float]] = [{} for _ in range(max_dimension + 1)]
        for vertices, radius in simplices:
            if 1 < len(vertices) <= max_dimension + 1 and not radius > graph.max_radius:
                listed[len(vertices) - 1][tuple(sorted(map(int, vertices)))] = radius
        places: dict[tuple[int, ...], int] = {(vertex,): vertex for vertex in range(graph.size)}
        batches: list[Batch] = []
        for dimension in range(1, max_dimension + 1):
            order, below = sorted(listed[dimension]), batches[-1][2] if batches else np.zeros(graph.size)
            try:
                facets = [places[s[:j] + s[j + 1 :]] for s in order for j in range(dimension + 1)]
            except KeyError as missing:
                raise InputError(f"The filtration lacks the face {missing}.") from None
            table = np.array(facets, np.int32).reshape(-1, dimension + 1)
            radii = np.array([listed[dimension][simplex] for simplex in order], float)
            if not (radii[:, None] >= below[table]).all():
                raise InputError(f"A simplex of dimension {dimension} enters before one of its faces.")
            batches.append((table, np.array([simplex[-1] for simplex in order], np.int32), radii))
            places = {simplex: place for place, simplex in enumerate(order)}
        return cls(ListedFiltration(graph, max_dimension, batches))

    @property
    def rule(self) -> str:
        """Which filtration it is: "cech", "alpha", "rips", or "listed" for a plugin's own."""
        return self.filtration.name

    @property
    def size(self) -> int:
        """The number of vertices."""
        return self.filtration.sample.size if isinstance(self.filtration, Deferred) else self.graph.size

    @property
    def max_radius(self) -> float:
        return (self.filtration if isinstance(self.filtration, Deferred) else self.graph).max_radius

    @property
    def budget(self) -> Budget:
        return (self.filtration if isinstance(self.filtration, Deferred) else self.graph).budget

    @property
    def estimated_sizes(self) -> list[float]:
        """About how many simplices each dimension has, without listing them."""
        return self.filtration.estimated_sizes

    @property
    def nbytes(self) -> int:
        listed = sum(layer_bytes(layer.facets) for layer in self._layers)
        return self.graph.edges.nbytes + self.graph.lengths.nbytes + listed

    def for_one_use(self) -> "FilteredComplex":
        """A copy, whose simplices go when the caller is done. A small complex keeps them for the next."""
        return self if sum(self.estimated_sizes) < _SIMPLICES_KEPT else copy(self)

    def release(self) -> None:
        """Forget the simplices. They are listed again when needed."""
        self._layers = self._layers[:1]

    def to_simplex_tree(self, names: Integers | None = None) -> "SimplexTree":
        """The complex as a GUDHI `SimplexTree`, filtered by radius.

        Args:
            names: Vertex i is called `names[i]`. By default it is called i.

        Example:
            >>> import tda_embed as te
            >>> te.persistence([[0, 3], [3, 0]]).complex.to_simplex_tree().filtration([0, 1])
            1.5
        """
        from gudhi import SimplexTree

        size, tree = sum(self.estimated_sizes), SimplexTree()
        work = f"A simplex tree of about {size:.2g} simplices"
        self.graph.budget.require(TREE_BYTES * size, work, SMALLER_COMPLEX)
        for layer in map(self.layer, range(self.max_dimension + 1)):
            with task("Filling the simplex tree", len(layer)) as advance:
                for start in range(0, len(layer), _SIMPLICES_PER_INSERTION):
                    batch = slice(start, start + _SIMPLICES_PER_INSERTION)
                    vertices = layer.vertices[batch] if names is None else names[layer.vertices[batch]]
                    # A copy, since GUDHI misreads the strides of a transposed single column.
                    tree.insert_batch(vertices.T.copy(), layer.radii[batch])
                    advance(len(vertices))
        return tree

    def __getstate__(self) -> dict[str, Any]:
        """Simplices are quicker to list again than to send to another process. Copies lack them too."""
        return {**self.__dict__, "_layers": self._layers[:1]}
