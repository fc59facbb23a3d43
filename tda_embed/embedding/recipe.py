"""`embed`: from data and options to a program, and on to its solution."""

from dataclasses import replace
from typing import Literal

import numpy as np

from tda_embed.arrays import largest_finite
from tda_embed.embedding.defaults import choose_c2, choose_epsilon
from tda_embed.embedding.program import EmbedderChoice, Program
from tda_embed.embedding.result import Embedding
from tda_embed.embedding.solving import require_memory, solve
from tda_embed.errors import InputError
from tda_embed.input import Columns, Data, admitted
from tda_embed.options import Kind, positive, whole_number
from tda_embed.runtime.progress import showing

BYTES_PER_COORDINATE = 24  # three float64 copies, while the components are put together and measured


def embed(
    D: Data,
    epsilon: float | None = None,
    c2: float | None = None,
    n_components: int | Literal["smallest"] | None = None,
    solver: str = "lowrank",
    *,
    reach: float | None = None,
    distortion: float | None = None,
    embedder: EmbedderChoice = "sdp",
    tol: float | None = None,
    kind: Kind | None = None,
    columns: Columns | None = None,
    max_memory: float | str | None = None,
    random_state: int = 0,
    progress: bool | None = None,
) -> Embedding:
    """Find coordinates for points of which only the distances are known.

    Distances measured along a curved shape cannot all become straight lines, but the short ones nearly can.
    So `embed` keeps the near pairs, those with d < ε, as close to their lengths as possible, and asks only
    that no pair come closer than C₂·d. The distortion t is the worst relative error in a near pair's squared
    length: at t = 0.02, every near pair is right to about 1%. The result also has a lower bound on t, which
    shows how much better any coordinates could be.

    Args:
        D: The distances, in any form that `certify` takes.
        epsilon: Pairs with d < ε are near. A larger ε holds the shape more firmly, and distorts a curved one
            more. By default it comes from the reach, or else from the spacing of the points.
        c2: No pair comes closer than C₂·d. At most 1. By default it comes from the reach, or else is 0.5.
        n_components: The dimension, or "smallest" for the least one found to meet `distortion`. By default
            the solver uses as many dimensions as help.
        solver: "lowrank", or "cvxpy" for the much slower reference.
        reach: The reach of the shape, if known: the radius of the largest ball that can touch it anywhere
            without cutting it. The result then has the paper's a-priori bounds.
        distortion: The t that is wanted. With a reach it sets ε. The stop reason says if it was missed.
        embedder: "sdp", "mds", "mvu", the name of an installed plugin, or an object with `embed(program)`.
        tol: Stop once t − bound ≤ tol·max(bound, 0.001). The default is 0.05.
        kind: "geodesic" or "euclidean" for a matrix, "points" for coordinates. A `Points` object is points.
        columns: For a table of points, its coordinates, by name or by position from 0.
        max_memory: Bytes, or text such as "2GB". Work that would need more raises `BudgetError`.
        random_state: The seed of the solver's random choices.
        progress: Force progress bars on or off.

    Returns:
        An `Embedding`, with the coordinates in `points`. Print it for a summary.

    Example:
        From distances along a sphere, three dimensions give the sphere back. No flat map can.

        >>> import tda_embed as te
        >>> D = te.datasets.sphere(100, "even").distances
        >>> globe = te.embed(D, n_components=3)
        >>> globe.points.shape, globe.almost_isometric
        ((100, 3), True)
        >>> te.embed(D, n_components=2).almost_isometric
        False
    """
    epsilon, c2, reach = positive("epsilon", epsilon), positive("c2", c2, 1), positive("reach", reach)
    distortion, tol = positive("distortion", distortion, 1), positive("tol", tol, 1)
    smallest = isinstance(n_components, str) and n_components == "smallest"
    dimension = None if smallest or n_components is None else whole_number("n_components", n_components, 1)
    if smallest and distortion is None:
        raise InputError("n_components='smallest' needs the distortion to be met.")
    if distortion is not None and not smallest and (reach is None or epsilon is not None):
        raise InputError("distortion needs a reach and no epsilon, to choose ε, or n_components='smallest'.")
    seed = whole_number("random_state", random_state, 0)
    with showing(progress), admitted(D, kind, None, columns, max_memory) as (sample, budget):
        require_memory(sample.size, budget, copies=1)
        table_bytes = BYTES_PER_COORDINATE * sample.size * (dimension or 0)
        budget.require(table_bytes, "The table of coordinates", "Lower n_components")
        distances = sample.among(np.arange(sample.size))
        diameter = largest_finite(distances)
        program = Program(
            distances,
            epsilon or choose_epsilon(distances, diameter, reach, distortion),
            c2 or choose_c2(diameter, reach),
            gap=sample.cutoff if np.isfinite(sample.cutoff) else 0.0,
            n_components=dimension,
            solver=solver,
            tol=tol,
            random_state=seed,
            budget=budget,
        )
        result = solve(program, embedder)
        if distortion is not None and result.distortion > distortion:
            result = replace(result, stop_reason="distortion not reached")
        elif distortion is not None and smallest:
            result = _in_smallest_dimension(program, embedder, result, distortion)
    chosen = tuple(name for name, value in (("epsilon", epsilon), ("c2", c2)) if value is None)
    return replace(result, labels=sample.labels, reach=reach, chosen=chosen, read=sample.description)


def _in_smallest_dimension(
    program: Program, embedder: EmbedderChoice, best: Embedding, distortion: float
) -> Embedding:
    """Double the dimension until it suffices, then bisect. A lower one must not get there by tangling."""
    fails, untangled = 0, best.untangled
    while best.dimension - fails > 1:
        dimension = min(max(1, 2 * fails), (fails + best.dimension) // 2)
        trial = solve(replace(program, n_components=dimension), embedder)
        if trial.distortion <= distortion and (trial.untangled or not untangled):
            best = trial
        else:
            fails = dimension
    return best
