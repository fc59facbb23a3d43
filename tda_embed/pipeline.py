"""The one call that runs every stage, and what it returns."""

import os
from dataclasses import dataclass
from typing import Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from tda_embed import options
from tda_embed.arrays import Integers
from tda_embed.certificate.result import Result
from tda_embed.core.theorems.sampling import SamplingModel
from tda_embed.embedding import SOLVERS, Embedder
from tda_embed.engines import Engine, Filtration
from tda_embed.engines.filtrations import choose_filtration, model_of
from tda_embed.errors import InputError, NotCertifiedError
from tda_embed.estimation.evidence import estimate
from tda_embed.hypotheses import theorem_for, uncertainty_of
from tda_embed.input import Columns, Data, Sample, admitted
from tda_embed.options import Kind
from tda_embed.presentation.html import certificate_card, write_report
from tda_embed.presentation.text import summary
from tda_embed.proof import prove
from tda_embed.runtime import registry
from tda_embed.runtime.progress import showing
from tda_embed.search.planning import modelled_covering_radius
from tda_embed.search.route import Route

Choice = TypeVar("Choice")


@dataclass(frozen=True, eq=False, repr=False)
class Certificate(Result):
    """What `certify` returns: a status, the Betti numbers if there are any, and the reason.

    Printing it gives a summary. docs/results.md goes through its members.

    Example:
        >>> import tda_embed as te
        >>> result = te.certify(te.datasets.sphere(300).distances, reach=1, covering_radius=0.45)
        >>> result.status, result.betti
        ('certified', (1, 0, 1))
    """

    def report(self, path: str | os.PathLike[str], title: str = "Topology of a sample") -> None:
        """Write one HTML file with the summary and the figures. It needs no other file, and no network.

        Args:
            path: Where to. An old file there is replaced in one step, or not at all.
            title: The heading of the page.

        Example:
            >>> import tda_embed as te
            >>> te.certify(te.datasets.circle(24, "even").distances).report("circle.html", "A circle")
        """
        write_report(self, path, title)

    def __repr__(self) -> str:
        return summary(self)

    def _repr_html_(self) -> str:
        return certificate_card(self)


def certify(
    data: Data,
    *,
    reach: float | None = None,
    covering_radius: float | None = None,
    kind: Kind | None = None,
    columns: Columns | None = None,
    noise: float = 0.0,
    relative_noise: float = 0.0,
    rounding: float | None = None,
    dimension: int | None = None,
    volume: float | None = None,
    confidence: float = 0.99,
    max_degree: int = 2,
    field: int = 2,
    filtration: str | Filtration | type[Filtration] | None = None,
    embedder: str | Embedder | type[Embedder] | None = "sdp",
    engine: str | Engine | type[Engine] | None = None,
    radii: Literal["measured", "paper"] = "measured",
    epsilon: float | None = None,
    c2: float | None = None,
    solver: str = "lowrank",
    landmarks: int | ArrayLike | None = None,
    max_memory: float | str | None = None,
    random_state: int = 0,
    progress: bool | None = None,
    require: Literal["certified"] | None = None,
) -> Certificate:
    """The Betti numbers of the shape that the data was sampled from, proved if the hypotheses allow.

    Args:
        data: A distance matrix, a point cloud, a path, or any other source in docs/inputs.md.
        reach: A lower bound α on the shape's reach. It may be infinite.
        covering_radius: δ: every point of the shape is this close to a sample.
            Without both hypotheses the result is an estimate at best.
        kind: "geodesic" (the default, which covers straight-line distances too), "euclidean" or "points".
            For any other dissimilarity, such as RMSD, state as noise how far it may be from these.
        columns: For a table of points, its coordinates, by name or by position from 0.
        noise: The greatest error of an entry or, for points, their greatest distance from the shape.
        relative_noise: The greatest error of an entry, as a fraction of the true distance.
        rounding: Replaces the rounding error that is read from the dtype or the file's digits.
            For paths through a graph it is the error of one edge.
        dimension: With `volume`, in place of `covering_radius`: the sample is uniform on a closed manifold.
        volume: That manifold's length, area or volume.
        confidence: The probability with which the covering radius from that model is to hold.
        max_degree: The highest degree of cohomology.
        field: A prime, or 0 for the reals.
        filtration: "cech", "rips" or a plugin. None means Čech on coordinates and Rips otherwise.
            Čech's ranks come from the alpha complex where that is quicker, so "alpha" means the same.
        embedder: "sdp", "mds", "mvu", a plugin, or None to work on the input's own distances.
        engine: "native", "ripser", "gudhi", "redzed" or a plugin. For a second opinion on the ranks.
        radii: "measured" for the least radii that the pairs allow, "paper" for the paper's formulas.
        epsilon: ε of program (5.3). Giving it or `c2` turns off the tuning of that program for the check.
        c2: C₂ of program (5.3).
        solver: "lowrank" or "cvxpy".
        landmarks: A count or indices, in place of those that close the certificate soonest.
        max_memory: Bytes, or text such as "2GB".
        random_state: The seed of the solver's start.
        progress: Force progress bars on or off.
        require: "certified" raises `NotCertifiedError` on any other status.

    Raises:
        InputError: The data or an option is not usable.
        BudgetError: The work would pass the memory budget.

    Example:
        >>> import tda_embed as te
        >>> distances = te.datasets.circle(100).distances
        >>> te.certify(distances, reach=1, covering_radius=0.3).betti  # one piece, one loop, no void
        (1, 1, 0)
        >>> te.certify(distances).status  # nothing is known of the shape
        'estimated'
    """
    options.choice("require", require, (None, "certified"))
    field = options.characteristic(field)
    if reach is not None:
        reach = options.length("reach", reach, zero=False, infinite=True)
    if covering_radius is not None:
        covering_radius = options.length("covering_radius", covering_radius)
    with showing(progress), admitted(data, kind, rounding, columns, max_memory) as (sample, budget):
        uncertainty = uncertainty_of(sample, noise, relative_noise)
        if sample.points is not None and registry.built_in_name("embedder", embedder) == "sdp":
            embedder = None
        filtration = choose_filtration(filtration, embedder is not None or sample.points is not None)
        route = Route(
            embedder=_known("embedder", embedder),
            filtration=filtration,
            model=model_of(filtration),
            engine=_known("engine", engine),
            radii=options.choice("radii", radii, ("measured", "paper")),
            max_degree=options.degree(max_degree),
            epsilon=options.positive("epsilon", epsilon),
            c2=options.positive("c2", c2, 1),
            solver=options.choice("solver", solver, SOLVERS),
            random_state=options.whole_number("random_state", random_state or 0, 0),
            budget=budget,
        )
        model = None
        if dimension is not None or volume is not None:
            if reach is None or dimension is None or volume is None or covering_radius is not None:
                raise InputError("dimension and volume go together with reach, in place of covering_radius.")
            model = SamplingModel(dimension, volume, confidence)
            covering_radius = modelled_covering_radius(model, reach, sample.size)
        chosen = _checked_landmarks(landmarks, sample)
        stated = {"reach": reach, "covering_radius": covering_radius, "sampling": model}
        if theorem := theorem_for(uncertainty, stated):
            certificate = Certificate(prove(sample, theorem, route, chosen, field))
        elif isinstance(chosen, np.ndarray):
            raise InputError("An estimate chooses its own landmarks: give their count, or both hypotheses.")
        else:
            partial = (reach, covering_radius)
            certificate = Certificate(estimate(sample, uncertainty, route, partial, chosen, field))
    if require and certificate.status != require:
        raise NotCertifiedError(f"The result is {certificate.status}: {certificate.reason}", certificate)
    return certificate


def _known(role: registry.Role, choice: Choice) -> Choice:
    """Fail now on a misspelt name, not after the work that comes before its turn."""
    if choice is not None:
        registry.resolve(role, choice)
    return choice


def _checked_landmarks(landmarks: int | ArrayLike | None, sample: Sample) -> int | Integers | None:
    if landmarks is None:
        return None
    if np.isscalar(landmarks):
        return options.whole_number("landmarks", landmarks, 1)
    return options.indices(landmarks, sample.size)
