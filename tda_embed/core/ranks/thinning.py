"""The top dimension of a large Čech complex, without storing most of it.

Top simplices matter only for the bars that they end. The first pass over them keeps each that enters after
all its facets, and one for each facet that others enter with. The rest are usually redundant.
That is not trusted: later passes add every simplex that has a facet in some bar's cocycle and enters
before that bar dies, until none is missing. Added simplices go last among equal radii, so the reduction
is then a reduction of the whole complex.
"""

from collections.abc import Callable, Iterator
from itertools import chain

import numpy as np

from tda_embed.arrays import Booleans, Floats, Integers
from tda_embed.core.ranks.complex import Complex
from tda_embed.core.ranks.filtration import Batch, Layer
from tda_embed.core.ranks.reduction import Reduction
from tda_embed.runtime.compiled import kernel


def reduce_thinned(simplices: Complex, reduce_with: Callable[[Layer], Reduction]) -> tuple[Layer, Reduction]:
    """Enough of the top layer, in no particular order, and the reduction of the layer below against it."""
    lower = [simplices.layer(dimension) for dimension in range(simplices.max_dimension)]
    layer = lower[-1]
    covered, served = np.zeros(len(layer)), np.zeros(len(layer), bool)

    def chosen(first_pass: bool) -> Iterator[Batch]:
        for facets, last, radii in simplices.filtration.cofacets(layer):
            kept = _choose(facets, radii, layer.radii, served, covered, first_pass)
            yield facets.take(kept, axis=0), last.take(kept), radii.take(kept)

    top = simplices.stored(chosen(first_pass=True), lower, 1.2 * len(layer))
    while True:
        reduction = reduce_with(top)
        needed = _horizons(reduction, layer, top)
        if (needed <= covered).all():
            return top, reduction
        np.maximum(covered, needed, out=covered)
        batches = chain([(top.facets, top.last, top.radii)], chosen(first_pass=False))
        top = simplices.stored(batches, lower, 2 * len(top))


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
    """The simplices that a pass keeps. `served` marks the facets that the first has kept one for."""
    kept = np.full(len(radii), first_pass)
    for simplex in range(len(radii)):
        for facet in facets[simplex]:  # from the last in order to the first
            if first_pass and facet_radii[facet] == radii[simplex]:
                kept[simplex], served[facet] = not served[facet], True
                break
            if not first_pass and radii[simplex] < horizons[facet]:
                kept[simplex] = True
    return np.flatnonzero(kept)
