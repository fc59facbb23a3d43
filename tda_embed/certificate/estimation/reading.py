"""Telling the shape's bars from the sampling's.

Sampling alone opens and fills holes up to a local scale s, set by the spacing of the sample and of the
landmarks. A bar belongs to the shape if it is born by then and dies well after. Its evidence is

    death / s in degree 0,   and   √(death/s · death/(birth·c)) above,

with c the ratio that noise reaches in that degree. Every threshold has a band of doubt around it, and a bar
in a band makes the result inconclusive. The thresholds were fitted to generated data; see docs/estimates.md.
"""

from dataclasses import dataclass
from itertools import groupby
from math import inf

import numpy as np

from tda_embed.arrays import Booleans, Floats
from tda_embed.certificate.estimation.barcode import STEP, Barcode
from tda_embed.certificate.estimation.result import Candidate

# Each row is for degree 0, degree 1, and the degrees above.
_NOISE_RATIO = np.array([1.0, 1.9, 1.1])
_DOUBTFUL = np.array([1.2, 1.33, 1.22])
_CONVINCING = np.array([1.5, 1.52, 1.38])
_ON_TIME = np.array([inf, 0.88, 1.38])
_LATE = np.array([inf, 1.07, 1.63])
# The shape's bars must outlive the noise by this factor, or a class of higher degree could still be hidden.
_CLEARANCE = 1.4
# Rips keeps the classes of a shape of reach α up to radius 0.81·α.
RIPS_RANGE = 0.8


@dataclass(frozen=True)
class Reading:
    """One candidate and no doubt, or the reason for doubt and the candidates that compete."""

    candidates: tuple[Candidate, ...]
    doubt: str | None = None
    remarks: tuple[str, ...] = ()


def read(barcode: Barcode, reach: float | None, covering_radius: float | None) -> Reading:
    """A hypothesis settles doubts and rules bars out. It never turns noise into shape."""
    bars = barcode.bars
    row, births, deaths = np.minimum(bars.degrees, 2), bars.births, np.minimum(bars.deaths, barcode.end)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.where(row == 0, inf, deaths / births)
        size, delay = deaths / bars.scale_at_death, births / bars.scale_at_birth
        evidence = np.where(row == 0, size, np.sqrt(size * ratio / _NOISE_RATIO[row]))
    certain = (row == 0) & (bars.deaths == inf) & (barcode.complete or np.arange(len(row)) == 0)
    notable, late = certain | (evidence >= _DOUBTFUL[row]), delay > _LATE[row]
    real = certain | ((evidence >= _CONVINCING[row]) & (delay <= _ON_TIME[row]))
    ruled_out, remarks = np.zeros(len(row), bool), []
    if covering_radius is not None:
        cover = STEP * (covering_radius + barcode.cover)
        real |= notable & (births <= cover) & (deaths > 1.3 * cover)
        ruled_out = late & (births > cover)
    if reach is not None:
        too_short = bars.deaths < 0.9 * RIPS_RANGE * reach
        if (real & too_short).any():
            remarks.append(
                f"The reach rules out clear features that end below radius {RIPS_RANGE * reach:.3g}."
            )
        late &= ~too_short & (births > 0.6 * reach)
        real = ~too_short & (real | (notable & ~late))
        notable, ruled_out = notable & ~too_short, late & (births > RIPS_RANGE * reach)
    betti = tuple(np.bincount(bars.degrees[real], minlength=barcode.complex.max_dimension).tolist())
    first_death = float(bars.deaths[real].min())
    relevant = ~real & ~ruled_out & (births < 0.8 * first_death)  # Rips invents bars as the real ones die
    noise = relevant & ~notable & ~late & (bars.deaths < first_death) & (ratio > 1.12)
    start = float(max(deaths[noise].max(initial=0), births[real].max()))
    coarser = relevant & notable & late
    stop = max(start, min(first_death / STEP, barcode.end, float(births[coarser].min(initial=inf)) / STEP))

    def first(doubted: Booleans) -> str:
        bar = np.flatnonzero(doubted)[evidence[doubted].argmax()]
        return f"A bar of degree {bars.degrees[bar]} from radius {births[bar]:.3g} to {deaths[bar]:.3g}"

    # The last hole of a sparse surface closes so late that the cavity behind it is brief.
    brief_cavity = (row == 2) & ~real & ~late & (births < 0.9 * first_death) & (deaths > 0.93 * first_death)
    sparseness = start / (barcode.centre_radius or 1)
    doubt = None
    if (unclear := brief_cavity | (relevant & notable & ~late & (ratio > 1.25))).any():
        doubt = f"{first(unclear)} may belong to the shape or to its sampling"
    elif (rival := coarser & (ratio > np.minimum((births / (start or 1e-150)).clip(max=4) ** 1.5, 4))).any():
        doubt = f"{first(rival)} gives a second reading at a coarser scale"
    elif first_death < _CLEARANCE * start or barcode.ranks(start, stop) != betti:
        doubt = "The gaps in the sample are nearly as large as its features"
    elif sum(betti) == 1 and remarks:
        doubt = "Every clear feature ends at a smaller radius than the stated reach allows"
    elif sum(betti) == 1 and sparseness > (
        0.3 if len(barcode.entries) < 40 else 0.55 if barcode.is_hollow else inf
    ):
        doubt = "No feature stands out, but the sample is too sparse to rule one out"
    if doubt is None:
        return Reading((Candidate(betti, (start, stop)),), None, tuple(remarks))
    return Reading(_longest_runs(barcode), doubt, tuple(remarks))


def _longest_runs(barcode: Barcode) -> tuple[Candidate, ...]:
    """The widest ranges of t over which the bars alive from t to 1.2·t stay the same, finest first."""
    bars = barcode.bars
    merges: Floats = bars.deaths[(bars.degrees == 0) & (bars.deaths < inf)]
    least = min(float(np.median(merges)) if len(merges) else inf, barcode.end)
    radii = np.geomspace(least, barcode.end, 120) if least else np.zeros(1)
    runs = []
    for betti, run in groupby(radii.tolist(), lambda t: barcode.ranks(t, min(1.2 * t, barcode.end))):
        members = list(run)
        runs.append(Candidate(betti, (members[0], min(1.2 * members[-1], barcode.end))))
    runs.sort(key=lambda run: run.radii[0] / (run.radii[1] or 1))
    widest = {run.betti: run for run in reversed(runs[:3])}
    return tuple(sorted(widest.values(), key=lambda run: run.radii))
