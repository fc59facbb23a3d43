"""The optional engine redzed-tda: Rips over Z/2 from a dense matrix. It is the quickest in low degrees."""

from functools import partial
from importlib.util import find_spec
from math import comb, frexp, inf

import numpy as np

from tda_embed.arrays import Floats, largest_finite
from tda_embed.engines.deferred import Deferred
from tda_embed.engines.filtered import FilteredComplex
from tda_embed.errors import InputError
from tda_embed.runtime import libraries
from tda_embed.runtime.compiled import kernel

_BYTES_PER_ENTRY, _BYTES_PER_EDGE, _BYTES_PER_OTHER_SIMPLEX = 16, 20, 10
_SECONDS_PER_ENTRY, _SECONDS_PER_COLUMN = 1e-8, 1e-7
_PROBES = 16
_LEAST_DENSITY = 1 / 300  # in a sparser graph, reading the matrix takes longer than the other engines do
# In degree 2, collapsing edges first pays unless the graph is small or nearly complete.
_FEW_TRIANGLES, _NEARLY_COMPLETE = 20_000, 0.82


class Redzed:
    """redzed-tda, if it is installed: Rips only, over Z/2."""

    def obstacle(self, filtered: FilteredComplex, field: int) -> str | None:
        if find_spec("redzed_tda") is None:
            return "it is not installed, and comes with the extra tda-embed[redzed]"
        if filtered.rule != "rips" or field != 2:
            return "it computes Rips persistence over Z/2"
        size = filtered.size
        return (
            "its indices could overflow"
            if comb(size, min(filtered.max_dimension + 1, size // 2)) >= 2**55
            else None
        )

    def diagrams(self, filtered: FilteredComplex, field: int) -> list[Floats]:
        if obstacle := self.obstacle(filtered, field):
            raise InputError(f"The engine 'redzed' cannot do this: {obstacle}. Use engine='native'.")
        sizes = _sizes(filtered, _density(filtered))
        long = _SECONDS_PER_ENTRY * sizes[0] ** 2 + _SECONDS_PER_COLUMN * sizes[-2] > libraries.LONG_SECONDS
        return libraries.run(
            "redzed-tda", partial(_run, filtered), sizes, filtered.budget, _bytes(sizes), long
        )

    def is_quickest(self, filtered: FilteredComplex, field: int, collapsed: bool) -> bool:
        if self.obstacle(filtered, field):
            return False
        density = _density(filtered)
        sizes, top = _sizes(filtered, density), filtered.max_dimension
        if density < _LEAST_DENSITY or 2 * _bytes(sizes) > filtered.budget.limit:
            return False
        if top <= 2 or collapsed:
            return top <= 3
        return top == 3 and (sizes[2] < _FEW_TRIANGLES or density > _NEARLY_COMPLETE)


def _density(filtered: FilteredComplex) -> float:
    """About the share of pairs that are edges, before one vertex is next to all."""
    if not isinstance(whole := filtered.filtration, Deferred):
        return 2 * len(filtered.graph.edges) / filtered.size**2
    rows = np.array(
        [whole.sample.row(index) for index in range(0, filtered.size, 1 + filtered.size // _PROBES)]
    )
    return float(np.mean(rows <= min(2 * whole.max_radius, rows.max(axis=1).min())))


def _sizes(filtered: FilteredComplex, density: float) -> list[float]:
    """If the neighbours of a vertex were all next to each other."""
    size = filtered.size
    return [size * comb(round(density * size), k) / (k + 1) for k in range(filtered.max_dimension + 1)]


def _bytes(sizes: list[float]) -> float:
    return (
        _BYTES_PER_ENTRY * sizes[0] ** 2
        + _BYTES_PER_EDGE * sizes[1]
        + _BYTES_PER_OTHER_SIMPLEX * sum(sizes[2:-1])
    )


def _run(filtered: FilteredComplex) -> list[Floats]:
    """It works in float32 and refuses `inf`. So it gets the lengths scaled to below 1, with 2 for no edge,
    and only names the simplices: their radii are looked up afterwards.
    """
    from redzed_tda import rips

    if isinstance(whole := filtered.filtration, Deferred):
        matrix = whole.sample.among(np.arange(filtered.size))
    else:
        matrix = np.full((filtered.size, filtered.size), inf)
        np.fill_diagonal(matrix, 0)
        for first, second in (filtered.graph.edges.T, filtered.graph.edges.T[::-1]):
            matrix[first, second] = filtered.graph.lengths
    longest = min(2 * filtered.max_radius, largest_finite(matrix))
    unit = 2.0 ** frexp(longest)[1]
    _rescale(matrix, longest, unit)
    _, pairs = rips(matrix, filtered.max_dimension - 1, 1.5, simplex_pairs=True)

    def radii(simplices: list[list[int]], size: int) -> Floats:
        vertices = np.sort(np.array(simplices, int).reshape(-1, size))
        later, earlier = np.tril_indices(size)
        return np.asarray(matrix[vertices[:, later], vertices[:, earlier]].max(axis=1) * (unit / 2))

    diagrams = []
    for degree, bars in enumerate(pairs):
        deaths = np.full(len(bars), inf)
        deaths[[len(end) > 0 for _, end in bars]] = radii([end for _, end in bars if len(end)], degree + 2)
        diagrams.append(np.column_stack([radii([start for start, _ in bars], degree + 1), deaths]))
    return diagrams


@kernel()
def _rescale(matrix: Floats, longest: float, unit: float) -> None:
    for row in range(len(matrix)):
        for column in range(len(matrix)):
            matrix[row, column] = matrix[row, column] * (1 / unit) if matrix[row, column] <= longest else 2.0
