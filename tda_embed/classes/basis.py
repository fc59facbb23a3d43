"""The classes that survive from σ₁ to the end of a complex: cocycles, and cycles to pair them with."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from tda_embed import options
from tda_embed.arrays import Integers
from tda_embed.components import components
from tda_embed.core.ranks.pairing import Pairing, pairings
from tda_embed.core.ranks.reduction import reduce
from tda_embed.engines import FilteredComplex
from tda_embed.engines.graphs import as_sparse

# Indices into one layer of the complex, and their coefficients.
Terms = tuple[Integers, Integers]


class Classes:
    """A basis of the image of H*(K(σ₂)) → H*(K(σ₁)), where σ₂ is the complex's last radius.

    Each degree is worked out on first use. Cocycle j vanishes on cycle i for i < j, and not for i = j.
    """

    def __init__(self, filtered: FilteredComplex, first_radius: float, field: int) -> None:
        self.complex, self.first_radius, self.field = filtered, first_radius, field
        self._pairings: list[Pairing] = []
        self._cycles: dict[int, list[Terms]] = {}

    def cocycles(self, degree: int) -> list[Terms]:
        """Cocycles of K(σ₂)."""
        pairing = self._pairing(degree)
        if pairing.reduction is not None:
            return [pairing.reduction.combination(place) for place in self._surviving(degree)]
        members = (np.flatnonzero(self.components == root) for root in self.roots())
        return [(vertices, np.ones(len(vertices), int)) for vertices in members]

    def cycles(self, degree: int) -> list[Terms]:
        """Cycles of K(σ₁): the simplex that starts each bar, closed up by simplices that end bars."""
        if degree not in self._cycles:
            creators = self._pairing(degree).creators[self._surviving(degree)]
            singles = [(np.array([vertex]), np.array([1])) for vertex in creators]
            self._cycles[degree] = self._closed_up(degree, creators) if degree and singles else singles
        return self._cycles[degree]

    def values(self, degree: int, simplices: Integers) -> Integers:
        """The cocycles on some simplices, one row per cocycle."""
        cocycles = self.cocycles(degree)
        needed = self.complex.nbytes + 24 * len(cocycles) * len(simplices)
        self.complex.graph.budget.require(
            needed, f"Evaluating {len(cocycles):,} classes", "Use fewer landmarks"
        )
        return values_on(cocycles, simplices, np.zeros(len(self.complex.layer(degree)), np.int64))

    def roots(self) -> Integers:
        """The first vertex of each component."""
        return self._pairing(0).creators[self._surviving(0)]

    @cached_property
    def components(self) -> Integers:
        """For each vertex, the root of its component."""
        if len(self.roots()) == 1:
            return np.zeros(self.complex.graph.size, int)
        return components(as_sparse(self.complex.graph, np.ones(len(self.complex.graph.edges))))

    def homes(self, degree: int) -> Integers:
        """For each class, the root of the component that carries it."""
        creators = self._pairing(degree).creators[self._surviving(degree)]
        return np.asarray(self.components[self.complex.layer(degree).vertices[creators, 0]])

    def _pairing(self, degree: int) -> Pairing:
        degree = options.whole_number("The degree", degree, 0, self.complex.max_dimension - 1)
        done = len(self._pairings)
        if done <= degree:
            previous = self._pairings[-1] if done else None
            self._pairings += islice(pairings(self.complex, self.field, previous), degree + 1 - done)
        return self._pairings[degree]

    def _surviving(self, degree: int) -> Integers:
        """Places in the pairing, the earliest born first."""
        pairing = self._pairing(degree)
        places = np.flatnonzero((pairing.bars[:, 0] <= self.first_radius) & (pairing.killers < 0))
        return places[::-1] if degree else places

    def _closed_up(self, degree: int, creators: Integers) -> list[Terms]:
        layer, below = self.complex.layer(degree), self.complex.layer(degree - 1)
        killers = self._pairing(degree - 1).killers
        killers = np.sort(killers[killers >= 0])
        killers = killers[layer.radii[killers] <= self.first_radius]
        columns = np.concatenate([killers[np.argsort(layer.radii[killers], kind="stable")], creators])
        # The rows are numbered backwards, so that a pivot is the facet that enters last.
        rows = (len(below) - 1 - layer.facets[columns]).astype(np.int32).ravel()
        signs = np.tile(np.int32(-1) ** np.arange(degree + 1, dtype=np.int32), len(columns))
        boundaries = (np.arange(len(columns) + 1) * (degree + 1), rows, signs, -below.radii[::-1])
        reduction = reduce(boundaries, np.arange(len(columns)), self.field, self.complex.graph.budget)
        terms = map(reduction.combination, range(len(killers), len(columns)))
        return [(columns[used], coefficients) for used, coefficients in terms]


def values_on(cochains: list[Terms], simplices: Integers, zeros: Integers) -> Integers:
    """One row per cochain. `zeros` has an entry for every simplex of the layer, and is left as it was."""
    table = np.empty((len(cochains), len(simplices)), np.int64)
    for row, (support, coefficients) in zip(table, cochains, strict=True):
        zeros[support] = coefficients
        row[:] = zeros[simplices]
        zeros[support] = 0
    return table


@dataclass(frozen=True, eq=False)
class Chain:
    """A cycle or a cocycle in the input's own indices. Iterating gives (simplex, coefficient) pairs.

    Attributes:
        simplices: One rising row of input indices per simplex.
        coefficients: Residues from 1 to p − 1 or, over the reals, integers.
        labels: The simplices again by name, if the points have names.
    """

    simplices: Integers
    coefficients: Integers
    labels: list[tuple[str, ...]] | None

    @classmethod
    def of(
        cls, simplices: Integers, coefficients: Integers, field: int, labels: tuple[str, ...] | None
    ) -> "Chain":
        """Sorting a simplex's vertices changes its sign by the parity of the permutation."""
        earlier, later = np.triu_indices(simplices.shape[1], 1)
        signed = coefficients * (-1) ** (simplices[:, earlier] > simplices[:, later]).sum(axis=1)
        simplices = np.sort(simplices, axis=1)
        names = labels and [tuple(labels[index] for index in simplex) for simplex in simplices]
        return cls(simplices, signed % field if field else signed, names or None)

    def __iter__(self) -> Iterator[tuple[tuple[int, ...], Any]]:
        return zip(map(tuple, self.simplices.tolist()), self.coefficients.tolist(), strict=True)

    def __len__(self) -> int:
        return len(self.simplices)
