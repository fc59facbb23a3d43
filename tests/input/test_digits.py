"""Numbers are read exactly, and the rounding covers what printing lost."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from tda_embed import InputError
from tda_embed.input import read_distances, read_points


def printed(matrix, style):
    return "\n".join(",".join(map(style, row)) for row in matrix.tolist())


@pytest.mark.parametrize("style", ["%r", "%.18e", "%.17g", "%.25f", "%.6E", "%+.3f"])
def test_numbers_are_those_of_float(style, write):
    random = np.random.default_rng(0)
    powers = np.concatenate([random.integers(-90, 90, 15_000), random.integers(-3, 9, 15_000)])
    values = random.normal(size=len(powers)) * 10.0**powers
    words = [style % value for value in values.tolist()]
    words += ["9007199254740993", "9007199254740993.0000000001", "1e23", ".5", "5.", "4.9e-324"]
    read = read_points(write("\n".join(words)), header=False).points[:, 0]
    assert read.tolist() == [float(word) for word in words]


@pytest.mark.parametrize(
    "word", ["1e", "1e+", "--1", "1.2.3", "-", ".", "0x10", "1_0", "1 2", "info", '"1"2']
)
def test_near_numbers_are_refused(write, word):
    with pytest.raises(InputError, match="Line 2, column 3"):
        read_distances(write(f"0,1,1\n1,0,{word}\n1,1,0\n"))


STYLES = {
    "decimals": "{:.3f}".format,
    "decimals without zeros": lambda value: repr(round(value, 3)),
    "digits": "{:.5g}".format,
    "exponents": "{:.4e}".format,
    "repr": repr,
    "float32 repr": lambda value: str(np.float32(value)),
    "float32 in full": lambda value: f"{np.float32(value):.18e}",
}


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("scale", [0.05, 1, 300, 1e9])
def test_rounding_is_safe_and_close(write, style, scale):
    truth = squareform(pdist(np.random.default_rng(1).normal(size=(30, 2)))) * scale
    distances = read_distances(write(printed(truth, STYLES[style])))
    entries = np.asarray(distances)
    errors = np.abs(entries - truth)
    assert errors.max() <= distances.rounding <= 10 * errors.max() + 1e-15 * truth.max()


@pytest.mark.parametrize(
    ("text", "rounding"),
    [
        ("1\n2,3\n", 0),
        ("1.0\n2.0,3.0\n", 0.05),
        ("1.000e+00\n2.000e+00,1.200e+01\n", 0.005),
        ("1.5\n2,3\n", 0.05),
        ("0.012345\n12.345,12.34\n", 5e-4),
        ("0.25\n0.31,0.30000000000000004\n0.47,0.52,0.6\n", 5e-3),
    ],
)
def test_the_file_is_judged_as_a_whole(write, text, rounding):
    assert read_distances(write(text)).rounding == rounding
    assert read_distances(write(text), rounding=0.125).rounding == 0.125


def test_a_last_digit_may_differ(write):
    assert read_distances(write("0,1.234\n1.235,0")).rounding == pytest.approx(0.0015)
    for text in ("0,1.234\n1.236,0", "0,1000000\n1000001,0"):
        with pytest.raises(InputError, match="not symmetric"):
            read_distances(write(text))


def test_rounding_of_points_is_a_displacement(write):
    path = write("0.25,0.11,0.37,0.42\n0.5,0.75,0.13,0.99\n")
    assert read_points(path).rounding == pytest.approx(0.01)
    assert read_points(path, rounding=0.5).rounding == 0.5
