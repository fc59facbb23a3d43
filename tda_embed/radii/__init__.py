"""Two rungs of radii (σ″, σ, σ′), and the check that decides whether they prove anything."""

from tda_embed.radii.check import Failure, Interleaving, Pairs, Rung, Rungs
from tda_embed.radii.rules import last_passing, measured_rungs, paper_rungs

__all__ = [
    "Failure",
    "Interleaving",
    "Pairs",
    "Rung",
    "Rungs",
    "last_passing",
    "measured_rungs",
    "paper_rungs",
]
