"""What the input may be, and what every later stage sees of it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from math import inf
from os import PathLike
from types import MappingProxyType
from typing import Any, Protocol, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tda_embed.arrays import Floats, Integers
from tda_embed.errors import InputError
from tda_embed.figures import rounded_up
from tda_embed.options import Kind

_BYTES_PER_WORD = 70


class Frame(Protocol):
    """A DataFrame of pandas or polars."""

    @property
    def columns(self) -> Iterable[object]: ...
    def to_numpy(self) -> NDArray[Any]: ...


def is_frame(data: object) -> bool:
    return hasattr(data, "columns") and hasattr(data, "to_numpy")


class Sample(ABC):
    """Validated distances between `size` points, read a few rows at a time.

    Attributes:
        kind: What the distances measure.
        size: The number of points.
        labels: One name per point, if the input had names.
        rounding: The most by which rounding has moved a distance or, for points, a point.
        cutoff: An infinite entry says only that the distance is at least this.
        approximate: The entries stand in for geodesics, with no known bound on their error.
        annotations: The columns of a table of points that are not coordinates, by name.
        points: The coordinates, when the kind is "points".
        longest: The largest finite entry, if all were seen.
        in_memory: The whole matrix is at hand, so reading every row costs nothing more.
    """

    kind: Kind
    size: int
    labels: tuple[str, ...] | None = None
    rounding: float = 0.0
    cutoff: float = inf
    approximate: bool = False
    annotations: Mapping[str, tuple[Any, ...]] = MappingProxyType({})
    points: Floats | None = None
    longest: float = 0.0
    in_memory: bool = False
    _arrays: tuple[NDArray[Any], ...] = ()  # those that it holds in memory

    def _set_size(self, size: int, labels: Iterable[object] | None) -> None:
        if size == 0:
            raise InputError("The input has no points.")
        if isinstance(labels, str) or not isinstance(labels, Iterable | None):
            raise InputError(f"labels must be a sequence with one name per point, not {labels!r}.")
        self.size, self.labels = size, None if labels is None else tuple(map(str, labels))
        if self.labels is not None and len(self.labels) != size:
            raise InputError(f"There are {len(self.labels):,} labels for {size:,} points.")

    @abstractmethod
    def row(self, index: int) -> Floats:
        """The float64 distances from one point to all, with 0 at `index`. Not to be written to."""

    @abstractmethod
    def among(self, indices: Integers) -> Floats:
        """A new float64 matrix of the distances among some points: symmetric, with a zero diagonal."""

    def __len__(self) -> int:
        return self.size

    @property
    def description(self) -> str:
        """What was read, in words."""
        return f"distances among {self.size:,} point{'s' * (self.size != 1)}"

    @property
    def rounding_bound(self) -> float:
        """The rounding as results print it and use it: in a few digits, and never less."""
        return self.rounding if rounded_up(self.rounding, 6) == self.rounding else rounded_up(self.rounding)

    @property
    def nbytes(self) -> int:
        """About how much memory the sample takes."""
        words = self.size * (len(self.annotations) + (self.labels is not None))
        return _BYTES_PER_WORD * words + sum(array.nbytes for array in self._arrays)

    def uses(self, data: Any) -> bool:
        """Whether this is the caller's data or a view of it, and so takes no memory of its own."""
        if is_frame(data):  # one column tells, and the whole might be copied
            data = getattr(data, "iloc", data)[:, 0].to_numpy()
        if isinstance(data, np.ndarray):
            return any(np.may_share_memory(data, array) for array in self._arrays)
        return isinstance(data, Sample)

    def limit_cache(self, limit: float) -> float:
        """Keep at most this many bytes of computed rows. Returns the most that will be kept."""
        return 0.0

    def name(self, index: int) -> str:
        """How messages refer to a point."""
        return str(index) if self.labels is None else f"{index} ({self.labels[index]!r})"

    def restated(self, kind: Kind, rounding: float | None) -> Self:
        """The same sample, with what the user says of it."""
        if kind != self.kind or rounding is not None:
            raise InputError(f"A {type(self).__name__} states its own kind and rounding.")
        return self


Data: TypeAlias = ArrayLike | str | PathLike[str] | Sample | Frame
