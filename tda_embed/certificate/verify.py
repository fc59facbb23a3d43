"""Recompute a saved claim from the file and the data. No solver is imported.

The file chooses the landmarks, the coordinates and the radii. None of those needs trust: the covering
radius of the landmarks, the bounds, the check and the ranks all come from the data.
"""

import os
from contextlib import ExitStack
from dataclasses import dataclass, replace
from math import inf
from typing import Any

import numpy as np

from tda_embed import options
from tda_embed.certificate.hypotheses import UNBOUNDED, Hypotheses, is_unbounded, uncertainty_of
from tda_embed.certificate.refutation import Witness
from tda_embed.certificate.refutation.cheap import first_witness, on_finer_landmarks
from tda_embed.certificate.refutation.ranks import Reading, convex_reading, disagreement
from tda_embed.certificate.refutation.stress import not_euclidean
from tda_embed.certificate.storage import SavedCertificate, fingerprint, read_certificate
from tda_embed.cohomology.diagrams import Persistence, field_name
from tda_embed.cohomology.engines import other_than
from tda_embed.complex import FilteredComplex, Graph
from tda_embed.complex.graph import euclidean_distances
from tda_embed.errors import BudgetError, InputError
from tda_embed.input import Columns, Kind, Sample, admitted
from tda_embed.landmarks import FarthestPoints
from tda_embed.radii import Interleaving, Pairs, Rungs, measured_rungs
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
    read: str | None = None

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        verdict = f"{'VERIFIED' if self.ok else 'NOT VERIFIED'}: {self.reason}"
        rows = (("Assuming", self.hypotheses), ("Read", self.read))
        return "\n".join([verdict, *(f"  {name:<10}{text}" for name, text in rows if text)])


def verify(
    path: str | os.PathLike[str] | SavedCertificate,
    data: Any,
    *,
    reach: float | None = None,
    covering_radius: float | None = None,
    noise: float | None = None,
    relative_noise: float | None = None,
    kind: Kind | None = None,
    columns: Columns | None = None,
    rounding: float | None = None,
    max_memory: float | str | None = None,
    progress: bool | None = None,
) -> Verification:
    """Prove a saved certificate again, under its own hypotheses or under those that you pin here.

    The rounding is the file's or the data's, whichever is more, unless you pin it. `columns` chooses the
    coordinates of a table, as it did for `certify`.

    A false claim, or other data, gives `ok == False` and a reason. A malformed file raises `InputError`.
    """
    saved = path if isinstance(path, SavedCertificate) else read_certificate(path)
    stated = saved.hypotheses
    if saved.status != "certified" or stated.reach is None or stated.covering_radius is None:
        return Verification(
            False, f"The file claims no proof: its status is {saved.status}, or it lacks hypotheses."
        )
    with showing(progress), ExitStack() as reading:
        try:
            try:
                sample, budget = reading.enter_context(
                    admitted(data, kind or stated.kind, rounding, columns, max_memory)
                )
                shown = sample.rounding
            except InputError:
                if rounding is not None or stated.kind == "points":
                    raise
                # The file's rounding may be what excuses an asymmetry, and then includes it.
                excused = admitted(data, kind or stated.kind, stated.rounding, columns, max_memory)
                sample, budget = reading.enter_context(excused)
                shown = getattr(sample, "dust", 0.0)
        except InputError as error:
            if isinstance(data, str | os.PathLike):
                raise
            return Verification(False, f"The data is not what was certified: {error}")
        if mismatch := _mismatch(saved, sample, kind):
            return Verification(
                False, f"The data is not what was certified: {mismatch}", read=sample.description
            )
        uncertainty = uncertainty_of(
            sample,
            stated.noise if noise is None else noise,
            stated.relative_noise if relative_noise is None else relative_noise,
        )
        if rounding is None and stated.rounding >= shown:
            uncertainty = replace(uncertainty, rounding=stated.rounding)
        reach = stated.reach if reach is None else options.length("reach", reach, zero=False, infinite=True)
        delta = (
            stated.covering_radius
            if covering_radius is None
            else options.length("covering_radius", covering_radius)
        )
        model = stated.sampling if covering_radius is None else None
        hypotheses = Hypotheses(**vars(uncertainty), reach=reach, covering_radius=delta, sampling=model)
        try:
            engine = _proved(saved, sample, hypotheses, budget)
        except _NotProved as failure:
            return Verification(False, str(failure), hypotheses, read=sample.description)
    reason = (
        f"Betti numbers {saved.betti} over {field_name(saved.field)}, recomputed with the engine {engine!r}."
    )
    return Verification(True, reason, hypotheses, saved.betti, engine, sample.description)


class _NotProved(Exception):
    """Says why the claim does not follow."""


def _mismatch(saved: SavedCertificate, sample: Sample, kind: Kind | None) -> str | None:
    rows = sample.points
    square = rows is not None and len(rows) == rows.shape[1] > 1
    if kind is None and rows is not None and square and not rows.trace() and np.allclose(rows, rows.T):
        return 'the file takes a distance matrix for coordinates. Pin kind="points" if that is meant.'
    if sample.size != saved.size or fingerprint(sample, saved.landmarks) != saved.sha256:
        return "its size or its hash differs."
    return None


def _proved(saved: SavedCertificate, sample: Sample, hypotheses: Hypotheses, budget: Budget) -> str:
    """The engine that confirmed the claim."""
    model = hypotheses.sampling
    if model and model.covering_radius(hypotheses.reach, sample.size) > hypotheses.covering_radius:
        raise _NotProved("The sampling model does not give that covering radius.")
    if is_unbounded(sample, hypotheses):
        raise _NotProved(UNBOUNDED)
    if saved.filtration == "cech" and saved.coordinates is None and sample.points is None:
        raise _NotProved("A Čech complex needs coordinates, and the file has none.")
    order = FarthestPoints(sample, saved.landmarks)
    filtered, rungs = _checked_complex(saved, order, hypotheses, budget)
    radii, engine = (rungs[0].sigma, rungs[1].sigma), other_than(saved.engine, filtered, saved.field)
    try:
        betti = Persistence(filtered, saved.filtration, saved.field, engine).betti(*radii)
    except BudgetError:  # the other engines need far more memory than ours did
        bars = Persistence(filtered, saved.filtration, saved.field)
        betti, engine = bars.betti(*radii), bars.engine
    if betti != saved.betti:
        raise _NotProved(f"The file claims the Betti numbers {saved.betti}, but they are {betti}.")
    reading = Reading(betti, len(saved.landmarks), radii)
    if witness := _witness(saved, order, hypotheses, reading, budget.less(filtered.nbytes)):
        raise _NotProved(f"The data contradicts the hypotheses. {witness.explain(sample)}")
    return engine


def _checked_complex(
    saved: SavedCertificate, order: FarthestPoints, hypotheses: Hypotheses, budget: Budget
) -> tuple[FilteredComplex, Rungs]:
    require_room(budget, len(saved.landmarks))
    entries, cech = order.sample.among(saved.landmarks), saved.filtration == "cech"
    built = entries if saved.coordinates is None else euclidean_distances(saved.coordinates)

    def under(assumed: Hypotheses) -> Interleaving:
        delta = assumed.landmark_radius(order.radius(len(entries)))
        return assumed.interleaving(Pairs.of(built, assumed.bounds(entries)), delta, saved.max_degree, cech)

    with np.errstate(over="ignore", invalid="ignore"):  # absurd numbers in a file fail the check
        interleaving, rungs = under(hypotheses), saved.rungs
        if failure := interleaving.check(rungs):
            if under(replace(hypotheses, rounding=0)).check(rungs):
                raise _NotProved(f"The interleaving does not hold: {failure}.")
            # The file's radii were fitted to less rounding. Slightly larger ones may prove the same.
            if interleaving.check(rungs := measured_rungs(interleaving)):
                raise _NotProved(
                    f"The interleaving does not hold with this rounding: {failure}. "
                    "If you know that the rounding is less, pin it with rounding=."
                )
    graph = Graph.of_matrix(built, rungs[1].sigma, None, budget)
    return FilteredComplex(graph, saved.max_degree + 1, "cech" if cech else "rips"), rungs


def _witness(
    saved: SavedCertificate, order: FarthestPoints, hypotheses: Hypotheses, reading: Reading, budget: Budget
) -> Witness | None:
    witness: Witness | None = first_witness(order, hypotheses, budget)
    if witness is None and hypotheses.kind != "points":
        witness = not_euclidean(hypotheses.bounds(order.sample.among(saved.landmarks[:200])), hypotheses)
    if witness is not None:
        return witness
    gap, finer = on_finer_landmarks(order, hypotheses, reading.landmarks, saved.max_degree, budget)
    readings = [reading, *(finer.readings(saved.field) if finer else [])]
    return gap or disagreement(readings + [convex_reading(saved.max_degree)] * (hypotheses.reach == inf))
