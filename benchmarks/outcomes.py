"""How an estimate compares with the known shape, and tables of many such comparisons."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from time import perf_counter
from typing import Any

import numpy as np
from joblib import Parallel, delayed

import tda_embed as te
from benchmarks.harness import table
from benchmarks.noisy import Radii
from tda_embed.arrays import Floats
from tda_embed.estimation.reading import RIPS_RANGE

OUTCOMES = ("Right", "Misses a small feature", "Adds a small feature", "Inconclusive", "Wrong")
# The rows that a case counts in, its points, and the radii of its gaps and holes in each degree.
Trial = tuple[tuple[str, ...], Floats, Radii]


def outcome(result: te.Certificate, radii: Radii) -> str:
    """ "Small" means below the stated resolution. A larger feature that is missed or added is wrong."""
    if result.betti is None:
        return "Inconclusive"
    resolution, missed, added = result.estimate.resolution, [], []
    for degree, true in enumerate(radii):
        ends = [each.radii[1] for each in result.estimate.features if each.accepted and each.degree == degree]
        missed += sorted(true, reverse=True)[len(ends) :]
        added += [end / RIPS_RANGE for end in sorted(ends, reverse=True)[len(true) :]]
    if max([*missed, *added], default=0) > resolution:
        return "Wrong"
    return "Adds a small feature" if added else "Misses a small feature" if missed else "Right"


def correlation(found: Floats, true: Floats) -> float:
    """|mean exp(i(θ ∓ θ_true))| for the worst true angle, each with the found angle that suits it best."""
    fits = [abs(np.exp(1j * (found[:, :, None] - sign * true[:, None])).mean(axis=0)) for sign in (1, -1)]
    return float(np.maximum(*fits).max(axis=0, initial=0).min())


def _judged(make: Callable[..., Trial], arguments: tuple[Any, ...]) -> tuple[tuple[str, ...], str, float]:
    rows, points, radii = make(*arguments)
    started = perf_counter()
    result = te.certify(points, kind="points", progress=False)
    seconds, found = perf_counter() - started, outcome(result, radii)
    if found in ("Wrong", "Adds a small feature"):
        print(f"{found}: {rows[0]}, {points.shape}, {arguments}, {result.betti}", flush=True)
    return rows, found, seconds


def tabulate(heading: str, make: Callable[..., Trial], cases: Iterable[tuple[Any, ...]]) -> None:
    """Every core takes cases of its own, so the times are those of one busy core."""
    counts, times = defaultdict(Counter), defaultdict(list)
    for rows, found, seconds in Parallel(-1)(delayed(_judged)(make, arguments) for arguments in cases):
        for name in rows:
            counts[name][found] += 1
            times[name].append(seconds)
    row = table(heading, "Cases", *OUTCOMES, "Median s", "Longest s")
    for name, found in sorted(counts.items(), key=lambda item: item[0].startswith("all")):
        seconds = times[name]
        row(name, len(seconds), *(found[each] for each in OUTCOMES), float(np.median(seconds)), max(seconds))
