"""What plugin authors need: the protocols, what they are given, and a check of their contracts.

Register a class or an object in the entry-point group `tda_embed.embedders`, `tda_embed.filtrations`
or `tda_embed.engines`, or pass it to `certify` directly.
"""

from copy import deepcopy
from typing import Any, get_args

import numpy as np

from tda_embed import datasets, options
from tda_embed.arrays import Floats
from tda_embed.core.ranks.graph import Graph
from tda_embed.embedding import Embedder, Program, solve
from tda_embed.engines import Engine, FilteredComplex, Filtration, Persistence, build_complex
from tda_embed.engines.filtrations import model_of
from tda_embed.engines.graphs import euclidean_distances
from tda_embed.errors import PluginError
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.registry import Role, available, name_of

__all__ = ["Embedder", "Engine", "FilteredComplex", "Filtration", "Graph", "Program", "available", "check"]

Plugin = str | type | Embedder | Filtration | Engine


def check(role: Role, plugin: Plugin) -> None:
    """Run a plugin on small awkward cases. Raises `PluginError` if it errs.

    An embedder must give finite coordinates, the same each time. A filtration must give the diagrams of
    its model, and an engine those of the built-in engine, over Z/2 and Z/3.

    Args:
        role: "embedder", "filtration" or "engine".
        plugin: Its name, its class or an object.

    Example:
        >>> import tda_embed as te
        >>> te.plugins.check("filtration", "rips")
    """
    options.choice("role", role, get_args(Role))
    for case, (points, radius) in _cases().items():
        try:
            if role == "embedder":
                _check_embedder(plugin, euclidean_distances(points), radius)
            else:
                _check_diagrams(
                    role, plugin, Graph.of_matrix(euclidean_distances(points), radius, points, Budget.of())
                )
        except PluginError as error:
            raise PluginError(f"{error} (on {case})") from error


def _cases() -> dict[str, tuple[Floats, float]]:
    square = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])
    return {
        "one point": (square[:1], 1.0),
        "a square, whose loop is in the top dimension": (square, 0.6),
        "radii below every distance": (square, 0.1),
        "repeated points": (np.repeat(square, 2, axis=0), 0.8),
        "a tiny square": (1e-9 * square, 1e-9),
        "a sphere": (datasets.sphere(20, "even").points, 0.8),
        "a projective plane, which depends on the field": (
            datasets.projective_plane(40, "even").points,
            0.38,
        ),
    }


def _check_embedder(plugin: Any, distances: Floats, radius: float) -> None:
    first, second = (solve(Program(distances, 2 * radius, 0.5), plugin).points for _ in range(2))
    if first.shape != second.shape or not np.allclose(first, second, atol=1e-9 * radius):
        raise PluginError(
            f"The embedder {name_of('embedder', plugin)!r} does not follow program.random_state."
        )


def _check_diagrams(role: Role, plugin: Any, graph: Graph) -> None:
    for model in [model_of(plugin)] if role == "filtration" else ["rips", "cech"]:
        ours = build_complex(graph, 3, model)
        theirs = build_complex(deepcopy(graph), 3, plugin if role == "filtration" else model)
        for field in (2, 3):
            expected = Persistence(ours, model, field, "native")
            found = Persistence(theirs, model, field, plugin if role == "engine" else "native")
            if not _agree(expected, found):
                raise PluginError(
                    f"The {role} {name_of(role, plugin)!r} gives wrong {model} diagrams over Z/{field}."
                )


def _agree(expected: Persistence, found: Persistence) -> bool:
    """Equal ranks between all radii that are clear of the bars' ends, which leaves room for float32."""
    ends = np.unique(
        np.concatenate([bars.ravel() for bars in expected.diagrams]).clip(max=expected.max_radius)
    )
    radii = ((ends[1:] + ends[:-1]) / 2)[np.diff(ends) > 1e-5 * expected.max_radius]
    return all(expected.betti(a, b) == found.betti(a, b) for a in radii for b in radii[radii >= a])
