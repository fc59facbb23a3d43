"""Results for other programs: JSON objects and CSV."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from tda_embed.certificate.storage import plain
from tda_embed.input import Sample

if TYPE_CHECKING:
    from tda_embed.pipeline import Certificate


def record(certificate: "Certificate") -> dict[str, Any]:
    """What `--json` prints."""
    content: dict[str, Any] = {
        name: getattr(certificate, name) for name in ("status", "betti", "reason", "field", "probability")
    }
    for name in ("hypotheses", "margins", "constants", "witness", "estimate"):
        content[name] = getattr(certificate, name)
    content |= {
        "read": described_input(certificate.sample),
        "rounding": certificate.uncertainty.rounding,
        "rungs": certificate.rungs,
        "filtration": certificate.persistence.filtration,
        "embedder": certificate.embedding and certificate.embedding.embedder,
        "distortion": certificate.embedding and certificate.embedding.distortion,
        "landmarks": certificate.landmarks,
    }
    return dict(plain(content))


def described_input(sample: Sample) -> dict[str, Any]:
    return {
        "points": sample.size,
        "dimension": None if sample.points is None else sample.points.shape[1],
        "columns": getattr(sample, "columns", None),
        "annotations": list(sample.annotations),
    }


def as_csv(rows: Iterable[Sequence[Any]], delimiter: str = ",") -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def cell(value: Any) -> Any:
        formula = isinstance(value, str) and (
            value.lstrip().startswith(tuple("=+-@")) or value.startswith(tuple("\t\r"))
        )
        return f"'{value}" if formula else value

    csv.writer(buffer := io.StringIO(), delimiter=delimiter).writerows(
        [cell(value) for value in row] for row in rows
    )
    return buffer.getvalue()
