"""The shape of the code that the docs promise. import-linter checks the layers."""

import ast
import doctest
import inspect
import re
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

import pytest

import tda_embed as te
from tda_embed import embedding
from tda_embed.classes.ring import Ring

PACKAGE = Path(te.__file__).parent
SOURCES = {path: path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py")}


def lines_in(folder):
    return sum(text.count("\n") for path, text in SOURCES.items() if path.is_relative_to(PACKAGE / folder))


def test_the_core_can_be_read_in_an_hour():
    assert 0 < lines_in("core") <= 2200


def test_the_docs_list_every_module_of_the_core():
    page = (PACKAGE.parent / "docs" / "architecture.md").read_text(encoding="utf-8")
    modules = [path.relative_to(PACKAGE / "core") for path in (PACKAGE / "core").rglob("[a-z]*.py")]
    assert [module for module in modules if f"`{module.as_posix()}`" not in page] == []


def test_no_two_classes_share_a_name():
    nodes = (node for text in SOURCES.values() for node in ast.walk(ast.parse(text)))
    counts = Counter(node.name.lstrip("_") for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in counts.items() if count > 1] == []


def public_callables():
    modules = [te, te.datasets, te.plots, te.plugins]
    found = [getattr(module, name) for module in modules for name in module.__all__]
    found += [te.input.as_sample, embedding.solve]
    functions = [each for each in found if inspect.isfunction(each)]
    embedders = [embedding.Semidefinite, embedding.ClassicalScaling, embedding.VarianceUnfolding]
    for owner in (te.Certificate, te.Persistence, te.Embedding, Ring, te.datasets.Shape, *embedders):
        methods = inspect.getmembers(owner, inspect.isfunction)
        functions += [method for name, method in methods if not name.startswith("_")]
    return [
        *functions,
        *embedders,
        embedding.Program,
        te.Points,
        te.sklearn.IsometricEmbedding,
        te.sklearn.CertifiedCohomology,
    ]


@pytest.mark.parametrize("public", public_callables(), ids=lambda each: each.__qualname__)
def test_a_public_call_gives_its_arguments_their_types_and_an_example(public):
    parameters = [each for each in inspect.signature(public).parameters.values() if each.name != "self"]
    assert [each.name for each in parameters if not re.search(rf"\b{each.name}:", public.__doc__)] == []
    assert [
        each.name
        for each in parameters
        if re.match(r"(typing\.)?Any\b|<class 'inspect", str(each.annotation))
    ] == []
    assert ">>>" in public.__doc__


@pytest.mark.parametrize(
    "path", [path for path, text in SOURCES.items() if ">>>" in text], ids=lambda path: path.stem
)
def test_the_examples_in_docstrings(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    kinds = (ast.Module, ast.ClassDef, ast.FunctionDef)
    runner = doctest.DocTestRunner()
    for node in (node for node in ast.walk(ast.parse(SOURCES[path])) if isinstance(node, kinds)):
        if "simplex_tree" in (text := ast.get_docstring(node) or "") and not find_spec("gudhi"):
            continue
        runner.run(doctest.DocTestParser().get_doctest(text, {}, getattr(node, "name", ""), str(path), 0))
    assert runner.failures == 0 < runner.tries
