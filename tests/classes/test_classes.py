from collections import Counter
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import tda_embed as te
from tda_embed import datasets
from tda_embed.classes.lattice import in_lattice_basis, reducing_change
from tests.oracles import faces, rank

SHAPES = {"torus": datasets.flat_torus, "klein": datasets.klein_bottle, "rp2": datasets.projective_plane}
ROUTES = {"cech": {}, "rips": {"embedder": None}}


@cache
def certified(name, route="cech"):
    shape = SHAPES[name](600, "even")
    if route == "estimated":
        return te.certify(shape.distances)
    return te.certify(
        shape.distances, reach=shape.reach, covering_radius=shape.covering_radius, **ROUTES[route]
    )


def chain_of_loop(loop):
    chain = Counter()
    for u, v in pairwise([*loop, loop[0]]):
        chain[min(u, v), max(u, v)] += 1 if u < v else -1
    return list(chain.items())


def simplices_of(certificate, dimension, rung):
    layer = certificate.complex.layer(dimension)
    present = layer.vertices[layer.radii <= certificate.rungs[rung].sigma]
    return set(map(tuple, np.sort(certificate.landmarks[present]).tolist()))


def vanishes(value, field):
    return (value % field if field else value) == 0


@pytest.mark.parametrize("field", [2, 3, 0])
@pytest.mark.parametrize("route", [*ROUTES, "estimated"])
@pytest.mark.parametrize("name", SHAPES)
def test_cocycles_and_cycles_are_closed_and_pair_invertibly(name, route, field):
    certificate = certified(name, route).over(field)
    for degree, betti in enumerate(certificate.betti):
        cocycles = [dict(cocycle) for cocycle in certificate.cocycles(degree)]
        cycles = [chain_of_loop(c) if degree == 1 else list(c) for c in certificate.cycles(degree)]
        assert len(cocycles) == len(cycles) == betti
        for cocycle in cocycles:
            for simplex in simplices_of(certificate, degree + 1, rung=1):
                assert vanishes(sum(sign * cocycle.get(face, 0) for face, sign in faces(simplex)), field)
        for cycle in cycles:
            assert {simplex for simplex, _ in cycle} <= simplices_of(certificate, degree, rung=0)
            boundary = Counter()
            for simplex, coefficient in cycle if degree else []:
                for face, sign in faces(simplex):
                    boundary[face] += sign * coefficient
            assert all(vanishes(value, field) for value in boundary.values())
        pairing = [[sum(c * cocycle.get(s, 0) for s, c in cycle) for cycle in cycles] for cocycle in cocycles]
        assert rank(pairing, field) == betti


@pytest.mark.parametrize("field", [3, 5, 0])
@pytest.mark.parametrize("route", [*ROUTES, "estimated"])
def test_products_are_graded_commutative_with_a_unit(route, field):
    ring = certified("torus", route).over(field).ring
    products = ring.products(1, 1)
    assert products.any()
    assert vanishes(products + products.transpose(1, 0, 2), field).all()
    assert (ring.products(0, 1)[0] == np.eye(2)).all()
    assert (ring.products(1, 0)[:, 0] == np.eye(2)).all()


def test_products_agree_with_the_formula_on_the_exported_chains():
    certificate = certified("klein").over(2)
    ones, (top,), (surface,) = (
        map(dict, certificate.cocycles(1)),
        certificate.cocycles(2),
        certificate.cycles(2),
    )
    ones = list(ones)
    table = [[sum(a.get(s[:2], 0) * b.get(s[1:], 0) for s, _ in surface) % 2 for b in ones] for a in ones]
    assert sum(dict(top).get(simplex, 0) for simplex, _ in surface) % 2 == 1
    assert certificate.ring.products(1, 1)[..., 0].tolist() == table


@pytest.mark.parametrize("route", [*ROUTES, "estimated"])
@pytest.mark.parametrize(
    ("name", "called", "real", "two_torsion"),
    [
        ("torus", "torus", (1, 2, 1), (0, 0, 0)),
        ("klein", "Klein bottle", (1, 1, 0), (0, 1, 0)),
        ("rp2", "projective plane", (1, 0, 0), (0, 1, 0)),
    ],
)
def test_names_and_torsion(name, route, called, real, two_torsion):
    certificate = certified(name, route)
    assert [component.name for component in certificate.over(3).name(2)] == [called]
    assert "not a closed curve" in str(certificate.name(1)[0])
    torsion = certificate.torsion([2, 3])
    assert (torsion.betti, torsion.summands) == (real, {2: two_torsion, 3: (0, 0, 0)})
    assert certificate.over(3).embedding is certificate.embedding


def apart(*matrices):
    size = sum(map(len, matrices))
    whole, start = np.full((size, size), np.inf), 0
    for matrix in matrices:
        whole[start : start + len(matrix), start : start + len(matrix)] = matrix
        start += len(matrix)
    return whole


def test_the_ring_tells_a_torus_with_two_points_from_a_sphere_with_two_circles():
    circle, point = datasets.circle(12, "even").distances, np.zeros((1, 1))
    first = apart(datasets.flat_torus(144, "even").distances, point, point)
    second = apart(datasets.sphere(60, "even").distances, circle, circle)
    first, second = (te.certify(matrix, reach=1, covering_radius=0.4) for matrix in (first, second))
    assert first.betti == second.betti == (3, 2, 1)
    assert (first.ring.cup_rank(1, 1), second.ring.cup_rank(1, 1)) == (1, 0)
    assert Counter(c.name for c in first.name(2)) == {"torus": 1, None: 2}
    assert Counter(c.name for c in second.name(1)) == {"circle": 2, None: 1}
    assert second.circular_coordinates().shape == (84, 2)


def genus_two_points(step=0.12):
    """The points 1 away from a plane stadium with two holes of radius 2. That surface has reach 1."""
    grid = np.mgrid[-5.4:5.4:step, -3.3:3.3:step, -1.2:1.2:step].reshape(3, -1).T
    foot = grid * (1, 1, 0)
    spine = np.clip(foot, (-2.1, 0, 0), (2.1, 0, 0))
    outward = np.linalg.norm(foot - spine, axis=1, keepdims=True)
    foot = spine + (foot - spine) * 2.1 / np.maximum(outward, 2.1)
    for centre in ((-2.1, 0, 0), (2.1, 0, 0)):
        inward = np.linalg.norm(foot - centre, axis=1, keepdims=True)
        foot = centre + (foot - centre) * 2 / np.clip(inward, 1e-9, 2)
    height = np.linalg.norm(grid - foot, axis=1)
    near = np.abs(height - 1) <= step
    return foot[near] + (grid - foot)[near] / height[near, None]


def test_genus_two():
    certificate = te.certify(genus_two_points(), kind="points", reach=1, covering_radius=0.15)
    assert (certificate.status, certificate.betti) == ("certified", (1, 4, 1))
    assert certificate.name(2)[0].name == "genus 2 surface"
    assert rank(certificate.over(0).ring.products(1, 1)[..., 0] * 10**6, 0) == 4
    assert certificate.circular_coordinates().shape[1] == len(certificate.cycles(1)) == 4


@pytest.mark.slow
def test_degree_three():
    sphere, rotations = datasets.sphere(100, "even", dimension=3), datasets.projective_space(25_000)
    sphere = te.certify(sphere.distances, reach=1, covering_radius=sphere.covering_radius, max_degree=3)
    assert (sphere.betti, len(sphere.cycles(3))) == ((1, 0, 0, 1), 1)
    hypotheses = {"reach": 0.5, "covering_radius": rotations.covering_radius}
    rotations = te.certify(rotations.points, kind="points", max_degree=3, **hypotheses)
    assert (rotations.betti, rotations.over(0).betti) == ((1, 1, 1, 1), (1, 0, 0, 1))
    assert rotations.ring.cup_rank(1, 1) == rotations.ring.cup_rank(1, 2) == 1
    assert rotations.name(2)[0].name is None


def test_loops_are_simple_and_short():
    certificate = certified("torus")
    for loop in certificate.cycles(1):
        assert len(set(loop)) == len(loop)
        assert sum(certificate.sample.row(u)[v] for u, v in pairwise([*loop, loop[0]])) < 1.1 * 2 * np.pi


def correlation(found, true):
    """Of the best matching angle, up to a turn and a reflection."""
    return max(abs(np.exp(1j * (column - sign * true)).mean()) for column in found.T for sign in (1, -1))


@pytest.mark.parametrize("size", [256, 400, 900])
@pytest.mark.parametrize("route", ["cech", "rips", "points", "estimated"])
def test_a_flat_torus_gives_back_its_two_angles(size, route):
    torus = datasets.flat_torus(size, "even")
    data, options = (
        (torus.points, {"kind": "points"}) if route == "points" else (torus.distances, ROUTES.get(route, {}))
    )
    hypotheses = {} if route == "estimated" else {"reach": 1, "covering_radius": torus.covering_radius}
    angles = te.certify(data, **options, **hypotheses).circular_coordinates()
    assert angles.shape == (size, 2)
    assert ((angles >= 0) & (angles < 2 * np.pi)).all()
    assert min(correlation(angles, true) for true in torus.parameters.T) >= 0.98


def test_a_circle_gives_back_its_angle():
    circle = datasets.circle(300, "even")
    angles = te.certify(circle.distances, reach=1, covering_radius=0.02).circular_coordinates()
    assert correlation(angles, np.arctan2(*circle.points.T)) >= 0.99


@pytest.mark.parametrize(("name", "columns"), [("rp2", 0), ("klein", 1)])
def test_torsion_gets_an_explanation_and_no_angle(name, columns):
    with pytest.warns(UserWarning, match="torsion"):
        assert certified(name).circular_coordinates().shape == (600, columns)


def test_lattice_bases():
    coordinates = in_lattice_basis(np.array([[4, 2], [6, 2], [0, 6], [0, 0]]))
    minors = [round(np.linalg.det(coordinates[[i, j]])) for i, j in ((0, 1), (0, 2), (1, 2))]
    assert np.gcd.reduce(minors) == 1
    skewed = np.array([[7, 3], [9, 4]])
    assert np.abs(reducing_change(skewed @ skewed.T) @ skewed).sum() == 2


def test_exports_and_labels_use_the_inputs_own_indices():
    pandas = pytest.importorskip("pandas")
    names, circle = [f"p{index}" for index in range(40)], datasets.circle(40, "even")
    certificate = te.certify(pandas.DataFrame(circle.distances, names, names), reach=1, covering_radius=0.1)
    (cocycle,) = certificate.cocycles(1)
    assert cocycle.labels == [(f"p{u}", f"p{v}") for u, v in cocycle.simplices]
    graph, place = certificate.to_networkx(), {index: k for k, index in enumerate(certificate.landmarks)}
    assert dict(graph.nodes(data="label")) == {index: names[index] for index in place}
    lengths = cdist(certificate.coordinates, certificate.coordinates)
    assert all(weight == lengths[place[u], place[v]] for u, v, weight in graph.edges(data="weight"))
    pytest.importorskip("gudhi")
    tree = certificate.to_simplex_tree()
    assert {tuple(s) for s, _ in tree.get_skeleton(1) if len(s) == 2} == {
        tuple(sorted(e)) for e in graph.edges
    }
    tree.compute_persistence(2, persistence_dim_max=True)
    assert tree.persistent_betti_numbers(*(rung.sigma for rung in certificate.rungs))[:2] == [1, 1]


def test_questions_that_have_no_answer():
    with pytest.raises(te.InputError, match="max_degree=3"):
        certified("torus").ring.cup_rank(1, 2)
    with pytest.raises(te.NotCertifiedError, match="inconclusive"):
        te.certify(datasets.circle(9).distances, reach=1, covering_radius=2).cycles(1)
