"""The certificate: a frozen result, from which everything else is computed on demand."""

from dataclasses import dataclass, replace

from tda_embed import options
from tda_embed.arrays import Floats, Integers
from tda_embed.certificate.attempt import Constants
from tda_embed.certificate.hypotheses import Hypotheses
from tda_embed.certificate.verdict import Evidence, Verdict
from tda_embed.complex import FilteredComplex
from tda_embed.embedding import Embedding
from tda_embed.input.bounds import Uncertainty
from tda_embed.input.sample import Sample
from tda_embed.radii import Rungs


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Certificate(Verdict):
    """What `certify` returns.

    Attributes:
        status: "certified", "estimated", "inconclusive" or "refuted".
        betti: One number per degree, or None unless certified or estimated.
        reason: One sentence: why, and what would change it.
        witness: What refutes the hypotheses, if anything does.
        margins: How far the reach and the covering radius may move while the certificate holds.
        hypotheses: What is assumed.
        uncertainty: The kind of input, its noise and its rounding.
        rungs: The two triples (σ″, σ, σ′). The Betti numbers count the bars alive from one σ to the other.
        landmarks: Indices into the input.
        embedding: The landmarks' coordinates, or None if the input's own distances were used.
        constants: The paper's.
        complex: The Čech or Rips complex, whose vertex i is `landmarks[i]`.
    """

    hypotheses: Hypotheses
    uncertainty: Uncertainty
    rungs: Rungs
    landmarks: Integers
    embedding: Embedding | None
    constants: Constants | None
    complex: FilteredComplex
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
    def probability(self) -> float | None:
        """With a sampling model, the least probability that the certificate holds."""
        return self.hypotheses.sampling.confidence if self.hypotheses and self.hypotheses.sampling else None

    def over(self, field: int) -> "Certificate":
        """The same certificate over another field, on the same embedding."""
        return replace(self, **vars(self.evidence.verdict(options.characteristic(field))))

    def __repr__(self) -> str:
        from tda_embed.presentation.text import summary

        return summary(self)
