"""Persistence diagrams, in radii, and the rank that a certificate reads from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Any

import numpy as np

from tda_embed import options
from tda_embed.arrays import Floats, read_only
from tda_embed.cohomology.engines import Engine, quickest
from tda_embed.complex import FilteredComplex, Filtration, Graph, build_complex
from tda_embed.complex.filtrations import choose_filtration
from tda_embed.errors import InputError
from tda_embed.input import Columns, Kind, admitted
from tda_embed.runtime import registry
from tda_embed.runtime.progress import showing

# Simplices with one circumsphere enter together, but their computed radii differ in the last bits.
_CECH_ERROR = 1e-12


def surviving_ranks(diagrams: Sequence[Floats], first: float, second: float) -> tuple[int, ...]:
    """The rank of H*(K(second)) → H*(K(first)) in each degree: the bars alive at both radii."""
    return tuple(int(np.count_nonzero((bars[:, 0] <= first) & (bars[:, 1] > second))) for bars in diagrams)


@dataclass(frozen=True, eq=False, repr=False)
class Persistence:
    """The diagrams of a complex over a field, computed on first use. `read` describes the input."""

    complex: FilteredComplex
    filtration: str
    field: int
    chosen_engine: str | Engine | None = None
    read: str = ""

    @property
    def diagrams(self) -> list[Floats]:
        """One (n, 2) array of births and deaths per degree. A bar alive at `max_radius` dies at `inf`."""
        # Copies, because libraries that take diagrams write to them.
        return [bars.copy() for bars in self._computed[1]]

    @property
    def engine(self) -> str:
        """The engine that computed them."""
        return self._computed[0]

    @property
    def max_radius(self) -> float:
        return self.complex.graph.max_radius

    @property
    def max_degree(self) -> int:
        return self.complex.max_dimension - 1

    def betti(self, radius: float, until: float | None = None) -> tuple[int, ...]:
        """How many bars of each degree are alive at `radius`, and still at `until` if that is given."""
        until = radius if until is None else until
        if not 0 <= radius <= until <= self.max_radius:
            raise InputError(f"The radii must rise from 0 to at most max_radius, {self.max_radius:g}.")
        return surviving_ranks(self._computed[1], radius, min(until, np.finfo(float).max))

    @cached_property
    def _computed(self) -> tuple[str, list[Floats]]:
        choice, filtered = self.chosen_engine, self.complex
        if choice is None:
            choice, filtered = quickest(filtered, self.field)
        engine = registry.resolve("engine", choice)
        with registry.blaming("engine", choice):
            diagrams = [
                _tidy(bars, filtered.rule == "cech") for bars in engine.diagrams(filtered, self.field)
            ]
            if len(diagrams) != filtered.max_dimension:
                raise ValueError(f"it returned {len(diagrams)} diagrams, not {filtered.max_dimension}")
        self.complex.release()
        return registry.name_of("engine", choice), diagrams

    def _repr_html_(self) -> str:
        from tda_embed.presentation.html import persistence_card

        return persistence_card(self)

    def __repr__(self) -> str:
        bars = ", ".join(f"{len(bars)} in degree {degree}" for degree, bars in enumerate(self._computed[1]))
        return f"<{self.heading}{f', of {self.read}' * bool(self.read)}: {bars}>"

    @property
    def heading(self) -> str:
        return (
            f"Persistence of {self.filtration!r} over {field_name(self.field)} to radius {self.max_radius:g}"
        )


def field_name(field: int) -> str:
    return f"Z/{field}" if field else "R"


def _tidy(diagram: Any, cech: bool) -> Floats:
    """Sorted and without empty bars, so that all engines give the same array."""
    bars: Floats = np.array(diagram, float)
    if bars.size and (bars.ndim != 2 or bars.shape[1] != 2 or not (bars[:, 0] <= bars[:, 1]).all()):
        raise ValueError("a diagram must be an (n, 2) array of births and later deaths")
    bars = bars.reshape(-1, 2)
    bars = bars[bars[:, 0] * (1 + cech * _CECH_ERROR) < bars[:, 1]]
    return read_only(bars[np.lexsort(bars.T[::-1])])


def persistence(
    data: Any,
    *,
    kind: Kind | None = None,
    columns: Columns | None = None,
    filtration: str | Filtration | None = None,
    max_radius: float = inf,
    max_degree: int = 2,
    field: int = 2,
    engine: str | Engine | None = None,
    max_memory: float | str | None = None,
    progress: bool | None = None,
) -> Persistence:
    """The diagrams of the data as it is, with no landmarks, no embedding and no claim about a shape.

    The filtration is Čech for points and Rips for a matrix, unless given. An edge enters at half its length.
    """
    max_radius = options.length("max_radius", max_radius, infinite=True)
    max_degree, field = options.degree(max_degree), options.characteristic(field)
    with showing(progress), admitted(data, kind, None, columns, max_memory) as (sample, budget):
        filtration = choose_filtration(filtration, sample.points is not None)
        graph = Graph.of_sample(sample, min(max_radius, sample.cutoff / 2), budget)
        name = registry.name_of("filtration", filtration)
        result = Persistence(
            build_complex(graph, max_degree + 1, filtration), name, field, engine, sample.description
        )
        result.betti(0)  # compute now, so that errors and progress belong to this call
    return result
