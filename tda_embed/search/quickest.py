"""The landmarks with which the certificate closes in the least time."""

from collections.abc import Callable
from math import ceil, exp, inf, log

from tda_embed.core.ranks.alpha import AlphaFiltration
from tda_embed.core.theorems import Theorem
from tda_embed.runtime.forecast import most_landmarks, reduction_bytes, require_landmarks
from tda_embed.runtime.progress import task
from tda_embed.search.attempt import Attempt
from tda_embed.search.landmarks import FarthestPoints
from tda_embed.search.route import Route

# A sample this small is tried whole before giving up, however poor its prospects.
_SMALL_SAMPLE, _FEW_LANDMARKS = 400, 100
# An embedding falls a little short of the ideal one, and a failed solve costs more than a few landmarks.
_HEADROOM = 0.03
_COARSE_STEP, _FINE_STEP = 1.5, 1.08  # from one count of landmarks to the next
_MORE, _LIKELY_GAIN = 1.3, 0.25  # times the landmarks, and the share of a complex's time that they may save
_SECONDS_PER_TRY, _SECONDS_PER_EMBEDDED_PAIR = 0.04, 1e-6


def quickest_landmarks(order: FarthestPoints, theorem: Theorem, route: Route) -> Attempt:
    """A passing attempt, or one that shows why the whole sample would not do.

    More landmarks lower δ + r towards δ, but add pairs, and pairs only make the check harder.
    So landmarks that fail even at the sample's own δ speak for the whole sample.
    """
    size, finest = order.sample.size, theorem.landmark_radius(None)
    if finest >= theorem.scale:
        return Attempt.on_input(order, theorem, route, min(size, _FEW_LANDMARKS))
    failures, too_few, count = 0, 0, 1

    def promising(count: int) -> Attempt | None:
        """The attempt, if it would pass with a nearly ideal embedding."""
        if theorem.landmark_radius(order.radius(count)) >= theorem.scale:
            return None
        plain = _on_input(order, theorem, route, count)
        headroom = min(_HEADROOM * 2**failures * plain.delta, (plain.delta - finest) / 3)
        return (
            plain if plain.idealised().passes_at(plain.delta + (headroom if route.embedder else 0)) else None
        )

    with task("Closing the certificate") as advance:
        while count < size:
            advance(note=f"{count} landmarks")
            if plain := promising(count):
                plain = _fewest_between(too_few, plain, promising)
                attempt, failures = plain.embedded(), failures + 1
                if attempt.failure is None:
                    return _quickest_from(order, attempt)
                count, step = len(plain.landmarks), _FINE_STEP
            else:
                attempt, step = None, _COARSE_STEP
            if attempt is None and count > _FEW_LANDMARKS:
                attempt = (plain := _on_input(order, theorem, route, count)).idealised()
            if attempt and plain and not attempt.passes_at(finest):
                if size <= _SMALL_SAMPLE:
                    break
                return attempt if attempt.embedding else plain
            if attempt and count > _FEW_LANDMARKS:
                _refuse_early(order, attempt)
            too_few, count = count, _next_count(count, step, _most(order, route))
    return Attempt.on_input(order, theorem, route, size).embedded()


def _on_input(order: FarthestPoints, theorem: Theorem, route: Route, count: int) -> Attempt:
    if not route.needs_no_pairs(order.sample):
        require_landmarks(route.budget, count, _no_fewer(theorem))
    return Attempt.on_input(order, theorem, route, count)


def _most(order: FarthestPoints, route: Route) -> int:
    """Short of the whole sample, and within the budget."""
    fewer = order.sample.size - 1
    return fewer if route.needs_no_pairs(order.sample) else min(fewer, most_landmarks(route.budget))


def _next_count(count: int, step: float, most: int) -> int:
    """No step jumps over the `most`."""
    return min(ceil(step * count), most) if count < most else count + 1


def _fewest_between(too_few: int, enough: Attempt, promising: Callable[[int], Attempt | None]) -> Attempt:
    while len(enough.landmarks) > ceil(_FINE_STEP * too_few) and len(enough.landmarks) > too_few + 1:
        middle = (too_few + len(enough.landmarks)) // 2
        if found := promising(middle):
            enough = found
        else:
            too_few = middle
    return enough


def _quickest_from(order: FarthestPoints, fewest: Attempt) -> Attempt:
    """More landmarks need smaller radii, and near the scale that can make the complex much smaller."""
    best, route, count, misses = fewest, fewest.route, len(fewest.landmarks), 0
    while route.model == "cech" and count < _most(order, route) and misses < 2:  # a forecast can be unlucky
        count = _next_count(count, _MORE, _most(order, route))
        another_try = _SECONDS_PER_TRY + (_SECONDS_PER_EMBEDDED_PAIR * count**2 if route.embedder else 0)
        if _LIKELY_GAIN * best.complex_seconds < another_try:
            break
        attempt = Attempt.on_input(order, best.theorem, route, count).embedded()
        if attempt.failure is None and attempt.complex_seconds < best.complex_seconds:
            best, misses = attempt, 0
        else:
            misses += 1
    return best


def _refuse_early(order: FarthestPoints, attempt: Attempt) -> None:
    """Foresee a passed budget, and spare the wait."""
    theorem, route, count = attempt.theorem, attempt.route, len(attempt.landmarks)
    finest = theorem.landmark_radius(None)
    earlier, now = order.radius(count // 4), order.radius(count)
    if not (count * order.sample.size > 1e8 and earlier and now and now < earlier < inf):
        return
    growth = log(4) * log(now / (theorem.scale - finest)) / log(earlier / now)
    needed = count * exp(min(growth, log(order.sample.size / count)))
    # An extrapolation, so only when far over.
    if not route.needs_no_pairs(order.sample):
        if needed > 2 * most_landmarks(route.budget):
            require_landmarks(route.budget, needed, _no_fewer(theorem))
    elif attempt.points is not None and needed > count:
        # Balls that only just cover have the fewest simplices for each landmark.
        sizes = AlphaFiltration(attempt.points, now, route.max_degree + 1, route.budget).estimated_sizes
        if (least := reduction_bytes(sizes) * needed / count) > 2 * route.budget.limit:
            route.budget.require(least, f"A complex on about {needed:.2g} landmarks", _no_fewer(theorem))


def _no_fewer(theorem: Theorem) -> str:
    return (
        f"Fewer do not close the certificate. Check the {theorem.scale_name}, which is small for this shape"
    )
