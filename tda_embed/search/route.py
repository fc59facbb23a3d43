"""The user's choices of method."""

from dataclasses import dataclass
from typing import Literal

from tda_embed.core.claim import Model
from tda_embed.embedding import Embedder
from tda_embed.engines import Engine, Filtration
from tda_embed.input import Sample
from tda_embed.runtime.budget import Budget


@dataclass(frozen=True, eq=False)
class Route:
    """The options of `certify`. `embedder` is None where the input's own distances or points serve."""

    embedder: str | Embedder | type[Embedder] | None
    filtration: str | Filtration | type[Filtration]
    model: Model
    engine: str | Engine | type[Engine] | None
    radii: Literal["measured", "paper"]
    max_degree: int
    epsilon: float | None
    c2: float | None
    solver: str
    random_state: int
    budget: Budget

    def needs_no_pairs(self, sample: Sample) -> bool:
        """Whether the check can stand for every length, and so takes any number of landmarks."""
        return self.model == "cech" and self.embedder is None and sample.points is not None
