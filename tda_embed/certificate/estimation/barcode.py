"""The Rips barcode of many landmarks, at radii 3% apart, with the place of each bar."""

from dataclasses import dataclass, replace
from itertools import islice
from math import inf

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.cohomology.pairing import pairings
from tda_embed.complex import FilteredComplex
from tda_embed.complex.collapse import collapsed_graph
from tda_embed.runtime.budget import Budget

STEP = 1.03
_MOST_LEVELS = 250
_MOST_SIMPLICES = 1.5e6


@dataclass(frozen=True, eq=False)
class Bars:
    """One entry per bar.

    Attributes:
        deaths: Infinite for a bar that is alive at the complex's last radius.
        spacing_at_birth: The sample's spacing where the bar is born.
        spacing_at_death: And where it dies, or where it is born if it never does.
    """

    degrees: Integers
    births: Floats
    deaths: Floats
    spacing_at_birth: Floats
    spacing_at_death: Floats


def affordable_complex(entries: Floats, max_degree: int, limit: float, budget: Budget) -> FilteredComplex:
    """Collapsed, and up to the radius where it is a cone, or `limit`, or where it grows too large."""
    finite = np.where(entries < inf, entries, 0)
    top = min(float(entries.max(axis=1).min()), float(finite.max()), 2 * limit) / 2
    shortest = float(finite.min(where=finite > 0, initial=inf)) / 2
    if not shortest < top:
        return FilteredComplex(collapsed_graph(entries, [top], budget), max_degree + 1, "rips")
    steps = min(int(np.log(top / shortest) / np.log(STEP)) + 2, _MOST_LEVELS)
    radii = np.geomspace(shortest, top, steps)
    graph = collapsed_graph(entries, radii.tolist(), budget)

    def cut(level: int) -> FilteredComplex:
        kept = graph.lengths <= 2 * radii[level]
        part = replace(
            graph, edges=graph.edges[kept], lengths=graph.lengths[kept], max_radius=float(radii[level])
        )
        return FilteredComplex(part, max_degree + 1, "rips")

    most = min(_MOST_SIMPLICES, budget.limit / 300)
    small, large = 0, steps
    while large - small > 1:
        middle = (small + large) // 2
        small, large = (middle, large) if sum(cut(middle).estimated_sizes) <= most else (small, middle)
    return cut(small)


def located_bars(filtered: FilteredComplex, spacing: Floats, field: int) -> Bars:
    columns = []
    for degree, pairing in enumerate(islice(pairings(filtered, field), filtered.max_dimension)):
        lasting = pairing.bars[:, 0] < pairing.bars[:, 1]
        creators, killers = pairing.creators[lasting], pairing.killers[lasting]
        at_birth = spacing[filtered.layer(degree).vertices[creators]].max(axis=1)
        at_death, above = at_birth.copy(), filtered.layer(degree + 1)
        at_death[killers >= 0] = spacing[above.vertices[killers[killers >= 0]]].mean(axis=1)
        columns.append((np.full(len(creators), degree), *pairing.bars[lasting].T, at_birth, at_death))
    return Bars(*map(np.concatenate, zip(*columns, strict=True)))
