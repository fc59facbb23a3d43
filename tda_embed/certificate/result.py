"""The certificate: a frozen result, from which everything else is computed on demand."""

import os
import warnings
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass
from typing import Any, Protocol

from tda_embed import options
from tda_embed.arrays import Floats, Integers
from tda_embed.certificate.attempt import Constants
from tda_embed.certificate.estimation.result import Estimate
from tda_embed.certificate.hypotheses import Hypotheses
from tda_embed.certificate.refutation import Witness
from tda_embed.certificate.refutation.ranks import Margins
from tda_embed.certificate.status import Status
from tda_embed.certificate.storage import SavedCertificate, StatedHypotheses, fingerprint
from tda_embed.cohomology import Persistence
from tda_embed.cohomology.circular import circular_coordinates
from tda_embed.cohomology.classes import Chain, Classes, Terms
from tda_embed.cohomology.loops import short_loops
from tda_embed.cohomology.naming import Component, named_components
from tda_embed.cohomology.ring import Ring
from tda_embed.cohomology.torsion import Torsion
from tda_embed.complex import FilteredComplex
from tda_embed.embedding import Embedding
from tda_embed.errors import InputError, NotCertifiedError
from tda_embed.input import Sample
from tda_embed.input.bounds import Uncertainty
from tda_embed.radii import Rungs


class Evidence(Protocol):
    """Everything that was worked out before the field mattered."""

    @property
    def nbytes(self) -> int: ...

    def certificate(self, field: int) -> "Certificate": ...


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Certificate:
    """What `certify` returns.

    Attributes:
        status: "certified", "estimated", "inconclusive" or "refuted".
        betti: One number per degree, or None unless certified or estimated.
        reason: One sentence: why, and what would change it.
        hypotheses: What is assumed, or None if reach and covering radius were not both given.
        uncertainty: The kind of input, its noise and its rounding.
        margins: How far the reach and the covering radius may move while a certificate holds.
        witness: What refutes the hypotheses, if anything does.
        estimate: Without hypotheses: the candidates with their radii, the outliers and remarks.
        rungs: The two triples (σ″, σ, σ′). The Betti numbers count the bars alive from one σ to the other.
        landmarks: Indices into the input.
        embedding: The landmarks' coordinates, or None if no embedder was used.
        constants: The paper's, given hypotheses.
        complex: The Čech or Rips complex, whose vertex i is `landmarks[i]`.
        persistence: The diagrams, with their filtration, field and engine.
    """

    status: Status
    reason: str
    betti: tuple[int, ...] | None = None
    hypotheses: Hypotheses | None = None
    uncertainty: Uncertainty
    margins: Margins | None = None
    witness: Witness | None = None
    estimate: Estimate | None = None
    rungs: Rungs
    landmarks: Integers
    embedding: Embedding | None = None
    constants: Constants | None = None
    complex: FilteredComplex
    persistence: Persistence
    sample: Sample
    evidence: Evidence

    @property
    def diagrams(self) -> list[Floats]:
        """One (n, 2) array of radii per degree. A bar that outlives the complex dies at `inf`."""
        return self.persistence.diagrams

    @property
    def field(self) -> int:
        """A prime, or 0 for the reals."""
        return self.persistence.field

    @property
    def max_degree(self) -> int:
        return self.persistence.max_degree

    @property
    def labels(self) -> tuple[str, ...] | None:
        """The names of all input points, if they had names."""
        return self.sample.labels

    @property
    def annotations(self) -> Mapping[str, tuple[Any, ...]]:
        """The columns of a table of points that are not coordinates, by name."""
        return self.sample.annotations

    @property
    def nbytes(self) -> int:
        """About how much memory the result keeps, apart from its sample."""
        return self.complex.nbytes + self.evidence.nbytes

    @property
    def coordinates(self) -> Floats | None:
        """The landmarks in space: embedded, or as they were given. None for a matrix with no embedder."""
        return self.complex.graph.points

    @property
    def probability(self) -> float | None:
        """With a sampling model, the least probability that the certificate holds."""
        return self.hypotheses.sampling.confidence if self.hypotheses and self.hypotheses.sampling else None

    def over(self, field: int) -> "Certificate":
        """The same certificate over another field, on the same embedding."""
        return self if options.characteristic(field) == self.field else self.evidence.certificate(int(field))

    def torsion(self, primes: Iterable[int] = (2, 3, 5)) -> Torsion:
        """What the differences between these fields and the reals prove."""
        return Torsion.of(self.over(0)._answer(), {p: self.over(p)._answer() for p in primes})

    @property
    def ring(self) -> Ring:
        """The cup products of the cocycles."""
        return Ring(self._classes())

    def cocycles(self, degree: int) -> list[Chain]:
        """A basis of the classes that survive from σ₁ to σ₂, as cocycles of the complex at σ₂."""
        classes = self._classes()
        return [self._chain(classes, degree, terms) for terms in classes.cocycles(degree)]

    def cycles(self, degree: int = 1) -> list[list[int]] | list[Chain]:
        """A basis of cycles at σ₁. In degree 1 they are short loops, each listing input indices in order."""
        classes = self._classes()
        if degree == 1:
            return [self.landmarks[loop].tolist() for loop in short_loops(classes)]
        return [self._chain(classes, degree, terms) for terms in classes.cycles(degree)]

    def name(self, dimension: int) -> list[Component]:
        """Name each component, given that the shape is a closed curve (1) or a closed surface (2)."""
        if options.whole_number("dimension", dimension, 1, 2) > self.max_degree:
            raise InputError(f"Naming this shape needs max_degree={dimension} or more.")
        return named_components(self.over(2).ring, dimension, self.landmarks.tolist())

    def circular_coordinates(self) -> Floats:
        """An angle in [0, 2π) per input point and integral class of degree 1. Torsion gives a warning."""
        loops, first = self._answer()[1:2], self.rungs[0]
        classes = Classes(copy(self.complex), first.sigma, 0)
        angles = circular_coordinates(classes, self.sample, self.landmarks, first.sigma_double_prime)
        if torsion := loops[0] - angles.shape[1]:
            warnings.warn(
                f"{torsion} of the {loops[0]} degree-1 classes over Z/{self.field} come from torsion, "
                "as in the projective plane. They do not lift to the integers, so no angle belongs to them.",
                stacklevel=2,
            )
        return angles

    def to_simplex_tree(self) -> Any:
        """The complex as a gudhi `SimplexTree`, filtered by radius, on the input's own indices."""
        return copy(self.complex).to_simplex_tree(self.landmarks)

    def to_networkx(self) -> Any:
        """The complex's graph on the input's own indices. Edges have a `weight` (length) and a `radius`."""
        import networkx

        graph, ours = networkx.Graph(), self.complex.graph
        graph.add_nodes_from(
            (i, {"label": self.labels[i]} if self.labels else {}) for i in self.landmarks.tolist()
        )
        ours.budget.require(600 * len(ours.edges), "The networkx graph", "Use fewer landmarks")
        edges = zip(self.landmarks[ours.edges].tolist(), ours.lengths.tolist(), strict=True)
        graph.add_edges_from((u, v, {"weight": length, "radius": length / 2}) for (u, v), length in edges)
        return graph

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write versioned JSON, atomically, for `verify` to check."""
        SavedCertificate(
            status=self.status,
            betti=self.betti,
            reason=self.reason,
            field=self.field,
            max_degree=self.max_degree,
            hypotheses=StatedHypotheses.of(self.uncertainty),
            size=self.sample.size,
            sha256=fingerprint(self.sample, self.landmarks),
            filtration=self.complex.rule,
            engine=self.persistence.engine if self.betti else "none",
            rungs=self.rungs,
            landmarks=self.landmarks,
            coordinates=None if self.embedding is None else self.embedding.points,
        ).save(path)

    def report(self, path: str | os.PathLike[str], title: str = "Topology of a sample") -> None:
        """Write one HTML file that needs no other."""
        from tda_embed.presentation.html import write_report

        write_report(self, path, title)

    def __repr__(self) -> str:
        from tda_embed.presentation.text import summary

        return summary(self)

    def _repr_html_(self) -> str:
        from tda_embed.presentation.html import certificate_card

        return certificate_card(self)

    def _answer(self) -> tuple[int, ...]:
        if self.betti is None:
            raise NotCertifiedError(
                f"There are no classes, as the result is {self.status}: {self.reason}", self
            )
        return self.betti

    def _classes(self) -> Classes:
        """On a copy of the complex, whose simplices go when the caller is done."""
        self._answer()
        return Classes(copy(self.complex), self.rungs[0].sigma, self.field)

    def _chain(self, classes: Classes, degree: int, terms: Terms) -> Chain:
        simplices = self.landmarks[classes.complex.layer(degree).vertices[terms[0]]]
        return Chain.of(simplices, terms[1], self.field, self.labels)
