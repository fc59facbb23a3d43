"""Results for other programs: JSON objects and CSV."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from tda_embed.certificate.storage import plain

if TYPE_CHECKING:
    from tda_embed.certificate.result import Certificate


def record(certificate: "Certificate") -> dict[str, Any]:
    """What `--json` prints."""
    content: dict[str, Any] = {
        name: getattr(certificate, name) for name in ("status", "betti", "reason", "field", "probability")
    }
    for name in ("hypotheses", "margins", "constants", "witness", "estimate"):
        part = getattr(certificate, name)
        content[name] = part and asdict(part)
    content |= {
        "rounding": certificate.uncertainty.rounding,
        "rungs": [asdict(rung) for rung in certificate.rungs],
        "filtration": certificate.persistence.filtration,
        "embedder": certificate.embedding and certificate.embedding.embedder,
        "distortion": certificate.embedding and certificate.embedding.distortion,
        "landmarks": certificate.landmarks,
    }
    return dict(plain(content))


def as_csv(rows: Iterable[Sequence[Any]]) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def cell(value: Any) -> Any:
        formula = isinstance(value, str) and (
            value.lstrip().startswith(tuple("=+-@")) or value.startswith(tuple("\t\r"))
        )
        return f"'{value}" if formula else value

    csv.writer(buffer := io.StringIO()).writerows([cell(value) for value in row] for row in rows)
    return buffer.getvalue()
