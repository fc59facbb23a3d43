"""The fewest landmarks with which the certificate closes."""

from collections.abc import Iterator
from dataclasses import replace
from math import ceil, exp, inf, log

from tda_embed.certificate.attempt import Attempt, Route
from tda_embed.certificate.hypotheses import Hypotheses
from tda_embed.landmarks import FarthestPoints
from tda_embed.radii.room import most_landmarks, require_room
from tda_embed.runtime.progress import task

# A sample this small is tried whole before giving up, however poor its prospects.
_SMALL_SAMPLE = 400
# An embedding falls a little short of the ideal one, and a failed solve costs more than a few landmarks.
_HEADROOM = 0.04
_LARGE_COMPLEX, _HUGE_COMPLEX = 8e6, 1e8


def search(order: FarthestPoints, hypotheses: Hypotheses, route: Route) -> Attempt:
    """A passing attempt, or one that shows why the whole sample would not do.

    More landmarks lower δ + r towards δ, but add pairs, and pairs only make the check harder.
    So landmarks that fail even at the sample's own δ speak for the whole sample.
    """
    size, finest = order.sample.size, hypotheses.landmark_radius(None)
    if finest >= hypotheses.reach:
        return with_landmarks(order, hypotheses, route, min(size, _SMALL_SAMPLE // 4))
    failures, looked_ahead = 0, _SMALL_SAMPLE // 4
    with task("Closing the certificate") as advance:
        for count in _counts(size):
            advance(note=f"{count} landmarks")
            covering = hypotheses.landmark_radius(order.radius(count)) < hypotheses.reach
            if look_ahead := count > 1.5 * looked_ahead:
                looked_ahead = count
            elif not covering:
                continue
            plain = with_landmarks(order, hypotheses, route, count)
            attempt = plain.idealised()
            headroom = min(_HEADROOM * 2**failures * plain.delta, (plain.delta - finest) / 3)
            if covering and not attempt.failure_at(plain.delta + (headroom if route.embedder else 0)):
                attempt, failures = plain.embedded(), failures + 1
                if attempt.failure is None:
                    return _lighter(order, attempt) or attempt
            if attempt.failure_at(finest):
                if size <= _SMALL_SAMPLE:
                    break
                return attempt if attempt.embedding else plain
            if look_ahead:
                _refuse_early(order, attempt)
    return with_landmarks(order, hypotheses, route, size).embedded()


def with_landmarks(order: FarthestPoints, hypotheses: Hypotheses, route: Route, count: int) -> Attempt:
    return Attempt.on_input(order.sample, hypotheses, route, order.take(count), order.radius(count))


def _lighter(order: FarthestPoints, fewest: Attempt) -> Attempt | None:
    """More landmarks need smaller radii. Where the Čech complex is large, that can make it much smaller."""

    def size(attempt: Attempt) -> float:
        return sum(attempt.complex(attempt.rungs[1].sigma).estimated_sizes)

    route, count = fewest.route, len(fewest.landmarks)
    if route.model != "cech" or (heavy := size(fewest)) < _LARGE_COMPLEX:
        return None
    most = min(order.sample.size, most_landmarks(route.budget), 2000 if heavy < _HUGE_COMPLEX else inf)
    counts = sorted({int(min(count * 1.4**step, most)) for step in range(1, 7)})
    trials = (
        with_landmarks(order, fewest.hypotheses, route, more).idealised() for more in counts if more > count
    )
    light, best = min(
        ((size(t), len(t.landmarks)) for t in trials if t.failure is None), default=(heavy, count)
    )
    if light > heavy / 2:
        return None
    attempt = with_landmarks(order, fewest.hypotheses, route, best).embedded()
    return attempt if attempt.failure is None and size(attempt) < heavy else None


def _counts(size: int) -> Iterator[int]:
    count = 1
    while count < size:
        yield count
        count = ceil(1.08 * count)


def _refuse_early(order: FarthestPoints, attempt: Attempt) -> None:
    """Foresee a passed budget, and spare the wait."""
    hypotheses, route, count = attempt.hypotheses, attempt.route, len(attempt.landmarks)
    finest = hypotheses.landmark_radius(None)
    if route.model == "cech":  # more landmarks only add simplices to those at the least radius there can be
        least = replace(attempt, delta=finest)
        least.complex(least.rungs[1].sigma).require_room()
    earlier, now = order.radius(count // 4), order.radius(count)
    if count * order.sample.size > 1e8 and earlier and now and now < earlier < inf:
        growth = log(4) * log(now / (hypotheses.reach - finest)) / log(earlier / now)
        needed = count * exp(min(growth, log(order.sample.size / count)))
        if needed > 2 * most_landmarks(route.budget):  # an extrapolation, so only when far over
            require_room(route.budget, needed, "Check the reach, which is small for a shape of this size")
