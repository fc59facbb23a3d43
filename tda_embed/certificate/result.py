"""One set of members for a proof and for an estimate, with the classes computed on demand."""

import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike

from tda_embed import options
from tda_embed.arrays import Floats, Integers
from tda_embed.certificate.angles import angles_of
from tda_embed.certificate.storage import SavedCertificate, fingerprint, stated
from tda_embed.classes.basis import Chain, Classes, Terms
from tda_embed.classes.loops import short_loops
from tda_embed.classes.naming import Component, named_components
from tda_embed.classes.ring import Ring
from tda_embed.classes.torsion import Torsion
from tda_embed.core import Status
from tda_embed.core.bounds import Uncertainty
from tda_embed.core.theorems import Theorem
from tda_embed.core.theorems.theorem import Rung, Rungs
from tda_embed.embedding import Embedding
from tda_embed.engines import FilteredComplex, Persistence
from tda_embed.errors import InputError, NotCertifiedError
from tda_embed.estimation.evidence import Estimation
from tda_embed.estimation.result import Candidate, Estimate
from tda_embed.input import Sample
from tda_embed.margins import Margins
from tda_embed.proof import Proof
from tda_embed.search.paper import Constants
from tda_embed.search.refutation import Witness

if TYPE_CHECKING:
    import networkx
    from gudhi import SimplexTree

_BYTES_PER_NETWORKX_EDGE = 600


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A `Certificate` apart from its display. Members that only a proof has are None for an estimate."""

    evidence: Proof | Estimation

    @property
    def status(self) -> Status:
        """One of "certified", "estimated", "inconclusive" and "refuted"."""
        if isinstance(self.evidence, Proof):
            return self.evidence.status
        return Status.INCONCLUSIVE if self.betti is None else Status.ESTIMATED

    @property
    def betti(self) -> tuple[int, ...] | None:
        """How many pieces, loops, voids and so on. None unless certified or estimated."""
        return self.evidence.betti

    @property
    def reason(self) -> str:
        """One sentence: why, and what would change it."""
        return self.evidence.reason

    @property
    def sample(self) -> Sample:
        """The input, as it was read."""
        return self.evidence.sample

    @property
    def uncertainty(self) -> Uncertainty:
        """The kind of input, its noise and its rounding."""
        return self.evidence.uncertainty

    @property
    def landmarks(self) -> Integers:
        """The points that were used, as indices into the input."""
        return self.evidence.landmarks

    @property
    def complex(self) -> FilteredComplex:
        """The Čech, alpha or Rips complex, whose vertex i is `landmarks[i]`."""
        return self.evidence.complex

    @property
    def persistence(self) -> Persistence:
        """The diagrams, with their filtration, field and engine."""
        return self.evidence.persistence

    @property
    def rungs(self) -> Rungs:
        """Two triples (σ″, σ, σ′). The Betti numbers count the bars alive from one σ to the other."""
        if isinstance(self.evidence, Proof):
            return self.evidence.claim.rungs
        first, second = self.evidence.radii
        return Rung(first, first, first), Rung(second, second, second)

    @property
    def estimate(self) -> Estimate | None:
        """Where there is no proof: the evidence for each feature, the resolution and the candidates."""
        if isinstance(self.evidence, Estimation):
            return self.evidence.estimate
        if self.status != Status.ESTIMATED:
            return None
        only = Candidate(self._answer(), (self.rungs[0].sigma, self.rungs[1].sigma))
        return Estimate(
            candidates=(only,),
            features=(),
            resolution=self.rungs[1].sigma_prime,
            steps=("Made the check of a proof, on distances whose error is not known",),
            chosen_by="evidence",
            reach=None,
            covering_radius=None,
            outliers=np.zeros(0, int),
            remarks=(),
        )

    @property
    def hypotheses(self) -> Theorem | None:
        """What is assumed, or None if too little was stated for any theorem."""
        return self._proof.claim.theorem if self._proof else None

    @property
    def probability(self) -> float | None:
        """With a sampling model, the least probability that the certificate holds."""
        chance = self.hypotheses and self.hypotheses.probability
        return chance[0] if chance else None

    @property
    def margins(self) -> Margins | None:
        """How far the reach and the covering radius may move while a certificate holds."""
        return self._proof.margins if self._proof else None

    @property
    def witness(self) -> Witness | None:
        """What refutes the hypotheses, if anything does."""
        return self._proof.witness if self._proof else None

    @property
    def embedding(self) -> Embedding | None:
        """The landmarks' coordinates with their distortion, or None if no embedder was used."""
        return self._proof.proposal.embedding if self._proof else None

    @property
    def constants(self) -> Constants | None:
        """The paper's, given a reach and a covering radius."""
        return self._proof.proposal.constants if self._proof else None

    @property
    def diagrams(self) -> list[Floats]:
        """One (n, 2) array of radii per degree. A bar that outlives the complex dies at `inf`."""
        return self.persistence.diagrams

    @property
    def field(self) -> int:
        """A prime, or 0 for the reals."""
        return self.evidence.field

    @property
    def max_degree(self) -> int:
        return self.evidence.max_degree

    @property
    def labels(self) -> tuple[str, ...] | None:
        """The names of all input points, if they had names."""
        return self.sample.labels

    @property
    def annotations(self) -> Mapping[str, tuple[object, ...]]:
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

    def over(self, field: int) -> Self:
        """The same result over another field, on the same landmarks and embedding.

        Args:
            field: A prime, or 0 for the reals.

        Example:
            >>> import tda_embed as te
            >>> circle = te.certify(te.datasets.circle(24, "even").distances, reach=1, covering_radius=0.2)
            >>> circle.over(3).betti
            (1, 1, 0)
        """
        field = options.characteristic(field)
        return self if field == self.field else replace(self, evidence=self.evidence.over(field))

    def accept(self, betti: Iterable[int]) -> Self:
        """Take one of the candidates of an inconclusive estimate, so that its loops and angles can be had.

        The new result is "estimated", and says that you chose it.

        Args:
            betti: The Betti numbers of one of `estimate.candidates`.

        Example:
            >>> import tda_embed as te
            >>> result = te.certify(te.datasets.circle(10, "even").distances)
            >>> result.status, result.accept((1, 1, 0)).estimate.chosen_by
            ('inconclusive', 'user')
        """
        if not isinstance(self.evidence, Estimation):
            raise InputError("Only an estimate has candidates. Leave out the hypotheses to get one.")
        if not isinstance(betti, Iterable):
            raise InputError(f"Give the Betti numbers of a candidate, such as (1, 1, 0), not {betti!r}.")
        return replace(self, evidence=self.evidence.accepting(tuple(betti)))

    def torsion(self, primes: Iterable[int] = (2, 3, 5)) -> Torsion:
        """The twists, as of a Klein bottle, that show as differences between fields.

        Args:
            primes: The fields to compare with the reals.

        Example:
            >>> import tda_embed as te
            >>> circle = te.certify(te.datasets.circle(24, "even").distances, reach=1, covering_radius=0.2)
            >>> circle.torsion([2]).summands
            {2: (0, 0, 0)}
        """
        return Torsion.of(self.over(0)._answer(), {p: self.over(p)._answer() for p in primes})

    @property
    def ring(self) -> Ring:
        """The cup products of the cocycles."""
        return Ring(self._classes())

    def cocycles(self, degree: int) -> list[Chain]:
        """A basis of the classes that survive from σ₁ to σ₂, as cocycles of the complex at σ₂.

        Args:
            degree: 0 for pieces, 1 for loops, 2 for voids, up to `max_degree`.

        Example:
            >>> import tda_embed as te
            >>> circle = te.certify(te.datasets.circle(24, "even").distances, reach=1, covering_radius=0.2)
            >>> [cocycle.simplices.shape[1] for cocycle in circle.cocycles(1)]  # one class, on edges
            [2]
        """
        classes = self._classes()
        return [self._chain(classes, degree, terms) for terms in classes.cocycles(degree)]

    def cycles(self, degree: int = 1) -> list[list[int]] | list[Chain]:
        """A basis of cycles at σ₁. In degree 1 they are short loops, each listing input indices in order.

        Args:
            degree: 1 for loops, 2 for closed surfaces, up to `max_degree`.

        Example:
            >>> import tda_embed as te
            >>> circle = te.certify(te.datasets.circle(24, "even").distances, reach=1, covering_radius=0.2)
            >>> (loop,) = circle.cycles(1)
            >>> set(loop) <= set(circle.landmarks)
            True
        """
        classes = self._classes()
        if degree == 1:
            return [self.landmarks[loop].tolist() for loop in short_loops(classes)]
        return [self._chain(classes, degree, terms) for terms in classes.cycles(degree)]

    def name(self, dimension: int) -> list[Component]:
        """What each piece is called, such as a circle, a torus or a Klein bottle.

        Args:
            dimension: 1 if the shape is known to be a closed curve, or 2 for a closed surface.

        Example:
            >>> import tda_embed as te
            >>> circle = te.certify(te.datasets.circle(24, "even").distances, reach=1, covering_radius=0.2)
            >>> circle.name(1)[0].name
            'circle'
        """
        if options.whole_number("dimension", dimension, 1, 2) > self.max_degree:
            raise InputError(f"Naming this shape needs max_degree={dimension} or more.")
        return named_components(self.over(2).ring, dimension, self.landmarks.tolist())

    def circular_coordinates(self, new: ArrayLike | None = None) -> Floats:
        """An angle in [0, 2π) per input point and integral class of degree 1. Torsion gives a warning.

        Args:
            new: Other points, to take the place of the input's. Each is a row of coordinates or, if the
                input was a matrix, of distances to all its points.

        Example:
            >>> import tda_embed as te
            >>> shape = te.datasets.circle(24, "even")
            >>> circle = te.certify(shape.points, kind="points", reach=1, covering_radius=0.2)
            >>> circle.circular_coordinates().shape, circle.circular_coordinates([[0.6, 0.8]]).shape
            ((24, 1), (1, 1))
        """
        loops = self._answer()[1:2]
        angles = angles_of(self.evidence, self.rungs[0], new)
        if torsion := loops[0] - angles.shape[1]:
            warnings.warn(
                f"{torsion} of the {loops[0]} degree-1 classes over Z/{self.field} come from torsion, "
                "as in the projective plane. They do not lift to the integers, so no angle belongs to them.",
                stacklevel=2,
            )
        return angles

    def to_simplex_tree(self) -> "SimplexTree":
        """The complex as a GUDHI `SimplexTree`, filtered by radius, on the input's own indices.

        Example:
            >>> import tda_embed as te
            >>> circle = te.certify(te.datasets.circle(24, "even").distances, reach=1, covering_radius=0.2)
            >>> circle.to_simplex_tree().num_vertices() == len(circle.landmarks)
            True
        """
        return self.complex.for_one_use().to_simplex_tree(self.landmarks)

    def to_networkx(self) -> "networkx.Graph":
        """The complex's graph on the input's own indices. Edges have a `weight` (length) and a `radius`.

        Example:
            >>> import tda_embed as te
            >>> circle = te.certify(te.datasets.circle(24, "even").distances, reach=1, covering_radius=0.2)
            >>> set(circle.to_networkx()) == set(circle.landmarks)
            True
        """
        import networkx

        graph, ours = networkx.Graph(), self.complex.graph
        graph.add_nodes_from(
            (i, {"label": self.labels[i]} if self.labels else {}) for i in self.landmarks.tolist()
        )
        ours.budget.require(
            _BYTES_PER_NETWORKX_EDGE * len(ours.edges), "The networkx graph", "Use fewer landmarks"
        )
        ends, radii = self.landmarks[ours.edges].tolist(), self.complex.for_one_use().layer(1).radii.tolist()
        edges = zip(ends, ours.lengths.tolist(), radii, strict=True)
        graph.add_edges_from((u, v, {"weight": length, "radius": radius}) for (u, v), length, radius in edges)
        return graph

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the claim as JSON, for `verify` to check.

        Args:
            path: Where to. An old file there is replaced in one step, or not at all.

        Example:
            >>> import tda_embed as te
            >>> circle = te.certify(te.datasets.circle(24, "even").distances, reach=1, covering_radius=0.2)
            >>> circle.save("circle.json")
        """
        engine = self._proof.engine if self._proof else "native"
        SavedCertificate(
            status=self.status,
            betti=self.betti,
            reason=self.reason,
            field=self.field,
            max_degree=self.max_degree,
            theorem=self.hypotheses.name if self.hypotheses else None,
            hypotheses=stated(self.uncertainty),
            size=self.sample.size,
            columns=getattr(self.sample, "columns", None),
            sha256=fingerprint(self.sample, self.landmarks),
            filtration=self._proof.claim.filtration if self._proof else "rips",
            engine=engine if self.betti else "none",
            rungs=self.rungs,
            landmarks=self.landmarks,
            coordinates=self._proof.claim.coordinates if self._proof else None,
        ).save(path)

    @property
    def _proof(self) -> Proof | None:
        return self.evidence if isinstance(self.evidence, Proof) else None

    def _answer(self) -> tuple[int, ...]:
        if self.betti is None:
            raise NotCertifiedError(
                f"There are no classes, as the result is {self.status}: {self.reason}", self
            )
        return self.betti

    def _classes(self) -> Classes:
        self._answer()
        return Classes(self.complex.for_one_use(), self.rungs[0].sigma, self.field)

    def _chain(self, classes: Classes, degree: int, terms: Terms) -> Chain:
        simplices = self.landmarks[classes.complex.layer(degree).vertices[terms[0]]]
        return Chain.of(simplices, terms[1], self.field, self.labels)
