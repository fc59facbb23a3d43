"""Recompute a saved claim from the file and the data. No solver is imported.

The file chooses the landmarks, the coordinates and the radii. None of those needs trust: the covering
radius of the landmarks, the bounds, the check and the ranks all come from the data.
"""

import os
from dataclasses import dataclass, replace
from math import inf
from typing import Any

import numpy as np

from tda_embed import options
from tda_embed.certificate.hypotheses import Hypotheses, is_unbounded, uncertainty_of
from tda_embed.certificate.refutation.stress import not_euclidean
from tda_embed.certificate.storage import SavedCertificate, StatedHypotheses, fingerprint, read_certificate
from tda_embed.cohomology.diagrams import Persistence, field_name
from tda_embed.cohomology.engines import other_than
from tda_embed.complex import FilteredComplex, Graph
from tda_embed.complex.graph import euclidean_distances
from tda_embed.errors import BudgetError, InputError
from tda_embed.input import as_sample
from tda_embed.input.sample import Kind, Sample
from tda_embed.landmarks import FarthestPoints
from tda_embed.radii import Pairs
from tda_embed.radii.room import require_room
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.progress import showing


@dataclass(frozen=True)
class Verification:
    """True, also as a condition, if the file's Betti numbers follow from `hypotheses` and the data."""

    ok: bool
    reason: str
    hypotheses: Hypotheses | None = None
    betti: tuple[int, ...] | None = None
    engine: str | None = None

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        verdict = f"{'VERIFIED' if self.ok else 'NOT VERIFIED'}: {self.reason}"
        return verdict if self.hypotheses is None else f"{verdict}\n  Assuming  {self.hypotheses}"


def verify(
    path: str | os.PathLike[str] | SavedCertificate,
    data: Any,
    *,
    reach: float | None = None,
    covering_radius: float | None = None,
    noise: float | None = None,
    relative_noise: float | None = None,
    kind: Kind | None = None,
    rounding: float | None = None,
    max_memory: float | str | None = None,
    progress: bool | None = None,
) -> Verification:
    """Prove a saved certificate again, under its own hypotheses or under those that you pin here.

    A false claim, or other data, gives `ok == False` and a reason. A malformed file raises `InputError`.
    """
    saved = path if isinstance(path, SavedCertificate) else read_certificate(path)
    stated = saved.hypotheses
    if saved.status != "certified" or stated.reach is None or stated.covering_radius is None:
        return Verification(
            False, f"The file claims no proof: its status is {saved.status}, or it lacks hypotheses."
        )
    with showing(progress):
        try:
            sample = _sample(data, stated, kind, rounding)
        except InputError as error:
            if isinstance(data, str | os.PathLike):
                raise
            return Verification(False, f"The data is not what was certified: {error}")
        if sample.size != saved.size or fingerprint(sample, saved.landmarks) != saved.sha256:
            return Verification(False, "The data is not what was certified: its size or its hash differs.")
        uncertainty = uncertainty_of(
            sample,
            stated.noise if noise is None else noise,
            stated.relative_noise if relative_noise is None else relative_noise,
        )
        # The file's rounding is a hypothesis too, but may not undercut the data's once the noise is pinned.
        coarser = stated.rounding >= sample.rounding and stated.relative_rounding >= sample.relative_rounding
        if rounding is None and (noise is None or coarser):
            uncertainty = replace(
                uncertainty, rounding=stated.rounding, relative_rounding=stated.relative_rounding
            )
        reach = stated.reach if reach is None else options.length("reach", reach, zero=False, infinite=True)
        hypotheses = Hypotheses(**vars(uncertainty), reach=reach, covering_radius=stated.covering_radius)
        if covering_radius is not None:
            hypotheses = replace(
                hypotheses, covering_radius=options.length("covering_radius", covering_radius)
            )
        elif model := stated.sampling:
            if model.covering_radius(reach, sample.size) > stated.covering_radius:
                return Verification(
                    False, "The sampling model does not give that covering radius.", hypotheses
                )
            hypotheses = replace(hypotheses, sampling=model)
        return _recomputed(saved, sample, hypotheses, Budget.of(max_memory))


def _sample(data: Any, stated: StatedHypotheses, kind: Kind | None, rounding: float | None) -> Sample:
    try:
        sample = as_sample(data, kind or stated.kind, rounding)
    except InputError:
        if rounding is not None:
            raise
        sample = as_sample(data, kind or stated.kind, stated.rounding)  # it may be what excuses an asymmetry
    rows = sample.points
    square = rows is not None and len(rows) == rows.shape[1] > 1
    if kind is None and rows is not None and square and np.allclose(rows, rows.T) and not rows.trace():
        raise InputError("The file takes a distance matrix for coordinates. Pin `kind` if that is meant.")
    return sample


def _recomputed(
    saved: SavedCertificate, sample: Sample, hypotheses: Hypotheses, budget: Budget
) -> Verification:
    def failed(reason: str) -> Verification:
        return Verification(False, reason, hypotheses)

    landmarks, cech = saved.landmarks, saved.filtration == "cech"
    if is_unbounded(sample, hypotheses):
        return failed("Distances through a neighbour graph prove nothing unless their error is stated.")
    if cech and saved.coordinates is None and sample.points is None:
        return failed("A Čech complex needs coordinates, and the file has none.")
    require_room(budget, len(landmarks))
    bounds = hypotheses.bounds(sample.among(landmarks))
    if hypotheses.kind == "euclidean":
        some = hypotheses.bounds(bounds.entries[:200, :200])
        if witness := not_euclidean(some, hypotheses):
            return failed(witness.explain(sample))
    built = bounds.entries if saved.coordinates is None else euclidean_distances(saved.coordinates)
    delta = hypotheses.landmark_radius(FarthestPoints(sample, landmarks).radius(len(landmarks)))
    with np.errstate(over="ignore", invalid="ignore"):  # absurd numbers in a file fail the check
        interleaving = hypotheses.interleaving(Pairs.of(built, bounds), delta, saved.max_degree, cech)
        if failure := interleaving.check(saved.rungs):
            return failed(f"The interleaving does not hold: {failure}.")
    first, second = (rung.sigma for rung in saved.rungs)
    graph = Graph.of_matrix(built, second, None, budget)
    filtered = FilteredComplex(graph, saved.max_degree + 1, "cech" if cech else "rips")
    engine = other_than(saved.engine, filtered, saved.field)
    try:
        betti = Persistence(filtered, saved.filtration, saved.field, engine).betti(first, second)
    except BudgetError:  # the other engines need far more memory than ours did
        bars = Persistence(filtered, saved.filtration, saved.field)
        betti, engine = bars.betti(first, second), bars.engine
    if betti != saved.betti:
        return failed(f"The file claims the Betti numbers {saved.betti}, but they are {betti}.")
    if hypotheses.reach == inf and sum(betti) > 1:
        return failed(
            "The data contradicts the hypotheses: a shape of infinite reach has the Betti numbers of a point."
        )
    reason = f"Betti numbers {betti} over {field_name(saved.field)}, recomputed with the engine {engine!r}."
    return Verification(True, reason, hypotheses, betti, engine)
