"""Certified cohomology of a shape from the distances between its samples."""

from importlib import import_module
from typing import Any

from tda_embed.errors import BudgetError, InputError, NotCertifiedError, PluginError

__version__ = "0.1.0"

# Names load on first use, so that `import tda_embed` and `tda-embed --help` stay instant.
_HOMES = {
    "Distances": "input",
    "Points": "input",
    "read_distances": "input",
    "read_points": "input",
    "graph_distances": "input",
    "neighbour_geodesics": "input",
    "row_distances": "input",
    "Embedding": "embedding",
    "embed": "embedding",
    "Persistence": "cohomology",
    "persistence": "cohomology",
    "Certificate": "certificate.result",
    "certify": "certificate.certify",
    "verify": "certificate.verify",
    "Verification": "certificate.verify",
    "read_certificate": "certificate.storage",
    "certify_many": "batch",
    "plan": "certificate.planning",
}
_SUBMODULES = {name: name for name in ("datasets", "input", "plugins", "sklearn")} | {
    "plots": "presentation.plots"
}

__all__ = ["BudgetError", "InputError", "NotCertifiedError", "PluginError"]
__all__ += list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f"{__name__}.{_SUBMODULES[name]}")
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__all__, *_SUBMODULES])
