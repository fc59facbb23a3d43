"""Installed copies run the main job from outside the checkout, with no compiled kernels to start from."""

import os
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_certifies(source, tmp_path, pip_install):
    if source == "wheel":
        subprocess.run(
            [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT], check=True
        )
        (package,) = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this is not a git checkout")
    pip_install(package, site := tmp_path / "site")
    command = [
        site / "bin" / "tda-embed",
        "certify",
        ROOT / "examples" / "torus.csv",
        "--report",
        "report.html",
    ]
    done = subprocess.run(
        [*command, "--reach", "1", "--covering-radius", "0.56"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(site), "NUMBA_CACHE_DIR": ""},
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    assert done.stdout.startswith("CERTIFIED: Betti numbers (1, 2, 1)")
    assert "Compiling" in done.stderr
    assert list(site.rglob("*.nbi"))


MAIN_JOB = """
import sys, numpy, tda_embed as te
from tda_embed.sklearn import CertifiedCohomology

torus = te.certify(sys.argv[1], reach=1, covering_radius=0.56)
assert (torus.betti, len(torus.cycles(1)), torus.circular_coordinates().shape) == ((1, 2, 1), 2, (120, 2))
torus.save("saved.json")
torus.report("report.html")
assert te.verify("saved.json", sys.argv[1])

circle = te.datasets.circle(30, "even")
assert "paths (5.2)" in str(te.embed(circle.distances, reach=1))
assert te.embed(circle.distances, solver="cvxpy").distortion < 0.5
assert te.persistence(circle.distances, engine="ripser").betti(0.5) == (1, 1, 0)
assert te.certify(te.neighbour_geodesics(circle.points, 4)).betti == (1, 1, 0)
numpy.savetxt("points.csv.gz", circle.points, delimiter=";", header="é;y", comments="", encoding="cp1252")
assert te.read_points("points.csv.gz").columns == ("é", "y")
assert CertifiedCohomology(1, 0.2, n_jobs=2).fit_transform([circle.distances] * 2).tolist() == [[1, 1, 0]] * 2
"""


@pytest.mark.slow
def test_the_lowest_versions_that_are_allowed(tmp_path):
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert all(">=" in requirement for requirement in declared)
    lowest = [requirement.replace(">=", "==", 1) for requirement in declared]
    venv.create(tmp_path / "lowest")
    python = tmp_path / "lowest" / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    install = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet", "--no-compile"]
    subprocess.run([*install, *lowest, ROOT], check=True)
    subprocess.run([python, "-I", "-c", MAIN_JOB, ROOT / "examples" / "torus.csv"], cwd=tmp_path, check=True)
