"""One plugin of each kind, written to be read rather than to be fast."""

from collections.abc import Iterator
from itertools import combinations, takewhile
from math import inf

import numpy as np

from tda_embed.plugins import FilteredComplex, Graph, Program


class Smacof:
    """An embedder: scikit-learn's stress majorisation."""

    def embed(self, program: Program) -> np.ndarray:
        from sklearn.manifold import smacof

        scale, dimension = program.distances.max(), program.n_components or 6
        found = smacof(
            program.distances / scale, n_components=dimension, n_init=1, random_state=program.random_state
        )
        return scale * found[0]


class NetworkxRips:
    """A filtration: the cliques that networkx finds, each at half its longest edge."""

    model = "rips"

    def build(self, graph: Graph, max_dimension: int) -> FilteredComplex:
        import networkx

        lengths = dict(zip(map(tuple, graph.edges.tolist()), graph.lengths, strict=True))
        cliques = networkx.enumerate_all_cliques(networkx.Graph(list(lengths)))
        simplices = (
            (clique, max(map(lengths.get, combinations(sorted(clique), 2)), default=0) / 2)
            for clique in takewhile(lambda clique: len(clique) <= max_dimension + 1, cliques)
        )
        return FilteredComplex.from_simplices(graph, max_dimension, simplices)


class Textbook:
    """An engine: the standard reduction of the boundary matrix, over a prime field."""

    def diagrams(self, filtered: FilteredComplex, field: int) -> list[np.ndarray]:
        diagrams, positive = [], set(range(filtered.graph.size))
        for degree in range(filtered.max_dimension):
            births, deaths = filtered.layer(degree).radii, filtered.layer(degree + 1).radii
            killers = dict(self._pairs(filtered, degree, field))
            diagrams.append(
                np.array([(births[s], deaths[killers[s]] if s in killers else inf) for s in positive])
            )
            positive = set(range(len(deaths))) - set(killers.values())
        return diagrams

    def _pairs(self, filtered: FilteredComplex, degree: int, field: int) -> Iterator[tuple[int, int]]:
        below, layer, reduced = filtered.layer(degree), filtered.layer(degree + 1), {}
        for simplex in np.argsort(layer.radii, kind="stable").tolist():
            column = {facet: (-1) ** j % field for j, facet in enumerate(layer.facets[simplex].tolist())}
            while column and (pivot := max(column, key=lambda row: (below.radii[row], row))) in reduced:
                factor = column[pivot] * pow(reduced[pivot][pivot], -1, field)
                for row, value in reduced[pivot].items():
                    column[row] = (column.get(row, 0) - factor * value) % field
                column = {row: value for row, value in column.items() if value}
            if column:
                reduced[pivot] = column
                yield pivot, simplex
