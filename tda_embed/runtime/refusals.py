"""Advice for a refused call. Each piece of it has been forecast to work on the input in hand."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from tda_embed.errors import BudgetError
from tda_embed.figures import rounded_up
from tda_embed.runtime.budget import Budget

# Raises `BudgetError` unless a call would fit a budget.
Forecast = Callable[[Budget], object]
# An option as the user would write it, and the forecast for the call with it.
Change = tuple[str, Forecast]

_MARGIN = 1.6  # a forecast can be low
_MULTIPLES = (1, 3, 10)  # of what the refused step needs, since later ones can need more
_MOST_ADVISED = 1e12


def advised(
    error: BudgetError, forecast: Forecast | None, budget: Budget, *ways: Iterable[Change]
) -> BudgetError:
    """The refusal with the first change of each way that fits.

    Given a `forecast` of the call as it was, a larger budget is one more way.
    """
    if error.problem is None:
        return error
    within = replace(budget, limit=budget.limit / _MARGIN)
    cures = [next((text for text, changed in way if fits(changed, within)), None) for way in ways]
    for needed in (multiple * error.needed for multiple in _MULTIPLES):
        if (
            forecast
            and 0 < needed < _MOST_ADVISED
            and fits(forecast, replace(budget, limit=1.001 * needed - budget.held))
        ):
            total = rounded_up(_MARGIN * needed, 2)
            cures.append(
                f"max_memory='{total / 1e9:g}GB'" if total >= 1e9 else f"max_memory='{total / 1e6:g}MB'"
            )
            break
    advice = ", or with ".join(filter(None, cures))
    cause = (
        " Rounding left the smaller alpha complex in doubt, as when points all but coincide."
        * error.undecided
    )
    return BudgetError(f"{error.problem}{cause} It would fit with {advice}.") if advice else error


def fits(forecast: Forecast, budget: Budget) -> bool:
    try:
        forecast(budget)
    except BudgetError:
        return False
    return True
