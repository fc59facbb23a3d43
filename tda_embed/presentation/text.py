"""A certificate in a few lines. The HTML display shows the same facts."""

from tda_embed import cards
from tda_embed.certificate.result import Result
from tda_embed.engines import field_name
from tda_embed.estimation.result import Estimate
from tda_embed.figures import exactly

_FILTRATIONS = {"cech": "Čech", "rips": "Rips"}


def headline(certificate: Result) -> str:
    status = certificate.status.upper()
    if certificate.betti is None:
        return f"{status}: no Betti numbers"
    return f"{status}: Betti numbers {certificate.betti} over {field_name(certificate.field)}"


def facts(certificate: Result) -> cards.Rows:
    """Rows of (heading, text), the most important first."""
    hypotheses, margins = certificate.hypotheses, certificate.margins
    rows = [("Why", certificate.reason)]
    read = ("Read", certificate.sample.description)
    if certificate.estimate and hypotheses is None:
        return [*rows, read, *_estimate(certificate, certificate.estimate)]
    rows += [("Assuming", str(hypotheses)), read]
    if hypotheses and hypotheses.probability:
        chance, model = hypotheses.probability
        rows.append(("Probability", f"at least {exactly(chance)}, for {model}"))
    if hypotheses and margins:
        name = hypotheses.scale_name
        scale, delta = exactly(getattr(margins, name)), exactly(margins.covering_radius)
        rows.append(
            ("Margins", f"holds down to {name.replace('_', ' ')} {scale}, or up to covering radius {delta}")
        )
    if certificate.status != "refuted":
        rows.append(("Route", _route(certificate)))
    if certificate.status == "certified":
        rungs = (
            f"({r.sigma_double_prime:.3g}, {r.sigma:.3g}, {r.sigma_prime:.3g})" for r in certificate.rungs
        )
        rows.append(("Radii", f"(σ″, σ, σ′) = {' and '.join(rungs)}"))
    return rows


def summary(certificate: Result) -> str:
    return cards.as_text(headline(certificate), facts(certificate))


def _route(certificate: Result) -> str:
    name, embedding = certificate.persistence.filtration, certificate.embedding
    used = certificate.persistence.complex.graph.size
    route = f"{_FILTRATIONS.get(name, name)} complex on {used} of {certificate.sample.size} points"
    if embedding is None:
        return route
    return f"{route}, embedded by {embedding.embedder} in dimension {embedding.points.shape[1]}"


def _estimate(certificate: Result, estimate: Estimate) -> cards.Rows:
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
        more = ", … (see estimate.outliers)" if count > 8 else ""
        rows.append(("Outliers", f"{count} set aside: {names}{more}"))
    rows += [("Remark", remark) for remark in estimate.remarks]
    return [*rows, ("Input", str(certificate.uncertainty)), ("Route", _route(certificate))]
