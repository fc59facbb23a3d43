import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tda_embed as te
from tda_embed.classes.independence import independent_rows
from tda_embed.engines import redzed, trees
from tests.oracles import assert_same_diagrams, rank

ENGINES = ["native", "ripser", *["gudhi"] * bool(find_spec("gudhi")), None]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("field", [2, 3, 251])
def test_rips_diagrams_equal_ripser_called_directly(engine, field):
    from ripser import ripser

    distances = te.datasets.projective_plane(90).distances
    theirs = ripser(distances, maxdim=2, thresh=1.15, coeff=field, distance_matrix=True)["dgms"]
    ours = te.persistence(distances, max_radius=0.575, field=field, engine=engine)
    assert_same_diagrams(ours.diagrams, [bars / 2 for bars in theirs], 1e-6)


@given(st.integers(0, 10**6), st.sampled_from(ENGINES[1:]), st.integers(0, 3), st.integers(1, 13))
def test_engines_agree_exactly_on_ties_zeros_and_gaps(seed, engine, degree, size):
    rng = np.random.default_rng(seed)
    upper = np.triu(
        rng.choice([0, 1, 1 + 1e-12, 2, 3, np.inf], (size, size), p=[0.02, 0.2, 0.2, 0.2, 0.2, 0.18]), 1
    )
    ours, theirs = (
        te.persistence(upper + upper.T, max_degree=degree, field=3, engine=e) for e in ("native", engine)
    )
    for mine, other in zip(ours.diagrams, theirs.diagrams, strict=True):
        np.testing.assert_array_equal(mine, other)


@given(st.integers(0, 10**6), st.integers(0, 3), st.integers(1, 13), st.sampled_from([0, 1, np.inf]))
def test_redzed_agrees_exactly_on_ties_zeros_and_gaps(seed, degree, size, radius):
    pytest.importorskip("redzed_tda")
    upper = np.triu(
        np.random.default_rng(seed).choice(
            [0, 1, 1.1, 2, 2 + 1e-12 * (radius == 1), 3, np.inf], (size, size)
        ),
        1,
    )
    ours, theirs = (
        te.persistence(upper + upper.T, max_degree=degree, max_radius=radius, engine=engine).diagrams
        for engine in ("native", "redzed")
    )
    for mine, other in zip(ours, theirs, strict=True):
        np.testing.assert_array_equal(mine, other)


@pytest.mark.parametrize(("radius", "degree"), [(0.5, 1), (np.inf, 2), (1.6, 2)])
def test_redzed_is_taken_whole_or_after_a_collapse(radius, degree):
    pytest.importorskip("redzed_tda")
    points = np.random.default_rng(0).normal(size=(250 if radius == 1.6 else 60, 8))
    options = {
        "kind": "points",
        "filtration": "rips",
        "max_radius": radius * (3 - degree),
        "max_degree": degree,
    }
    quickest = te.persistence(points, **options)
    assert quickest.engine == "redzed"
    assert_same_diagrams(
        quickest.diagrams, te.persistence(points, engine="ripser", **options).diagrams, 1e-12
    )


def test_gudhi_agrees_on_cech_and_keeps_the_top_degree():
    pytest.importorskip("gudhi")
    square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    assert te.persistence(square, kind="points", max_radius=0.6, engine="gudhi").betti(0.6) == (1, 1, 0)
    points = te.datasets.sphere(50).points
    assert_same_diagrams(
        *(te.persistence(points, kind="points", engine=e).diagrams for e in ("native", "gudhi"))
    )


@pytest.mark.parametrize(
    ("field", "betti"), [(2, (1, 1, 1)), (3, (1, 0, 0)), (0, (1, 0, 0)), (2**31 - 1, (1, 0, 0))]
)
def test_fields(field, betti):
    distances = te.datasets.projective_plane(80, "even").distances
    assert te.persistence(distances, max_radius=0.4, field=field).betti(0.3, 0.4) == betti


@given(st.integers(0, 10**6), st.sampled_from([0, 2, 3, 7, 2**31 - 1]))
def test_reduction_finds_exact_ranks(seed, field):
    rng = np.random.default_rng(seed)
    matrix = rng.integers(-2, 3, (7, inner := rng.integers(1, 6))) @ rng.integers(-2, 3, (inner, 5))
    chosen = independent_rows(matrix, field)
    assert len(chosen) == rank(matrix, field) == rank(matrix[chosen], field)


def test_the_reals_are_not_a_large_prime():
    prime = 2**31 - 1
    assert [len(independent_rows(np.array([[prime]]), field)) for field in (0, prime)] == [1, 0]


@pytest.mark.parametrize("size", [10**4, 10**15])
def test_the_reals_stay_exact_past_machine_integers(size):
    rng = np.random.default_rng(0)
    matrix = rng.integers(-size, size, (7, 4)) @ rng.integers(-99, 99, (4, 6))
    assert independent_rows(matrix, 0).tolist() == [0, 1, 2, 3]


def test_radii_below_every_distance():
    assert te.persistence(te.datasets.circle(24, "even").distances, max_radius=0.01).betti(0.01) == (24, 0, 0)


def test_rips_works_without_gudhi(monkeypatch):
    for module in (trees, redzed):
        monkeypatch.setattr(module, "find_spec", lambda name: None)
    result = te.persistence(te.datasets.sphere(200).distances, max_radius=0.5)
    assert (result.engine, result.betti(0.5)) == ("ripser", (1, 0, 1))


def test_a_long_library_call_gives_the_same_from_its_worker(monkeypatch):
    distances = te.datasets.sphere(40).distances
    expected = te.persistence(distances, engine="native").diagrams
    monkeypatch.setattr("tda_embed.runtime.libraries.LONG_SECONDS", 0)
    assert_same_diagrams(te.persistence(distances, engine="ripser").diagrams, expected)


def test_the_engine_does_not_depend_on_what_has_been_imported():
    script = (
        "import tda_embed as te;"
        "sizes = [te.datasets.sphere(size).distances for size in (12, 40, 70, 200)];"
        "print([te.persistence(each, max_radius=0.6, max_degree=1, field=3).engine for each in sizes])"
    )
    bare, loaded = (
        subprocess.run(
            [sys.executable, "-c", first + script], capture_output=True, check=True, text=True
        ).stdout
        for first in ("", "import sklearn, ripser;")
    )
    assert bare == loaded
    assert 0 < bare.count("native") < 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"filtration": "cech"}, "needs coordinates"),
        ({"field": 4}, "prime"),
        ({"field": 257, "engine": "ripser"}, "251"),
        ({"field": 3, "engine": "redzed"}, "Z/2|not installed"),
        ({"max_degree": 13}, "0 to 12"),
        ({"max_radius": -1}, "max_radius"),
        ({"engine": "rips"}, "Unknown engine"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(te.InputError, match=message):
        te.persistence(1 - np.eye(3), **options)
