"""The simplices of one dimension, and how they are listed from those of the dimension below."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.complex.cliques import list_children
from tda_embed.complex.graph import Graph
from tda_embed.runtime.progress import task
from tda_embed.runtime.workers import MOST_UNDER_WAY, in_threads

_CANDIDATES_PER_PIECE = (2_000, 150_000)
_SHARE_UNDER_WAY = 0.05  # of the budget, for pieces that are listed and not yet taken

# Some simplices of a layer: their facets, last vertices and radii.
Piece = tuple[Integers, Integers, Floats]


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

    @property
    def nbytes(self) -> int:
        """With `vertices`, which is as large as `facets`."""
        return 2 * self.facets.nbytes + self.last.nbytes + self.radii.nbytes

    def __len__(self) -> int:
        return len(self.radii)


def children(layer: Layer, graph: Graph, cech: bool) -> Iterator[Piece]:
    """The next layer, in order and a piece at a time."""
    parents, width = layer.facets[:, -1], layer.facets.shape[1] + 1
    child_starts = np.append(0, np.cumsum(np.bincount(parents, minlength=len(layer.below or ()))))
    candidates = np.append(0, np.cumsum(child_starts[parents + 1] - np.arange(1, len(layer) + 1)))
    affordable = graph.budget.limit * _SHARE_UNDER_WAY / (MOST_UNDER_WAY * (4 * width + 12))
    per_piece = int(np.clip(affordable, *_CANDIDATES_PER_PIECE))
    cuts = np.searchsorted(candidates, np.arange(0, candidates[-1] + 1, per_piece)).tolist()
    arrays = (layer.vertices, layer.facets, layer.last, layer.radii, child_starts)
    edges = (graph.starts, graph.edges[:, 1].copy(), graph.lengths**2)

    def list_span(span: tuple[int, int]) -> Piece:
        facets, last, radii = out = _empty(candidates[span[1]] - candidates[span[0]], width)
        count = list_children(span, arrays, edges, float(graph.max_radius), cech, out)
        return facets[:count], last[:count], radii[:count]

    with task(f"Listing simplices of dimension {width - 1}", len(cuts)) as advance:
        for piece in in_threads(list_span, list(pairwise([*cuts, len(layer)]))):
            yield piece
            advance()


def joined(pieces: Iterable[Piece], below: Layer, expected: float, require: Callable[[int], None]) -> Layer:
    """One layer from its pieces. `require` sees the count grow, since an estimate can be low."""
    width, filled = below.facets.shape[1] + 1, 0
    whole = _empty(int(expected), width)
    for piece in pieces:
        start, filled = filled, filled + len(piece[0])
        require(filled)
        if filled > len(whole[0]):
            whole, old = _empty(3 * filled // 2, width), whole
            for target, source in zip(whole, old, strict=True):
                target[:start] = source[:start]
        for target, source in zip(whole, piece, strict=True):
            target[start:filled] = source
    return Layer(whole[0][:filled], whole[1][:filled], whole[2][:filled], below)


def _empty(count: int, width: int) -> Piece:
    return np.empty((count, width), np.int32), np.empty(count, np.int32), np.empty(count)
