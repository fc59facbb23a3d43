"""Telling the shape's bars from the sampling's.

Sampling alone opens and fills holes up to a local scale s, set by the spacing of the sample and of the
landmarks. A bar belongs to the shape if it is born by then and dies well after. Its evidence is

    death / s in degree 0,   and   √(death/s · death/(birth·c)) above,

with c the ratio that noise reaches in that degree. Each threshold has a band of doubt around it.
The thresholds were fitted to generated data; see docs/estimates.md.
"""

from dataclasses import dataclass, replace
from math import inf

import numpy as np

from tda_embed.arrays import Booleans, Floats
from tda_embed.estimation.barcode import Barcode

# For degree 0, degree 1, and the degrees above.
_NOISE_RATIO = np.array([1.0, 1.9, 1.1])
_DOUBTFUL = np.array([1.2, 1.33, 1.22])
_CONVINCING = np.array([1.5, 1.52, 1.38])
_ON_TIME = np.array([inf, 0.88, 1.38])
_LATE = np.array([inf, 1.07, 1.63])
# Rips keeps the classes of a shape of reach α up to radius 0.81·α.
RIPS_RANGE = 0.8


@dataclass(frozen=True, eq=False)
class Sorted:
    """For each bar of a barcode, what speaks for it.

    Attributes:
        deaths: At most the complex's last radius.
        ratio: Death over birth.
        notable: Too long to dismiss as noise.
        late: Born at a coarser scale than the sampling's.
        real: Taken as the shape's.
        ruled_out: Born too late for a stated hypothesis.
    """

    births: Floats
    deaths: Floats
    ratio: Floats
    evidence: Floats
    notable: Booleans
    late: Booleans
    real: Booleans
    ruled_out: Booleans

    @classmethod
    def of(cls, barcode: Barcode) -> "Sorted":
        bars = barcode.bars
        row, births, deaths = np.minimum(bars.degrees, 2), bars.births, np.minimum(bars.deaths, barcode.end)
        with np.errstate(divide="ignore", invalid="ignore"):
            ratio = np.where(row == 0, inf, deaths / births)
            size, delay = deaths / bars.scale_at_death, births / bars.scale_at_birth
            evidence = np.where(row == 0, size, np.sqrt(size * ratio / _NOISE_RATIO[row]))
        # The first component is real, and so is any other that a complete complex never joins to it.
        certain = (row == 0) & (bars.deaths == inf) & (barcode.complete or np.arange(len(row)) == 0)
        real = certain | ((evidence >= _CONVINCING[row]) & (delay <= _ON_TIME[row]))
        notable = certain | (evidence >= _DOUBTFUL[row])
        return cls(births, deaths, ratio, evidence, notable, delay > _LATE[row], real, np.zeros_like(real))

    def given_cover(self, cover: float) -> "Sorted":
        """If the landmarks cover the shape within this radius, its classes are born by then."""
        real = self.real | (self.notable & (self.births <= cover) & (self.deaths > 1.3 * cover))
        return replace(self, real=real, ruled_out=self.late & (self.births > cover))

    def given_reach(self, reach: float, open_ended: Booleans) -> "Sorted":
        """The shape's classes last until nearly the reach. Neither hypothesis turns noise into shape."""
        lasting = open_ended | (self.deaths >= 0.9 * RIPS_RANGE * reach)
        notable, late = self.notable & lasting, self.late & lasting & (self.births > 0.6 * reach)
        ruled_out = late & (self.births > RIPS_RANGE * reach)
        return replace(
            self, notable=notable, late=late, real=notable & (self.real | ~late), ruled_out=ruled_out
        )
