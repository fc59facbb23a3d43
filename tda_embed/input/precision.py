"""How far a stored number may be from the true one."""

from dataclasses import dataclass
from math import inf, sqrt
from numbers import Real

import numpy as np

from tda_embed.errors import InputError
from tda_embed.options import LONGEST, SHORTEST

DOUBLE = float(np.finfo(np.float64).eps)
SINGLE = float(np.finfo(np.float32).eps)

# What arithmetic may leave, over the largest distance. The least admits a float32 step in a float64 matrix.
_LEAST_RESIDUE, _MOST_RESIDUE = 2e-7, 2e-3


@dataclass(frozen=True)
class Precision:
    """A stored x is within `error(|x|)` of the truth.

    Attributes:
        floor: Half a unit of the last printed digit, or the error that the user states.
        epsilon: The step of the arithmetic that made the numbers; 0 for integers.
        stated: The floor comes from the user and is the whole error.
    """

    floor: float = 0.0
    epsilon: float = 0.0
    stated: bool = False

    @classmethod
    def of(cls, *dtypes: object) -> "Precision":
        """One step of the coarsest floating-point type. pandas' own types name the one that they hold."""
        held = {getattr(dtype, "numpy_dtype", dtype) for dtype in dtypes}
        sizes = [dtype.itemsize for dtype in held if isinstance(dtype, np.dtype) and dtype.kind == "f"]
        if min(sizes, default=8) >= 8:
            return cls(epsilon=DOUBLE if sizes else 0.0)
        limits = np.finfo(np.dtype(f"f{min(sizes)}"))
        return cls(floor=float(limits.smallest_subnormal), epsilon=float(limits.eps))

    def overridden(self, rounding: float | None) -> "Precision":
        """With the user's figure in place of the inferred one, if there is one."""
        if rounding is None:
            return self
        if isinstance(rounding, bool) or not isinstance(rounding, Real) or not 0 <= rounding < inf:
            raise InputError(f"rounding must be a finite number, 0 or more, not {rounding!r}.")
        return Precision(floor=float(rounding), epsilon=self.epsilon, stated=True)

    def error(self, largest: float) -> float:
        """The greatest error of a number no larger than this."""
        if self.stated:
            return self.floor
        # A distance is often the difference of two float32 numbers of twice its size, as angles are.
        steps = 2 if self.epsilon == SINGLE else 1
        return max(self.floor, max(steps * self.epsilon, DOUBLE if largest >= 2**53 else 0.0) * largest)

    def tolerated_asymmetry(self, largest: float) -> float:
        """Two roundings of one distance differ by a last digit, or by what its arithmetic leaves."""
        return 2 * self.error(largest) + self._residue(256 * self.epsilon) * largest

    def tolerated_diagonal(self, largest: float) -> float:
        """An arccos or a square root turns an error of ε at distance 0 into one of √ε."""
        return self.error(largest) + self._residue(4 * sqrt(self.epsilon)) * largest

    @staticmethod
    def _residue(fraction: float) -> float:
        return min(max(fraction, _LEAST_RESIDUE), _MOST_RESIDUE) if fraction else 0.0


def check_scale(largest: float, what: str = "distance") -> None:
    if largest > 0 and not SHORTEST <= largest <= LONGEST:
        advice = ", and write inf for unconnected points" if largest > 1 and what == "distance" else ""
        raise InputError(
            f"The largest {what} is {largest:.3g}, too extreme to square. Change the unit so that it lies "
            f"between {SHORTEST:g} and {LONGEST:g}{advice}."
        )
