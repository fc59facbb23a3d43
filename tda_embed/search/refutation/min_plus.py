"""Every triple of a matrix, by a min-plus product in float32 that skips what cannot matter.

The points are put in blocks of neighbours. For two blocks A and B and any potentials α and β, a point j
gives no a in A and b in B a detour shorter than L_ab if

    min_a (D_aj − α_a) + min_b (D_bj − β_b)  ≥  max_ab (L_ab − α_a − β_b).

Zero potentials are tried first, since their minima serve every pair of blocks. Then come the mean distances
to the other block, which leave little but the points near the geodesics from A to B.
"""

from math import inf

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.runtime.compiled import kernel
from tda_embed.runtime.progress import tracked
from tda_embed.runtime.workers import in_threads
from tda_embed.search.refutation.blocks import block_order
from tda_embed.search.refutation.excess import Excess
from tda_embed.search.refutation.lanes import LANES, broadcast, greatest, less, load, repeat, store

_TILE = LANES * LANES
_BLOCKS_IN_CACHE, _BLOCKS_BEFORE_THREADS = 4, 36
# Far more than float32 can lose in the test above, as a fraction of the longest entry between the blocks.
_ROUNDING = 4e-6


def worst_triples(entries: Floats, longest: float, excess: Excess) -> list[Integers]:
    """Suspects in a symmetric matrix with this largest finite entry. The worst triple is among them."""
    unit = excess.unit(longest)
    order, scaled = block_order(entries, LANES, unit), excess.in_units_of(unit)
    count = len(order) // LANES
    tiles, minima = _aligned(count, count, _TILE), _aligned(count, len(order))
    bands = np.array_split(np.arange(count), 1 + count // 24)
    each = in_threads if count > _BLOCKS_BEFORE_THREADS else map
    list(each(lambda blocks: _fill(entries, order, 1 / unit, blocks, tiles, minima), bands))

    groups = np.array_split(np.arange(count), 1 + count // _BLOCKS_IN_CACHE)
    pairs = each(lambda blocks: _worst_pair(tiles, minima, blocks, scaled), groups)
    ends = [order[[a, b]] for a, b in tracked(pairs, "Checking triangles", len(groups)) if a >= 0]
    return [np.array([a, np.add(entries[a], entries[b], dtype=float).argmin(), b]) for a, b in ends]


def _aligned(*shape: int) -> Floats:
    """An empty array in which no vector straddles two cache lines."""
    spare = np.empty(np.prod(shape) + LANES, np.float32)
    start = -(spare.ctypes.data // spare.itemsize) % LANES
    return spare[start : start - LANES].reshape(shape)


@kernel()
def _fill(
    entries: Floats, order: Integers, scale: float, blocks: Integers, tiles: Floats, minima: Floats
) -> None:
    """`tiles[A, B]` gets the entries from A to B, row by row, and `minima[A, j]` the least from A to j."""
    count, columns = len(tiles), order.astype(np.uint32)
    source, row = np.empty(len(entries), np.float32), np.empty(len(order), np.float32)
    for block in blocks:
        least = minima[block]
        for j in range(len(least)):
            least[j] = inf
        for a in range(LANES):
            stored = entries[order[block * LANES + a]]
            for j in range(len(source)):  # in order first, which memory serves far faster
                source[j] = stored[j] * scale
            for j in range(len(row)):
                row[j] = source[columns[j]]
            for other in range(count):
                vector = load(row, other * LANES)
                store(tiles, (block * count + other) * _TILE + a * LANES, vector)
                store(least, other * LANES, min(vector, load(least, other * LANES)))


@kernel()
def _worst_pair(tiles: Floats, minima: Floats, blocks: Integers, excess: Excess) -> tuple[int, int]:
    """The worst triple's long side, among those from these blocks to no earlier one. Or else −1, −1."""
    count, worst, found = len(tiles), np.float32(excess.floor), (-1, -1)
    shrink, cutoff = np.float32(excess.shrink), np.float32(excess.cutoff)
    sides, detours = np.empty(_TILE, np.float32), np.empty(_TILE, np.float32)
    lifts, near = np.empty(2 * LANES, np.float32), np.empty(count, np.int64)
    middles = np.empty(count * LANES, np.int64)
    for second in range(blocks[0], count):
        for first in range(blocks[0], min(blocks[-1], second) + 1):
            tile = tiles[first, second]
            for place in range(_TILE):
                sides[place] = shrink * (tile[place] if tile[place] < inf else cutoff)
            longest, needed = _potentials(tiles, first, second, sides, lifts)
            kept = _near_blocks(minima, first, second, longest, worst, near)
            kept = _middles(tiles, first, second, near[:kept], lifts, needed - worst, middles)
            _shortest_detours(tiles, first, second, middles[:kept], detours)
            suspect = False
            for place in range(_TILE):  # free of branches, so that it runs on vectors
                suspect |= sides[place] - detours[place] > worst
            for place in range(_TILE if suspect else 0):
                if sides[place] - detours[place] > worst:
                    worst = sides[place] - detours[place]
                    found = first * LANES + place // LANES, second * LANES + place % LANES
    return found


@kernel()
def _potentials(tiles: Floats, first: int, second: int, sides: Floats, lifts: Floats) -> tuple[float, float]:
    """Write −α and −β to `lifts`, finite and not negative. Returns the longest side, and the test's right."""
    count, one = len(tiles), broadcast(1)
    to_second = to_first = widest = broadcast(0)
    for row in range(0, _TILE, LANES):
        to_second = to_second + min(load(tiles, (second * count + first) * _TILE + row), one)
        to_first = to_first + min(load(tiles, (first * count + second) * _TILE + row), one)
        widest = max(widest, load(sides, row))
    store(lifts, 0, to_second)
    store(lifts, LANES, to_first)
    longest = greatest(widest)
    for place in range(2 * LANES):
        lifts[place] = max(min(longest, 1) - lifts[place] / LANES, 0)
    for a in range(LANES):
        widest = max(widest, load(sides, a * LANES) + repeat(lifts, a) + load(lifts, LANES))
    return longest, greatest(widest) + _ROUNDING * longest


@kernel()
def _near_blocks(
    minima: Floats, first: int, second: int, longest: float, worst: np.float32, near: Integers
) -> int:
    """List the blocks with a point that zero potentials do not rule out. Returns how many."""
    count, kept = len(minima), 0
    for block in range(count):
        detour = load(minima, (first * count + block) * LANES) + load(
            minima, (second * count + block) * LANES
        )
        near[kept] = block
        kept += less(broadcast(worst), broadcast(longest) - detour) != 0
    return kept


@kernel()
def _middles(
    tiles: Floats,
    first: int,
    second: int,
    near: Integers,
    lifts: Floats,
    needed: np.float32,
    middles: Integers,
) -> int:
    """List the points of these blocks that the potentials do not rule out, by their offsets in `tiles`."""
    count, kept = len(tiles), 0
    for block in near:
        from_first, from_second = (first * count + block) * _TILE, (second * count + block) * _TILE
        left = right = broadcast(inf)
        for row in range(LANES):
            left = min(left, load(tiles, from_first + row * LANES) + repeat(lifts, row))
            right = min(right, load(tiles, from_second + row * LANES) + repeat(lifts, LANES + row))
        lanes = less(left + right, broadcast(needed))
        for lane in range(LANES):  # free of branches, which could not be predicted
            middles[np.uint64(kept)] = block * count * _TILE + lane * LANES
            kept += (lanes >> lane) & 1
    return kept


@kernel()
def _shortest_detours(tiles: Floats, first: int, second: int, middles: Integers, detours: Floats) -> None:
    """min_j (D_ja + D_jb), for eight a at a time, whose minima stay in registers."""
    for top in range(0, LANES, 8):
        d0 = d1 = d2 = d3 = d4 = d5 = d6 = d7 = broadcast(inf)
        for middle in middles:
            a, to_b = middle + first * _TILE + top, load(tiles, middle + second * _TILE)
            d0, d1 = min(d0, repeat(tiles, a) + to_b), min(d1, repeat(tiles, a + 1) + to_b)
            d2, d3 = min(d2, repeat(tiles, a + 2) + to_b), min(d3, repeat(tiles, a + 3) + to_b)
            d4, d5 = min(d4, repeat(tiles, a + 4) + to_b), min(d5, repeat(tiles, a + 5) + to_b)
            d6, d7 = min(d6, repeat(tiles, a + 6) + to_b), min(d7, repeat(tiles, a + 7) + to_b)
        for row, least in enumerate((d0, d1, d2, d3, d4, d5, d6, d7)):
            store(detours, (top + row) * LANES, least)
