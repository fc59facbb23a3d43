"""The fewest landmarks with which the certificate closes."""

from collections.abc import Iterator
from dataclasses import replace
from math import ceil, exp, inf, log

from tda_embed.core.theorems import Theorem
from tda_embed.runtime.forecast import most_landmarks, require_landmarks
from tda_embed.runtime.progress import task
from tda_embed.search.attempt import Attempt
from tda_embed.search.landmarks import FarthestPoints
from tda_embed.search.route import Route

# A sample this small is tried whole before giving up, however poor its prospects.
_SMALL_SAMPLE = 400
# An embedding falls a little short of the ideal one, and a failed solve costs more than a few landmarks.
_HEADROOM = 0.04
_LARGE_COMPLEX, _HUGE_COMPLEX = 8e6, 1e8


def fewest_landmarks(order: FarthestPoints, theorem: Theorem, route: Route) -> Attempt:
    """A passing attempt, or one that shows why the whole sample would not do.

    More landmarks lower δ + r towards δ, but add pairs, and pairs only make the check harder.
    So landmarks that fail even at the sample's own δ speak for the whole sample.
    """
    size, finest = order.sample.size, theorem.landmark_radius(None)
    if finest >= theorem.scale:
        return Attempt.on_input(order, theorem, route, min(size, _SMALL_SAMPLE // 4))
    failures, looked_ahead = 0, _SMALL_SAMPLE // 4
    with task("Closing the certificate") as advance:
        for count in _counts(size):
            advance(note=f"{count} landmarks")
            covering = theorem.landmark_radius(order.radius(count)) < theorem.scale
            if look_ahead := count > 1.5 * looked_ahead:
                looked_ahead = count
            elif not covering:
                continue
            plain = Attempt.on_input(order, theorem, route, count)
            attempt = plain.idealised()
            headroom = min(_HEADROOM * 2**failures * plain.delta, (plain.delta - finest) / 3)
            if covering and attempt.passes_at(plain.delta + (headroom if route.embedder else 0)):
                attempt, failures = plain.embedded(), failures + 1
                if attempt.failure is None:
                    return _with_smaller_complex(order, attempt) or attempt
            if not attempt.passes_at(finest):
                if size <= _SMALL_SAMPLE:
                    break
                return attempt if attempt.embedding else plain
            if look_ahead:
                _refuse_early(order, attempt)
    return Attempt.on_input(order, theorem, route, size).embedded()


def _with_smaller_complex(order: FarthestPoints, fewest: Attempt) -> Attempt | None:
    """More landmarks need smaller radii. Where the Čech complex is large, that can make it much smaller."""

    def size(attempt: Attempt) -> float:
        return sum(attempt.complex().estimated_sizes)

    route, count = fewest.route, len(fewest.landmarks)
    if route.model != "cech" or (heavy := size(fewest)) < _LARGE_COMPLEX:
        return None
    most = min(order.sample.size, most_landmarks(route.budget), 2000 if heavy < _HUGE_COMPLEX else inf)
    counts = sorted({int(min(count * 1.4**step, most)) for step in range(1, 7)})
    trials = (
        Attempt.on_input(order, fewest.theorem, route, more).idealised() for more in counts if more > count
    )
    light, best = min(
        ((size(t), len(t.landmarks)) for t in trials if t.failure is None), default=(heavy, count)
    )
    if light > heavy / 2:
        return None
    attempt = Attempt.on_input(order, fewest.theorem, route, best).embedded()
    return attempt if attempt.failure is None and size(attempt) < heavy else None


def _counts(size: int) -> Iterator[int]:
    count = 1
    while count < size:
        yield count
        count = ceil(1.08 * count)


def _refuse_early(order: FarthestPoints, attempt: Attempt) -> None:
    """Foresee a passed budget, and spare the wait."""
    theorem, route, count = attempt.theorem, attempt.route, len(attempt.landmarks)
    finest = theorem.landmark_radius(None)
    if route.model == "cech":  # more landmarks only add simplices to those at the least radius there can be
        replace(attempt, delta=finest).complex().require_memory()
    earlier, now = order.radius(count // 4), order.radius(count)
    if count * order.sample.size > 1e8 and earlier and now and now < earlier < inf:
        growth = log(4) * log(now / (theorem.scale - finest)) / log(earlier / now)
        needed = count * exp(min(growth, log(order.sample.size / count)))
        if needed > 2 * most_landmarks(route.budget):  # an extrapolation, so only when far over
            advice = f"Check the {theorem.scale_name}, which is small for a shape of this size"
            require_landmarks(route.budget, needed, advice)
