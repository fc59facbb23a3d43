"""Running a library on a complex: here, or in a worker that Ctrl-C and the budget can stop.

`sizes` is about how many simplices the complex has in each dimension.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

from tda_embed.runtime.budget import Budget
from tda_embed.runtime.forecast import SMALLER_COMPLEX, described, implicit_bytes
from tda_embed.runtime.processes import WORKER_BYTES, in_worker

Output = TypeVar("Output")

LONG_SECONDS = 1.5
_SECONDS_PER_COLUMN, _SECONDS_PER_TOP_SIMPLEX = 5e-7, 2e-9
_FILL_BYTES = 10  # per top simplex, in the worst case seen: a circle
_GRAPH_BYTES = 48  # per edge, with its copies on the way to a worker


def run_implicit(library: str, call: Callable[[], Output], sizes: Sequence[float], budget: Budget) -> Output:
    """For Ripser's algorithm, which stores no simplices of the top dimension."""
    long = _SECONDS_PER_COLUMN * sizes[-2] + _SECONDS_PER_TOP_SIMPLEX * sizes[-1] > LONG_SECONDS
    return run(library, call, sizes, budget, implicit_bytes(sizes), long, _FILL_BYTES * sizes[-1])


def run(
    library: str,
    call: Callable[[], Output],
    sizes: Sequence[float],
    budget: Budget,
    needed: float,
    long: bool,
    fill: float = 0,
) -> Output:
    """In a worker if it will be `long`, or if it could `fill` in past the budget."""
    if _is_run_here(sizes, budget, needed, long, fill):
        return call()
    return in_worker(f"Running {library}", budget.less(_GRAPH_BYTES * sizes[1]), SMALLER_COMPLEX, call)


def require_implicit(sizes: Sequence[float], budget: Budget) -> None:
    """Raise the `BudgetError` that `run_implicit` would start with."""
    _is_run_here(sizes, budget, implicit_bytes(sizes), False, _FILL_BYTES * sizes[-1])


def _is_run_here(sizes: Sequence[float], budget: Budget, needed: float, long: bool, fill: float) -> bool:
    in_a_worker = WORKER_BYTES + needed + _GRAPH_BYTES * sizes[1]
    budget.require(min(needed + fill, in_a_worker), described(sizes), SMALLER_COMPLEX)
    return needed + fill <= budget.limit and not (long and in_a_worker <= budget.limit)
