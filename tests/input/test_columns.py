"""No id becomes a coordinate, and no header a point: a table gives its points, or a message."""

import re

import numpy as np
import pandas as pd
import pytest

import tda_embed as te

SIZE = 60
RANDOM = np.random.default_rng(0)
ANGLES = RANDOM.permutation(SIZE) * 2 * np.pi / SIZE + 0.1
XY = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)]).round(5)
RING = pd.DataFrame(XY, columns=["x", "y"])
NAMES = [f"c{index}" for index in range(SIZE)]
COUNT, SCATTERED = np.arange(SIZE), RANDOM.choice(5000, SIZE, replace=False)


def with_column(name, values, place):
    table = RING.copy()
    table.insert(place, name, values)
    return table


@pytest.fixture(params=["file", "frame"])
def source(request, write):
    return lambda table: table if request.param == "frame" else write(table.to_csv(index=False))


@pytest.mark.parametrize("place", [0, 1, 2])
@pytest.mark.parametrize("name", ["id", "sample_id", "SampleID", "cell.ID", "subject", "index", "Frame"])
def test_a_column_named_as_an_id_is_set_aside(source, name, place):
    points = te.input.as_sample(source(with_column(name, SCATTERED, place)), "points")
    assert np.array_equal(points, XY)
    assert (points.columns, [int(each) for each in points.annotations[name]]) == (("x", "y"), [*SCATTERED])


def test_an_index_that_was_saved_twice(write):
    assert np.array_equal(te.read_points(write(RING.reset_index().to_csv())), XY)


SUSPECTS = {
    "mouse": SCATTERED,
    "run": COUNT // 10,
    "atom": COUNT % 7 + 1,
    "V3": RANDOM.integers(0, 3, SIZE),
    "t": COUNT / 30,
    "time": np.cumsum(RANDOM.random(SIZE)),
    "patient no": 17 * (COUNT // 20),
    "particle": 3 + 4 * (COUNT % 2),
    "n": COUNT.astype(float),
    "Time (s)": COUNT % 20 * 0.37,
    "stamp": np.delete(np.arange(SIZE + 1), 9) / 30,
    "well": 101 + 10 * (COUNT // 20),
    "SUBJID": 101 + 10 * (COUNT % 3),
    "sample_name": 10317 + COUNT / 1e4,
    "hdbscan": COUNT % 3 - 1,
    "ID_mm": RANDOM.random(SIZE),
}


@pytest.mark.parametrize("place", [0, 2])
@pytest.mark.parametrize("name", SUSPECTS)
def test_a_column_that_may_be_an_id_is_named(source, name, place):
    data = source(with_column(name, SUSPECTS[name], place))
    with pytest.raises(te.InputError, match=rf"Column '{re.escape(name)}'.*columns=\['x', 'y'\]"):
        te.certify(data, kind="points")
    assert np.array_equal(te.input.as_sample(data, "points", columns=["x", "y"]), XY)
    assert te.input.as_sample(data, "points", columns=[0, 1, 2]).shape == (SIZE, 3)


@pytest.mark.parametrize("place", [0, 2])
@pytest.mark.parametrize("name", ["mouse", "run", "n"])
@pytest.mark.parametrize("suffix", ["txt", "npy"])
def test_a_counter_with_no_name(tmp_path, suffix, name, place):
    path = tmp_path / f"points.{suffix}"
    (np.savetxt if suffix == "txt" else np.save)(path, np.insert(XY, place, SUSPECTS[name], axis=1))
    with pytest.raises(te.InputError, match=f"Column '{place}'"):
        te.read_points(path)
    assert np.array_equal(te.read_points(path, columns=sorted({0, 1, 2} - {place})), XY)


GRID = np.indices((8, 8)).reshape(2, -1).T


@pytest.mark.parametrize("style", ["%g", "%.18e"])
@pytest.mark.parametrize(
    "points",
    [
        np.column_stack([XY, np.zeros(SIZE)]),
        np.column_stack([XY, 5 * (COUNT % 2)]),
        np.column_stack([COUNT, 0 * COUNT]),
        GRID,
        GRID / 4,
        np.column_stack([XY, COUNT / 7]),
        np.column_stack([COUNT / 7, np.sin(COUNT / 7)]),
        te.datasets.circle(24, "even").points,
        10 * te.datasets.circle(24, "even").points[:, ::-1],
        RANDOM.poisson(3, (SIZE, 40)),
        RANDOM.integers(0, 640, (SIZE, 2)),
    ],
    ids=[
        "plane",
        "two levels",
        "segment",
        "grid",
        "fine grid",
        "helix",
        "graph",
        "1,0 first",
        "0,10 first",
        "counts",
        "pixels",
    ],
)
def test_round_coordinates_are_still_coordinates(tmp_path, points, style):
    np.savetxt(tmp_path / "points.csv", points, style, ",")
    header = False if points[0].tolist() == [0, 1] else None
    assert np.allclose(te.read_points(tmp_path / "points.csv", header=header), points, atol=1e-4)


def test_text_columns_are_kept(source):
    table = RING.assign(
        species=["a", "b, c"] * 30, day="2021-03-04", seen=True, chromosome=["1", "X", "Y"] * 20
    )
    result = te.certify(source(table), kind="points", reach=1, covering_radius=0.06)
    assert (result.status, result.betti) == ("certified", (1, 1, 0))
    assert result.annotations["species"] == ("a", "b, c") * 30
    read = "60 points in 2 dimensions, from the columns x, y; set aside: species, day, seen, chromosome"
    assert read in str(result)


def test_a_note_on_some_rows(write):
    points = te.read_points(write(RING.assign(note=["", "", "faint"] * 20).to_csv(index=False)))
    assert np.array_equal(points, XY)
    assert points.annotations == {"note": ("", "", "faint") * 20}


@pytest.mark.parametrize("place", [0, 2])
@pytest.mark.parametrize(
    "style", ["{:.2f} mm", "{:.1f}%", "${:,.2f}", "−{:.2f}", "{:.3f}D+00", "{:.2f} m/s2", "{:.2f} ± 0.1"]
)
def test_a_measurement_in_words_is_not_dropped(source, style, place):
    with pytest.raises(te.InputError, match="not a number"):
        te.input.as_sample(
            source(with_column("z", [style.format(3000 + z) for z in XY[:, 0]], place)), "points"
        )


@pytest.mark.parametrize("labelled", [False, True])
@pytest.mark.parametrize(
    "names",
    [
        ("2019", "2020"),
        ("2020", "2010"),
        ("1", "2"),
        ("450.5", "532.1"),
        ("2019.0", "2020.0"),
        ("x", "2"),
        ("0", "24"),
        ("0.5", "1.5"),
    ],
)
def test_a_header_of_numbers_is_never_a_point(write, names, labelled):
    path = write(pd.DataFrame(XY, NAMES, names).to_csv(index=labelled, index_label="country"))
    with pytest.raises(te.InputError, match=f"Line 1 .*{names[0]}.*header=True"):
        te.read_points(path)
    for options in ({"header": True}, {"columns": list(names)})[: 1 if names == ("1", "2") else 2]:
        points = te.read_points(path, **options)
        assert np.array_equal(points, XY)
        assert points.columns == names


def test_years_above_counts_and_below_a_title(write):
    counts = RANDOM.integers(0, 5000, (SIZE, 4))
    path = write("Births\n" + pd.DataFrame(counts, NAMES, range(2017, 2021)).to_csv(index_label="town"))
    with pytest.raises(te.InputError, match=r"Line 2 .*header"):
        te.read_points(path)
    assert np.array_equal(te.read_points(path, header=True), counts)


def test_a_line_that_counts_the_points(write):
    body = RING.to_csv(index=False, header=False, sep=" ")
    with pytest.raises(te.InputError, match=r"Line 1 \(60, 2\)"):
        te.read_points(write(f"60 2\n{body}"))
    assert np.array_equal(te.read_points(write(f"60 2\n{body}"), header=True), XY)
    assert np.array_equal(te.read_points(write(f"60\n{body}")), XY)
    molecule = "60\na ring\n" + "".join(f"C {x} {y} 0.0\n" for x, y in XY)
    assert np.array_equal(te.read_points(write(molecule)).points[:, :2], XY)


def test_a_header_in_a_comment(tmp_path):
    np.savetxt(tmp_path / "points.txt", np.column_stack([XY, COUNT]), header="x y frame")
    assert np.array_equal(te.read_points(tmp_path / "points.txt"), XY)


def test_columns_in_the_order_given(source):
    data = source(with_column("id", COUNT, 1))
    for columns in (["y", "x"], [2, 0]):
        assert np.array_equal(te.input.as_sample(data, "points", columns=columns), XY[:, ::-1])


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (["x", "w"], "no column 'w'. The columns are x, y"),
        ([5], "no column 5"),
        ("xy", "list"),
        ([0, 0], "twice"),
    ],
)
def test_bad_choices(source, columns, message):
    with pytest.raises(te.InputError, match=message):
        te.certify(source(RING), kind="points", columns=columns)


def test_every_result_says_what_was_read(write, tmp_path):
    path, options = write(with_column("run", COUNT, 0).to_csv(index=False)), {"columns": ["x", "y"]}
    certificate = te.certify(path, kind="points", reach=1, covering_radius=0.06, **options)
    certificate.save(tmp_path / "saved.json")
    for result in (
        certificate,
        certificate._repr_html_(),
        te.verify(tmp_path / "saved.json", path, **options),
        te.certify(path, kind="points", **options),
        te.persistence(path, kind="points", max_radius=0.2, **options),
        te.embed(path, kind="points", **options),
    ):
        assert "60 points in 2 dimensions, from the columns x, y; set aside: run" in str(result)


def test_points_made_from_a_frame_with_an_id():
    with pytest.raises(te.InputError, match="is an id"):
        te.Points(RING.reset_index())


def test_positions_in_text_name_no_header(tmp_path):
    np.savetxt(tmp_path / "points.csv", te.datasets.circle(12, "even").points, "%g", ",")
    assert te.read_points(tmp_path / "points.csv", columns=["0", "1"]).shape == (12, 2)


@pytest.mark.parametrize("title", ["# frame data", "# pixel ID", "Subject A"])
def test_a_title_costs_no_coordinate(write, title):
    pixels = pd.DataFrame((200 + 100 * XY).astype(int)).to_csv(sep=" ", header=False, index=False)
    with pytest.raises(te.InputError, match="columns="):
        te.read_points(write(f"{title}\n{pixels}"))


@pytest.mark.parametrize("cell", ["?", "7"])
def test_numbers_held_as_text_are_not_dropped(cell):
    with pytest.raises(te.InputError, match=r"Column 'z' holds text such as '[?7]'"):
        te.input.as_sample(RING.assign(z=[cell, *map(str, COUNT[1:])]), "points")


def test_years_among_counts_of_their_size(write):
    counts = pd.DataFrame(RANDOM.integers(1000, 3000, (SIZE, 2)), NAMES, [2010, 2020])
    with pytest.raises(te.InputError, match="header=True"):
        te.read_points(write(counts.to_csv(index_label="country")))


def test_a_stated_header_below_a_title(write):
    path = write("Spectra\n0.41237,0.53219\n" + RING.to_csv(index=False, header=False))
    assert np.array_equal(te.read_points(path, header=True), XY)


@pytest.mark.parametrize("dtypes", ["Float32", {"y": "float32"}])
def test_points_made_from_a_frame_have_its_precision(dtypes):
    frame = RING.astype(dtypes)
    assert te.Points(frame).rounding == te.input.as_sample(frame, "points").rounding > 1e-7
