"""The docstrings of the public calls give every argument, and their examples run."""

import doctest
import inspect

import pytest

import tda_embed as te

READERS = ["as_sample", "read_distances", "read_points"]
SOURCES = ["graph_distances", "neighbour_geodesics", "row_distances", "Points", "Distances"]


@pytest.mark.parametrize("name", READERS + SOURCES)
def test_docstring(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    call = getattr(te.input, name)
    text = inspect.getdoc(call)
    assert [each for each in inspect.signature(call).parameters if f"    {each}: " not in text] == []
    failed, attempted = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(text, {}, name, "", 0)
    )
    assert (failed, attempted > 1) == (0, True)
