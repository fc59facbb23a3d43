"""The fewest landmarks with which the certificate closes."""

from collections.abc import Iterator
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


def search(order: FarthestPoints, hypotheses: Hypotheses, route: Route) -> Attempt:
    """A passing attempt, or one that shows why the whole sample would not do.

    More landmarks lower δ + r towards δ, but add pairs, and pairs only make the check harder.
    So landmarks that fail even at the sample's own δ speak for the whole sample.
    """
    size, finest = order.sample.size, hypotheses.landmark_radius(None)
    if finest >= hypotheses.reach:
        return with_landmarks(order, hypotheses, route, min(size, _SMALL_SAMPLE // 4))
    failures = 0
    with task("Closing the certificate") as advance:
        for count in _counts(size):
            if hypotheses.landmark_radius(order.radius(count)) >= hypotheses.reach:
                _refuse_if_out_of_reach(order, hypotheses, route, count)
                continue
            advance(note=f"{count} landmarks")
            plain = with_landmarks(order, hypotheses, route, count)
            attempt = plain.idealised()
            headroom = min(_HEADROOM * 2**failures * plain.delta, (plain.delta - finest) / 3)
            if attempt.passes_at(plain.delta + (0 if route.embedder is None else headroom)):
                attempt, failures = plain.embedded(), failures + 1
                if attempt.failure is None:
                    return attempt
            if not attempt.passes_at(finest):
                if size > _SMALL_SAMPLE:
                    return attempt if attempt.embedding else plain.embedded()
                break
    return with_landmarks(order, hypotheses, route, size).embedded()


def with_landmarks(order: FarthestPoints, hypotheses: Hypotheses, route: Route, count: int) -> Attempt:
    return Attempt.on_input(order.sample, hypotheses, route, order.take(count), order.radius(count))


def _counts(size: int) -> Iterator[int]:
    count = 1
    while count < size:
        yield count
        count = ceil(1.08 * count)


def _refuse_if_out_of_reach(order: FarthestPoints, hypotheses: Hypotheses, route: Route, count: int) -> None:
    """On a large sample, foresee a passed budget from the rate at which r falls, and spare the wait."""
    if count < 256 or count * order.sample.size < 2e8:
        return
    earlier, now = order.radius(count // 4), order.radius(count)
    if earlier and now and now < earlier < inf:
        wanted = hypotheses.reach - hypotheses.landmark_radius(None)
        growth = min(log(4) * log(now / wanted) / log(earlier / now), log(order.sample.size / count))
        needed = count * exp(growth)
        if needed > 2 * most_landmarks(route.budget):  # an extrapolation, so only when it is far over
            require_room(route.budget, needed, "Check the reach, which is small for a shape of this size")
