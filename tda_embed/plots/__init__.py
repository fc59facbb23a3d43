"""Figures of results. Each takes an optional matplotlib `ax` and returns it, except `view`."""

from tda_embed.plots.bars import barcode, betti_curves, diagram
from tda_embed.plots.geometry import distortion, embedding, view

__all__ = ["barcode", "betti_curves", "diagram", "distortion", "embedding", "view"]
