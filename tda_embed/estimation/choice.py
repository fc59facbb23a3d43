"""From the readings of all views to one answer, or to a doubt.

Each view can miss a feature, and seldom makes one up. So the answer is the reading with the most features,
as long as no other view has evidence of one that it lacks.
"""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from tda_embed.arrays import Booleans
from tda_embed.estimation.reading import FEWEST_POINTS_TO_JUDGE_A_NECK, SUGGESTIVE, Reading
from tda_embed.estimation.result import Candidate

_MOST_CANDIDATES = 4
_MUCH_WIDER = 1.4
_LINKS_OF_CLEARANCE, _NEARLY_ALL = 1.5, 0.9
_LEAST_SHARE_ON_CHAIN = 0.25  # links to the fifth neighbour take four points at a step, at the most


def chosen(readings: Sequence[Reading], has_clutter: bool) -> tuple[Reading, str | None]:
    """The first reading is the spacing view's. The second value says what speaks against the choice."""
    spacing, walks = readings[0], [each for each in readings if each.view.name in ("walk", "dense")]
    for reading in readings:
        if _is_one_chain(reading) and spacing.betti[0] == 1 and not any(spacing.betti[2:]):
            if spacing.betti[1] < 2 or _never_touches_itself(reading, spacing):
                return reading, None
            return reading, "The points form one chain, which may or may not cross itself"
    counted = [spacing, *(_with_true_pieces(walk, spacing) for walk in walks)]
    # Clutter would join all pieces. Thin points that are a piece of their own belong to the shape.
    if has_clutter and spacing.betti[0] == 1 and len(counted) == 3 and not _agree(*counted[:2]):
        # Clutter beside something dense makes holes that the null does not foresee. So one view decides: the
        # dense one, unless thinning has cost it the top degree of the shape.
        walk, dense = counted[1:]
        cut = top_degree(walk) > top_degree(dense) and _is_cut_by_thinning(dense, [walk])
        cut &= bool(np.greater_equal(walk.betti[1:], dense.betti[1:]).all())
        best = reduce(Reading.confirmed_by, counted, walk if cut else dense)
        return best, next(_doubts(best, [best] if any(best.betti[1:]) else [walk, best], walks), None)
    whole = [each for each in counted if not _is_cut_by_thinning(each, counted)]
    pooled = [reduce(Reading.confirmed_by, whole, each) for each in whole]
    best = max(pooled, key=lambda each: (sum(each.betti), each.betti[0], not each.is_crowded))
    return best, next(_doubts(best, whole, walks), None)


def clearest(best: Reading, readings: Sequence[Reading]) -> Candidate:
    """The answer, from another view if its holes are much wider there. Noise that fills them bends angles."""
    if not any(best.betti[1:]) or best.view.name == "chain":
        return best.candidate
    others = (each for each in readings if each.view is not best.view and each.view.name != "chain")
    alike = [each.candidate for each in others if each.betti == each.candidate.betti == best.betti]
    widest = max([best.candidate, *alike], key=lambda each: each.radii[1])
    return widest if widest.radii[1] > _MUCH_WIDER * best.candidate.radii[1] else best.candidate


def candidates(best: Reading, readings: Sequence[Reading]) -> tuple[Candidate, ...]:
    """What each view accepts, and then that with its next strongest bar."""
    found = [best.candidate, *(each.candidate for each in readings if sum(each.betti) > 1)]
    runners_up = [
        (each, each.ranked(others)[0])
        for each in readings
        if (others := ~each.accepted & (each.p_values < 1) & (~each.late | each.coarser)).any()
    ]
    for reading, bar in sorted(runners_up, key=lambda pair: pair[0].p_values[pair[1]]):
        kept = reading.accepted & (reading.bars.deaths > reading.bars.births[bar])
        kept[bar] = True
        found.append(reading.keeping(kept))
    distinct: dict[tuple[int, ...], Candidate] = {}
    for candidate in found:
        distinct.setdefault(candidate.betti, candidate)
    return tuple(distinct.values())[:_MOST_CANDIDATES]


def _is_one_chain(reading: Reading) -> bool:
    if reading.view.name != "chain" or reading.betti[1] != 1 or reading.doubtful.any() or reading.is_crowded:
        return False
    return bool(reading.view.scores(reading.bars).max() >= _LEAST_SHARE_ON_CHAIN * reading.view.size)


def _never_touches_itself(chain: Reading, spacing: Reading) -> bool:
    """The spacing view takes it for a crossing where far sides of a chain come within a few links."""
    loops = spacing.accepted & (spacing.bars.degrees == 1)
    half_link = chain.bars.births[chain.accepted].max()
    is_clear = np.sort(spacing.bars.births[loops])[1] > _LINKS_OF_CLEARANCE * half_link
    return bool(is_clear and chain.view.scores(chain.bars).max() >= _NEARLY_ALL * chain.view.size)


def top_degree(reading: Reading) -> int:
    return int(np.flatnonzero(reading.betti)[-1])


def _agree(spacing: Reading, walk: Reading) -> bool:
    return spacing.betti == walk.betti and not (spacing.doubtful.any() or walk.doubtful.any())


def _with_true_pieces(walk: Reading, spacing: Reading) -> Reading:
    """A walk also stalls between two peaks of density. Those count as pieces only if each has a hole."""
    return walk.with_pieces(walk.betti[0] if walk.every_piece_has_a_hole else spacing.betti[0])


def _is_cut_by_thinning(reading: Reading, others: Sequence[Reading]) -> bool:
    """Whether setting the thin parts aside has opened a hole that another view sees closed."""
    alike = [other for other in others if other.betti[0] >= reading.betti[0]]
    return reading.view.name == "dense" and any(np.less(reading.betti, other.betti).any() for other in alike)


def _doubts(best: Reading, readings: Sequence[Reading], walks: Sequence[Reading]) -> Iterator[str]:
    is_plain = readings[0].view.is_metric and readings[0].betti == best.betti and any(best.betti[1:])
    for reading in readings:
        if (unmatched := _beyond(reading, reading.accepted, best)).any():
            yield f"One view of the data shows a {_name(reading, unmatched)} that the others do not"
        unmatched = reading.doubtful & _beyond(reading, reading.accepted | reading.doubtful, best)
        # Where the finest view shows the whole answer, a mere hint in a coarser one adds nothing.
        if unmatched.any() and (reading is readings[0] or not is_plain):
            yield f"A {_name(reading, unmatched)} may belong to the shape or to its sampling"
        if (rivals := _open_rivals(reading, best, walks)).any():
            yield f"A {_name(reading, rivals)} closes up only across a narrow gap, which may be real"
        bridged = reading.coarser & np.greater(best.betti, reading.betti)[reading.bars.degrees]
        if reading.view.is_metric and bridged.any():
            yield f"A {_name(reading, bridged)} closes up only across a gap that the finest view sees"
    if (necks := _possible_necks(best, walks)).any():
        yield f"A {_name(best, necks)} may be only a neck of another loop, where the sample is sparse"
    if best.is_crowded:
        yield "The gaps in the sample are nearly as large as its features"
    for walk in walks:
        if sum(best.betti) == 1 < walk.betti[0]:
            yield "The data has separate peaks of density, which may be one piece or several"


def _possible_necks(best: Reading, walks: Sequence[Reading]) -> Booleans:
    """Rather late loops beside another, where no walk can say whether they are real."""
    loops = best.accepted & (best.bars.degrees == 1)
    unconfirmed = loops.sum() > max([1, *(sum(walk.betti[1:2]) for walk in walks)])
    return np.asarray(loops & (best.timeliness < SUGGESTIVE) & ~best.late & unconfirmed)


def _open_rivals(reading: Reading, best: Reading, walks: Sequence[Reading]) -> Booleans:
    """A walk is the better judge of a neck, given enough points. But a stray can lead it across a hole."""
    none_yet = np.equal(best.betti, 0)[reading.bars.degrees]
    rivals = reading.rivals & _beyond(reading, reading.accepted | reading.rivals, best)
    if reading.view.is_metric:
        rivals &= all(walk.view.size < FEWEST_POINTS_TO_JUDGE_A_NECK for walk in walks)
    else:
        rivals = reading.coarser & none_yet & (rivals | (sum(best.betti) == 1))
    return np.asarray(rivals | (reading.nearly_closed & none_yet))


def _beyond(reading: Reading, some: Booleans, best: Reading) -> Booleans:
    """Those of the bars in whose degree there are more of them than the best reading has.

    A view that runs two pieces together makes loops of the links between them, and those do not count.
    """
    more = np.greater(reading.counts(some), best.betti)
    more[1:2] &= reading.betti[0] >= best.betti[0]
    return np.asarray(some & more[reading.bars.degrees])


def _name(reading: Reading, some: Booleans) -> str:
    some = some & (np.arange(len(some)) > 0)  # the first component is no feature
    return str(reading.feature(reading.ranked(some)[0]))
