"""A certificate in a few lines. The HTML display shows the same facts."""

from textwrap import fill
from typing import TYPE_CHECKING

from tda_embed.certificate.estimation.result import Estimate
from tda_embed.certificate.hypotheses import described
from tda_embed.cohomology.diagrams import field_name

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
    if certificate.estimate:
        return rows + _estimate(certificate, certificate.estimate)
    rows.append(("Assuming", str(hypotheses)))
    if model := hypotheses and hypotheses.sampling:
        manifold = f"a closed manifold of dimension {model.dimension} and volume ≤ {model.volume:g}"
        rows.append(("Probability", f"at least {model.confidence:g}, for a uniform sample of {manifold}"))
    if margins:
        holds = f"holds down to reach {margins.reach:g}, or up to covering radius {margins.covering_radius:g}"
        rows.append(("Margins", holds))
    if certificate.status != "refuted":
        rows.append(("Route", _route(certificate)))
    if certificate.status == "certified":
        rungs = (
            f"({r.sigma_double_prime:.3g}, {r.sigma:.3g}, {r.sigma_prime:.3g})" for r in certificate.rungs
        )
        rows.append(("Radii", f"(σ″, σ, σ′) = {' and '.join(rungs)}"))
    return rows


def summary(certificate: "Certificate") -> str:
    return lines(headline(certificate), facts(certificate))


def lines(title: str, rows: list[tuple[str, str]]) -> str:
    """A title, and under it the rows in two columns."""
    width = max(len(heading) for heading, _ in rows) + 4
    body = [
        fill(text, 110, initial_indent=f"  {name}".ljust(width), subsequent_indent=" " * width)
        for name, text in rows
    ]
    return "\n".join([title, *body])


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
    elif estimate.reach is None:
        rows = [
            ("Provable", "no: no reach and covering radius were found under which this sample is certified")
        ]
    else:
        hypotheses = f"reach ≥ {estimate.reach:g} and covering radius ≤ {estimate.covering_radius:g}"
        rows = [("Provable", f"if you know that {hypotheses}")]
    if count := len(estimate.outliers):
        names = ", ".join(map(certificate.sample.name, estimate.outliers[:8].tolist()))
        rows.append(("Outliers", f"{count} set aside: {names}" + ", … (see estimate.outliers)" * (count > 8)))
    rows += [("Remark", remark) for remark in estimate.remarks]
    return [*rows, ("Input", ", ".join(described(certificate.uncertainty))), ("Route", _route(certificate))]
