"""The simplices of a filtration, stored one dimension at a time when they are first needed."""

from collections.abc import Iterable

from tda_embed.core.ranks.filtration import Batch, Layer, SimplicialFiltration, empty_batch
from tda_embed.core.ranks.graph import Graph
from tda_embed.runtime.forecast import is_worth_thinning, require_simplices


class Complex:
    def __init__(self, filtration: SimplicialFiltration) -> None:
        self.filtration, self.max_dimension = filtration, filtration.max_dimension
        self._layers: list[Layer] = []

    @property
    def graph(self) -> Graph:
        return self.filtration.graph

    def layer(self, dimension: int) -> Layer:
        """The simplices of one dimension. Raises `BudgetError` first if they would not fit."""
        layers, expected = (
            self._layers or [Layer.of_vertices(self.graph.size)],
            self.filtration.estimated_sizes,
        )
        if len(layers) <= dimension and dimension >= 2:
            require_simplices(self.graph.budget, expected[: dimension + 1])
        while len(layers) <= dimension:  # a new list each time, since another thread may release the old one
            batches = self.filtration.cofacets(layers[-1])
            layers = [*layers, self.stored(batches, layers, 1.2 * expected[len(layers)])]
        self._layers = layers
        return layers[dimension]

    def stored(self, batches: Iterable[Batch], lower: list[Layer], expected: float) -> Layer:
        """The layer above the `lower` ones. The budget watches it grow, since an estimate can be low."""
        dimension, filled = len(lower), 0
        copies = 1.5 if self.is_thinned and dimension == self.max_dimension else 1  # each pass stores it anew
        whole = empty_batch(int(expected), dimension)
        for batch in batches:
            start, filled = filled, filled + len(batch[0])
            require_simplices(self.graph.budget, [*map(len, lower), copies * filled])
            if filled > len(whole[0]):
                whole, old = empty_batch(3 * filled // 2, dimension), whole
                for target, source in zip(whole, old, strict=True):
                    target[:start] = source[:start]
            for target, source in zip(whole, batch, strict=True):
                target[start:filled] = source
        return Layer(whole[0][:filled], whole[1][:filled], whole[2][:filled], lower[-1])

    @property
    def is_thinned(self) -> bool:
        return self.filtration.name == "cech" and is_worth_thinning(self.filtration.estimated_sizes)

    def require_memory(self) -> None:
        """Raise `BudgetError` if the reduction would not fit."""
        require_simplices(self.graph.budget, self.filtration.estimated_sizes, self.is_thinned)
