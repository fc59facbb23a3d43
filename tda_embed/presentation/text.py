"""A certificate in a few lines. The HTML display shows the same facts."""

from typing import TYPE_CHECKING

from tda_embed import cards
from tda_embed.certificate.estimation.result import Estimate
from tda_embed.certificate.hypotheses import described
from tda_embed.cohomology.diagrams import field_name
from tda_embed.figures import exactly

if TYPE_CHECKING:
    from tda_embed.certificate.result import Certificate

_FILTRATIONS = {"cech": "Čech", "rips": "Rips"}


def headline(certificate: "Certificate") -> str:
    status = certificate.status.upper()
    if certificate.betti is None:
        return f"{status}: no Betti numbers"
    return f"{status}: Betti numbers {certificate.betti} over {field_name(certificate.field)}"


def facts(certificate: "Certificate") -> list[tuple[str, str]]:
    """Rows of (heading, text), the most important first."""
    hypotheses, margins = certificate.hypotheses, certificate.margins
    rows = [("Why", certificate.reason)]
    read = ("Read", certificate.sample.description)
    if certificate.estimate and hypotheses is None:
        return [*rows, read, *_estimate(certificate, certificate.estimate)]
    rows += [("Assuming", str(hypotheses)), read]
    if model := hypotheses and hypotheses.sampling:
        manifold = f"a closed manifold of dimension {model.dimension} and volume ≤ {exactly(model.volume)}"
        rows.append(
            ("Probability", f"at least {exactly(model.confidence)}, for a uniform sample of {manifold}")
        )
    if margins:
        reach, delta = exactly(margins.reach), exactly(margins.covering_radius)
        rows.append(("Margins", f"holds down to reach {reach}, or up to covering radius {delta}"))
    if certificate.status != "refuted":
        rows.append(("Route", _route(certificate)))
    if certificate.status == "certified":
        rungs = (
            f"({r.sigma_double_prime:.3g}, {r.sigma:.3g}, {r.sigma_prime:.3g})" for r in certificate.rungs
        )
        rows.append(("Radii", f"(σ″, σ, σ′) = {' and '.join(rungs)}"))
    return rows


def summary(certificate: "Certificate") -> str:
    return cards.as_text(headline(certificate), facts(certificate))


def _route(certificate: "Certificate") -> str:
    name, embedding = certificate.persistence.filtration, certificate.embedding
    used = certificate.persistence.complex.graph.size
    route = f"{_FILTRATIONS.get(name, name)} complex on {used} of {certificate.sample.size} points"
    if embedding is None:
        return route
    return f"{route}, embedded by {embedding.embedder} in dimension {embedding.points.shape[1]}"


def _estimate(certificate: "Certificate", estimate: Estimate) -> list[tuple[str, str]]:
    if certificate.betti is None:
        rows = [("Candidates", "; ".join(map(str, estimate.candidates)))]
    elif estimate.reach is None or estimate.covering_radius is None:
        rows = [("Provable", "not known: no hypotheses were found that certify it, but only a few are tried")]
    else:
        hypotheses = (
            f"reach ≥ {exactly(estimate.reach)} and covering radius ≤ {exactly(estimate.covering_radius)}"
        )
        rows = [("Provable", f"if you know that {hypotheses}")]
    if count := len(estimate.outliers):
        names = ", ".join(map(certificate.sample.name, estimate.outliers[:8].tolist()))
        rows.append(("Outliers", f"{count} set aside: {names}" + ", … (see estimate.outliers)" * (count > 8)))
    rows += [("Remark", remark) for remark in estimate.remarks]
    return [*rows, ("Input", ", ".join(described(certificate.uncertainty))), ("Route", _route(certificate))]
