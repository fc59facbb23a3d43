import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog
from scipy.spatial.distance import pdist

from tda_embed.core.theorems.pairs import envelope, theta
from tda_embed.figures import rounded_down, rounded_up
from tests.oracles import smallest_ball

seeds = st.integers(0, 10**6)


@given(seeds)
def test_it_is_the_least_linear_bound(seed):
    rng = np.random.default_rng(seed)
    u, v = rng.random((2, rng.integers(1, 30)))
    u[rng.random(len(u)) < 0.2] = 0
    radius, spread = rng.random(), theta(3)
    best = linprog([radius**2, spread**2], A_ub=-np.column_stack([u**2, np.ones_like(u)]), b_ub=-(v**2))
    assert envelope(u, v, radius, spread) == pytest.approx(best.fun**0.5, rel=1e-6)


@given(seeds, st.integers(2, 5))
def test_it_bounds_the_ball_of_a_distorted_simplex(seed, vertices):
    rng = np.random.default_rng(seed)
    before = rng.normal(size=(vertices, 4))
    after = before + rng.normal(size=before.shape) * rng.random()
    bound = envelope(pdist(before), pdist(after), smallest_ball(before), theta(vertices - 1))
    assert smallest_ball(after) <= bound * (1 + 1e-9)


def test_no_pairs_and_infinite_pairs():
    assert envelope(np.empty(0), np.empty(0), 1, 0.5) == 0
    assert envelope(np.ones(2), np.array([1, np.inf]), 1, 0.5) == np.inf


@given(st.floats(1e-90, 1e90))
def test_figures_round_to_the_safe_side(value):
    assert 0.99 * value <= rounded_down(value) <= value <= rounded_up(value) <= 1.011 * value
