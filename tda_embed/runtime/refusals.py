"""Advice for a refused call. Each piece of it has been forecast to work on the input in hand."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from tda_embed.errors import BudgetError
from tda_embed.figures import rounded_up
from tda_embed.runtime.budget import Budget

# An option as the user would write it, and a forecast that raises `BudgetError` unless it would do.
Change = tuple[str, Callable[[], object]]

_MARGINS = (1.3, 3, 10)  # a forecast can be low, and later steps can need more
_MOST_ADVISED = 1e12


def advised(
    error: BudgetError, forecast: Callable[[Budget], object] | None, budget: Budget, *ways: Iterable[Change]
) -> BudgetError:
    """The refusal with the first change of each way that fits.

    Given a `forecast` of the call as it was, a larger budget is one more way. A refusal that it does not
    foresee keeps its own advice.
    """
    if error.problem is None or (forecast and fits(partial(forecast, budget))):
        return error
    if forecast:
        ways = (*ways, _budgets(error, forecast, budget))
    found = (next((text for text, attempt in way if fits(attempt)), None) for way in ways)
    cures = ", or with ".join(filter(None, found))
    return BudgetError(f"{error.problem} It would fit with {cures}.") if cures else error


def fits(forecast: Callable[[], object]) -> bool:
    try:
        forecast()
    except BudgetError:
        return False
    return True


def _budgets(error: BudgetError, forecast: Callable[[Budget], object], budget: Budget) -> Iterator[Change]:
    for margin in _MARGINS:
        if 0 < (total := rounded_up(margin * error.needed, 2)) <= _MOST_ADVISED:
            text = f"{total / 1e9:g}GB" if total >= 1e9 else f"{total / 1e6:g}MB"
            yield f"max_memory='{text}'", partial(forecast, replace(budget, limit=total - budget.held))
