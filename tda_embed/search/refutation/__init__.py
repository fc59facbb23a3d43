"""Proofs that the hypotheses are false. Each rule returns a witness, or None."""

from tda_embed.search.refutation.gaps import Gap
from tda_embed.search.refutation.ranks import Disagreement
from tda_embed.search.refutation.stress import DualBound
from tda_embed.search.refutation.triangles import BrokenTriangle

Witness = BrokenTriangle | Disagreement | DualBound | Gap

__all__ = ["BrokenTriangle", "Disagreement", "DualBound", "Gap", "Witness"]
