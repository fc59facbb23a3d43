"""How well n independent uniform points cover a closed manifold of dimension k, volume V and reach α.

With v(ρ) the volume of a cap of radius ρ on the k-sphere of radius α, and for any s < δ:

    P(some point is farther than δ from the sample)  ≤  V/v(s/2) · (1 − v(δ − s)/V)ⁿ.

docs/hypotheses.md derives this.
"""

from dataclasses import dataclass
from math import ceil, inf, lgamma, log, pi

import numpy as np
import scipy

from tda_embed import options
from tda_embed.arrays import Floats
from tda_embed.errors import InputError
from tda_embed.figures import exactly

_SPLITS = np.geomspace(1e-3, 0.9, 100)


@dataclass(frozen=True)
class SamplingModel:
    """The sample is independent and uniform on a smooth closed manifold of at most this volume.

    The covering radius is to hold with probability `confidence`.
    """

    dimension: int
    volume: float
    confidence: float

    def __post_init__(self) -> None:
        options.make_float64(self)
        options.whole_number("dimension", self.dimension, 1, 50)
        options.length("volume", self.volume, zero=False)
        options.fraction("confidence", self.confidence)

    def __str__(self) -> str:
        manifold = f"a closed manifold of dimension {self.dimension} and volume ≤ {exactly(self.volume)}"
        return f"a uniform sample of {manifold}"

    def samples_needed(self, reach: float, covering_radius: float) -> float:
        """How many points cover within this radius, with the model's confidence."""
        net = 1 / self._share(reach, covering_radius * _SPLITS / 2)
        hit = self._share(reach, covering_radius * (1 - _SPLITS))
        with np.errstate(divide="ignore", over="ignore"):
            needed = float(np.min(np.log(net / (1 - self.confidence)) / -np.log1p(-hit)))
        return max(ceil(needed), 1) if needed < inf else inf

    def _share(self, reach: float, radii: Floats) -> Floats:
        """v(ρ)/V."""
        half = self.dimension / 2
        log_sphere = log(2) + (half + 0.5) * log(pi) - lgamma(half + 0.5) + self.dimension * log(reach)
        # No closed manifold of this reach is smaller than the sphere. Allow for a rounded volume.
        if log_sphere > log(self.volume * 1.01):
            raise InputError(
                f"No closed manifold of dimension {self.dimension} and reach {reach:g} "
                f"has a volume as small as {self.volume:g}."
            )
        cap = scipy.special.betainc(half, half, np.sin(np.minimum(radii / reach, pi) / 2) ** 2)
        return np.asarray(np.maximum(cap * np.exp(min(log_sphere - log(self.volume), 0)), 1e-300))
