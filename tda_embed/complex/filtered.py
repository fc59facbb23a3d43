"""A filtered complex whose simplices are listed one dimension at a time, when first needed."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np

from tda_embed.arrays import Integers
from tda_embed.complex.cliques import probe_cliques
from tda_embed.complex.graph import Graph
from tda_embed.complex.layers import Layer, children, joined
from tda_embed.errors import BudgetError, InputError
from tda_embed.runtime.progress import task

ADVICE = "Lower max_degree, the radius or the number of landmarks"
_KEPT_BYTES = 3e5
_OVERHEAD = 1.2  # pieces under way, and what the allocator keeps of them
TREE_BYTES = 200  # per simplex of GUDHI's tree, with our own list beside it
_PROBES = 1000
_TRIAL_CLIQUES = 40_000
# A Čech complex with more simplices of the top dimension is reduced without storing them all.
_LARGE_TOP = 2e6


class FilteredComplex:
    """The cliques of a graph up to `max_dimension`, with radii by `rule`. Vertices enter at 0."""

    def __init__(self, graph: Graph, max_dimension: int, rule: Literal["rips", "cech", "listed"]) -> None:
        self.graph, self.max_dimension, self.rule = graph, max_dimension, rule
        self._layers: list[Layer] = []

    @classmethod
    def from_simplices(
        cls, graph: Graph, max_dimension: int, simplices: Iterable[tuple[Sequence[int], float]]
    ) -> "FilteredComplex":
        """From (vertices, radius) pairs, as a plugin lists them. Every facet must be there, and no later."""
        listed: list[dict[tuple[int, ...], float]] = [{} for _ in range(max_dimension + 1)]
        for vertices, radius in simplices:
            if 1 < len(vertices) <= max_dimension + 1 and not radius > graph.max_radius:
                listed[len(vertices) - 1][tuple(sorted(map(int, vertices)))] = radius
        built = cls(graph, max_dimension, "listed")
        places: dict[tuple[int, ...], int] = {(vertex,): vertex for vertex in range(graph.size)}
        for dimension in range(1, max_dimension + 1):
            order, below = sorted(listed[dimension]), built.layer(dimension - 1)
            try:
                facets = [places[s[:j] + s[j + 1 :]] for s in order for j in range(dimension + 1)]
            except KeyError as missing:
                raise InputError(f"The filtration lacks the face {missing}.") from None
            table = np.array(facets, np.int32).reshape(-1, dimension + 1)
            radii = np.array([listed[dimension][simplex] for simplex in order], float)
            if not (radii[:, None] >= below.radii[table]).all():
                raise InputError(f"A simplex of dimension {dimension} enters before one of its faces.")
            built._layers.append(Layer(table, np.array([s[-1] for s in order], np.int32), radii, below))
            places = {simplex: place for place, simplex in enumerate(order)}
        return built

    def layer(self, dimension: int) -> Layer:
        """The simplices of one dimension. Raises `BudgetError` first if they would not fit."""
        layers = self._layers
        if len(layers) <= dimension and dimension >= 2:
            self._require(self.estimated_sizes[: dimension + 1])
        while len(layers) <= dimension:  # a new list each time, since another thread may release the old one
            self._layers = layers = [*layers, self._next_layer(layers)]
        return layers[dimension]

    def release(self) -> None:
        """Forget the simplices of a large complex. They are listed again when needed."""
        if self.rule != "listed" and sum(layer.nbytes for layer in self._layers) > _KEPT_BYTES:
            self._layers = []

    @property
    def nbytes(self) -> int:
        return (
            self.graph.edges.nbytes + self.graph.lengths.nbytes + sum(layer.nbytes for layer in self._layers)
        )

    @property
    def is_thinned(self) -> bool:
        return self.rule == "cech" and self.max_dimension > 1 and self.estimated_sizes[-1] > _LARGE_TOP

    def require_room(self) -> None:
        """Raise `BudgetError` if our own reduction would not fit."""
        self._require(self.estimated_sizes, top_share=0.15 if self.is_thinned else 1)

    def require_top(self, count: int) -> None:
        """The same, for this many stored simplices of the top dimension, in an array that grows by half."""
        self._require([*(len(self.layer(k)) for k in range(self.max_dimension)), 1.5 * count])

    @cached_property
    def estimated_sizes(self) -> list[float]:
        """About how many simplices each dimension has, without listing them."""
        if self.rule == "listed":
            return [len(layer) for layer in self._layers]
        edges, generator = self.graph.edges, np.random.default_rng(0)
        chances = generator.random((min(_PROBES, len(edges)), max(self.max_dimension, 2)))
        per_edge = probe_cliques(self.graph.starts, edges, chances)
        cliques = [self.graph.size, len(edges), *(len(edges) * per_edge).tolist()][: self.max_dimension + 1]
        if self.rule == "rips" or sum(cliques[2:]) < 50 * _TRIAL_CLIQUES:
            return cliques
        # Only some cliques fit in a ball. Their share is measured on a random part of the vertices.
        chance = min(
            (_TRIAL_CLIQUES / count) ** (1 / (k + 1)) for k, count in enumerate(cliques) if k > 1 and count
        )
        part = self.graph.restricted(generator.random(self.graph.size) < chance)
        fitting, every = (FilteredComplex(part, self.max_dimension, rule) for rule in ("cech", "rips"))
        return [
            count * (len(fitting.layer(k)) + 1) / (len(every.layer(k)) + 1) for k, count in enumerate(cliques)
        ]

    def to_simplex_tree(self, names: Integers | None = None) -> Any:
        """A gudhi `SimplexTree` filtered by radius, with vertex i called `names[i]`."""
        from gudhi import SimplexTree

        size, tree = sum(self.estimated_sizes), SimplexTree()
        self.graph.budget.require(TREE_BYTES * size, f"A simplex tree of about {size:.2g} simplices", ADVICE)
        for layer in map(self.layer, range(self.max_dimension + 1)):
            with task("Filling the simplex tree", len(layer)) as advance:
                for start in range(0, len(layer), 100_000):
                    batch = slice(start, start + 100_000)
                    vertices = layer.vertices[batch] if names is None else names[layer.vertices[batch]]
                    # A copy, since GUDHI misreads the strides of a transposed single column.
                    tree.insert_batch(vertices.T.copy(), layer.radii[batch])
                    advance(len(vertices))
        return tree

    def __getstate__(self) -> dict[str, Any]:
        """Cliques are quicker to list again than to send to another process. Copies lack them too."""
        return {**self.__dict__, "_layers": self._layers if self.rule == "listed" else []}

    def _require(self, sizes: Sequence[float], top_share: float = 1) -> None:
        # Per simplex: its facets, their transposed copy, and the arrays of the reduction.
        stored = [*sizes[:-1], top_share * sizes[-1]]
        needed = sum(size * (12 * (dimension + 1) + 24) for dimension, size in enumerate(stored))
        needed = _OVERHEAD * (needed + 80 * sum(sizes[:-1]))
        self.graph.budget.require(needed, f"A complex of about {sum(sizes):.2g} simplices", ADVICE)
        if max(stored) >= 2**31:
            raise BudgetError(
                f"A complex of about {sum(sizes):.2g} simplices is past the limit of 2³¹. {ADVICE}."
            )

    def _next_layer(self, layers: list[Layer]) -> Layer:
        graph = self.graph
        if not layers:
            vertices = np.arange(graph.size, dtype=np.int32)
            return Layer(np.empty((graph.size, 0), np.int32), vertices, np.zeros(graph.size), None)
        if len(layers) == 1:
            return Layer(graph.edges[:, ::-1].copy(), graph.edges[:, 1].copy(), graph.lengths / 2, layers[0])
        sizes, below = [*map(len, layers)], layers[-1]
        pieces, expected = children(below, graph, self.rule == "cech"), 1.2 * self.estimated_sizes[len(sizes)]
        return joined(pieces, below, expected, lambda count: self._require([*sizes, count]))
