import numpy as np
import pandas
import pytest

import tda_embed as te

NAMES = [f"site {index}" for index in range(12)]
CIRCLE = te.datasets.circle(12, "even")


@pytest.mark.parametrize(
    ("separator", "decimal"), [("\t", "."), ("\t", ","), (",", "."), (";", ","), ("|", ".")]
)
@pytest.mark.parametrize("header", [True, False])
def test_a_number_in_a_label_is_not_a_value(tmp_path, separator, decimal, header):
    style = {"sep": separator, "decimal": decimal, "header": header}
    pandas.DataFrame(CIRCLE.distances, NAMES, NAMES).to_csv(tmp_path / "matrix.txt", **style)
    pandas.DataFrame(CIRCLE.points, NAMES, ["x", "y"]).to_csv(tmp_path / "points.txt", **style)
    for read, expected in (
        (te.read_distances(tmp_path / "matrix.txt"), CIRCLE.distances),
        (te.read_points(tmp_path / "points.txt"), CIRCLE.points),
    ):
        assert read.labels == tuple(NAMES)
        np.testing.assert_allclose(np.asarray(read), expected)
