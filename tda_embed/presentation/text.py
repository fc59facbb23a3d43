"""A certificate in a few lines. The HTML display shows the same facts."""

from tda_embed import cards
from tda_embed.certificate.result import Result
from tda_embed.engines import field_name
from tda_embed.estimation.result import Estimate
from tda_embed.figures import exactly

_FILTRATIONS = {"cech": "Čech", "rips": "Rips"}
_MOST_LISTED = 8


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
    used = certificate.persistence.complex.size
    route = f"{_FILTRATIONS.get(name, name)} complex on {used} of {certificate.sample.size} points"
    if embedding is None:
        return route
    return f"{route}, embedded by {embedding.embedder} in dimension {embedding.points.shape[1]}"


def _estimate(certificate: Result, estimate: Estimate) -> cards.Rows:
    rows = []
    if accepted := [feature for feature in estimate.features if feature.accepted]:
        more = ", … (see estimate.features)" if len(accepted) > _MOST_LISTED else ""
        rows.append(("Evidence", ", ".join(map(str, accepted[:_MOST_LISTED])) + more))
    rows.append(("Resolution", f"a hole or gap of radius below {estimate.resolution:g} could be missed"))
    if estimate.steps:
        rows.append(("Method", ". ".join(estimate.steps)))
    if certificate.betti is None:
        rows.append(("Candidates", f"{'; '.join(map(str, estimate.candidates))}. accept() takes one"))
    elif estimate.reach is not None and estimate.covering_radius is not None:
        hypotheses = (
            f"reach ≥ {exactly(estimate.reach)} and covering radius ≤ {exactly(estimate.covering_radius)}"
        )
        rows.append(("Provable", f"if you know that {hypotheses}"))
    if count := len(estimate.outliers):
        names = ", ".join(map(certificate.sample.name, estimate.outliers[:_MOST_LISTED].tolist()))
        more = ", … (see estimate.outliers)" if count > _MOST_LISTED else ""
        rows.append(("Outliers", f"{count} set aside: {names}{more}"))
    rows += [("Remark", remark) for remark in estimate.remarks]
    return [*rows, ("Input", str(certificate.uncertainty))]
