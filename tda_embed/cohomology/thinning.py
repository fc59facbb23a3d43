"""The top dimension of a large Čech complex, without storing most of it.

Top simplices matter only for the bars that they end. The first pass over them keeps each that has a ball
of its own, and one for each facet whose ball is shared. In general position the others are redundant.
That is not trusted: later passes add every simplex that has a facet in some bar's cocycle and enters
before that bar dies, until none is missing. Added simplices go last among equal radii, so the reduction
is then a reduction of the whole complex.
"""

from collections.abc import Callable, Iterator
from itertools import chain

import numpy as np

from tda_embed.arrays import Booleans, Floats, Integers
from tda_embed.cohomology.reduction import Reduction
from tda_embed.complex.filtered import FilteredComplex
from tda_embed.complex.layers import Layer, Piece, children, joined
from tda_embed.runtime.compiled import kernel


def reduce_thinned(
    filtered: FilteredComplex, reduce_with: Callable[[Layer], Reduction]
) -> tuple[Layer, Reduction]:
    """Enough of the top layer, in no particular order, and the reduction of the layer below against it."""
    layer = filtered.layer(filtered.max_dimension - 1)
    covered, served = np.zeros(len(layer)), np.zeros(len(layer), bool)

    def chosen(first_pass: bool) -> Iterator[Piece]:
        for facets, last, radii in children(layer, filtered.graph, cech=True):
            kept = _choose(facets, radii, layer.radii, served, covered, first_pass)
            yield facets.take(kept, axis=0), last.take(kept), radii.take(kept)

    top = joined(chosen(first_pass=True), layer, 1.2 * len(layer), filtered.require_top)
    while True:
        reduction = reduce_with(top)
        needed = _horizons(reduction, layer, top)
        if (needed <= covered).all():
            return top, reduction
        np.maximum(covered, needed, out=covered)
        pieces = chain([(top.facets, top.last, top.radii)], chosen(first_pass=False))
        top = joined(pieces, layer, 2 * len(top), filtered.require_top)


def _horizons(reduction: Reduction, layer: Layer, top: Layer) -> Floats:
    """For each simplex, the latest death of a bar of positive length whose cocycle has it."""
    deaths, horizons = np.append(top.radii, np.inf)[reduction.pivots], np.zeros(len(layer))
    lasting = np.flatnonzero(deaths > layer.radii[reduction.order])
    for place in lasting[np.argsort(deaths[lasting])]:
        horizons[reduction.combination(place)[0]] = deaths[place]
    return horizons


@kernel()
def _choose(
    facets: Integers, radii: Floats, facet_radii: Floats, served: Booleans, horizons: Floats, first_pass: bool
) -> Integers:
    kept, count = np.empty(len(radii), np.int64), 0
    for simplex in range(len(radii)):
        kept[count] = simplex
        for facet in facets[simplex]:  # from the last in order to the first
            if first_pass and facet_radii[facet] == radii[simplex]:
                count += not served[facet]
                served[facet] = True
                break
            if not first_pass and radii[simplex] < horizons[facet]:
                count += 1
                break
        else:
            count += first_pass
    return kept[:count]
