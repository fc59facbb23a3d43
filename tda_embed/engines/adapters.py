"""The protocol for persistence engines, and the built-in ones. Each converts its library's units to radii."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from math import comb
from typing import Protocol, TypeVar

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.core.ranks.graph import Graph
from tda_embed.core.ranks.pairing import Diagrams
from tda_embed.engines.filtered import TREE_BYTES, FilteredComplex
from tda_embed.engines.graphs import as_sparse, before_coning
from tda_embed.errors import InputError
from tda_embed.runtime.forecast import SMALLER_COMPLEX
from tda_embed.runtime.processes import WORKER_BYTES, in_worker

Result = TypeVar("Result")

# Up to here listing every simplex is quicker than a library that does without.
_FEW_SIMPLICES = 3000
# A library call that may last longer than this runs in a worker, so that Ctrl-C can stop it.
_LONG_SECONDS = 1.5
# Bytes per edge for the collapse, per stored simplex, and per top simplex in the worst case seen: a circle.
_COLLAPSE_BYTES, _STORED_BYTES, _FILL_BYTES = 150, 170, 10


class Engine(Protocol):
    """Computes one (n, 2) array of radii for each degree below `filtered.max_dimension`."""

    def diagrams(self, filtered: FilteredComplex, field: int) -> list[Floats]: ...


class Native:
    """Our own reduction: any filtration, any prime, and the reals."""

    def obstacle(self, filtered: FilteredComplex, field: int) -> str | None:
        return None

    def diagrams(self, filtered: FilteredComplex, field: int) -> list[Floats]:
        return Diagrams(filtered.filtration).over(field)


class Ripser:
    """ripser.py: Rips only, primes up to 251."""

    def obstacle(self, filtered: FilteredComplex, field: int) -> str | None:
        if filtered.rule != "rips" or not 0 < field <= 251:
            return "it computes Rips persistence over primes up to 251"
        if comb(filtered.graph.size, min(filtered.max_dimension + 1, filtered.graph.size // 2)) >= 2**55:
            return "its simplex indices would overflow"
        return None

    def diagrams(self, filtered: FilteredComplex, field: int) -> list[Floats]:
        _refuse("ripser", self.obstacle(filtered, field))
        return _run_implicit("ripser", _run_ripser, filtered, field)


class Gudhi:
    """GUDHI: any filtration, primes up to 46,337."""

    def obstacle(self, filtered: FilteredComplex, field: int) -> str | None:
        if find_spec("gudhi") is None:
            return "it is not installed"
        return None if 0 < field <= 46_337 else "it computes over primes up to 46,337"

    def diagrams(self, filtered: FilteredComplex, field: int) -> list[Floats]:
        _refuse("gudhi", self.obstacle(filtered, field))
        # Past ripser's limits, GUDHI's Rips class would fill a simplex tree outside our budget.
        if Ripser().obstacle(filtered, 2) is None:
            return _run_implicit("GUDHI", _run_gudhi_rips, filtered, field)
        size = sum(filtered.estimated_sizes)
        return _run(
            "GUDHI", partial(_run_gudhi_tree, filtered, field), filtered, TREE_BYTES * size, size > 1.5e6
        )


def quickest(filtered: FilteredComplex, field: int) -> tuple[str, FilteredComplex]:
    """The best built-in engine, and a complex with the same diagrams for it to work on."""
    if (
        filtered.rule != "rips"
        or filtered.max_dimension < 2
        or sum(filtered.estimated_sizes) < _FEW_SIMPLICES
    ):
        return "native", filtered
    if (graph := before_coning(filtered.graph)) is not filtered.graph:
        filtered = FilteredComplex.of(graph, filtered.max_dimension, "rips")
    if filtered.max_dimension > 2 and find_spec("gudhi"):
        _require(filtered, _stored_bytes(filtered))  # a collapse may remove nothing, and take long to show it
        needed, long = _COLLAPSE_BYTES * len(filtered.graph.edges), filtered.estimated_sizes[2] > 1e7
        graph = _run("GUDHI's edge collapse", partial(_collapse, filtered.graph), filtered, needed, long)
        filtered = FilteredComplex.of(graph, filtered.max_dimension, "rips")
    if sum(filtered.estimated_sizes) < _FEW_SIMPLICES or Ripser().obstacle(filtered, 2):
        return "native", filtered
    return other_than("native", filtered, field), filtered


def other_than(engine: str, filtered: FilteredComplex, field: int) -> str:
    """A built-in engine that can do the job: another than the given one, if there is any."""
    engines: dict[str, Gudhi | Ripser | Native] = {"gudhi": Gudhi(), "ripser": Ripser(), "native": Native()}
    able = [name for name, each in engines.items() if each.obstacle(filtered, field) is None]
    return next((name for name in able if name != engine), able[0])


def _refuse(name: str, obstacle: str | None) -> None:
    if obstacle:
        raise InputError(f"The engine {name!r} cannot do this: {obstacle}. Use engine='native'.")


def _stored_bytes(filtered: FilteredComplex) -> float:
    """These engines store no simplices of the top dimension."""
    return _STORED_BYTES * sum(filtered.estimated_sizes[:2]) + 110 * sum(filtered.estimated_sizes[2:-1])


def _require(filtered: FilteredComplex, needed: float) -> None:
    work = f"A complex of about {sum(filtered.estimated_sizes):.2g} simplices"
    filtered.graph.budget.require(needed, work, SMALLER_COMPLEX)


def _run_implicit(
    library: str, run: Callable[[FilteredComplex, int], list[Floats]], filtered: FilteredComplex, field: int
) -> list[Floats]:
    sizes = filtered.estimated_sizes
    long = 5e-7 * sizes[-2] + 2e-9 * sizes[-1] > _LONG_SECONDS
    call, fill = partial(run, filtered, field), _FILL_BYTES * sizes[-1]
    return _run(library, call, filtered, _stored_bytes(filtered), long, fill)


def _run(
    library: str,
    call: Callable[[], Result],
    filtered: FilteredComplex,
    needed: float,
    long: bool,
    fill: float = 0,
) -> Result:
    """In a worker if it will be `long`, or if its reduction could `fill` in past the budget."""
    _require(filtered, needed)
    budget = filtered.graph.budget.less(3 * filtered.nbytes)  # the graph, and its copies on the way
    has_room = WORKER_BYTES + needed <= budget.limit
    if needed + fill <= filtered.graph.budget.limit and not (long and has_room):
        return call()
    _require(filtered, min(needed + fill, WORKER_BYTES + needed + 3 * filtered.nbytes))
    return in_worker(f"Running {library}", budget, SMALLER_COMPLEX, call)


def _collapse(graph: Graph) -> Graph:
    from gudhi.flag_filtration.edge_collapse import reduce_graph

    kept = reduce_graph(as_sparse(graph, graph.lengths))
    edges = np.sort(np.column_stack([kept.row, kept.col]), axis=1).astype(np.int32)
    order = np.lexsort(edges.T[::-1])
    return replace(graph, edges=edges[order], lengths=kept.data[order])


def _run_ripser(filtered: FilteredComplex, field: int) -> list[Floats]:
    from ripser import ripser

    # ripser rounds to float32, so it gets consecutive float32 numbers in place of the lengths.
    lengths, ranks = np.unique(np.append(filtered.graph.lengths, 0), return_inverse=True)
    codes = (
        np.append(0, np.arange(1, len(lengths)) + np.float32(1).view(np.int32))
        .astype(np.int32)
        .view(np.float32)
    )
    matrix = as_sparse(filtered.graph, codes[ranks[:-1]])
    found = ripser(matrix, maxdim=filtered.max_dimension - 1, coeff=field, distance_matrix=True)["dgms"]
    radii = np.append(lengths / 2, np.inf)
    return [radii[np.searchsorted(codes, diagram.astype(np.float32))] for diagram in found]


def _run_gudhi_rips(filtered: FilteredComplex, field: int) -> list[Floats]:
    from gudhi.sklearn import RipsPersistence

    degrees = list(range(filtered.max_dimension))
    engine = RipsPersistence(
        degrees, input_type="distance coo_matrix", num_collapses=0, homology_coeff_field=field
    )
    return list(engine.fit_transform([as_sparse(filtered.graph, filtered.graph.lengths / 2)])[0])


def _run_gudhi_tree(filtered: FilteredComplex, field: int) -> list[Floats]:
    tree = filtered.to_simplex_tree()
    # GUDHI leaves out the tree's top degree, which is right only if the tree was cut off there.
    tree.compute_persistence(field, persistence_dim_max=tree.dimension() < filtered.max_dimension)
    return [tree.persistence_intervals_in_dimension(degree) for degree in range(filtered.max_dimension)]
