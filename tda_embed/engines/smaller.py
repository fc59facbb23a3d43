"""The options with which a refused call of `persistence` would fit."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import takewhile

import numpy as np

from tda_embed.engines.deferred import Deferred
from tda_embed.engines.forecasts import require_room
from tda_embed.errors import BudgetError
from tda_embed.figures import rounded_down
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.forecast import require_edges
from tda_embed.runtime.refusals import Change, advised, fits

_PROBES = 16
_MOST_PAIRS = 2e6  # a forecast on more would keep the user waiting


def with_advice(error: BudgetError, whole: Deferred, field: int) -> BudgetError:
    sample = whole.sample
    rows = [sample.row(index) for index in range(0, sample.size, 1 + sample.size // _PROBES)]
    lengths = np.sort(np.concatenate(rows))[len(rows) :]
    pairs = np.searchsorted(lengths, 2 * whole.max_radius, side="right") * sample.size / (2 * len(rows))

    def forecast(budget: Budget, changed: Deferred = whole) -> None:
        changed = replace(changed, budget=budget)
        if changed.balls:
            changed.balls.require_memory(field)
        else:
            require_room(changed, field)

    def radii() -> Iterator[Change]:
        """The largest that fits, of those that double the number of neighbours."""
        neighbours = 2 ** np.arange(np.log2(2 * min(pairs, _MOST_PAIRS) / sample.size + 1))
        rising = (rounded_down(lengths[int(count * len(rows)) - 1] / 2, 2) for count in neighbours)
        changes = (
            (f"max_radius={radius:g}", partial(forecast, whole.budget, replace(whole, max_radius=radius)))
            for radius in rising
        )
        yield from list(takewhile(lambda change: fits(change[1]), changes))[-1:]

    degrees = (
        (f"max_degree={top - 1}", partial(forecast, whole.budget, replace(whole, max_dimension=top)))
        for top in reversed(range(1, whole.max_dimension))
    )
    if pairs <= _MOST_PAIRS or (whole.balls and fits(partial(require_edges, whole.budget, pairs))):
        return advised(error, forecast, whole.budget, radii(), degrees)
    return advised(error, None, whole.budget, radii())
