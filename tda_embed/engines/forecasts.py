"""Whether a filtration's diagrams would fit the budget, without working them out."""

from tda_embed.core.ranks.alpha import AlphaFiltration
from tda_embed.core.ranks.complex import Complex
from tda_embed.core.ranks.diagrams import Diagrams
from tda_embed.core.ranks.filtration import SimplicialFiltration
from tda_embed.runtime.libraries import require_implicit


def require_room(filtration: SimplicialFiltration, field: int, undecided: bool = False) -> None:
    """Raise the `BudgetError` that is forecast, if any. An `undecided` alpha complex gives way to Čech's."""
    if isinstance(filtration, AlphaFiltration) and undecided:
        filtration = filtration.as_cech()
    if isinstance(filtration, AlphaFiltration):
        filtration.require_memory()
    elif Diagrams(filtration).needs_ripser(field):
        require_implicit(filtration.estimated_sizes, filtration.graph.budget)
    else:
        Complex(filtration).require_memory()
