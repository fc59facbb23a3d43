"""Filtered simplicial complexes. Every value is a radius: an edge of length x enters at x/2."""

from tda_embed.complex.filtered import FilteredComplex
from tda_embed.complex.filtrations import Cech, Filtration, Rips, build_complex
from tda_embed.complex.graph import Graph

__all__ = ["Cech", "FilteredComplex", "Filtration", "Graph", "Rips", "build_complex"]
