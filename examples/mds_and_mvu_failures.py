"""Why the two usual methods fail on a circle, beside program (5.3).

This follows section 3 and Proposition 5.1 of Puchkin, Spokoiny, Stepanov and Trevisan, "Reconstruction of
manifold embeddings into Euclidean spaces via intrinsic distances".

Classical scaling draws a curve with |γ(s) − γ(t)| = √(π|s − t|), so its length grows without limit as the
sample does. Maximum variance unfolding asks that every short arc be straight, which no closed curve allows.
Program (5.3) lets short arcs bend a little, and its ratios |x_i − x_j|/d stay within 1 ± 2C₁ε.
"""

from math import pi

import numpy as np

import tda_embed as te
from tda_embed.embedding import VarianceUnfolding

EPSILON = 0.6


def length(points: np.ndarray) -> float:
    """Of the closed polygon through the points, in turns of the unit circle."""
    return float(np.linalg.norm(points - np.roll(points, 1, axis=0), axis=1).sum() / (2 * pi))


def main() -> None:
    print(f"{'points':>6}{'MDS length':>12}{'our length':>12}{'our ratios':>18}{'a priori':>18}")
    for size in (24, 48, 96, 192, 384, 768):
        distances = te.datasets.circle(size, "even").distances
        scaled = te.embed(distances, EPSILON, reach=1, embedder="mds")
        ours = te.embed(distances, EPSILON, reach=1)
        ranges = "{:11.3f} {:6.3f}{:11.3f} {:6.3f}".format(*ours.near_ratios, *ours.a_priori_ratios)
        print(f"{size:6}{length(scaled.points):12.3f}{length(ours.points):12.3f}{ranges}")

    distances = te.datasets.circle(24, "even").distances
    try:
        te.embed(distances, EPSILON, embedder=VarianceUnfolding(strict=True))
    except te.InputError as refusal:
        print(f"\nMVU on 24 points: {refusal}")
    # With almost no floor, the bound is about the near pairs alone.
    bound = te.embed(distances, EPSILON, c2=1e-6).lower_bound
    print(f"Our dual bound agrees: MVU needs t = 0, and any points have t ≥ {bound:.4f}")


if __name__ == "__main__":
    main()
