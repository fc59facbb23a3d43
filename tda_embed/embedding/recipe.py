"""`embed`: from data and options to a program, and on to its solution."""

from dataclasses import replace
from math import pi
from typing import Any

import numpy as np

from tda_embed.embedding.program import Program
from tda_embed.embedding.result import Embedding
from tda_embed.embedding.solving import solve
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.progress import showing


def embed(
    D: Any,
    epsilon: float | None = None,
    c2: float | None = None,
    n_components: int | None = None,
    solver: str = "lowrank",
    *,
    reach: float | None = None,
    embedder: Any = "sdp",
    tol: float | None = None,
    kind: Any = "geodesic",
    max_memory: float | str | None = None,
    random_state: int = 0,
    progress: bool | None = None,
) -> Embedding:
    """Coordinates that keep the near distances as well as any can."""
    from tda_embed.input import as_sample

    sample = as_sample(D, kind=kind, rounding=None)
    distances = sample.among(np.arange(sample.size))
    epsilon = epsilon or reach or float(np.quantile(distances[np.isfinite(distances)], 0.15))
    program = Program(
        distances,
        epsilon,
        c2 or 2 / pi,
        n_components=n_components,
        solver=solver,
        tol=tol,
        random_state=random_state,
        budget=Budget.of(max_memory),
    )
    with showing(progress):
        return replace(solve(program, embedder), labels=sample.labels, reach=reach)
