"""How much memory landmarks, graphs and complexes will take. An error here costs memory, never truth."""

from collections.abc import Sequence
from math import inf

import numpy as np

from tda_embed.arrays import Booleans, Floats, Integers
from tda_embed.errors import BudgetError
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.compiled import kernel
from tda_embed.runtime.workers import MOST_UNDER_WAY

SMALLER_COMPLEX = "Lower max_degree, the radius or the number of landmarks"
FILLED_IN = (
    "The reduction filled in past the budget, as it does on data with no shape. "
    "Lower max_degree or the radius, or raise max_memory."
)

MANY_LANDMARKS = 300  # have more pairs than stand for all lengths
FEWEST_FOR_A_THREAD = 100_000  # candidate cliques

_BYTES_PER_ENTRY = 100  # the check holds a dozen numbers for every two landmarks
_BYTES_PER_EDGE = 100
_THINNED_SHARE = 0.15  # of the top simplices, that a thinned reduction stores
_LARGE_TOP = 2e6  # with more top simplices, a second pass over them is better than storing them
_MOST_STORED = 5e6  # with more simplices, ripser is quicker than storing them, its import included
_OVERHEAD = 1.2  # batches under way, and what the allocator keeps of them
_SHARE_UNDER_WAY = 0.05  # of the budget, for batches that are listed and not yet stored
_BATCH_SIZES = (2_000, 150_000)
_TRIAL_CLIQUES = 40_000
_PROBES = (150, 1000)  # fewest and most: on a small graph they are much of the work


def require_landmarks(
    budget: Budget, count: float, advice: str = "Use fewer landmarks or a denser sample"
) -> None:
    budget.require(_BYTES_PER_ENTRY * count**2, f"Checking {count:.0f} landmarks", advice)


def most_landmarks(budget: Budget) -> int:
    return int(min(max(budget.limit / _BYTES_PER_ENTRY, 1), 1e18) ** 0.5)


def edge_bytes(count: float) -> float:
    return count * _BYTES_PER_EDGE


def require_edges(budget: Budget, count: float) -> None:
    work = f"A graph of {count:.2g} edges"
    budget.require(edge_bytes(count), work, "Use a smaller radius or fewer points")


def require_simplices(budget: Budget, sizes: Sequence[float], thinned: bool = False) -> None:
    """For storing and reducing this many simplices of each dimension."""
    stored = [*sizes[:-1], (_THINNED_SHARE if thinned else 1) * sizes[-1]]
    budget.require(reduction_bytes(stored), described(sizes), SMALLER_COMPLEX)
    if max(stored) >= 2**31:
        raise too_large(f"{described(sizes)} is past the limit of 2³¹.")
    if sum(sizes) > budget.effort:
        raise too_large(f"{described(sizes)} takes too long to list.")


def too_large(problem: str) -> BudgetError:
    """For a limit that no budget lifts."""
    return BudgetError(f"{problem} {SMALLER_COMPLEX}.", problem)


def described(sizes: Sequence[float]) -> str:
    return f"A complex of about {sum(sizes):.2g} simplices"


def is_worth_thinning(sizes: Sequence[float]) -> bool:
    return len(sizes) > 2 and sizes[-1] > _LARGE_TOP


def is_too_large_to_store(budget: Budget, sizes: Sequence[float]) -> bool:
    """Never where the effort is limited, since a library would not heed that limit."""
    return budget.effort == inf and (sum(sizes) > _MOST_STORED or reduction_bytes(sizes) > budget.limit)


def implicit_bytes(sizes: Sequence[float]) -> float:
    """For Ripser's algorithm: its copies of the graph, and the simplices below the top dimension."""
    return 170 * sum(sizes[:2]) + 110 * sum(sizes[2:-1])


def reduction_bytes(sizes: Sequence[float]) -> float:
    """Every layer is stored, and one at a time has its transposed copy and the arrays of a reduction."""
    stored = sum(size * (4 * (dimension + 1) + 12) for dimension, size in enumerate(sizes))
    working = (sizes[k] * (8 * (k + 1) + 12) + 80 * sizes[k - 1] for k in range(1, len(sizes)))
    return _OVERHEAD * (stored + max(working, default=0))


def layer_bytes(facets: Integers) -> int:
    """Of simplices with these facets: their vertices, which take as much, and their radii."""
    return 2 * facets.nbytes + 12 * len(facets)


def coboundary_bytes(lower: Integers, upper: Integers) -> int:
    """Of two layers, given by their facets, and of the matrix between them."""
    return layer_bytes(lower) + layer_bytes(upper) + 9 * upper.size


def batch_size(budget: Budget, dimension: int) -> int:
    """How many candidate simplices a thread may list at a time."""
    affordable = budget.limit * _SHARE_UNDER_WAY / (MOST_UNDER_WAY * (4 * dimension + 16))
    return int(np.clip(affordable, *_BATCH_SIZES))


def estimated_cliques(starts: Integers, edges: Integers, max_dimension: int) -> list[float]:
    """About how many cliques of each dimension a graph has. Vertex i's edges begin at `starts[i]`."""
    if max_dimension < 2:
        return [len(starts) - 1, len(edges)]
    chances = np.random.default_rng(0).random(
        (min(len(edges), max(len(edges) // 8, _PROBES[0]), _PROBES[1]), max_dimension)
    )
    larger = len(edges) * _probe_cliques(starts, edges, chances)
    return [len(starts) - 1, len(edges), *larger[: max_dimension - 1].tolist()]


def trial_vertices(cliques: Sequence[float]) -> Booleans | None:
    """A random part of the vertices whose cliques are quick to list. None if all of them are."""
    if sum(cliques[2:]) < 50 * _TRIAL_CLIQUES:
        return None
    chances = (
        (_TRIAL_CLIQUES / count) ** (1 / (k + 1)) for k, count in enumerate(cliques) if k > 1 and count
    )
    return np.asarray(np.random.default_rng(0).random(int(cliques[0])) < min(chances))


@kernel()
def _probe_cliques(edge_starts: Integers, edges: Integers, chances: Floats) -> Floats:
    """Knuth's estimate of the number of cliques per edge, from dimension 2 up: one descent per row."""
    totals = np.zeros(chances.shape[1])
    common = np.empty(len(edge_starts), np.int32)
    for probe in range(len(chances)):
        edge = int((probe + chances[probe, 0]) * len(edges) / len(chances)) % len(edges)
        count = edge_starts[edges[edge, 0] + 1] - edge - 1
        for place in range(count):
            common[place] = edges[edge + 1 + place, 1]
        vertex, weight = edges[edge, 1], 1.0
        for depth in range(len(totals)):
            kept, cursor, end = 0, edge_starts[vertex], edge_starts[vertex + 1]
            for place in range(count):
                while cursor < end and edges[cursor, 1] < common[place]:
                    cursor += 1
                if cursor < end and edges[cursor, 1] == common[place]:
                    common[kept] = common[place]
                    kept += 1
            if kept == 0:
                break
            count, weight = kept, weight * kept
            totals[depth] += weight / len(chances)
            vertex = common[int(chances[probe, (depth + 1) % len(totals)] * kept)]
    return totals
