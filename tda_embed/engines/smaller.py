"""The options with which a refused call of `persistence` would fit."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from tda_embed.engines.deferred import Deferred
from tda_embed.engines.forecasts import require_room
from tda_embed.errors import BudgetError
from tda_embed.figures import rounded_down
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.forecast import edge_bytes
from tda_embed.runtime.refusals import Change, advised

_PROBES = 16
_MOST_PAIRS = 1e6  # a forecast on more would keep the user waiting


def with_advice(error: BudgetError, whole: Deferred, field: int) -> BudgetError:
    sample = whole.sample
    rows = [sample.row(index) for index in range(0, sample.size, 1 + sample.size // _PROBES)]
    lengths = np.sort(np.concatenate(rows))[len(rows) :]
    pairs = np.searchsorted(lengths, 2 * whole.max_radius, side="right") * sample.size / (2 * len(rows))

    def forecast(budget: Budget, changed: Deferred = whole) -> None:
        changed = replace(changed, budget=budget)
        if changed.balls:
            changed.balls.require_memory(field, error.undecided)
        else:
            require_room(changed, field)

    def radii() -> Iterator[Change]:
        """Each has half the neighbours of the one before."""
        neighbours = int(min(pairs, _MOST_PAIRS) / sample.size)
        while neighbours:
            radius = rounded_down(lengths[neighbours * len(rows) - 1] / 2, 2)
            yield f"max_radius={radius:g}", partial(forecast, changed=replace(whole, max_radius=radius))
            neighbours //= 2

    degrees = (
        (f"max_degree={top - 1}", partial(forecast, changed=replace(whole, max_dimension=top)))
        for top in reversed(range(1, whole.max_dimension))
    )
    if pairs <= _MOST_PAIRS or (whole.balls and edge_bytes(pairs) < whole.budget.limit):
        return advised(error, forecast, whole.budget, radii(), degrees)
    return advised(error, None, whole.budget, radii())
