"""Column reduction over Z/p or, for p = 0, over the rationals in exact integer arithmetic.

This one routine gives diagrams, cocycles, cycles and ranks. As in Ripser, only the combinations are
stored, and a reduced column is rebuilt from them when it is needed.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from heapq import heappop, heappush
from math import gcd, inf
from typing import Any

import numpy as np

from tda_embed.arrays import Floats, Integers
from tda_embed.errors import BudgetError
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.compiled import inlined, kernel
from tda_embed.runtime.forecast import FILLED_IN
from tda_embed.runtime.workers import supervised

_BYTES_PER_TERM = 40  # of a combination or of the heap, while their arrays grow
LARGEST_COEFFICIENT = 2**31 - 1  # so that a product and a sum fit in 64 bits

# A matrix by columns: their starts, the entries' rows and values, and a key for each row.
# A column's pivot is its row of least (key, index).
SparseColumns = tuple[Integers, Integers, Integers, Floats]


@dataclass(frozen=True, eq=False)
class Reduction:
    """For each column in the order given: its pivot (−1 if it vanished) and the combination behind it."""

    order: Integers
    pivots: Integers
    _starts: Integers
    _terms: Integers

    def combination(self, place: int) -> tuple[Integers, Integers]:
        """The columns and coefficients whose sum is the reduced column at this place of the order."""
        terms = self._terms[self._starts[place] : self._starts[place + 1]]
        return terms[:, 0].astype(np.int64), terms[:, 1].astype(np.int64)


def reduce(matrix: SparseColumns, order: Integers, field: int, budget: Budget) -> Reduction:
    """Clear each column's pivot with earlier columns, until the pivot is new or the column is zero."""
    (starts, rows, values, keys), order = matrix, np.ascontiguousarray(order, np.int64)

    def run(routine: Callable[..., Any], values: Integers, largest: float, long: bool) -> Reduction:
        limits = (largest, float(budget.effort), budget.limit / _BYTES_PER_TERM)
        arguments = ((starts, rows, values, keys), order, field, limits)
        try:
            return Reduction(order, *supervised("Reducing", len(order), routine, *arguments, long=long))
        except MemoryError:
            raise BudgetError(FILLED_IN) from None

    if values.dtype != object:
        with suppress(OverflowError):
            return run(_compiled_reduce, values, float(LARGEST_COEFFICIENT), len(rows) > 50_000)
    # A coefficient outgrew 31 bits, which is rare. The routine then runs uncompiled, on Python's integers.
    return run(_reduce, values.astype(object), inf, long=False)


@inlined
def _normal(value: int, field: int, largest: float) -> int:
    if field == 2:
        return value & 1
    if field:
        return value % field
    if abs(value) > largest:
        raise OverflowError
    return value


@inlined
def _cancelling(mine: int, other: int, field: int) -> tuple[int, int]:
    """(s, f) with s·mine + f·other = 0 and s ≠ 0. Over Z/p, s = 1."""
    if field == 0:
        divisor = gcd(mine, other) * (1 if other > 0 else -1)
        return other // divisor, -mine // divisor
    inverse, following, remainder, next_remainder = 0, 1, field, other
    while next_remainder:  # the extended Euclidean algorithm
        quotient = remainder // next_remainder
        inverse, following = following, inverse - quotient * following
        remainder, next_remainder = next_remainder, remainder - quotient * next_remainder
    return 1, -mine * inverse % field


def _reduce(
    matrix: SparseColumns, order: Integers, field: int, limits: tuple[float, float, float], control: Integers
) -> tuple[Integers, Integers, Integers]:
    (starts, rows, values, keys), (largest, most_additions, most_terms) = matrix, limits
    pivots, leading = np.empty(len(order), np.int64), np.empty(len(order), values.dtype)
    owners = np.zeros(len(keys), np.int32)  # 1 + the place of the column with this pivot
    term_starts, terms = np.zeros(len(order) + 1, np.int64), np.empty((2 * len(order), 2), values.dtype)
    # The working column and its combination are dense, each with a list of the places in use.
    working, queued, heap = np.zeros(len(keys), values.dtype), np.zeros(len(keys), np.bool_), [(0.0, 0)]
    combination, listed, members = np.zeros(len(starts), values.dtype), np.zeros(len(starts), np.bool_), [0]
    heap.clear()
    members.clear()
    additions = 0
    for place in range(len(order)):
        column, used, pivot, lead = order[place], term_starts[place], -1, 0
        control[0] = place
        for entry in range(starts[column], starts[column + 1]):  # rows rise, so ties go to the least
            if pivot < 0 or keys[rows[entry]] < keys[pivot]:
                pivot, lead = rows[entry], _normal(values[entry], field, largest)
        terms[used, 0], terms[used, 1] = int(column), 1
        term_starts[place + 1] = used + 1
        if pivot >= 0 and owners[pivot]:  # add earlier columns, as their stored terms, until it is free
            source, factor = place, 1
            while not control[1]:
                additions += term_starts[source + 1] - term_starts[source]
                if additions > most_additions or used + len(heap) > most_terms:
                    raise MemoryError
                for term in range(term_starts[source], term_starts[source + 1]):
                    other, weight = terms[term, 0], _normal(factor * terms[term, 1], field, largest)
                    combination[other] = _normal(combination[other] + weight, field, largest)
                    if not listed[other]:
                        listed[other] = True
                        members.append(other)
                    for entry in range(starts[other], starts[other + 1]):
                        row = np.int64(rows[entry])
                        working[row] = _normal(working[row] + weight * values[entry], field, largest)
                        if not queued[row]:
                            queued[row] = True
                            heappush(heap, (keys[row], row))  # type: ignore[misc]
                while heap and working[heap[0][1]] == 0:
                    queued[heappop(heap)[1]] = False
                pivot = heap[0][1] if heap else -1
                if pivot < 0 or not owners[pivot]:
                    break
                source = owners[pivot] - 1
                scale, factor = _cancelling(working[pivot], leading[source], field)
                if scale != 1:
                    for _, waiting in heap:
                        working[waiting] = _normal(scale * working[waiting], field, largest)
                    for member in members:
                        combination[member] = _normal(scale * combination[member], field, largest)
            if control[1]:
                break
            # Store the combination, in lowest terms over the rationals, and clear the dense arrays.
            if used + len(members) + len(order) - place > len(terms):
                grown = np.empty((2 * len(terms) + len(members), 2), values.dtype)
                for term in range(used):
                    grown[term, 0], grown[term, 1] = terms[term, 0], terms[term, 1]
                terms = grown
            divisor = 1 if field else 0
            for member in members:
                divisor = divisor if divisor == 1 else gcd(divisor, combination[member])
            lead = working[pivot] // divisor if pivot >= 0 else 0
            for member in members:
                if combination[member]:
                    terms[used, 0], terms[used, 1] = member, combination[member] // divisor
                    used += 1
                combination[member], listed[member] = 0, False
            for _, waiting in heap:
                working[waiting], queued[waiting] = 0, False
            heap.clear()
            members.clear()
            term_starts[place + 1] = used
        pivots[place], leading[place] = pivot, lead
        if pivot >= 0:
            owners[pivot] = place + 1
    return pivots, term_starts, terms


_compiled_reduce = kernel()(_reduce)
