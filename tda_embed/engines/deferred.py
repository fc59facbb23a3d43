"""A built-in filtration of a whole sample, whose graph is found only if someone asks for it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tda_embed.core.ranks.cliques import CechFiltration, RipsFiltration
from tda_embed.core.ranks.filtration import Batch, Layer, SimplicialFiltration
from tda_embed.core.ranks.graph import Graph
from tda_embed.engines.balls import Balls
from tda_embed.engines.graphs import graph_of_sample
from tda_embed.input import Sample
from tda_embed.runtime.budget import Budget


@dataclass(frozen=True, eq=False)
class Deferred:
    """The quickest engines work from the sample itself, and a graph would cost more than they do."""

    sample: Sample
    name: str
    max_radius: float
    max_dimension: int
    budget: Budget

    @property
    def balls(self) -> Balls | None:
        """For the Čech and alpha filtrations."""
        if self.name == "rips" or self.sample.points is None:
            return None
        return Balls(self.sample.points, self.max_radius, self.max_dimension, self.budget)

    @cached_property
    def _built(self) -> SimplicialFiltration:
        if self.name == "alpha" and self.balls:
            return self.balls.alpha_filtration()
        graph = graph_of_sample(self.sample, self.max_radius, self.budget)
        return (CechFiltration if self.name == "cech" else RipsFiltration)(graph, self.max_dimension)

    @property
    def graph(self) -> Graph:
        return self._built.graph

    def cofacets(self, layer: Layer) -> Iterator[Batch]:
        return self._built.cofacets(layer)

    @property
    def estimated_sizes(self) -> list[float]:
        return self._built.estimated_sizes
