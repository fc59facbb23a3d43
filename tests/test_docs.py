"""The code in the README, the docs and the notebooks runs, and their links and names exist."""

import inspect
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tda_embed as te

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )


@pytest.fixture
def clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("MPLBACKEND", "agg")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_python_blocks_and_their_assertions(page, clone):
    exec(compile("\n".join(blocks(page, "python")), page.name, "exec"), {"__name__": "page"})


def test_commands(clone):
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    commands = [found[0] for line in lines if (found := re.search(r"tda-embed .*", line))]
    printed = [
        subprocess.run(line, shell=True, check=True, capture_output=True, encoding="utf-8").stdout
        for line in commands
    ]
    assert len(printed) >= 6
    assert printed[0].startswith(blocks(PAGES[0], "text")[0])


def test_ci_runs_the_readmes_test_command():
    assert blocks(PAGES[0], "sh")[1] in (ROOT / ".ci" / "run").read_text()


def test_the_bundled_torus_is_what_its_script_writes(clone):
    subprocess.run([sys.executable, "examples/make_torus.py", "again.csv"], check=True)
    assert Path("again.csv").read_text() == Path("examples/torus.csv").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\(([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_has_every_public_name():
    members = {*dir(te.Certificate), *te.Certificate.__annotations__} - {"evidence"}
    names = {*dir(te), *list(inspect.signature(te.certify).parameters)[1:], *members}
    reference = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in names if name[0] != "_" and not re.search(rf"`{name}\b", reference)] == []


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted((ROOT / "examples").glob("*.ipynb")), ids=lambda path: path.stem)
def test_notebooks(path):
    import nbclient
    import nbformat

    notebook = nbclient.execute(nbformat.read(path, 4), cwd=path.parent)
    shown = {
        kind
        for cell in notebook.cells
        for output in cell.get("outputs", [])
        for kind in output.get("data", {})
    }
    assert {"text/html", "image/png"} <= shown
