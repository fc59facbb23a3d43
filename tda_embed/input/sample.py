"""What every later stage sees of the input, whatever its source."""

from abc import ABC, abstractmethod
from math import inf
from typing import Literal

from tda_embed.arrays import Floats, Integers

Kind = Literal["geodesic", "euclidean", "points"]


class Sample(ABC):
    """Validated distances between `size` points, read a few rows at a time.

    Attributes:
        kind: What the distances measure.
        size: The number of points.
        labels: One name per point, if the input had names.
        rounding: The most by which rounding has moved a distance or, for points, a point.
        relative_rounding: A second bound on the same error, as a fraction of the distance.
        cutoff: An infinite entry says only that the distance is at least this.
        approximate: The entries stand in for geodesics, with no known bound on their error.
        points: The coordinates, when the kind is "points".
        longest: The largest finite entry, if all were seen.
        in_memory: The whole matrix is at hand, so reading every row costs nothing more.
    """

    kind: Kind
    size: int
    labels: tuple[str, ...] | None = None
    rounding: float = 0.0
    relative_rounding: float = inf
    cutoff: float = inf
    approximate: bool = False
    points: Floats | None = None
    longest: float = 0.0
    in_memory: bool = False

    @abstractmethod
    def row(self, index: int) -> Floats:
        """The float64 distances from one point to all, with 0 at `index`. Not to be written to."""

    @abstractmethod
    def among(self, indices: Integers) -> Floats:
        """A new float64 matrix of the distances among some points: symmetric, with a zero diagonal."""

    def name(self, index: int) -> str:
        """How messages refer to a point."""
        return str(index) if self.labels is None else f"{index} ({self.labels[index]!r})"
