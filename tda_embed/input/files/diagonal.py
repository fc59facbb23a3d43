"""Whether a triangle in text includes its diagonal. A wrong answer adds or loses a point, and shifts all."""

from dataclasses import dataclass

import numpy as np

from tda_embed.arrays import Floats, Integers, largest_finite
from tda_embed.errors import InputError
from tda_embed.input import checks
from tda_embed.input.files.table import Table
from tda_embed.input.precision import Precision
from tda_embed.input.triangle import Layout, Side


@dataclass(frozen=True)
class RowEnds:
    """The cells that are a triangle's diagonal or, if it has none, the steps from each point to the next.

    Attributes:
        places: Where they are among the `values`.
        error: The rounding that the digits show.
        near_zero: The most that a diagonal may hold.
    """

    body: Table
    values: Floats
    side: Side
    places: Integers
    error: float
    near_zero: float

    @classmethod
    def of(cls, body: Table, values: Floats, side: Side, printed: Precision, stated: Precision) -> "RowEnds":
        count, largest = Layout(len(values), side).size - 1, largest_finite(values)
        widths = np.arange(1, count + 1) if side == "lower" else np.arange(count, 0, -1)
        places = np.cumsum(widths) - (1 if side == "lower" else widths)
        near_zero = max(printed.tolerated_diagonal(largest), stated.tolerated_diagonal(largest))
        return cls(body, values, side, places, printed.error(largest), near_zero)

    def require_diagonal(self, advice: str) -> None:
        ends = self.values[self.places]
        for place in self.places[np.abs(ends) > self.near_zero][:1]:
            self._refuse_similarities()
            line = self.body.lines[np.searchsorted(np.cumsum(self.body.widths), place, side="right")]
            raise InputError(
                f"The triangle seems to include its diagonal, but line {line} has {self.values[place]:.6g} "
                f"there, and not 0. Correct it or, if there is no diagonal, {advice}."
            )

    def are_diagonal(self, side_stated: bool, denied: bool, hinted: bool) -> bool:
        """The format may have `denied` a diagonal, which only a glaring one overrules. A `hinted` absence
        settles just the case that fits both readings.
        """
        ends = self.values[self.places]
        step = float(np.abs(ends).max())
        if step > self.near_zero:
            if not side_stated:
                self._refuse_similarities()
                if len(ends) > 3 and (ends == 0).mean() > 0.5:
                    self.require_diagonal('pass format="lower" or format="upper"')
            return False
        # The longest row, from its end outwards: its k-th cell would span k steps.
        row = self.values[: len(ends)] if self.side == "upper" else self.values[::-1][: len(ends)]
        if step > self.error:  # the dust of an arccos, or the steps along a dense curve
            beside = self.values[self.places[1:] - 1 if self.side == "lower" else self.places[:-1] + 1]
            return bool(beside.max(initial=0) > 10 * step)
        longest = np.arange(1, len(row) + 1) * (step + self.error) + self.error
        if (row > (3 if denied else 1.001) * longest).any():
            return True
        if denied or hinted or len(ends) == 1:
            return False
        raise InputError(
            "Every row has a 0 where the diagonal would be, but the distances grow so slowly that these "
            f'may be distances too. Pass format="{self.side}-distance" if there is no diagonal, or '
            f'format="{self.side}-diagonal" if there is.'
        )

    def _refuse_similarities(self) -> None:
        if (
            len(self.places) > 2
            and (self.values[self.places] == 1).all()
            and self.values.min() < self.values.max() == 1
        ):
            checks.refuse_similarities(1.0)
