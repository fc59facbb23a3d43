"""The command line among pipes and other people's files, and in its own language."""

import json
import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import tda_embed as te
from tda_embed.cli.flags import in_flags
from tda_embed.cli.main import main

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs pipes and modes")
CIRCLE = te.datasets.circle(24, "even")
EMBED, CERTIFY = (
    ["embed", "circle.csv", "--n-components", "2"],
    ["certify", "--reach", "1", "--covering-radius", "0.14"],
)
COMMAND = [sys.executable, "-m", "tda_embed"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savetxt("circle.csv", CIRCLE.distances, delimiter=",")


@pytest.mark.parametrize("mode", ["a", "w"])
def test_standard_output_is_written_into(mode):
    with open("log", mode) as log:
        print("earlier", file=log, flush=True)
        subprocess.run([*COMMAND, *EMBED, "-o", "/dev/stdout"], stdout=log, check=True)
    earlier, *rows = Path("log").read_text().splitlines()
    assert (earlier, np.loadtxt(rows, delimiter=",").shape) == ("earlier", (24, 2))


def test_another_descriptor_is_written_into():
    with open("log", "a") as log:
        print("earlier", file=log, flush=True)
        assert main([*EMBED, "-o", f"/dev/fd/{log.fileno()}"]) == 0
    assert len(Path("log").read_text().splitlines()) == 25


def test_a_named_pipe_stays_one():
    os.mkfifo("pipe")
    with ThreadPoolExecutor(1) as pool:
        content = pool.submit(Path("pipe").read_text)
        assert main([*EMBED, "-o", "pipe"]) == 0
        assert len(content.result().splitlines()) == 24
    assert Path("pipe").is_fifo()


def test_a_private_file_stays_private_and_a_link_a_link():
    Path("out.csv").touch(0o600)
    Path("link.csv").symlink_to("out.csv")
    assert main([*EMBED, "-o", "link.csv"]) == 0
    assert (stat.S_IMODE(os.stat("out.csv").st_mode), Path("link.csv").is_symlink()) == (0o600, True)
    assert np.loadtxt("out.csv", delimiter=",").shape == (24, 2)


def test_a_closed_pipe_is_a_quiet_exit_that_loses_no_file():
    reader, writer = os.pipe()
    os.close(reader)
    arguments = [*CERTIFY, "circle.csv", "--json", "--table", "table.csv"]
    done = subprocess.run([*COMMAND, *arguments], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")
    assert "certified" in Path("table.csv").read_text()


def test_standard_input_and_columns():
    text = "run,x,y\n" + "".join(f"{index},{x},{y}\n" for index, (x, y) in enumerate(CIRCLE.points))
    arguments = [*CERTIFY, "-", "--kind", "points", "--columns", "x,y", "--json"]
    result = json.loads(
        subprocess.run([*COMMAND, *arguments], input=text, capture_output=True, text=True).stdout
    )
    assert result["betti"] == [1, 1, 0]
    assert result["read"] == {"points": 24, "dimension": 2, "columns": ["x", "y"], "annotations": ["run"]}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([*EMBED, "-o", "out.xlsx"], "does not write .xlsx"),
        (["certify", "circle.csv", "--table", "out.parquet"], "does not write .parquet"),
        (["certify", "both.npz"], "Choose with --variable: 'D', 'X'"),
        (["certify", "runs.txt", "--kind", "points"], "as in --columns 1,2"),
        (["certify", "runs.txt"], "pass --kind points"),
        (["certify", "circle.csv", "--max-memory", "10"], "raise --max-memory"),
        (["certify", "circle.csv", "--covering-radius", "-1"], "--covering-radius must"),
    ],
)
def test_messages_name_flags(arguments, message, capsys):
    np.savez("both.npz", D=CIRCLE.distances, X=CIRCLE.points)
    np.savetxt("runs.txt", np.column_stack([np.arange(24), CIRCLE.points]))
    assert main(arguments) == 2
    error = capsys.readouterr().err
    assert message in error
    assert "=" not in error
    assert not list(Path().glob("out.*"))


def test_flags_leave_file_names_alone():
    message = "runs/noise=0.1/max_degree.csv: Pass header=True or header=False, and embedder=None."
    assert (
        in_flags(message)
        == "runs/noise=0.1/max_degree.csv: Pass --header or --no-header, and --embedder none."
    )


def test_tabs_for_a_tsv():
    assert main([*EMBED, "-o", "out.tsv"]) == 0
    assert np.loadtxt("out.tsv", delimiter="\t").shape == (24, 2)
