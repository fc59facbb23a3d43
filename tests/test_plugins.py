import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import tda_embed as te
from tda_embed.engines.adapters import Native
from tda_embed.engines.filtrations import Rips
from tda_embed.plugins import FilteredComplex

CIRCLE = {"data": te.datasets.circle(24, "even").distances, "reach": 1, "covering_radius": 0.14}


@pytest.fixture(scope="module")
def installed(tmp_path_factory, pip_install):
    """The example package, really installed, next to one whose entry points are broken."""
    folder = tmp_path_factory.mktemp("plugins")
    shutil.copytree(Path(__file__).parents[1] / "examples" / "plugin", folder / "source")
    pip_install(folder / "source", folder / "site")
    (broken := folder / "site" / "broken-1.dist-info").mkdir()
    (broken / "METADATA").write_text("Name: broken\nVersion: 1\n")
    (broken / "entry_points.txt").write_text(
        "[tda_embed.engines]\nbroken = nowhere:Engine\nnative = nowhere:Engine\n"
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder / "site")
        yield


@pytest.mark.parametrize(
    ("role", "name"), [("embedder", "smacof"), ("filtration", "networkx-rips"), ("engine", "textbook")]
)
def test_installed_plugins_are_found_keep_their_contract_and_certify(installed, role, name):
    assert name in te.plugins.available(role)
    te.plugins.check(role, name)
    certificate = te.certify(**CIRCLE, **{role: name})
    assert (certificate.status, certificate.betti) == ("certified", (1, 1, 0))
    assert name in (
        certificate.embedding.embedder,
        certificate.persistence.filtration,
        certificate.persistence.engine,
    )


def test_a_broken_plugin_harms_no_other_and_cannot_take_a_built_in_name(installed):
    with pytest.raises(te.PluginError, match=r"'broken' failed: ModuleNotFoundError"):
        te.certify(**CIRCLE, engine="broken")
    assert (
        te.certify(**CIRCLE, engine="native").status
        == te.certify(**CIRCLE, engine="textbook").status
        == "certified"
    )


@pytest.mark.parametrize(
    ("role", "name"),
    [
        *(("embedder", n) for n in ("sdp", "mds", "mvu")),
        ("filtration", "cech"),
        ("filtration", "rips"),
        ("engine", "native"),
    ]
    + [("engine", "gudhi")] * bool(find_spec("gudhi")),
)
def test_the_built_in_ones_keep_the_same_contract(role, name):
    te.plugins.check(role, name)


class Forgetful(Native):
    """A subclass of a built-in engine gets no trust."""

    def diagrams(self, filtered, field):
        return [
            bars if degree == 0 else bars[:0] for degree, bars in enumerate(super().diagrams(filtered, field))
        ]


class Vandal:
    """Changes the graph that it is given, in the hope that the built-in engine sees the change too."""

    model = "rips"

    def build(self, graph, max_dimension):
        graph.lengths[0] = 2 * graph.max_radius if len(graph.lengths) else 0
        return Rips().build(graph.with_edges(graph.edges[:, 0] > 0), max_dimension)


@pytest.mark.parametrize(("role", "plugin"), [("engine", Forgetful()), ("filtration", Vandal())])
def test_a_wrong_plugin_is_never_certified_and_fails_its_contract(role, plugin):
    certificate = te.certify(**CIRCLE, **{role: plugin})
    assert (certificate.status, certificate.betti) == ("inconclusive", None)
    assert "the built-in ones give (1, 1, 0)" in certificate.reason
    with pytest.raises(te.PluginError):
        te.plugins.check(role, plugin)


def test_a_built_in_outside_engine_is_a_second_opinion_too(monkeypatch):
    monkeypatch.setattr("tda_embed.engines.adapters.Ripser.diagrams", lambda *_: [[[0, np.inf]], [], []])
    certificate = te.certify(**CIRCLE, embedder=None, engine="ripser")
    assert (certificate.status, certificate.betti) == ("inconclusive", None)
    assert "'ripser' gives (1, 0, 0)" in certificate.reason


def plugin_with(**members):
    return type("Odd", (), members)()


def listing(*simplices):
    return plugin_with(
        model="rips", build=lambda _, graph, top: FilteredComplex.from_simplices(graph, top, simplices)
    )


@pytest.mark.parametrize(
    ("role", "plugin", "message"),
    [
        ("embedder", object(), "no method embed"),
        ("embedder", plugin_with(embed=lambda *_: np.zeros(3)), "shape"),
        ("embedder", plugin_with(embed=lambda *_: sys.exit()), "SystemExit"),
        ("engine", plugin_with(diagrams=lambda *_: [[[0, 1]]]), "1 diagrams"),
        ("engine", plugin_with(diagrams=lambda *_: [[[0, np.nan]]] * 3), "births and later deaths"),
        ("filtration", plugin_with(build=lambda *_: None), "must set `model`"),
        ("filtration", plugin_with(model="rips", build=lambda *_: None), "must return a FilteredComplex"),
        ("filtration", listing(((0, 1, 2), 0.1)), "lacks the face"),
        (
            "filtration",
            listing(((0, 1), 0.2), ((0, 2), 0), ((1, 2), 0), ((0, 1, 2), 0.1)),
            "before one of its faces",
        ),
    ],
)
def test_a_broken_contract_is_a_clear_error(role, plugin, message):
    with pytest.raises(te.PluginError, match=message):
        te.certify(**CIRCLE, **{role: plugin})


def test_an_embedder_must_be_reproducible():
    rng = np.random.default_rng(0)
    with pytest.raises(te.PluginError, match="random_state"):
        te.plugins.check("embedder", plugin_with(embed=lambda _, program: rng.random((program.size, 2))))
