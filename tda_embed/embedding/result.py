"""The result of an embedding. Every figure on it was measured on its own points."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.embedding.program import Stress


@dataclass(frozen=True, eq=False, repr=False)
class Embedding:
    """Coordinates, and what they achieve.

    Attributes:
        points: One row for each input point.
        distortion: t of (5.3): the greatest ||x_i − x_j|²/d² − 1| over the pairs with 0 < d < ε.
        lower_bound: No points in any dimension that keep |x_i − x_j| ≥ C₂·d have a smaller t.
        least_ratio: The least |x_i − x_j|/d over all pairs. The floors hold if it is at least C₂.
        stop_reason: Why the embedder stopped.
        distances: The matrix that was embedded.
    """

    points: Floats
    distortion: float
    lower_bound: float
    epsilon: float
    c2: float
    stop_reason: str
    embedder: str
    least_ratio: float
    distances: Floats
    stress: Stress | None = None
    iterations: int = 0
    labels: tuple[str, ...] | None = None
    reach: float | None = None

    @property
    def dual_weights(self) -> Any:
        """None, or a symmetric sparse matrix of weights whose Laplacian is positive semidefinite."""
        if self.stress is None:
            return None
        from scipy.sparse import csr_array

        first, second, weights = self.stress
        ends = np.concatenate([first, second]), np.concatenate([second, first])
        return csr_array((np.tile(weights, 2), ends), shape=self.distances.shape)

    def __repr__(self) -> str:
        return (
            f"Embedding({len(self.points)} points in {self.points.shape[1]} dimensions, "
            f"distortion {self.distortion:.3g} ≥ {self.lower_bound:.3g}, {self.stop_reason})"
        )
