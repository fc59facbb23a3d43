"""Matrices and meshes as other programs save them."""

import bz2
import csv
import gzip
import lzma
import os
import threading

import numpy as np
import pandas as pd
import pytest

import tda_embed as te

NAMES = [f"Strain {index + 1}" for index in range(7)]
ACCENTED = ("Besançon", "Köln", "Genève", "Málaga", "Århus", "Šibenik", "Évora")


def triangle(matrix, style, side="lower", diagonal=False):
    rows = (
        row[: index + diagonal] if side == "lower" else row[index + 1 - diagonal :]
        for index, row in enumerate(matrix.tolist())
    )
    return "".join(",".join(style % value for value in row) + "\n" for row in rows if row)


@pytest.mark.parametrize(
    "ids", [[f"10317.00000{1000 + 10 * i}" for i in range(7)], [f"00{i}" for i in range(7)]]
)
@pytest.mark.parametrize("corner", ["", "#SampleID", "sample"])
def test_ids_that_look_like_numbers(matrix, write, ids, corner):
    distances = te.read_distances(write(pd.DataFrame(matrix, ids, ids).to_csv(sep="\t", index_label=corner)))
    assert np.array_equal(distances, matrix)
    assert distances.labels == tuple(ids)


@pytest.mark.parametrize("blank", ["", "-", "NA"])
@pytest.mark.parametrize("part", ["square", "lower", "upper"])
@pytest.mark.parametrize("labels", [None, NAMES, range(7)], ids=["bare", "named", "numbered"])
def test_a_blank_diagonal(matrix, write, blank, part, labels):
    kept = {"square": ~np.eye(7, dtype=bool), "lower": np.tri(7, k=-1) > 0, "upper": np.tri(7) == 0}[part]
    table, margins = pd.DataFrame(np.where(kept, matrix, np.nan), labels, labels), labels is not None
    assert np.array_equal(
        te.read_distances(write(table.to_csv(na_rep=blank, index=margins, header=margins))), matrix
    )


@pytest.mark.parametrize("prefix", ["Var", "D_", "Column "])
def test_generic_column_names(matrix, write, prefix):
    table = pd.DataFrame(matrix, NAMES, [f"{prefix}{index + 1}" for index in range(7)])
    for data in (table, write(table.to_csv(index_label="Row"))):
        distances = te.input.as_sample(data)
        assert np.array_equal(distances, matrix)
        assert distances.labels == tuple(NAMES)


def test_a_zero_above_numbered_labels_may_be_a_corner(matrix, write):
    bordered = np.block([[np.arange(8)], [np.arange(1, 8)[:, None], matrix]])
    path = write(pd.DataFrame(bordered).to_csv(index=False, header=False))
    with pytest.raises(te.InputError, match="header=True"):
        te.read_distances(path)
    assert np.array_equal(te.read_distances(path, header=True), matrix)


@pytest.mark.parametrize(("suffix", "library"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_text(matrix, write, suffix, library):
    packed = library.compress(triangle(matrix, "%r").replace("\n", ",").encode())
    assert np.array_equal(te.read_distances(write(packed, f"a.lower_distance_matrix.{suffix}")), matrix)
    with pytest.raises(te.InputError, match="truncated"):
        te.read_distances(write(packed[:-20], f"a.lower_distance_matrix.{suffix}"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-32"])
def test_encodings(matrix, write, encoding):
    text = pd.DataFrame(matrix, ACCENTED, ACCENTED).to_csv(sep="\t", lineterminator="\r\n")
    distances = te.read_distances(write(text.encode(encoding)))
    assert np.array_equal(distances, matrix)
    assert distances.labels == ACCENTED


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_far_into_a_file_of_many_blocks(write, encoding):
    points, names = (
        np.random.default_rng(0).random((60_000, 2)),
        [*map("p{}".format, range(59_999)), "Genève"],
    )
    read = te.read_points(write(pd.DataFrame(points, names, ["x", "y"]).to_csv().encode(encoding)))
    assert np.array_equal(read, points)
    assert read.labels == tuple(names)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe(matrix, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=[triangle(matrix, "%r")], daemon=True).start()
    assert np.array_equal(te.read_distances(pipe), matrix)


@pytest.mark.parametrize("header", ["", "first\tsecond\tdistance\n"])
@pytest.mark.parametrize(
    "order", [np.tril_indices(7, -1), np.triu_indices(7, 1), np.indices((7, 7)).reshape(2, -1)]
)
def test_named_pairs(matrix, write, header, order):
    lines = [f"S{i}\tS{j}\t{matrix[i, j]}\n" for i, j in zip(*order, strict=True)]
    distances = te.read_distances(write(header + "".join(lines), "pairs.dist"))
    assert np.array_equal(distances, matrix)
    assert (distances.labels, distances.cutoff) == (tuple(f"S{index}" for index in range(7)), np.inf)


def test_named_pairs_with_some_left_out(write):
    path = write("a b 0.25\nb c 0.75\nc d 0.5\n")
    with pytest.raises(te.InputError, match=r"3 pairs .* absent="):
        te.read_distances(path)
    assert te.read_distances(path, absent="path").size == 4


@pytest.mark.parametrize("names", [NAMES, [f"{letter} {index}" for index, letter in enumerate("ABCDEFG", 1)]])
@pytest.mark.parametrize("part", [lambda i: slice(i), lambda i: slice(i + 1), lambda i: slice(i + 1, 7)])
def test_strict_phylip_triangles(matrix, write, names, part):
    rows = [f"{name:<10}" + " ".join(map(str, matrix[i, part(i)])) for i, name in enumerate(names)]
    distances = te.read_distances(write("\n".join(["    7", *rows])))
    assert np.array_equal(distances, matrix)
    assert distances.labels == tuple(names)


@pytest.mark.parametrize("keyword", ["", "OFF\n", "# a mesh\nOFF # the keyword\n"])
def test_off_with_comments_or_no_keyword(cloud, write, keyword):
    vertices = "".join(f"{x} {y} {z} # vertex\n" for x, y, z in cloud)
    assert np.array_equal(te.read_points(write(f"{keyword}7 1 0\n{vertices}3 0 1 2\n", "a.off")), cloud)


@pytest.mark.parametrize("side", ["lower", "upper"])
@pytest.mark.parametrize(("size", "style"), [(130, "%.1f"), (1500, "%g")])
def test_small_distances_are_no_diagonal(write, size, style, side):
    truth = te.datasets.circle(size, "even").distances
    text = triangle(truth, style, side)
    for path, format in ((write(text), f"{side}-distance"), (write(text, f"a.{side}_distance_matrix"), None)):
        distances = te.read_distances(path, format)
        assert distances.size == size
        assert np.abs(np.asarray(distances) - truth).max() <= distances.rounding


def test_zeros_that_fit_both_readings(write):
    truth = te.datasets.circle(130, "even").distances
    for diagonal, format in ((False, "lower-distance"), (True, "lower-diagonal")):
        path = write(triangle(truth, "%.1f", diagonal=diagonal))
        with pytest.raises(te.InputError, match=format):
            te.read_distances(path)
        assert te.read_distances(path, format).size == 130
    assert te.read_distances(write("\n" + triangle(truth, "%.1f"))).size == 130


def test_a_flat_run_with_its_diagonal(matrix, write):
    path = write(triangle(matrix, "%r", diagonal=True).replace("\n", ","))
    assert np.array_equal(te.read_distances(path, "lower"), matrix)


def test_thousands_set_off_by_spaces_are_no_columns(write):
    with pytest.raises(te.InputError):
        te.read_points(write("1 234,5\t2 345,6\n3 456,7\t4 567,8\n5 678,9\t1 789,1\n"))


@pytest.mark.parametrize(
    "name",
    [
        "numeric_ids.tsv",
        "blank_diagonal.csv",
        "dash_diagonal.csv",
        "generic_column_names.csv",
        "circle.csv.gz",
        "labelled_pairs.dist",
    ],
)
def test_reported_matrices(public_data, name):
    result = te.certify(public_data.parent / "faults" / name, reach=10, covering_radius=2)
    assert (result.status, result.betti, result.sample.size) == ("certified", (1, 1, 0), 24)


@pytest.mark.parametrize("name", ["id_sample_id.csv", "id_last.csv", "id_reset_index.csv", "id_years.csv"])
def test_reported_tables(public_data, name):
    folder = public_data.parent / "faults"
    points = te.read_points(folder / name, header=True if "years" in name else None)
    assert np.array_equal(points, te.read_points(folder / "id_none.csv"))


@pytest.mark.parametrize("above", ["", "# distances\n", "Distances\n"])
def test_a_coarse_triangle_with_its_diagonal(write, above):
    assert (
        te.read_distances(
            write(above + triangle(te.datasets.circle(60, "even").distances, "%.1f", diagonal=True))
        ).size
        == 60
    )


@pytest.mark.parametrize("rounding", [0, 0.01, 0.5])
def test_stated_rounding_changes_no_layout(write, rounding):
    path = write(triangle(te.datasets.circle(130, "even").distances, "%.1f"))
    assert te.read_distances(path, "lower-distance", rounding=rounding).size == 130


def test_numbers_around_a_triangle_never_become_a_point(matrix, write):
    lower = triangle(matrix, "%r", diagonal=True)
    for text in (
        "7\n" + lower,
        "1,2,3,4,5,6,7\n" + triangle(matrix, "%r", "upper"),
        "".join(f"{101 + index},{line}\n" for index, line in enumerate(lower.splitlines())),
    ):
        with pytest.raises(te.InputError):
            te.read_distances(write(text))


def test_a_stacked_frame(matrix, write):
    assert np.array_equal(
        te.read_distances(write(pd.DataFrame(matrix, NAMES, NAMES).stack().to_csv())), matrix
    )


def test_a_long_triangle_on_one_line_is_never_held_as_words(write):
    flat = np.random.default_rng(0).random(1000 * 999 // 2).round(3) + 1
    distances = te.read_distances(write(",".join(map("{:.3f}".format, flat))), "upper", max_memory="50MB")
    assert np.allclose(distances.row(0)[1:], flat[:999])


def test_decoded_text_is_cut_into_blocks_between_lines(write):
    points = np.random.default_rng(0).random((40_000, 2))
    path = write(pd.DataFrame(points, [f"é{index}" for index in range(40_000)], ["x", "y"]).to_csv())
    assert np.array_equal(te.read_points(path, max_memory="40MB"), points)


def test_a_header_shows_that_a_bare_label_is_a_row(write):
    truth, names = te.datasets.circle(130, "even").distances, [f"p{index}" for index in range(130)]
    rows = ["", *triangle(truth, "%.1f").splitlines()]
    text = ",".join(["", *names]) + "".join(f"\n{name},{row}" for name, row in zip(names, rows, strict=True))
    distances = te.read_distances(write(text))
    assert distances.labels == tuple(names)
    assert np.abs(np.asarray(distances) - truth).max() <= distances.rounding


def test_a_header_of_names_that_start_as_comments_do(matrix, write):
    names = [f"#{index}" for index in range(7)]
    table = pd.DataFrame(np.where(np.tri(7), np.nan, matrix), names, names)
    assert np.array_equal(te.read_distances(write(table.to_csv(na_rep="-"))), matrix)


def test_quoted_numbers_in_rows_of_any_length(write):
    truth = te.datasets.circle(40).distances
    text = pd.DataFrame(truth).to_csv(index=False, header=False, quoting=csv.QUOTE_ALL, float_format="%.18e")
    assert np.array_equal(te.read_distances(write(text)), truth)


@pytest.mark.parametrize("side", ["lower", "upper"])
def test_what_a_triangle_has_on_its_diagonal_counts_as_rounding(matrix, write, side):
    distances = te.read_distances(write(triangle(matrix + 1e-9 * np.eye(7), "%r", side, diagonal=True)))
    assert distances.rounding >= distances.discrepancy == 1e-9
    assert np.array_equal(distances, matrix)
    assert np.array_equal([distances.row(index) for index in range(7)], matrix)
