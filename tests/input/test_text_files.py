"""Text as programs and people write it."""

import csv

import numpy as np
import pandas as pd
import pytest

from tda_embed import BudgetError, InputError
from tda_embed.input import read_distances, read_points

NAMES = ("a", "New York", "c, d", "é", "5th", 'say "f"', "#7")
PLAIN = tuple("abcdefg")


def lines(rows, separator=",", end=""):
    return "".join(separator.join(map(str, row)) + end + "\n" for row in rows)


def lower(matrix, extra=0):
    return [row[: index + extra] for index, row in enumerate(matrix.tolist())]


def upper(matrix, extra=0):
    return [row[index + 1 - extra :] for index, row in enumerate(matrix.tolist())]


def named(rows, names=PLAIN):
    return [[name, *row] for name, row in zip(names, rows, strict=True)]


def padded(rows):
    return [[""] * (7 - len(row)) + row for row in rows]


def frame(matrix, names=NAMES):
    return pd.DataFrame(matrix, names, names)


NUMBERS = tuple("0123456")
LAYOUTS = {
    "commas": (lambda m: lines(m), None),
    "aligned": (lambda m: lines(m, "  \t ", " "), None),
    "gudhi": (lambda m: lines(m, ";", ";"), None),
    "european": (lambda m: "\ufeff" + lines(m, ";").replace(".", ",").replace("\n", "\r\n"), None),
    "old mac": (lambda m: lines(m, "\t").replace("\n", "\r"), None),
    "title": (lambda m: "Distances in 2024\n\n# made by hand\n" + lines(m) + ",,,\n\n", None),
    "offset": (lambda m: lines([["", "", *row] for row in m]), None),
    "lower": (lambda m: lines(lower(m), end=","), None),
    "lower with diagonal": (lambda m: lines(lower(m + 1e-17 * np.eye(7), 1)), None),
    "upper": (lambda m: lines(upper(m), " "), None),
    "upper with diagonal": (lambda m: lines(upper(m, 1)), None),
    "padded upper": (lambda m: lines(padded(upper(m))), None),
    "padded upper with diagonal": (lambda m: lines(padded(upper(m, 1))), None),
    "named lower": (lambda m: lines(named(lower(m))), PLAIN),
    "named lower with header": (lambda m: lines([["", *PLAIN], *named(lower(m))]), PLAIN),
    "named lower with diagonal": (lambda m: lines([["", *PLAIN], *named(lower(m, 1))]), PLAIN),
    "named upper": (lambda m: lines([["", *PLAIN], *named(padded(upper(m)))]), PLAIN),
    "r dist": (lambda m: lines([PLAIN[:-1], *named(lower(m))[1:]], " "), PLAIN),
    "r table": (lambda m: frame(m).to_csv(sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC), NAMES),
    "r numbered table": (lambda m: pd.DataFrame(m).to_csv(sep=" ", index_label=False), NUMBERS),
    "r renamed columns": (
        lambda m: frame(m, [f"{i} a" for i in range(7)]).rename(columns=lambda n: f"X{n[0]}.a").to_csv(),
        tuple(f"{i} a" for i in range(7)),
    ),
    "pandas": (lambda m: frame(m).to_csv(), NAMES),
    "pandas tabs": (lambda m: frame(m).to_csv(sep="\t", index_label="id"), NAMES),
    "pandas european": (lambda m: frame(m).to_csv(sep=";", decimal=","), NAMES),
    "pandas quoted commas": (lambda m: frame(m).to_csv(decimal=","), NAMES),
    "pandas all quoted": (lambda m: frame(m).to_csv(quoting=csv.QUOTE_ALL), NAMES),
    "pandas shuffled": (lambda m: frame(m)[sorted(NAMES)].to_csv(), NAMES),
    "quoted, windows": (lambda m: frame(m).to_csv(quoting=csv.QUOTE_ALL, lineterminator="\r\n"), NAMES),
    "quoted, old mac": (lambda m: frame(m, PLAIN).to_csv(quoting=csv.QUOTE_ALL, lineterminator="\r"), PLAIN),
    "header only": (lambda m: frame(m).to_csv(index=False), NAMES),
    "labels only": (lambda m: frame(m).to_csv(header=False), NAMES),
    "numbered": (lambda m: pd.DataFrame(m).to_csv(), NUMBERS),
    "numbered and shuffled": (lambda m: pd.DataFrame(m)[[3, 1, 0, 2, 6, 5, 4]].to_csv(), NUMBERS),
    "numbered with a corner": (lambda m: pd.DataFrame(m).to_csv(index_label="id"), NUMBERS),
    "numbered header": (lambda m: pd.DataFrame(m).to_csv(index=False), NUMBERS),
    "numbered rows": (lambda m: pd.DataFrame(m).to_csv(header=False), NUMBERS),
    "phylip": (lambda m: "    7\n" + lines(named(m), " "), PLAIN),
    "phylip lower": (lambda m: "7\n" + lines(named(lower(m)), " "), PLAIN),
    "phylip numbered": (lambda m: "7\n" + lines(named(lower(m), NUMBERS), " "), NUMBERS),
    "phylip wrapped": (lambda m: "7\n" + "".join(lines([r[:4], ["", *r[4:]]], " ") for r in named(m)), PLAIN),
    "phylip strict": (
        lambda m: "7\n" + "".join(f"Species {i}x" + lines([row], " ") for i, row in enumerate(m)),
        tuple(f"Species {i}x" for i in range(7)),
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(layout, matrix, write):
    text, labels = LAYOUTS[layout]
    distances = read_distances(write(text(matrix)))
    assert np.array_equal(distances, matrix)
    assert distances.labels == labels
    assert distances.rounding < 1e-14


@pytest.mark.parametrize(("side", "rows"), [("lower", lower), ("upper", upper)])
@pytest.mark.parametrize("separator", [",", "\n"])
def test_a_flat_run_needs_its_format(side, rows, separator, matrix, write):
    text = separator.join(str(value) for row in rows(matrix) for value in row)
    assert np.array_equal(read_distances(write(text), f"{side}-distance"), matrix)
    assert np.array_equal(read_distances(write(text, f"a.{side}_distance_matrix.csv")), matrix)
    with pytest.raises(InputError, match="flat run"):
        read_distances(write(text))


def test_sparse(write):
    path = write("2 1 0.25\n0 1 0.75\n2 3 0\n")
    assert read_distances(path, absent="path").row(0).tolist() == [0, 0.75, 1, 1]
    beyond = read_distances(path, "sparse", absent="beyond", threshold=0.8)
    assert (beyond.cutoff, beyond.rounding) == (0.8, 0.005)
    assert beyond.row(2).tolist() == [np.inf, 0.25, 0, 0]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "no points"),
        ("#DIV/0!,1.5,2.5\n1.5,0,1\n2.5,1,0\n", {}, "bad first cell"),
        (",a,b\na,0,1\nb,1,0\nTotal,1,1\n", {}, "'Total' names a row or a column"),
        ("a,b\nc,d\n", {}, "No row has numbers"),
        (",a,b,c\na,0,1,2\nb,1,0,NA\nc,2,1,0\n", {}, r"Line 3, column 4 \(row 'b'\): a value is missing"),
        ("0,1,2\n1,,1\n2,1,0\n", {}, "Line 2, column 2: a value is missing"),
        (",1.5,2.5\n1.5,0,1\n2.5,1,0\n", {}, "Line 1, column 1: a value is missing"),
        (",a,b,c\na,0\nb,1,0\n", {}, "'c' has no row"),
        ("1\n2,0.5\n3,0.7,0.4\n4,0.6,0.3,0.2\n", {}, "label_column=True"),
        ("0,1,2\nx,0,1\n2,1,0\n", {}, "Line 2, column 1: 'x'"),
        ("0,1,2,3\n1,0,1\n2,1,0,1\n3,2,1,0\n", {}, "Line 2 has 3 values where 4"),
        ("1\n2,1\n3,2,1\n4,3\n", {"format": "lower"}, "Line 4 has 2 values where 4"),
        ("1,2,3,4\n1,2,3\n1,2\n", {}, "stops at line 3"),
        ("1,2,3\n1,2\n1\n", {"format": "lower"}, "laid out as format='upper'"),
        ("0\n1,0\n2,1,7\n3,2,1,0\n", {}, "line 3 has 7"),
        ("1\n0.5,1\n0.2,0.4,1\n", {}, "similarities"),
        ("0.5,1.5\n2.5,3.5\n4.5,5.5\n", {}, 'kind="points"'),
        ("a,0,1\nz\nb,1,0\n", {}, "3 labels for 2 points"),
        (",a,b\na,0,1\nz,1,0\n", {}, "label 'z'"),
        (",c,b,a\na,0\nb,1,0\nc,2,3,0\n", {}, "order of its rows"),
        ("0;1,234\n1,234;0\n", {}, "Line 1: in 1,234"),
        ("0;1.234;900\n1.234;0;800\n900;800;0\n", {}, "thousands"),
        ("0,1e999\n1e999,0\n", {}, "too extreme"),
        ("1e999\n1,2\n", {}, "Line 1, column 1: 1e999 is too extreme"),
        ("3\na 0 1 2\nb 1 0 1\n", {}, "PHYLIP"),
        ("0 1 2\n", {"format": "sparse"}, "absent entry"),
        ("1 2 2\n", {"absent": "path"}, "count from 0"),
        ("0 1.5 2\n", {"absent": "path"}, "Line 1: 0 and 1.5"),
        ("0 1 2\n1 0 3\n", {"absent": "path"}, "two distances"),
        ("0", {"format": "xml"}, "Unknown format"),
        ("0,1\n1,0".encode("utf-16-le"), {}, "UTF-8"),
    ],
)
def test_bad_matrices(text, options, message, write):
    with pytest.raises(InputError, match=rf"data\.csv: .*{message}"):
        read_distances(write(text), **options)


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("header", [False, True])
def test_numbered_margins_around_integers(index, header, write):
    steps = np.abs(np.arange(5)[:, None] - np.arange(5))
    assert np.array_equal(
        read_distances(write(pd.DataFrame(steps).to_csv(index=index, header=header))), steps
    )


def test_a_stated_decimal_mark(write):
    assert read_distances(write("0;1,234\n1,234;0\n"), decimal=",").row(0)[1] == 1.234


CLOUDS = {
    "plain": (lambda c: lines(c, "\t"), None),
    "header": (lambda c: "x,y,z\n" + lines(c), None),
    "named": (lambda c: pd.DataFrame(c, NAMES, list("xyz")).to_csv(sep=";", decimal=","), NAMES),
    "numbered": (lambda c: pd.DataFrame(c).to_csv(), NUMBERS),
    "numbered columns": (lambda c: pd.DataFrame(c).to_csv(index=False), None),
    "named rows, numbered columns": (lambda c: pd.DataFrame(c, PLAIN).to_csv(index_label="city"), PLAIN),
    "wavelengths": (lambda c: pd.DataFrame(c, PLAIN, [400, 500, 600]).to_csv(), PLAIN),
    "id column": (lambda c: pd.DataFrame(c).to_csv(index_label="ID"), NUMBERS),
    "r table": (lambda c: "x y z\n" + lines(named(c, NUMBERS), " "), NUMBERS),
    "off": (lambda c: "OFF\n# a comment\n7 1 0\n" + lines(c, " ") + "3 0 1 2\n", None),
    "off on one line": (lambda c: "OFF 7 0 0\n" + lines(c, "\t"), None),
    "noff": (lambda c: "nOFF\n3\n7 0 0\n" + lines(c, "\t"), None),
    "noff with shared counts": (lambda c: "nOFF\n3 7 0 0\n" + lines(c, " "), None),
    "off with colours": (lambda c: "COFF\n7 0 0\n" + lines(c, " ", " 9 9 9 255"), None),
}


@pytest.mark.parametrize("layout", CLOUDS)
def test_points(layout, cloud, write):
    text, labels = CLOUDS[layout]
    points = read_points(write(text(cloud)))
    assert np.array_equal(points, cloud)
    assert points.labels == labels


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0.5,1\n#N/A,#N/A\n1.5,2\n", "Line 2, column 1"),
        ("x,y\n0.5,1\n" + "1.5,2,3,4 mm\n" * 3, "header has 2 names.* have 4"),
        ("id,1\n" + "1,2,3,4 mm\n2,2,3,4 mm\n", "header has 2 names.* have 4"),
        ("0.5,NA\n1.5,2.5\n", "Line 1, column 2"),
        ("NA,NA\n1.5,2.5\n", "Line 1, column 1"),
        ("x,y,z\n0.5,1,\n1.5,2,\n", "'z' has no values"),
        ("x,y\n0.5,1,2\n1.5,2,3\n", "label_column=True"),
        ("a,0.5,1\nb,1.5,2\nTotal,2,3\n", "Line 3 .* summary"),
        ('"two\nlines",0.5,1\nb,1.5,2\n', "Line 1 ends inside quotes"),
        (",0.5\n1.5,2.5\n0.5,3.5\n", "Line 1, column 1"),
        ("#1,0.5,1\n#2,NA,2\n#3,1.5,2\n", "Line 2, column 2"),
        ("0.5,1\n1.5\n2.5,3\n", "Line 2 has 1 values"),
        ("0,1\n0.5,0.25\n", "header=True"),
        ("1,0.5\n2,0.7\n3,0.1\n4,0.3\n", "label_column=True"),
        ("OFF\n3 0 0\n1 2 3\n", "announces 3 vertices"),
        ("OFF\n1 0 0\n1 2 3\n4 5 6\n", "announces 1 vertices"),
    ],
)
def test_bad_points(text, message, write):
    with pytest.raises(InputError, match=message):
        read_points(write(text))


def test_stated_margins(write):
    path = write("0,1\n1,0.5\n2,0.7\n3,0.1\n4,0.3\n")
    assert read_points(path, header=False, label_column=False).shape == (5, 2)
    assert read_points(path, header=True, label_column=True).shape == (4, 1)


def test_a_file_beyond_the_budget(write):
    with pytest.raises(BudgetError, match="npy"):
        read_points(write("0.5,0.25\n" * 100_000), max_memory="2MB")
