"""A small complex with the ranks of a candidate, on which its classes are cheap to work out."""

from itertools import product

import numpy as np

from tda_embed.engines import FilteredComplex, Persistence
from tda_embed.estimation.reading import Reading
from tda_embed.estimation.result import Candidate
from tda_embed.estimation.views.alpha import AlphaView
from tda_embed.estimation.views.barcode import collapsed_graph
from tda_embed.runtime.budget import Budget

_FEWEST_LANDMARKS = 80
_MOST_SIMPLICES = 1e6
_RADII_TRIED = 11


def small_complex(
    reading: Reading, chosen: Candidate, field: int, budget: Budget
) -> tuple[int, tuple[float, float]]:
    """How many of the view's landmarks it needs, and two radii between which it has those ranks."""
    view, bars, (start, stop) = reading.view, reading.bars, chosen.radii
    count = max(int(np.count_nonzero(view.covers > 0.75 * stop)) + 1, _FEWEST_LANDMARKS)
    if isinstance(view, AlphaView):  # its complex is small already
        count = len(view.landmarks)
    radii = np.linspace(start, stop, _RADII_TRIED, endpoint=False).tolist()
    # A hole of the subset could stand in for a real class, but would not last as long.
    firsts = [radius for radius in radii if radius <= max(start, 0.65 * stop)]
    while count < len(view.landmarks):
        small = FilteredComplex.of(
            collapsed_graph(view.entries(count), radii, budget), len(chosen.betti), "rips"
        )
        if sum(small.estimated_sizes) < _MOST_SIMPLICES:
            ranks = Persistence(small, "rips", field, "native").betti
            lasting = [first for first in firsts if ranks(first, radii[-1]) == chosen.betti]
            for pair in product(lasting, radii):
                if pair[0] < pair[1] and ranks(*pair) == bars.ranks(*pair) == chosen.betti:
                    return count, pair
        count = count * 4 // 3
    others = bars.deaths[(bars.births <= start) & (bars.deaths <= stop)]
    return len(view.landmarks), (start, float(others.max(initial=start)))
