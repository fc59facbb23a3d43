"""The view for a small, evenly spaced loop, such as photographs of a turning object.

Random points do not link up through their two or three nearest neighbours, let alone into one long loop. So
distance is counted in steps along such links, and a bar's score is the number of steps around it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

from tda_embed.arrays import Floats, Integers
from tda_embed.components import components
from tda_embed.estimation.views.barcode import Bars, View, affordable_graph, farthest_first
from tda_embed.estimation.views.subsample import Subsample, ranks_in_rows
from tda_embed.runtime.budget import Budget

_FEWEST_POINTS, MOST_POINTS = 8, 400  # with more, the other views see such a loop
_MUTUAL_RANKS = (3, 4, 5)
_MOST_SIMPLICES = 2e5


@dataclass(frozen=True, eq=False, kw_only=True)
class ChainView(View):
    """Rips persistence of the number of steps. A step is shown as the median length of a link."""

    steps: Integers
    step_length: float

    def entries(self, count: int) -> Floats:
        return np.asarray(self.step_length * self.steps[:count, :count], float)

    def scores(self, bars: Bars) -> Floats:
        """Rips fills a loop when its edges reach a third of the way around."""
        around = 6 * np.minimum(bars.deaths, self.end) / self.step_length
        is_loop_of_links = (bars.degrees == 1) & (2 * bars.births <= self.step_length)
        return np.where(is_loop_of_links, around, 0.0)

    def delays(self, bars: Bars) -> Floats:
        return np.zeros(len(bars.births))

    def death_at(self, score: float, delay: float | None) -> float:
        return score * self.step_length / 6

    @property
    def description(self) -> str:
        return "Linked each point to its few nearest neighbours, and counted distance in links"


def chain_views(
    points: Subsample, max_degree: int, field: int, budget: Budget
) -> list[tuple[ChainView, Bars]]:
    """Of the sparse neighbour graphs that are connected, the one with the longest loop."""
    if not (_FEWEST_POINTS <= len(points) <= MOST_POINTS and max_degree):
        return []
    ranks = ranks_in_rows(points.distances)
    graphs = [np.minimum(ranks, ranks.T) <= 2, *(np.maximum(ranks, ranks.T) <= k for k in _MUTUAL_RANKS)]
    views = []
    for links in graphs:
        np.fill_diagonal(links, False)
        if components(links).any():
            continue
        steps = shortest_path(csr_array(links), unweighted=True).astype(np.int16)
        places, covers = farthest_first(steps, len(points))
        steps, length = steps[places][:, places], points.unit * float(np.median(points.distances[links]))
        radii = (length * np.arange(1, steps.max(axis=1).min() + 1) / 2).tolist()
        view = ChainView(
            name="chain",
            space=points.space,
            size=len(points),
            landmarks=points.indices[places],
            covers=length * covers,
            outliers=np.zeros(0, int),
            graph=affordable_graph(length * steps, radii, max_degree, _MOST_SIMPLICES, budget),
            steps=steps,
            step_length=length,
        )
        views.append((view, Bars.of_rips(view.graph, max_degree, field)))
    return sorted(views, key=lambda pair: -pair[0].scores(pair[1]).max())[:1]
