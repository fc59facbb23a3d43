"""The bars of a filtration: by our own reduction or, for a Rips complex too large to store, by ripser."""

from collections.abc import Sequence
from functools import partial
from math import comb

import numpy as np
from scipy.sparse import coo_matrix

from tda_embed.arrays import Floats, read_only
from tda_embed.core.ranks.complex import Complex
from tda_embed.core.ranks.filtration import SimplicialFiltration, once_decided
from tda_embed.core.ranks.pairing import pairings
from tda_embed.runtime.forecast import is_too_large_to_store
from tda_embed.runtime.libraries import run_implicit


class Diagrams:
    """One (n, 2) array of births and deaths per degree, computed once for each field."""

    def __init__(self, filtration: SimplicialFiltration) -> None:
        self.filtration = filtration
        self._by_field: dict[int, tuple[Floats, ...]] = {}

    def needs_ripser(self, field: int) -> bool:
        if ripser_obstacle(self.filtration, field):
            return False
        return is_too_large_to_store(self.filtration.graph.budget, self.filtration.estimated_sizes)

    def over(self, field: int) -> tuple[Floats, ...]:
        if field not in self._by_field:
            compute = by_ripser if self.needs_ripser(field) else by_reduction
            self.filtration, found = once_decided(self.filtration, lambda each: compute(each, field))
            self._by_field[field] = tuple(map(read_only, found))
        return self._by_field[field]


def surviving_ranks(diagrams: Sequence[Floats], first: float, second: float) -> tuple[int, ...]:
    """The rank of H*(K(second)) → H*(K(first)) in each degree: the bars alive at both radii."""
    return tuple(int(np.count_nonzero((bars[:, 0] <= first) & (bars[:, 1] > second))) for bars in diagrams)


def by_reduction(filtration: SimplicialFiltration, field: int) -> list[Floats]:
    simplices = Complex(filtration)
    simplices.require_memory()
    return [each.bars[each.bars[:, 0] < each.bars[:, 1]] for each in pairings(simplices, field)]


def ripser_obstacle(filtration: SimplicialFiltration, field: int) -> str | None:
    if filtration.name != "rips" or not 0 < field <= 251:
        return "it computes Rips persistence over primes up to 251"
    if comb(filtration.graph.size, min(filtration.max_dimension + 1, filtration.graph.size // 2)) >= 2**55:
        return "its simplex indices would overflow"
    return None


def by_ripser(filtration: SimplicialFiltration, field: int) -> list[Floats]:
    """ripser rounds to float32, so it gets consecutive float32 numbers in place of the lengths."""
    from ripser import ripser

    graph = filtration.graph
    lengths, ranks = np.unique(np.append(graph.lengths, 0), return_inverse=True)
    codes = (np.arange(len(lengths), dtype=np.int32) + np.float32(1).view(np.int32)).view(np.float32)
    codes[0] = 0
    matrix = coo_matrix((codes[ranks[:-1]], tuple(graph.edges.T)), shape=(graph.size, graph.size))
    call = partial(ripser, matrix, filtration.max_dimension - 1, coeff=field, distance_matrix=True)
    found = run_implicit("ripser", call, filtration.estimated_sizes, graph.budget)["dgms"]
    return [np.append(lengths / 2, np.inf)[np.searchsorted(codes, bars.astype(np.float32))] for bars in found]
