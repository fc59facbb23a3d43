"""A program's `accept` judges all the points, while an embedder offers those of one component."""

from collections.abc import Callable

import numpy as np

from tda_embed.arrays import Floats, read_only
from tda_embed.embedding.componentwise.split import ComponentSplit


class AcceptanceTest:
    """Passes candidates on to the program's `accept`, until it takes one.

    Attributes:
        accepted: Those points, or None. They are the answer, whatever the embedder does afterwards.
    """

    def __init__(self, split: ComponentSplit) -> None:
        self._split = split
        self.accepted: Floats | None = None

    def offer(self, pieces: list[Floats]) -> bool:
        """Whether these coordinates of the components, or earlier ones, have been accepted."""
        accept = self._split.program.accept
        if accept is not None and self.accepted is None:
            points = read_only(self._split.assembled(pieces))
            if np.isfinite(points).all() and accept(points):
                self.accepted = points
        return self.accepted is not None

    def for_component(self, index: int, pieces: list[Floats]) -> Callable[[Floats], bool] | None:
        """The `accept` of one component's program. `pieces` has the coordinates of the others."""
        if self._split.program.accept is None:
            return None
        return lambda candidate: self.offer([*pieces[:index], candidate, *pieces[index + 1 :]])
