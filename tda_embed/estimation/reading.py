"""From sorted bars to one answer, or to a doubt and the readings that compete."""

from dataclasses import dataclass
from itertools import groupby
from math import inf

import numpy as np

from tda_embed.arrays import Booleans, Floats
from tda_embed.estimation.barcode import STEP, Barcode
from tda_embed.estimation.result import Candidate
from tda_embed.estimation.sorting import RIPS_RANGE, Sorted

# The shape's bars must outlive the noise by this factor, or a class of higher degree could still be hidden.
_CLEARANCE = 1.4


@dataclass(frozen=True)
class Reading:
    """One candidate and no doubt, or the reason for doubt and the candidates that compete."""

    candidates: tuple[Candidate, ...]
    doubt: str | None = None
    remarks: tuple[str, ...] = ()


def read(barcode: Barcode, reach: float | None, covering_radius: float | None) -> Reading:
    bars = unaided = Sorted.of(barcode)
    if covering_radius is not None:
        bars = bars.given_cover(STEP * (covering_radius + barcode.cover))
    if reach is not None:
        bars = bars.given_reach(reach, barcode.bars.deaths == inf)
    candidate, doubt = _judged(barcode, bars)
    remarks: tuple[str, ...] = ()
    if reach is not None and (unaided.real & ~bars.real).any():
        remarks = (f"The reach rules out clear features that end below radius {RIPS_RANGE * reach:.3g}.",)
        if sum(candidate.betti) == 1:
            doubt = "Every clear feature ends at a smaller radius than the stated reach allows"
    return Reading((candidate,) if doubt is None else _longest_runs(barcode), doubt, remarks)


def _judged(barcode: Barcode, bars: Sorted) -> tuple[Candidate, str | None]:
    """The real bars, the range between the noise and their first death, and what speaks against them."""
    degrees, births, deaths, ratio = barcode.bars.degrees, bars.births, bars.deaths, bars.ratio
    betti = tuple(np.bincount(degrees[bars.real], minlength=barcode.complex.max_dimension).tolist())
    first_death = float(barcode.bars.deaths[bars.real].min())
    others = ~bars.real & ~bars.ruled_out & (births < 0.8 * first_death)  # Rips invents bars as real ones die
    noise = others & ~bars.notable & ~bars.late & (barcode.bars.deaths < first_death) & (ratio > 1.12)
    coarser = others & bars.notable & bars.late
    start = float(max(deaths[noise].max(initial=0), births[bars.real].max()))
    stop = max(start, min(min(first_death, float(births[coarser].min(initial=inf))) / STEP, barcode.end))

    def strongest(some: Booleans) -> str:
        bar = np.flatnonzero(some)[bars.evidence[some].argmax()]
        return f"A bar of degree {degrees[bar]} from radius {births[bar]:.3g} to {deaths[bar]:.3g}"

    unclear = others & bars.notable & ~bars.late & (ratio > 1.25)
    # The last hole of a sparse surface closes so late that the cavity behind it is brief.
    unclear |= (
        (degrees > 1) & ~bars.real & ~bars.late & (births < 0.9 * first_death) & (deaths > 0.93 * first_death)
    )
    # A coarser bar competes if it is long beside the range before its birth.
    rival = coarser & (ratio > np.minimum((births / (start or 1e-150)).clip(max=4) ** 1.5, 4))
    doubt = None
    if unclear.any():
        doubt = f"{strongest(unclear)} may belong to the shape or to its sampling"
    elif rival.any():
        doubt = f"{strongest(rival)} gives a second reading at a coarser scale"
    elif first_death < _CLEARANCE * start or barcode.ranks(start, stop) != betti:
        doubt = "The gaps in the sample are nearly as large as its features"
    elif sum(betti) == 1 and _could_hide_a_feature(barcode, bars, start):
        doubt = "No feature stands out, but the sample is too sparse to rule one out"
    return Candidate(betti, (start, stop)), doubt


def _could_hide_a_feature(barcode: Barcode, bars: Sorted, noise_ends: float) -> bool:
    """Whether "a point" is too bold an answer for a sample in which nothing stands out."""
    count, sparseness = len(barcode.entries), noise_ends / (barcode.centre_radius or 1)
    nearly_a_loop = bool((bars.evidence[barcode.bars.degrees == 1] > 1.05).any())
    return (
        (count < 40 and sparseness > 0.3)
        or (count < 150 and sparseness > 0.3 and nearly_a_loop)
        or (barcode.is_hollow and sparseness > 0.55)
    )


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
