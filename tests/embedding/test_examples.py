"""The numbers that the two examples print."""

import runpy
from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def printed(name, capsys):
    runpy.run_path(str(EXAMPLES / name))["main"]()
    return capsys.readouterr().out.splitlines()[1:]


def test_the_papers_errors_are_halved(capsys):
    rows = [line.split()[-5:] for line in printed("paper_experiments.py", capsys)]
    judged = [[float(cell) for cell in row[1:4]] for row in rows if row[0] != "5"]
    assert [paper for paper, _, _ in judged] == [9e-4, 0.13, 0.16, 0.4, 0.28, 0.21]
    for paper, ours, true in judged:
        assert ours <= max(paper / 2, 1.25 * true)
    # With five neighbours the torus misses by a little: its optimum is the true shape enlarged by 5.4%.
    sparse = [float(row[2]) for row in rows if row[0] == "5"]
    assert sparse == pytest.approx([0.085, 0.363, 0.110], rel=0.08)


def test_mds_and_mvu_fail_where_we_do_not(capsys):
    *table, _, refusal, bound = printed("mds_and_mvu_failures.py", capsys)
    size, scaled, ours, least, greatest, low, high = np.array([row.split() for row in table], dtype=float).T
    assert scaled == pytest.approx(np.sqrt(size / 2), abs=1e-3)
    assert ours == pytest.approx(1, abs=0.01)
    assert ((low < least) & (least < greatest) & (greatest < high)).all()
    assert "infeasible" in refusal
    assert float(bound.split()[-1]) > 0.008
