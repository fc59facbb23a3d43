"""A certificate in a few lines. The HTML display shows the same facts."""

from textwrap import fill
from typing import TYPE_CHECKING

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
    rows = [("Why", certificate.reason), ("Assuming", str(hypotheses))]
    if model := hypotheses.sampling:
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
    route = f"{_FILTRATIONS.get(name, name)} complex on {len(certificate.landmarks)} of {certificate.sample.size} points"
    if embedding is None or certificate.sample.kind == "points":
        return route
    return f"{route}, embedded by {embedding.embedder} in {embedding.points.shape[1]} dimensions"
