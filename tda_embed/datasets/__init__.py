"""Samples of shapes whose distances, reach, covering radius and Betti numbers are known.

Each generator takes the number of points, `sampling="random"` (uniform) or `"even"`, and `random_state`.
"""

from tda_embed.datasets.flat import flat_torus, klein_bottle, segment, swiss_roll
from tda_embed.datasets.products import product
from tda_embed.datasets.round import (
    circle,
    complex_projective_plane,
    projective_plane,
    projective_space,
    sphere,
)
from tda_embed.datasets.shape import Shape

__all__ = [
    "Shape",
    "circle",
    "complex_projective_plane",
    "flat_torus",
    "klein_bottle",
    "product",
    "projective_plane",
    "projective_space",
    "segment",
    "sphere",
    "swiss_roll",
]
