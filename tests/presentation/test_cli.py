import csv
import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest

import tda_embed as te
from tda_embed.cli.main import main

HYPOTHESES = ["--reach", "1", "--covering-radius", "0.14"]
CIRCLE = te.datasets.circle(24, "even")


@pytest.fixture
def circle(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savetxt("circle.csv", CIRCLE.distances, delimiter=",")
    return "circle.csv"


def printed(capsys):
    return [json.loads(line, parse_constant=pytest.fail) for line in capsys.readouterr().out.splitlines()]


@pytest.mark.parametrize(
    ("options", "code", "status", "betti"),
    [
        (HYPOTHESES, 0, "certified", [1, 1, 0]),
        ([*HYPOTHESES, "--embedder", "none", "--field", "0", "--max-degree", "1"], 0, "certified", [1, 1]),
        ([*HYPOTHESES, "--landmarks", "0,3,6,9,12,15,18,21", "--no-progress"], 0, "certified", [1, 1, 0]),
        (["--reach", "1", "--covering-radius", "5"], 1, "inconclusive", None),
        (["--reach", "inf", "--covering-radius", "0.14"], 1, "refuted", None),
        (["--reach", "1", "--covering-radius", "0.01"], 1, "refuted", None),
        ([], 3, "estimated", [1, 1, 0]),
    ],
)
def test_statuses(circle, capsys, options, code, status, betti):
    assert main(["certify", circle, *options]) == code
    assert capsys.readouterr().out.startswith(status.upper())
    assert main(["certify", circle, *options, "--json"]) == code
    (result,) = printed(capsys)
    assert (result["status"], result["betti"]) == (status, betti)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["certify", "absent.csv"], "absent.csv"),
        (["certify", "bad.csv"], "oops"),
        (["certify", "points.csv"], "--kind points"),
        (["certify", "circle.csv", "--reach", "-1"], "reach"),
        (["certify", "circle.csv", "--max-memory", "10"], "budget"),
        (["certify", "circle.csv", "--save", "circle.csv"], "overwrite"),
        (["certify", "circle.csv", "--report", "nowhere/report.html"], "does not exist"),
        (["certify", "circle.csv", "--kind", "points", "--absent", "path"], "sparse"),
        (["embed", "circle.csv", "-o", "circle.csv"], "overwrite"),
        (["embed", "circle.csv", "--embedder", "none"], "embedder"),
        (["verify", "circle.csv", "circle.csv"], "not a usable certificate"),
        (["plan", "--reach", "1", "--dimension", "2", "--volume", "1"], "volume"),
    ],
)
def test_errors_are_one_message_and_status_two(circle, tmp_path, capsys, arguments, message):
    (tmp_path / "bad.csv").write_text("0,1,2\n1,0,oops\n2,1,0\n")
    np.savetxt("points.csv", CIRCLE.points, delimiter=",")
    assert main(arguments) == 2
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert message in error
    np.testing.assert_array_equal(np.loadtxt(circle, delimiter=","), CIRCLE.distances)


def test_save_and_verify(circle, capsys):
    np.savetxt("points.txt", CIRCLE.points)
    for file, kind in ((circle, "geodesic"), ("points.txt", "points")):
        assert main(["certify", file, "--kind", kind, *HYPOTHESES, "--save", "saved.json"]) == 0
        capsys.readouterr()
        assert main(["verify", "saved.json", file, "--json"]) == 0
        assert printed(capsys)[0]["betti"] == [1, 1, 0]
        assert main(["verify", "saved.json", file, "--covering-radius", "0.9"]) == 1
        assert "covering radius ≤ 0.9" in capsys.readouterr().out


def test_require_writes_nothing_for_an_estimate(circle, tmp_path):
    assert main(["certify", circle, "--require", "certified", "--save", "saved.json"]) == 3
    assert not (tmp_path / "saved.json").exists()


def test_embed_keeps_labels_as_text(circle, tmp_path, capsys):
    names = ["=1+1", "@cmd", "-x", 'say "hi", twice', *(f"p{index}" for index in range(20))]
    with (tmp_path / "named.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [["", *names], *([n, *row] for n, row in zip(names, CIRCLE.distances.tolist(), strict=True))]
        )
    assert (
        main(["embed", "named.csv", "--epsilon", "0.6", "--n-components", "2", "-o", "out.csv", "--json"])
        == 0
    )
    (result,) = printed(capsys)
    heading, *rows = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    assert (heading, [row[0] for row in rows[:4]]) == (
        ["label", "x1", "x2"],
        ["'=1+1", "'@cmd", "'-x", names[3]],
    )
    assert [[float(cell) for cell in row[1:]] for row in rows] == result["points"]
    assert result["distortion"] < 0.02
    assert main(["embed", circle, "--n-components", "smallest", "--distortion", "0.1", "-o", "out.npy"]) == 0
    assert np.load("out.npy").shape == (24, 2)


def test_plan(capsys):
    assert main(["plan", "--reach", "1", "--dimension", "2", "--volume", "12.6", "--json"]) == 0
    assert printed(capsys)[0]["samples"] == te.plan(1, 2, 12.6).samples


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_batch_loses_nothing_to_a_bad_file(circle, tmp_path, capsys, jobs):
    np.save("=copy.npy", CIRCLE.distances)
    files = [circle, "absent.csv", "=copy.npy"]
    assert (
        main(
            ["certify", *files, *HYPOTHESES, "--json", "--jobs", jobs, "--save", "out", "--table", "all.csv"]
        )
        == 2
    )
    assert [(r["file"], r["status"]) for r in printed(capsys)] == [
        *zip(files, ["certified", "error", "certified"], strict=True)
    ]
    assert te.verify("out/=copy.npy.json", "=copy.npy").ok
    assert [row[0] for row in csv.reader((tmp_path / "all.csv").read_text().splitlines())] == [
        "file",
        *files[:2],
        "'=copy.npy",
    ]


def run_python(script):
    return subprocess.run([sys.executable, "-c", script], capture_output=True, check=True, encoding="utf-8")


def test_import_and_help_load_nothing_heavy():
    script = "import sys, tda_embed.cli.main as cli; cli._parser().format_help(); print(*sys.modules)"
    assert not {"numpy", "numba", "scipy", "cvxpy", "ripser", "sklearn", "matplotlib"} & set(
        run_python(script).stdout.split()
    )


def test_the_main_job_loads_no_peer_and_is_silent_in_a_pipe():
    done = run_python(
        "import sys, tda_embed as te; from tda_embed.runtime import progress;"
        "progress.SECONDS_BEFORE_A_BAR = 0;"
        "te.certify(te.datasets.sphere(300).distances, reach=1, covering_radius=0.45); print(*sys.modules)"
    )
    assert not {"cvxpy", "ripser", "sklearn", "matplotlib"} & set(done.stdout.split())
    assert done.stderr == ""


def test_output_survives_an_ascii_locale(circle):
    command = [sys.executable, "-m", "tda_embed", "certify", circle, *HYPOTHESES]
    done = subprocess.run(
        command, capture_output=True, check=True, env={**os.environ, "PYTHONIOENCODING": "ascii"}
    )
    assert "σ′" in done.stdout.decode()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(
    ("call", "bar"),
    [
        (
            "te.persistence(te.datasets.sphere(700).distances, engine='ripser', max_memory='20GB')",
            b"Running ripser",
        ),
        ("te.embed(te.datasets.sphere(2500).distances, tol=1e-6)", b"it"),
    ],
    ids=["a library call", "our solver"],
)
def test_long_work_shows_progress_in_a_terminal_and_stops_on_ctrl_c(call, bar):
    import pty
    import termios

    import psutil

    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    script = (
        f"import signal, tda_embed as te; signal.signal(signal.SIGINT, signal.default_int_handler); {call}"
    )
    with subprocess.Popen([sys.executable, "-c", script], stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while bar not in shown or b"\r" not in shown.replace(b"\r\n", b""):
            shown += os.read(screen, 4096)
        children = psutil.Process(process.pid).children()
        process.send_signal(signal.SIGINT)
        while b"KeyboardInterrupt" not in shown:
            shown += os.read(screen, 4096)
        assert process.wait() != 0
    os.close(screen)
    assert not [child for child in psutil.wait_procs(children, timeout=30)[1] if child.status() != "zombie"]


def test_geodesics_through_neighbours(circle, capsys):
    np.savetxt("points.txt", CIRCLE.points)
    options = ["points.txt", "--neighbours", "2", "--json"]
    assert main(["certify", *options, *HYPOTHESES]) == 3
    assert main(["certify", *options, *HYPOTHESES, "--relative-noise", "0.01", "--save", "saved.json"]) == 0
    assert main(["verify", "saved.json", *options]) == 0
    assert [result["betti"] for result in printed(capsys)] == [[1, 1, 0]] * 3


def test_the_commands_import_no_solver_until_one_is_needed():
    modules = run_python("import sys, tda_embed.cli.commands; print(*sys.modules)").stdout.split()
    assert [name for name in modules if name.startswith("tda_embed.embedding")] == []
