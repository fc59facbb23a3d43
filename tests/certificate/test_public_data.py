import numpy as np
import pytest

import tda_embed as te


def test_the_projective_plane(public_data):
    distances = te.read_distances(public_data / "ripser/rp2_600.lower_distance_matrix.csv")
    certificate = te.certify(distances, reach=0.5, covering_radius=0.21)
    assert (certificate.status, certificate.betti, certificate.over(3).betti) == (
        "certified",
        (1, 1, 1),
        (1, 0, 0),
    )
    assert (certificate.embedding.embedder, certificate.persistence.filtration) == ("sdp", "cech")


@pytest.mark.parametrize("kind", ["euclidean", None])
def test_the_sphere(public_data, kind):
    path = public_data / "ripser/sphere_3_192.lower_distance_matrix"
    assert te.certify(path, kind=kind, reach=1, covering_radius=0.41, require="certified").betti == (1, 0, 1)


@pytest.mark.parametrize(
    ("name", "hypotheses"),
    [
        ("gudhi/tore3D_1307.off", {"reach": 0.3, "covering_radius": 0.09, "noise": 0.007}),
        ("ripser/clifford_torus_50000.points.txt", {"reach": 1, "covering_radius": 0.06}),
    ],
)
def test_tori(public_data, name, hypotheses):
    assert te.certify(te.read_points(public_data / name), **hypotheses, require="certified").betti == (
        1,
        2,
        1,
    )


def test_rounding_in_a_real_file_breaks_no_triangle(public_data):
    path = public_data / "ph-roadmap/klein_400_distmat.txt"
    assert "No metric" not in te.certify(path, reach=0.1, covering_radius=0.5).reason
    assert "No metric" in te.certify(path, reach=0.1, covering_radius=0.5, rounding=0).reason


@pytest.mark.parametrize(
    ("name", "betti"),
    [
        ("ripser/rp2_600.lower_distance_matrix.csv", (1, 1, 1)),
        ("ripser/sphere_3_192.lower_distance_matrix", (1, 0, 1)),
        ("gudhi/tore3D_1307.off", (1, 2, 1)),
        ("gudhi/KleinBottle5D.off", (1, 2, 1)),
        ("ripser/clifford_torus_50000.points.txt", (1, 2, 1)),
        ("ripser/pointsCycloOctane.csv", (1, 1, 2)),
        ("javaplex/nk300c30Dct.mat", (1, 1, 0)),
        ("noisy/grid_cells.txt", (1, 2, 1)),
        ("noisy/cell_cycle.npy", (1, 1, 0)),
        ("noisy/rotating_cat_distances.npy", (1, 1, 0)),
    ],
)
def test_estimates(public_data, name, betti):
    certificate = te.certify(public_data / name, kind=None if "distance" in name else "points")
    assert (certificate.status, certificate.betti) == ("estimated", betti)


def test_the_angle_follows_the_loop_in_the_image_patches(public_data):
    patches = te.read_points(public_data / "javaplex/nk300c30Dct.mat")
    (angle,) = te.certify(patches).circular_coordinates().T
    gradient = np.arctan2(*np.asarray(patches)[:, :2].T)
    assert max(abs(np.exp(1j * (angle - sign * gradient)).mean()) for sign in (1, -1)) > 0.95
