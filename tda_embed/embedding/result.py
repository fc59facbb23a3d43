"""The result of an embedding. Every figure on it was measured on its own points."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from tda_embed import cards
from tda_embed.arrays import Floats
from tda_embed.embedding import diagnostics, placement
from tda_embed.embedding.constants import a_priori_distortion
from tda_embed.embedding.program import Stress
from tda_embed.errors import InputError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

ALMOST_ISOMETRIC = 0.2  # t for lengths within about 10%


@dataclass(frozen=True, eq=False, repr=False)
class Embedding:
    """Coordinates, and what they achieve.

    Attributes:
        points: One row for each input point.
        distortion: t of (5.3): the greatest ||x_i − x_j|²/d² − 1| over the pairs with 0 < d < ε.
        lower_bound: No points in any dimension that keep |x_i − x_j| ≥ C₂·d have a smaller t.
        stop_reason: Why the embedder stopped. For "sdp", "converged" means within `tol` of the bound.
        near_ratios: The least and greatest |x_i − x_j|/d over the near pairs: what (5.1) bounds.
        least_ratio: The least |x_i − x_j|/d over all pairs.
        distances: The matrix that was embedded.
        stress: The weights that prove the lower bound; `dual_weights` has them as a matrix.
        reach: The reach that was stated, if any.
        chosen: The names of the options that `embed` picked itself.
        read: The input, in words.
    """

    points: Floats
    distortion: float
    lower_bound: float
    epsilon: float
    c2: float
    stop_reason: str
    embedder: str
    near_ratios: tuple[float, float]
    least_ratio: float
    distances: Floats
    stress: Stress | None = None
    iterations: int = 0
    labels: tuple[str, ...] | None = None
    reach: float | None = None
    chosen: tuple[str, ...] = ()
    read: str = ""

    @property
    def dimension(self) -> int:
        """The number of coordinates of a point."""
        return int(self.points.shape[1])

    @property
    def floors_hold(self) -> bool:
        """Every pair has |x_i − x_j| ≥ C₂·d, up to rounding."""
        return self.least_ratio >= self.c2 * (1 - diagnostics.RATIO_ROUNDING)

    @cached_property
    def untangled(self) -> bool:
        """The floors hold, no pair is stretched by over a quarter, and no distant parts touch."""
        return self.floors_hold and diagnostics.is_untangled(self.distances, self.points, self.epsilon)

    @property
    def almost_isometric(self) -> bool:
        """The points are untangled, and near pairs keep their lengths within about 10%."""
        return self.distortion <= ALMOST_ISOMETRIC and self.untangled

    @property
    def a_priori_ratios(self) -> tuple[float, float] | None:
        """1 ∓ 2C₁ε, the bounds of (5.1) and (5.2). They need a stated reach, and ε no greater than it."""
        error = None if self.reach is None else a_priori_distortion(self.epsilon, self.reach)
        return None if error is None else (1 - error, 1 + error)

    @cached_property
    def path_ratios(self) -> tuple[float, float]:
        """The least and greatest ratio of intrinsic distances, from up to 32 points: what (5.2) bounds.

        Both are shortest paths through the near pairs, so that a finite sample's detours cancel.
        """
        return diagnostics.path_ratios(self.distances, self.points, self.epsilon)

    @property
    def dual_weights(self) -> "csr_array | None":
        """None, or a symmetric sparse matrix of weights whose Laplacian is positive semidefinite."""
        if self.stress is None:
            return None
        from scipy.sparse import csr_array

        first, second, weights = self.stress
        ends = np.concatenate([first, second]), np.concatenate([second, first])
        return csr_array((np.tile(weights, 2), ends), shape=self.distances.shape)

    def worst_pairs(self, count: int = 10) -> list[diagnostics.Pair]:
        """The most distorted near pairs, the worst first."""
        if not isinstance(count, int | np.integer) or count < 0:
            raise InputError(f"count must be a whole number that is not negative, not {count!r}.")
        return diagnostics.worst_pairs(self.distances, self.points, self.epsilon, count)

    def place(self, distances_to_embedded: ArrayLike) -> Floats:
        """Coordinates for new points, from a row each of distances to the embedded points.

        Only the nearest few dozen entries of a row are used, and the others may be infinite.
        """
        return placement.place(self.distances, self.points, distances_to_embedded)

    def __repr__(self) -> str:
        return (
            f"<Embedding of {self._shape()}: {self.lower_bound:.3g} ≤ t = {self.distortion:.3g}, "
            f"ε = {self.epsilon:.3g}, C₂ = {self.c2:.3g}, {self.stop_reason}>"
        )

    def __str__(self) -> str:
        lines = (f"  {name:<14}{text}" for name, text in self._rows().items())
        return "\n".join([f"{self._shape()}: {self._verdict()}", *lines])

    def _repr_html_(self) -> str:
        return cards.as_html(f"{self._shape()}: {self._verdict()}", list(self._rows().items()))

    def _rows(self) -> dict[str, str]:
        epsilon, c2 = self._option("epsilon", self.epsilon), self._option("c2", self.c2)
        rows = {
            "distortion": f"{self.distortion:.3g} on pairs nearer than ε = {epsilon}",
            "lower bound": f"{self.lower_bound:.3g} in any dimension",
            "least ratio": f"{self.least_ratio:.3g}, {'against' if self.floors_hold else 'below'} C₂ = {c2}",
        }
        if (promised := self.a_priori_ratios) is not None:
            for name, measured in (("chords (5.1)", self.near_ratios), ("paths (5.2)", self.path_ratios)):
                rows[name] = "{:.3f} to {:.3f} of d; a priori {:.3f} to {:.3f}".format(*measured, *promised)
        rows["stopped"] = f"{self.stop_reason} ({self.embedder})"
        if self.read:
            rows["read"] = self.read
        return rows

    def _option(self, name: str, value: float) -> str:
        return f"{value:.3g} (chosen)" if name in self.chosen else f"{value:.3g}"

    def _shape(self) -> str:
        size, dimension = self.points.shape
        points = "1 point" if size == 1 else f"{size} points"
        return f"{points} in 1 dimension" if dimension == 1 else f"{points} in {dimension} dimensions"

    def _verdict(self) -> str:
        if self.almost_isometric:
            return "almost isometric"
        if self.lower_bound > ALMOST_ISOMETRIC:
            return "distorted, as any points must be with this ε and C₂"
        fault = "distorted" if self.distortion > ALMOST_ISOMETRIC else "folded or swollen"
        if self.stop_reason == "local minimum":
            return f"{fault}; no fit was found in so few dimensions"
        return fault
