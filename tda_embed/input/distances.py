"""What every source of distances offers its user."""

from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tda_embed.arrays import Floats
from tda_embed.errors import InputError
from tda_embed.input.precision import Precision
from tda_embed.input.sample import Kind, Sample
from tda_embed.runtime.budget import Budget


class Distances(Sample):
    """Validated distances. `np.asarray` gives the square matrix, which is built only if asked for.

    Attributes:
        discrepancy: The share of `rounding` that covers asymmetry, and what should be 0 but is not quite.
    """

    kind: Kind = "geodesic"
    discrepancy: float = 0.0

    @property
    def shape(self) -> tuple[int, int]:
        return self.size, self.size

    def __len__(self) -> int:
        return self.size

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("These distances are not stored as a square array, so a copy is needed.")
        Budget.of().require(
            16.0 * self.size**2, f"A square array of {self.size:,} points", "Pass the distances as they are"
        )
        return np.asarray(self.among(np.arange(self.size)), dtype)

    def __repr__(self) -> str:
        return f"<Distances: {self.size:,} points, {self.kind}, rounding {self.rounding_bound}>"

    def restated(self, kind: Kind, rounding: float | None) -> Self:
        """The same entries, with what the user says of them."""
        if kind == "points":
            raise InputError('These are distances, not coordinates. Leave out kind="points".')
        if kind == self.kind and rounding is None:
            return self
        changed = copy(self)
        changed.kind = kind
        if rounding is not None:
            changed._state_rounding(Precision().overridden(rounding))
        return changed

    def _state_rounding(self, precision: Precision) -> None:
        self.rounding = precision.floor + self.discrepancy


def tidy_row(entries: NDArray[Any], index: int) -> Floats:
    """A float64 copy of a row, without dust below zero or at the point itself."""
    row: Floats = np.maximum(entries, 0, dtype=np.float64)
    row[index] = 0
    return row


def tidy_block(entries: NDArray[Any]) -> Floats:
    """A float64 copy of a square block, without dust."""
    block: Floats = np.minimum(entries, entries.T, dtype=np.float64)
    np.maximum(block, 0, out=block)
    np.fill_diagonal(block, 0)
    return block
