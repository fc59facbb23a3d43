"""Installed copies run the main job from outside the checkout, with no compiled kernels to start from."""

import os
import subprocess
import sys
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
