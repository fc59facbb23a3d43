"""The protocol for persistence engines, and the built-in ones. Each converts its library's units to radii."""

from collections.abc import Container
from dataclasses import replace
from functools import partial
from typing import Protocol

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.core import Verdict
from tda_embed.core.ranks.diagrams import by_reduction, by_ripser, ripser_obstacle
from tda_embed.core.ranks.graph import Graph
from tda_embed.engines.filtered import FilteredComplex
from tda_embed.engines.graphs import as_sparse, before_coning
from tda_embed.engines.redzed import Redzed
from tda_embed.engines.trees import TREE_BYTES, gudhi_obstacle, tree_diagrams
from tda_embed.errors import InputError
from tda_embed.runtime import libraries
from tda_embed.runtime.forecast import SMALLER_COMPLEX, described, implicit_bytes

# With fewer simplices, listing them all is quicker than collapsing edges first.
_TOO_FEW_TO_COLLAPSE = 3000
# With fewer, a library would gain under a millisecond, and importing it takes most of a second.
_TOO_FEW_FOR_A_LIBRARY = 20_000
_COLLAPSE_BYTES = 150  # per edge
# With more triangles to collapse, or more simplices in its tree, GUDHI takes seconds.
_LONG_COLLAPSE, _LONG_TREE = 1e7, 1.5e6


class Engine(Protocol):
    """Computes one (n, 2) array of radii for each degree below `filtered.max_dimension`."""

    def diagrams(self, filtered: FilteredComplex, field: int) -> list[Floats]: ...


class Native:
    """Our own reduction: any filtration, any prime, and the reals."""

    def obstacle(self, filtered: FilteredComplex, field: int) -> str | None:
        return None

    def diagrams(self, filtered: FilteredComplex, field: int) -> list[Floats]:
        return by_reduction(filtered.filtration, field)


class Ripser:
    """ripser.py: Rips only, primes up to 251."""

    def obstacle(self, filtered: FilteredComplex, field: int) -> str | None:
        return ripser_obstacle(filtered.filtration, field)

    def diagrams(self, filtered: FilteredComplex, field: int) -> list[Floats]:
        _refuse("ripser", self.obstacle(filtered, field))
        return by_ripser(filtered.filtration, field)


class Gudhi:
    """GUDHI: any filtration, primes up to 46,337."""

    def obstacle(self, filtered: FilteredComplex, field: int) -> str | None:
        return gudhi_obstacle(field)

    def diagrams(self, filtered: FilteredComplex, field: int) -> list[Floats]:
        _refuse("gudhi", self.obstacle(filtered, field))
        sizes, budget = filtered.estimated_sizes, filtered.graph.budget
        # Past ripser's limits, GUDHI's Rips class would fill a simplex tree outside our budget.
        if Ripser().obstacle(filtered, 2) is None:
            return libraries.run_implicit("GUDHI", partial(_run_gudhi_rips, filtered, field), sizes, budget)
        call, size = partial(_run_gudhi_tree, filtered, field), sum(sizes)
        return libraries.run("GUDHI", call, sizes, budget, TREE_BYTES * size, size > _LONG_TREE)


def quickest(filtered: FilteredComplex, field: int) -> tuple[str, FilteredComplex]:
    """The best built-in engine, and a complex with the same diagrams for it to work on."""
    top = filtered.max_dimension
    if Redzed().is_quickest(filtered, field, collapsed=False):
        return "redzed", filtered
    if filtered.rule != "rips" or top < 2 or sum(filtered.estimated_sizes) < _TOO_FEW_TO_COLLAPSE:
        return "native", filtered
    if (graph := before_coning(filtered.graph)) is not filtered.graph:
        filtered = FilteredComplex.of(graph, top, "rips")
    if top > 2 and not gudhi_obstacle(2):
        sizes, budget = filtered.estimated_sizes, graph.budget
        # A collapse may remove nothing, and take long to show it.
        budget.require(implicit_bytes(sizes), described(sizes), SMALLER_COMPLEX)
        call, needed = partial(_collapse, graph), _COLLAPSE_BYTES * len(graph.edges)
        graph = libraries.run("GUDHI's edge collapse", call, sizes, budget, needed, sizes[2] > _LONG_COLLAPSE)
        filtered = FilteredComplex.of(graph, top, "rips")
    if sum(filtered.estimated_sizes) < _TOO_FEW_FOR_A_LIBRARY or Ripser().obstacle(filtered, 2):
        return "native", filtered
    if Redzed().is_quickest(filtered, field, collapsed=True):
        return "redzed", filtered
    return other_than((), filtered, field) or "native", filtered


def other_than(used: Container[str], filtered: FilteredComplex, field: int) -> str | None:
    """The quickest library that can do the job and has not been used."""
    outside: dict[str, Gudhi | Ripser] = {"gudhi": Gudhi(), "ripser": Ripser()}
    able = (name for name, each in outside.items() if each.obstacle(filtered, field) is None)
    return next((name for name in able if name not in used), None)


def engine_of(verdict: Verdict) -> str:
    """The one that the core took its ranks from."""
    return "ripser" if verdict.diagrams and verdict.diagrams.needs_ripser(verdict.claim.field) else "native"


def _refuse(name: str, obstacle: str | None) -> None:
    if obstacle:
        raise InputError(f"The engine {name!r} cannot do this: {obstacle}. Use engine='native'.")


def _collapse(graph: Graph) -> Graph:
    from gudhi.flag_filtration.edge_collapse import reduce_graph

    kept = reduce_graph(as_sparse(graph, graph.lengths))
    edges = np.sort(np.column_stack([kept.row, kept.col]), axis=1).astype(np.int32)
    order = np.lexsort(edges.T[::-1])
    return replace(graph, edges=edges[order], lengths=kept.data[order])


def _run_gudhi_rips(filtered: FilteredComplex, field: int) -> list[Floats]:
    from gudhi.sklearn import RipsPersistence

    degrees = list(range(filtered.max_dimension))
    engine = RipsPersistence(
        degrees, input_type="distance coo_matrix", num_collapses=0, homology_coeff_field=field
    )
    return list(engine.fit_transform([as_sparse(filtered.graph, filtered.graph.lengths / 2)])[0])


def _run_gudhi_tree(filtered: FilteredComplex, field: int) -> list[Floats]:
    return tree_diagrams(filtered.to_simplex_tree(), filtered.max_dimension, field)
