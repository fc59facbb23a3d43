"""Decide a saved claim again, from the file and the data. No solver is imported."""

import os
from contextlib import ExitStack, suppress
from copy import copy
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from tda_embed import options
from tda_embed.certificate.storage import SavedCertificate, fingerprint, read_certificate
from tda_embed.core import Claim, Status, Verdict, decide
from tda_embed.core.bounds import Uncertainty
from tda_embed.core.theorems import THEOREMS, Theorem
from tda_embed.core.theorems.pairs import Pairs
from tda_embed.engines import FilteredComplex, Persistence, field_name
from tda_embed.engines.adapters import engine_of, other_than
from tda_embed.engines.graphs import euclidean_distances
from tda_embed.errors import BudgetError, InputError
from tda_embed.hypotheses import uncertainty_of
from tda_embed.input import Columns, Data, Sample, admitted
from tda_embed.margins import finer_verdict
from tda_embed.options import Kind
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.forecast import most_landmarks
from tda_embed.runtime.progress import showing
from tda_embed.search.landmarks import FarthestPoints
from tda_embed.search.refutation.cheap import finer_gap, first_witness, gram_witness
from tda_embed.search.refutation.ranks import disagreement


@dataclass(frozen=True)
class Verification:
    """True, also as a condition, if the file's Betti numbers follow from `hypotheses` and the data.

    Attributes:
        ok: Whether they follow.
        reason: One sentence that says why, or why not.
        hypotheses: Those under which the claim was tried.
        betti: The Betti numbers, if they follow.
        engine: The engine that confirmed the core's ranks, or its own if no other could.
        read: What the data was, in words.
    """

    ok: bool
    reason: str
    hypotheses: Theorem | None = None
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
    data: Data,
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

    A false claim, or other data, gives `ok == False` and a reason. A malformed file raises `InputError`.

    Args:
        path: The saved certificate, or what `read_certificate` made of it.
        data: What it was made from, in any form that `certify` takes.
        reach: Pins the reach, in place of the file's.
        covering_radius: Pins the covering radius.
        noise: Pins the greatest error of an entry or a point.
        relative_noise: Pins the greatest error as a fraction of the distance.
        kind: Pins what the data is: "geodesic", "euclidean" or "points".
        columns: The coordinates of a table, as they were chosen for `certify`.
        rounding: Pins the rounding. Otherwise it is the file's or the data's, whichever is more.
        max_memory: Bytes, or text such as "2GB".
        progress: Force progress bars on or off.

    Example:
        >>> import tda_embed as te
        >>> distances = te.datasets.circle(24, "even").distances
        >>> te.certify(distances, reach=1, covering_radius=0.2).save("circle.json")
        >>> te.verify("circle.json", distances).ok, te.verify("circle.json", 2 * distances).ok
        (True, False)
    """
    saved = path if isinstance(path, SavedCertificate) else read_certificate(path)
    stated = saved.hypotheses
    if saved.status != Status.CERTIFIED or saved.theorem is None:
        reason = f"The file claims no proof: its status is {saved.status}, or it lacks hypotheses."
        return Verification(False, reason)
    with showing(progress), ExitStack() as reading:
        try:
            sample, budget = _read(reading, saved, data, kind, rounding, columns, max_memory)
        except InputError as error:
            if isinstance(data, str | os.PathLike):
                raise InputError(f"{error}{_columns_hint(saved)}") from error
            return Verification(False, f"The data is not what was certified: {error}{_columns_hint(saved)}")
        if mismatch := _mismatch(saved, sample, kind):
            reason = f"The data is not what was certified: {mismatch}"
            return Verification(False, reason, read=sample.description)
        uncertainty = uncertainty_of(
            sample,
            stated.noise if noise is None else noise,
            stated.relative_noise if relative_noise is None else relative_noise,
        )
        if rounding is None and stated.rounding >= sample.rounding:
            uncertainty = replace(uncertainty, rounding=stated.rounding)
        if reach is not None:
            reach = options.length("reach", reach, zero=False, infinite=True)
        theorem = _pinned(THEOREMS[saved.theorem], saved, uncertainty, {"reach": reach})
        if covering_radius is not None:
            theorem = theorem.restated(theorem.scale, options.length("covering_radius", covering_radius))
        return _decided(saved, sample, theorem, budget)


def _read(
    reading: ExitStack,
    saved: SavedCertificate,
    data: Data,
    kind: Kind | None,
    rounding: float | None,
    columns: Columns | None,
    max_memory: float | str | None,
) -> tuple[Sample, Budget]:
    stated = saved.hypotheses
    try:
        return reading.enter_context(admitted(data, kind or stated.kind, rounding, columns, max_memory))
    except InputError:
        if rounding is not None or stated.kind == "points":
            raise
    # The file's rounding may be what excuses an asymmetry, and then includes it.
    excused = admitted(data, kind or stated.kind, stated.rounding, columns, max_memory)
    sample, budget = reading.enter_context(excused)
    if stated.rounding >= getattr(sample, "discrepancy", 0.0):
        sample = copy(sample)
        sample.rounding = stated.rounding
    return sample, budget


def _columns_hint(saved: SavedCertificate) -> str:
    """The file is not trusted to choose the columns: it could prove something of a mere projection."""
    return f" The certificate was made with columns={list(saved.columns)!r}." if saved.columns else ""


def _mismatch(saved: SavedCertificate, sample: Sample, kind: Kind | None) -> str | None:
    rows = sample.points
    square = rows is not None and len(rows) == rows.shape[1] > 1
    if kind is None and rows is not None and square and not rows.trace() and np.allclose(rows, rows.T):
        return 'the file takes a distance matrix for coordinates. Pin kind="points" if that is meant.'
    if sample.size != saved.size or fingerprint(sample, saved.landmarks) != saved.sha256:
        return f"its size or its hash differs.{_columns_hint(saved)}"
    return None


def _pinned(
    theorem: type[Theorem], saved: SavedCertificate, uncertainty: Uncertainty, pins: dict[str, object]
) -> Theorem:
    """The file's theorem, with the user's figures in place of the file's. A pin of None is no pin."""
    names = {each.name for each in fields(theorem)}
    values: dict[str, Any] = {name: value for name, value in vars(saved.hypotheses).items() if name in names}
    for name, value in pins.items():
        if value is not None:
            if name not in names:
                raise InputError(f"The file's theorem, {theorem.name!r}, has no {name} to pin.")
            values[name] = value
    return theorem(**values | vars(uncertainty))


def _decided(saved: SavedCertificate, sample: Sample, theorem: Theorem, budget: Budget) -> Verification:
    def failed(reason: str) -> Verification:
        return Verification(False, reason, theorem, read=sample.description)

    claim = Claim(
        theorem=theorem,
        rungs=saved.rungs,
        landmarks=saved.landmarks,
        coordinates=saved.coordinates,
        filtration=saved.filtration,
        max_degree=saved.max_degree,
        field=saved.field,
    )
    order, verdict = FarthestPoints(copy(sample), saved.landmarks), decide(sample, claim, budget)
    if verdict.status == Status.INCONCLUSIVE and (roomier := _refitted_to_rounding(order, claim)):
        failure, verdict = verdict.reason, decide(sample, roomier, budget)
        if verdict.status == Status.INCONCLUSIVE:
            return failed(f"{failure} It would hold with less rounding: if you know that, pin rounding=.")
    if verdict.status != Status.CERTIFIED:
        return failed(verdict.reason)
    if verdict.betti != saved.betti:
        return failed(f"The file claims the Betti numbers {saved.betti}, but they are {verdict.betti}.")
    engine, theirs = _second_opinion(sample, verdict, saved.engine, budget)
    if theirs != verdict.betti:
        return failed(f"The engine {engine!r} gives {theirs}, and ours {verdict.betti}. Please report this.")
    if witness := (
        first_witness(order, theorem, budget)
        or gram_witness(order, claim)
        or finer_gap(order, claim, budget)
        or disagreement(verdict, finer_verdict(sample, order, claim, budget))
    ):
        return failed(f"The data contradicts the hypotheses. {witness.explain(sample)}")
    reason = (
        f"Betti numbers {saved.betti} over {field_name(saved.field)}, recomputed with the engine {engine!r}."
    )
    return Verification(True, reason, theorem, verdict.betti, engine, sample.description)


def _refitted_to_rounding(order: FarthestPoints, claim: Claim) -> Claim | None:
    """If the radii fail only for being fitted to less rounding: the claim with slightly larger ones."""
    if len(claim.landmarks) > most_landmarks(Budget.of()):
        return None
    entries, farthest = order.entries(len(claim.landmarks)), order.radius(len(claim.landmarks))
    built = entries if claim.coordinates is None else euclidean_distances(claim.coordinates)

    def measured(theorem: Theorem) -> tuple[Pairs, float]:
        pairs = Pairs.of(built, entries, theorem, claim.max_degree, claim.filtration == "cech")
        return pairs, theorem.landmark_radius(farthest)

    theorem, exact = claim.theorem, replace(claim.theorem, rounding=0)
    with np.errstate(over="ignore", invalid="ignore"):  # absurd numbers in a file fail the check
        if exact.check(*measured(exact), claim.rungs) or not theorem.check(*measured(theorem), claim.rungs):
            return None
        return replace(claim, rungs=theorem.least_rungs(*measured(theorem)))


def _second_opinion(
    sample: Sample, verdict: Verdict, maker: str, budget: Budget
) -> tuple[str, tuple[int, ...] | None]:
    """The ranks by another engine than the file's and the core's, if any can do the job."""
    claim, (first, second) = verdict.claim, verdict.claim.rungs
    with suppress(BudgetError):  # the other engines need far more memory than ours
        filtered = FilteredComplex.of_verdict(sample, verdict, second.sigma, budget)
        if engine := other_than((maker, engine_of(verdict)), filtered, claim.field):
            bars = Persistence(filtered, claim.filtration, claim.field, engine)
            return engine, bars.betti(first.sigma, second.sigma)
    return engine_of(verdict), verdict.betti
