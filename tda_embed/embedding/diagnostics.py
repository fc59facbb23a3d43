"""A closer look at an embedding: its pairs one by one, and lengths along paths through it."""

from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.embedding.geometry.ratios import PAIRS_PER_BLOCK, measure_ratios
from tda_embed.embedding.program import Program

MOST_STRETCH = 1.25  # the quarter that `Embedding.untangled` allows
PATH_SOURCES = 32  # each costs two runs of Dijkstra's algorithm
RATIO_ROUNDING = 1e-9  # a ratio this close to its floor meets it


class Pair(NamedTuple):
    """Two points, their distance in the input and in the embedding, and q − 1 (positive if stretched)."""

    first: int
    second: int
    distance: float
    embedded: float
    strain: float


def near_pairs(
    distances: Floats, points: Floats, epsilon: float
) -> Iterator[tuple[Integers, Integers, Floats]]:
    """The pairs i < j with d < ε and their embedded lengths, a block at a time."""
    rows = max(1, PAIRS_PER_BLOCK // len(points))
    for start in range(0, len(points), rows):
        first, second = np.nonzero(np.triu(distances[start : start + rows] < epsilon, start + 1))
        squares = sum((column[first + start] - column[second]) ** 2 for column in points.T)
        yield first + start, second, np.sqrt(squares)


def worst_pairs(distances: Floats, points: Floats, epsilon: float, count: int) -> list[Pair]:
    """The near pairs with the greatest |q − 1|, the worst first."""
    worst: list[Pair] = []
    for first, second, embedded in near_pairs(distances, points, epsilon):
        given = distances[first, second]
        apart = np.flatnonzero(given)
        strains = (embedded[apart] / given[apart]) ** 2 - 1
        for index in np.argsort(-abs(strains), kind="stable")[:count]:
            pair = apart[index]
            ends, lengths = (int(first[pair]), int(second[pair])), (float(given[pair]), float(embedded[pair]))
            worst.append(Pair(*ends, *lengths, float(strains[index])))
    return sorted(worst, key=lambda pair: -abs(pair.strain))[:count]


def path_ratios(distances: Floats, points: Floats, epsilon: float) -> tuple[float, float]:
    """The extremes of embedded / given length, over shortest paths through near pairs from some points."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    first, second, lengths = map(np.concatenate, zip(*near_pairs(distances, points, epsilon), strict=True))
    sources = range(0, len(points), ceil(len(points) / PATH_SOURCES))
    ends = first.astype(np.int32), second.astype(np.int32)  # scipy before 1.15 refuses wider indices

    def paths(weights: Floats) -> Floats:
        graph = csr_array((weights, ends), shape=distances.shape)
        return np.array([dijkstra(graph, directed=False, indices=source) for source in sources])

    embedded, given = paths(lengths), paths(distances[first, second])
    counted = np.isfinite(given) & (given > 0)
    ratios = embedded[counted] / given[counted]
    return (float(ratios.min()), float(ratios.max())) if len(ratios) else (1.0, 1.0)


def is_untangled(distances: Floats, points: Floats, epsilon: float) -> bool:
    """No pair at all is much stretched, and none is folded into half a neighbourhood's width.

    t alone cannot tell: with a small C₂ two sheets may pass through each other's gaps, and with a small ε
    the whole shape may swell until they do.
    """
    spacings = [row.min(where=row > 0, initial=np.inf) for row in distances]
    width = max(epsilon, 2 * max(filter(np.isfinite, spacings), default=0))
    floors = np.minimum(distances, width)
    floors[np.isinf(distances)] = 0
    floors /= 2
    ratios = measure_ratios(Program(distances, np.inf, 0.0, floors=floors), points)
    return ratios.least_floor_ratio >= 1 - RATIO_ROUNDING and ratios.greatest <= MOST_STRETCH**2
