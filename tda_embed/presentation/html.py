"""Cards for notebooks, and the report. The templates escape every text that they are given."""

import io
import os
from base64 import b64encode
from collections.abc import Callable
from functools import partial
from typing import Any

from tda_embed import __version__, cards, plots
from tda_embed.certificate.result import Result
from tda_embed.errors import BudgetError
from tda_embed.presentation.text import facts, headline
from tda_embed.runtime.files import write_atomically

_COLOURS = {"certified": "#009E73", "estimated": "#0072B2", "inconclusive": "#E69F00", "refuted": "#D55E00"}


def certificate_card(certificate: Result) -> str:
    return cards.as_html(headline(certificate), facts(certificate), _COLOURS[certificate.status])


def write_report(certificate: Result, path: str | os.PathLike[str], title: str) -> None:
    drawings: dict[str, Callable[..., Any]] = {}
    if _has_diagrams(certificate):
        drawings |= {"Barcode": plots.barcode, "Diagram": plots.diagram, "Betti curves": plots.betti_curves}
    drawings["Landmarks"] = plots.embedding
    if certificate.embedding is not None:
        drawings["Distortion"] = plots.distortion
    loops: list[Any] = certificate.cycles(1) if certificate.betti and certificate.max_degree else []
    if loops and any((certificate.over(0).betti or ())[1:2]):
        drawings["Circular coordinate"] = partial(plots.embedding, angle=0)
    name = certificate.sample.name
    outliers = certificate.estimate.outliers.tolist() if certificate.estimate else []
    page = (
        cards.templates()
        .get_template("report.html")
        .render(
            title=title,
            headline=headline(certificate),
            rows=facts(certificate),
            colour=_COLOURS[certificate.status],
            figures=[(description, _image(draw, certificate)) for description, draw in drawings.items()],
            lists=[
                (
                    "Loops",
                    [f"Loop {n}: {' → '.join(map(name, [*loop, loop[0]]))}" for n, loop in enumerate(loops)],
                ),
                ("Outliers", [", ".join(map(name, outliers))] if outliers else []),
            ],
            view=plots.view(certificate).to_html(
                full_html=False, include_plotlyjs=True, config={"displaylogo": False}
            ),
            version=__version__,
        )
    )
    write_atomically(path, page)


def _has_diagrams(certificate: Result) -> bool:
    """A result without Betti numbers has not computed its diagrams, and they may be too large."""
    try:
        return bool(certificate.diagrams)
    except BudgetError:
        return False


def _image(draw: Callable[..., Any], certificate: Result) -> str:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 4.4), layout="constrained")
    draw(certificate, figure.subplots())
    figure.savefig(buffer := io.BytesIO(), format="svg", dpi=200, metadata={"Date": None})
    return b64encode(buffer.getvalue()).decode()
