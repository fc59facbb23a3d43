"""Coordinates from distances, with the worst distortion measured and bounded from below."""

from tda_embed.embedding.diagnostics import Pair
from tda_embed.embedding.embedders import ClassicalScaling, Semidefinite, VarianceUnfolding
from tda_embed.embedding.program import Embedder, Program, Solution, Stress
from tda_embed.embedding.recipe import embed
from tda_embed.embedding.result import Embedding
from tda_embed.embedding.solving import SOLVERS, solve

__all__ = [
    "SOLVERS",
    "ClassicalScaling",
    "Embedder",
    "Embedding",
    "Pair",
    "Program",
    "Semidefinite",
    "Solution",
    "Stress",
    "VarianceUnfolding",
    "embed",
    "solve",
]
