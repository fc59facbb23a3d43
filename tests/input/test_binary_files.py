"""Binary formats, damaged files, and public files as their authors saved them."""

import numpy as np
import pytest
from scipy import io, sparse
from scipy.spatial.distance import squareform

from tda_embed import BudgetError, InputError
from tda_embed.input import as_sample, read_distances, read_points

WRITERS = {
    "a.npy": np.save,
    "condensed.npy": lambda path, m: np.save(path, squareform(m)),
    "a.npz": lambda path, m: np.savez_compressed(path, distances=m),
    "a.mat": lambda path, m: io.savemat(path, {"D": m, "n": 7, "note": "text"}),
    "condensed.mat": lambda path, m: io.savemat(path, {"D": squareform(m)}),
    "a.dipha": lambda path, m: path.write_bytes(np.array([8067171840, 7, 7], "<i8").tobytes() + m.tobytes()),
    "a.binary": lambda path, m: m[np.tril_indices(7, -1)].astype("<f4").tofile(path),
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("tight", [False, True])
def test_formats(name, tight, matrix, tmp_path):
    WRITERS[name](tmp_path / name, matrix)
    if tight and name.endswith(("npz", "mat")):  # these cannot be mapped
        with pytest.raises(BudgetError):
            read_distances(tmp_path / name, max_memory=50)
        return
    distances = read_distances(tmp_path / name, max_memory=50 if tight else None)
    assert distances.in_memory != tight
    assert np.abs(np.asarray(distances) - matrix).max() <= distances.rounding < 1e-3
    assert np.array_equal(distances.row(3), np.asarray(distances)[3])


@pytest.mark.parametrize("name", WRITERS)
def test_truncated_files(name, matrix, tmp_path, write):
    WRITERS[name](tmp_path / name, matrix)
    whole = (tmp_path / name).read_bytes()
    for length in (0, 5, 20, len(whole) // 2):
        with pytest.raises(InputError, match=name):
            read_distances(write(whole[:length], name))


def test_files_that_are_not_data(tmp_path):
    np.save(tmp_path / "objects.npy", np.array([{}, {}]))
    np.savez(tmp_path / "objects.npz", np.array([{}, {}]))
    for name, message in {
        "objects.npy": "pickled",
        "objects.npz": "pickled",
        "no": "No such",
        "": "directory",
    }.items():
        for read in (read_distances, read_points):
            with pytest.raises(InputError, match=message):
                read(tmp_path / name)


def test_several_arrays(matrix, cloud, tmp_path):
    np.savez(tmp_path / "both.npz", D=matrix, X=cloud)
    io.savemat(tmp_path / "both.mat", {"D": matrix, "X": cloud})
    for path in tmp_path.iterdir():
        assert np.array_equal(read_points(path, variable="X"), cloud)
        with pytest.raises(InputError, match="variable=: 'D', 'X'"):
            read_distances(path)


def test_saved_sparse_matrices(matrix, tmp_path):
    sparse.save_npz(tmp_path / "a.npz", sparse.csr_array(matrix))
    io.savemat(tmp_path / "a.mat", {"D": sparse.csc_array(matrix)})
    for path in tmp_path.iterdir():
        assert np.array_equal(read_distances(path, absent="beyond"), matrix)


@pytest.mark.parametrize(
    ("name", "size", "rounding"),
    [
        ("ripser/rp2_600.lower_distance_matrix.csv", 600, 3.5e-16),
        ("ripser/sphere_3_192.lower_distance_matrix", 192, 5e-6),
        ("gudhi/full_square_distance_matrix.csv", 7, 5e-11),
        ("gudhi/lower_triangular_distance_matrix.csv", 5, 0),
        ("ph-roadmap/klein_400_distmat.txt", 400, 5e-5),
    ],
)
def test_public_matrices(public_data, name, size, rounding):
    distances = as_sample(public_data / name)
    assert distances.shape == (size, size)
    assert distances.rounding == pytest.approx(rounding, rel=0.01, abs=0)


def test_one_public_matrix_in_three_formats(public_data):
    square = np.loadtxt(public_data / "ripser/projective_plane.csv", delimiter=",")
    for extension in ("csv", "dipha", "lower_distance_matrix"):
        assert np.array_equal(read_distances(public_data / f"ripser/projective_plane.{extension}"), square)


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("ripser/clifford_torus_50000.points.txt", (50000, 4)),
        ("ripser/o3_4096.txt", (4096, 9)),
        ("ripser/pointsCycloOctane.csv", (6040, 24)),
        ("gudhi/tore3D_1307.off", (1307, 3)),
        ("gudhi/KleinBottle5D.off", (15876, 5)),
        ("javaplex/nk300c30Dct.mat", (15000, 8)),
    ],
)
def test_public_points(public_data, name, shape):
    points = as_sample(str(public_data / name), "points")
    assert points.shape == shape
    assert points.rounding < 2e-3


@pytest.mark.parametrize("dense", [True, False])
def test_a_damaged_matlab_type_code(matrix, tmp_path, write, dense):
    io.savemat(tmp_path / "a.mat", {"D": matrix if dense else sparse.csc_array(matrix)})
    content = bytearray((tmp_path / "a.mat").read_bytes())
    content[content.rindex(np.array([9, 8 * (49 if dense else 42)], "<u4").tobytes())] = 200
    with pytest.raises(InputError, match="damaged"):
        read_distances(write(bytes(content), "a.mat"), absent=None if dense else "beyond")
