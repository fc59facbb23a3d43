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
    """Coordinates, and how faithful they are. `embed` and `solve` return one.

    Look first at `almost_isometric`. If it is False, compare `distortion` with `lower_bound`: when they are
    close, no coordinates can do much better, and a smaller ε is the remedy. The arguments are attributes.

    Args:
        points: One row for each input point.
        distortion: t of (5.3): the greatest ||x_i − x_j|²/d² − 1| over the pairs with 0 < d < ε.
        lower_bound: No points in any dimension that keep |x_i − x_j| ≥ C₂·d have a smaller t.
        epsilon: The distance under which a pair counted as near.
        c2: The least |x_i − x_j|/d that was asked for.
        stop_reason: Why the embedder stopped. For "sdp", "converged" means within `tol` of the bound.
        embedder: The embedder's name.
        near_ratios: The least and greatest |x_i − x_j|/d over the near pairs: what (5.1) bounds.
        least_ratio: The least |x_i − x_j|/d over all pairs.
        distances: The matrix that was embedded.
        stress: The weights that prove the lower bound; `dual_weights` has them as a matrix.
        iterations: The solver's own count of its steps.
        labels: The points' names, if the input had any.
        reach: The reach that was stated, if any.
        chosen: The names of the options that `embed` picked itself.
        read: The input, in words.

    Example:
        A circle's short arcs must bend a little, and the bound proves it.

        >>> import tda_embed as te
        >>> result = te.embed(te.datasets.circle(40, "even").distances, epsilon=0.5)
        >>> result.almost_isometric
        True
        >>> round(result.lower_bound, 3), round(result.distortion, 3)
        (0.008, 0.008)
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
        """The near pairs whose lengths are most wrong. Look here for a faulty measurement.

        Args:
            count: How many pairs to list at most.

        Returns:
            The pairs, the worst first. Each has the indices `first` and `second`, the given `distance`, the
            `embedded` one, and the `strain`: the relative error of the squared length, positive if stretched.

        Example:
            >>> import tda_embed as te
            >>> D = te.datasets.segment(20, "even").distances.copy()
            >>> D[3, 4] = D[4, 3] = D[3, 4] / 2
            >>> (pair,) = te.embed(D, n_components=1, embedder="mds").worst_pairs(1)
            >>> pair.first, pair.second, pair.strain > 0
            (3, 4, True)
        """
        if not isinstance(count, int | np.integer) or count < 0:
            raise InputError(f"count must be a whole number that is not negative, not {count!r}.")
        return diagnostics.worst_pairs(self.distances, self.points, self.epsilon, count)

    def place(self, distances_to_embedded: ArrayLike) -> Floats:
        """Find coordinates for new points, leaving the embedded ones where they are.

        This is how to handle a sample too large to embed: embed some landmarks, and place the rest. The
        distortion and its bound say nothing about placed points.

        Args:
            distances_to_embedded: A row for each new point, with its distance to every embedded point. Only
                the nearest few dozen entries of a row are used, and the others may be infinite.

        Returns:
            A row of coordinates for each row given. A single row gives a single point.

        Example:
            >>> import tda_embed as te
            >>> D = te.datasets.sphere(200, "even").distances
            >>> landmarks = te.embed(D[:60, :60], n_components=3)
            >>> landmarks.place(D[60:, :60]).shape
            (140, 3)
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
