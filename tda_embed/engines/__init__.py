"""Whole diagrams, from our own reduction, GUDHI, ripser or a plugin. No verdict rests on them."""

from tda_embed.engines.adapters import Engine
from tda_embed.engines.diagrams import Persistence, field_name, persistence
from tda_embed.engines.filtered import FilteredComplex
from tda_embed.engines.filtrations import Filtration, build_complex

__all__ = [
    "Engine",
    "FilteredComplex",
    "Filtration",
    "Persistence",
    "build_complex",
    "field_name",
    "persistence",
]
