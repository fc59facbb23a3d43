"""A headline over rows of (heading, text), as plain text or as HTML. It knows nothing of any result."""

from functools import cache
from textwrap import fill
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jinja2 import Environment

Rows = list[tuple[str, str]]

GREY = "#6b7280"


def as_text(headline: str, rows: Rows) -> str:
    width = max(len(heading) for heading, _ in rows) + 4
    body = [
        fill(text, 110, initial_indent=f"  {heading}".ljust(width), subsequent_indent=" " * width)
        for heading, text in rows
    ]
    return "\n".join([headline, *body])


def as_html(headline: str, rows: Rows, colour: str = GREY) -> str:
    return templates().get_template("card.html").render(headline=headline, rows=rows, colour=colour)


@cache
def templates() -> "Environment":
    """They escape every text that they are given."""
    from jinja2 import Environment, PackageLoader

    return Environment(loader=PackageLoader("tda_embed"), autoescape=True)
