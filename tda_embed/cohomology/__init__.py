"""Persistent cohomology, and the algebra of the classes that survive between two radii."""

from tda_embed.cohomology.diagrams import Persistence, persistence, surviving_ranks
from tda_embed.cohomology.engines import Engine

__all__ = ["Engine", "Persistence", "persistence", "surviving_ranks"]
