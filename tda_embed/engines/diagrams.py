"""Persistence diagrams, in radii."""

from dataclasses import dataclass
from functools import cached_property
from math import inf

import numpy as np
from numpy.typing import ArrayLike

from tda_embed import cards, options
from tda_embed.arrays import Floats, read_only
from tda_embed.core.ranks.diagrams import Diagrams, surviving_ranks
from tda_embed.engines.adapters import Engine, quickest
from tda_embed.engines.deferred import Deferred
from tda_embed.engines.filtered import FilteredComplex
from tda_embed.engines.filtrations import Filtration, build_complex, choose_filtration, model_of
from tda_embed.engines.smaller import with_advice
from tda_embed.errors import BudgetError, InputError
from tda_embed.input import Columns, Data, admitted
from tda_embed.options import Kind
from tda_embed.runtime import registry
from tda_embed.runtime.progress import showing

# Simplices with one circumsphere enter together, but their computed radii differ in the last bits.
_CECH_ERROR = 1e-9


@dataclass(frozen=True, eq=False, repr=False)
class Persistence:
    """The diagrams of a complex over a field, computed on first use.

    Attributes:
        complex: The simplices, with the radii at which they enter.
        filtration: The name of the rule for those radii.
        field: A prime, or 0 for the reals.
        chosen_engine: None takes the quickest.
        read: What the input was, in words.
        known: The same diagrams, if a verdict has them already.
    """

    complex: FilteredComplex
    filtration: str
    field: int
    chosen_engine: str | Engine | type[Engine] | None = None
    read: str = ""
    known: Diagrams | None = None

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
        return self.complex.max_radius

    @property
    def max_degree(self) -> int:
        return self.complex.max_dimension - 1

    def betti(self, radius: float, until: float | None = None) -> tuple[int, ...]:
        """How many bars of each degree are alive at a radius.

        Args:
            radius: They are born by this radius.
            until: They are still alive at this larger one. By default it is `radius`.

        Example:
            >>> import tda_embed as te
            >>> square = te.persistence([[0, 0], [1, 0], [1, 1], [0, 1]], kind="points")
            >>> square.betti(0.6), square.betti(0.6, until=0.8)
            ((1, 1, 0), (1, 0, 0))
        """
        until = radius if until is None else until
        if not 0 <= radius <= until <= self.max_radius:
            raise InputError(f"The radii must rise from 0 to at most max_radius, {self.max_radius:g}.")
        return surviving_ranks(self._computed[1], radius, min(until, np.finfo(float).max))

    @cached_property
    def _computed(self) -> tuple[str, list[Floats]]:
        choice, filtered = self.chosen_engine, self.complex
        cech, own = filtered.rule in ("cech", "alpha"), registry.built_in_name("engine", choice) == "native"
        if self.known is not None:
            return "native", [_tidy(bars, cech) for bars in self.known.over(self.field)]
        balls = filtered.filtration.balls if isinstance(filtered.filtration, Deferred) else None
        if balls and (choice is None or own):
            name, diagrams = balls.diagrams(self.field, own_only=own)
            return name, [_tidy(bars, cech) for bars in diagrams]
        if choice is None:
            choice, filtered = quickest(filtered, self.field)
        engine = registry.resolve("engine", choice)
        with registry.blaming("engine", choice):
            diagrams = [_tidy(bars, cech) for bars in engine.diagrams(filtered, self.field)]
            if len(diagrams) != filtered.max_dimension:
                raise ValueError(f"it returned {len(diagrams)} diagrams, not {filtered.max_dimension}")
        self.complex.release()
        return registry.name_of("engine", choice), diagrams

    def _repr_html_(self) -> str:
        rows = []
        for degree, bars in enumerate(self._computed[1]):
            longest = sorted(bars.tolist(), key=lambda bar: bar[0] - bar[1])[:3]
            spans = ", ".join(f"{birth:.3g} to {death:.3g}" for birth, death in longest)
            rows.append(
                (f"Degree {degree}", f"{len(bars)} bars; the longest: {spans}" if spans else "0 bars")
            )
        return cards.as_html(self.heading, [*rows, ("Read", self.read)] if self.read else rows)

    def __repr__(self) -> str:
        bars = ", ".join(f"{len(bars)} in degree {degree}" for degree, bars in enumerate(self._computed[1]))
        source = f", of {self.read}" if self.read else ""
        return f"<{self.heading}{source}: {bars}>"

    @property
    def heading(self) -> str:
        return (
            f"Persistence of {self.filtration!r} over {field_name(self.field)} to radius {self.max_radius:g}"
        )


def field_name(field: int) -> str:
    return f"Z/{field}" if field else "R"


def _tidy(diagram: ArrayLike, cech: bool) -> Floats:
    """Sorted and without empty bars, so that all engines give the same array."""
    bars: Floats = np.array(diagram, float)
    if bars.size and (bars.ndim != 2 or bars.shape[1] != 2 or not (bars[:, 0] <= bars[:, 1]).all()):
        raise ValueError("a diagram must be an (n, 2) array of births and later deaths")
    bars = bars.reshape(-1, 2)
    bars = bars[bars[:, 0] * (1 + _CECH_ERROR if cech else 1) < bars[:, 1]]
    return read_only(bars[np.lexsort(bars.T[::-1])])


def persistence(
    data: Data,
    *,
    kind: Kind | None = None,
    columns: Columns | None = None,
    filtration: str | Filtration | type[Filtration] | None = None,
    max_radius: float = inf,
    max_degree: int = 2,
    field: int = 2,
    engine: str | Engine | type[Engine] | None = None,
    max_memory: float | str | None = None,
    progress: bool | None = None,
) -> Persistence:
    """The diagrams of the data as it is, with no landmarks, no embedding and no claim about a shape.

    A ball grows around each point. Each bar of a diagram is a piece, a loop or a void of their union, from
    the radius at which it appears to the radius at which it goes. An edge enters at half its length.

    Args:
        data: A distance matrix, a point cloud, a path, or any other source in docs/inputs.md.
        kind: "geodesic", "euclidean" or "points".
        columns: For a table of points, its coordinates, by name or by position from 0.
        filtration: "cech", "alpha", "rips" or a plugin. None means Čech for points and Rips for a matrix.
            Čech and alpha have the same diagrams, which come from whichever complex is quicker.
        max_radius: Where the balls stop growing. The cost rises steeply with it.
        max_degree: 0 counts pieces, 1 loops too, 2 voids too, and so on.
        field: A prime, or 0 for the reals.
        engine: "native", "ripser", "gudhi", "redzed" or a plugin. None takes the quickest.
        max_memory: Bytes, or text such as "2GB".
        progress: Force progress bars on or off.

    Example:
        >>> import tda_embed as te
        >>> square = te.persistence([[0, 0], [1, 0], [1, 1], [0, 1]], kind="points")
        >>> square.diagrams[1].round(3).tolist()  # one loop, until the balls meet in the middle
        [[0.5, 0.707]]
    """
    max_radius = options.length("max_radius", max_radius, infinite=True)
    max_degree, field = options.degree(max_degree), options.characteristic(field)
    with showing(progress), admitted(data, kind, None, columns, max_memory) as (sample, budget):
        filtration = choose_filtration(filtration, sample.points is not None)
        name, radius = registry.name_of("filtration", filtration), min(max_radius, sample.cutoff / 2)
        built_in = registry.built_in_name("filtration", filtration)
        whole = Deferred(sample, built_in or model_of(filtration), radius, max_degree + 1, budget)
        try:
            if built_in and (sample.in_memory or sample.points is not None):
                filtered = FilteredComplex(whole)
            else:
                filtered = build_complex(whole.graph, max_degree + 1, filtration)
            result = Persistence(filtered, name, field, engine, sample.description)
            result.betti(0)  # compute now, so that errors and progress belong to this call
        except BudgetError as error:
            raise (with_advice(error, whole, field) if built_in and engine is None else error) from None
    return result
