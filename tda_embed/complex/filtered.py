"""A filtered complex whose simplices are listed one dimension at a time, when first needed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.complex.cliques import list_children, probe_cliques
from tda_embed.complex.graph import Graph
from tda_embed.errors import BudgetError, InputError
from tda_embed.runtime.progress import task
from tda_embed.runtime.workers import in_threads

ADVICE = "Lower max_degree, the radius or the number of landmarks"
_CECH_ADVICE = f"{ADVICE}, take filtration='rips' (which needs far less)"
_PROBES = 1000
_TRIAL_CLIQUES = 40_000
_CANDIDATES_PER_CHUNK = 150_000


@dataclass(frozen=True, eq=False)
class Layer:
    """The simplices of one dimension, in lexicographic order.

    Attributes:
        facets: Column j indexes, in the layer below, the facet that lacks vertex j.
        last: The largest vertex.
        radii: When each simplex enters.
    """

    facets: Integers
    last: Integers
    radii: Floats
    below: "Layer | None"

    @cached_property
    def vertices(self) -> Integers:
        """One rising row per simplex."""
        if self.below is None:
            return self.last[:, None]
        return np.column_stack([self.below.vertices[self.facets[:, -1]], self.last])

    def __len__(self) -> int:
        return len(self.radii)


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
        if len(self._layers) <= dimension and dimension >= 2:
            self._require(self.estimated_sizes[: dimension + 1])
        while len(self._layers) <= dimension:
            self._layers.append(self._next_layer())
        return self._layers[dimension]

    def require_room(self) -> None:
        """Raise `BudgetError` if all the simplices would not fit."""
        self._require(self.estimated_sizes)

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

        tree = SimplexTree()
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
        """Cliques are quicker to list again than to send to another process."""
        return {**self.__dict__, "_layers": self._layers if self.rule == "listed" else []}

    def _require(self, sizes: Sequence[float]) -> None:
        # Per simplex: its facets, their transposed copy, and the arrays of the reduction.
        needed = sum(size * (12 * (dimension + 1) + 24) for dimension, size in enumerate(sizes))
        needed += 80 * sum(sizes[:-1])
        advice = _CECH_ADVICE if self.rule == "cech" else ADVICE
        self.graph.budget.require(needed, f"A complex of about {sum(sizes):.2g} simplices", advice)
        if max(sizes) >= 2**31:
            raise BudgetError(
                f"A complex of about {sum(sizes):.2g} simplices is past the limit of 2³¹. {ADVICE}."
            )

    def _next_layer(self) -> Layer:
        graph = self.graph
        if not self._layers:
            vertices = np.arange(graph.size, dtype=np.int32)
            return Layer(np.empty((graph.size, 0), np.int32), vertices, np.zeros(graph.size), None)
        if len(self._layers) == 1:
            return Layer(
                graph.edges[:, ::-1].copy(), graph.edges[:, 1].copy(), graph.lengths / 2, self._layers[0]
            )
        return self._children(*self._layers[-2:])

    def _children(self, below: Layer, layer: Layer) -> Layer:
        parents = layer.facets[:, -1]
        child_starts = np.append(0, np.cumsum(np.bincount(parents, minlength=len(below))))
        candidates = np.append(0, np.cumsum(child_starts[parents + 1] - np.arange(1, len(layer) + 1)))
        cuts = np.searchsorted(candidates, np.arange(0, candidates[-1] + 1, _CANDIDATES_PER_CHUNK)).tolist()
        arrays = (layer.vertices, layer.facets, layer.last, layer.radii, child_starts)
        edges = (self.graph.starts, self._layers[1].last, self.graph.lengths**2)

        def empty(room: int) -> tuple[Any, Any, Any]:
            return np.empty((room, len(self._layers) + 1), np.int32), np.empty(room, np.int32), np.empty(room)

        def list_span(span: tuple[int, int]) -> list[Any]:
            out = empty(candidates[span[1]] - candidates[span[0]])
            count = list_children(span, arrays, edges, float(self.graph.max_radius), self.rule == "cech", out)
            return [array[:count] for array in out]

        sizes, filled = [*map(len, self._layers)], 0
        whole = empty(int(min(candidates[-1], 1.3 * self.estimated_sizes[len(sizes)])))
        with task(f"Listing simplices of dimension {len(sizes)}", len(cuts)) as advance:
            for piece in in_threads(list_span, list(pairwise([*cuts, len(layer)]))):
                start, filled = filled, filled + len(piece[0])
                self._require([*sizes, filled])  # the estimate is random, and can be low
                if filled > len(whole[0]):
                    whole, old = empty(min(candidates[-1], 2 * filled)), whole
                    for target, source in zip(whole, old, strict=True):
                        target[:start] = source[:start]
                for target, source in zip(whole, piece, strict=True):
                    target[start:filled] = source
                advance()
        return Layer(whole[0][:filled], whole[1][:filled], whole[2][:filled], layer)
