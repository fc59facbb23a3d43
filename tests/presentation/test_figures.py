import re
from html.parser import HTMLParser

import numpy as np
import pandas
import pytest
from matplotlib.figure import Figure

import tda_embed as te

TORUS = te.datasets.flat_torus(144, "even")
NAMES = [f"<img src=x onerror=alert({index})></script>" for index in range(144)]
RESULTS = {
    "certified": lambda: te.certify(
        pandas.DataFrame(TORUS.distances, NAMES, NAMES), reach=1, covering_radius=0.4
    ),
    "estimated": lambda: te.certify(te.datasets.circle(200).distances),
    "inconclusive": lambda: te.certify(TORUS.distances, reach=1, covering_radius=1.5),
    "refuted": lambda: te.certify(
        pandas.DataFrame(TORUS.distances**2, NAMES, NAMES), reach=1, covering_radius=0.4
    ),
    "one point": lambda: te.certify([[0]]),
}


@pytest.fixture(scope="module")
def certificate():
    return RESULTS["certified"]()


def drawn(plot, *arguments, **options):
    return plot(*arguments, Figure().subplots(), **options)


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.found, self.text = [], ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_the_barcode_marks_all_six_radii_and_the_certified_bars(certificate):
    ax = drawn(te.plots.barcode, certificate)
    radii = [radius for rung in certificate.rungs for radius in vars(rung).values()]
    assert sorted(line.get_xdata()[0] for line in ax.lines if len(line.get_xdata())) == sorted(radii)
    assert [int((np.array(bars.get_linewidths()) > 3).sum()) for bars in ax.collections[::2]] == [1, 2, 1]


def test_the_diagram_rings_the_certified_bars(certificate):
    assert [
        len(rings.get_offsets()) for rings in drawn(te.plots.diagram, certificate).collections[1:6:2]
    ] == [1, 2, 1]


def test_the_curves_end_at_the_betti_numbers(certificate):
    curves = drawn(te.plots.betti_curves, certificate).lines[:3]
    assert [(round(curve.get_ydata()[0]), round(curve.get_ydata()[-1])) for curve in curves] == [
        (len(certificate.landmarks), 1),
        (0, 2),
        (0, 1),
    ]


def test_loops_angles_and_distortion(certificate):
    loops = drawn(te.plots.embedding, certificate).lines
    assert [len(line.get_xdata()) - 1 for line in loops] == list(map(len, certificate.cycles(1)))
    dots = drawn(te.plots.embedding, certificate, angle=1).collections[1]
    np.testing.assert_allclose(dots.get_array(), certificate.circular_coordinates()[certificate.landmarks, 1])
    given, ratio = drawn(te.plots.distortion, certificate).collections[0].get_offsets().T
    assert np.abs(ratio[given < 2] ** 2 - 1).max() == pytest.approx(certificate.embedding.distortion)
    view = te.plots.view(certificate)
    assert [trace.name for trace in view.data] == ["edges", "points", "loop 0", "loop 1"]
    assert not any("<" in text for text in view.data[1].text)


def test_other_results_plot_and_display():
    bars, embedding = te.persistence(TORUS.points, kind="points", max_radius=0.5), te.embed(TORUS.distances)
    assert len(drawn(te.plots.diagram, bars).collections[2].get_offsets()) == len(bars.diagrams[1])
    assert len(drawn(te.plots.embedding, embedding).collections[1].get_offsets()) == 144
    assert f"{embedding.distortion:.3g}" in Tags(embedding._repr_html_()).text
    assert "Z/2" in Tags(bars._repr_html_()).text


@pytest.mark.parametrize("name", RESULTS)
def test_a_report_needs_no_other_file_and_keeps_labels_as_text(name, tmp_path):
    result = RESULTS[name]()
    result.report(tmp_path / "report.html", title="<b>mine</b>")
    page = Tags((tmp_path / "report.html").read_text(encoding="utf-8"))
    links = [
        value for _, attributes in page.found for key, value in attributes.items() if key in ("src", "href")
    ]
    assert len(links) >= 4
    assert all(link.startswith("data:image/") for link in links)
    assert not [
        tag
        for tag, attributes in page.found + Tags(result._repr_html_()).found
        if "onerror" in attributes or tag == "b"
    ]
    assert "<b>mine</b>" in page.text
    assert result.reason in page.text
    assert bool(re.search(r"<img src=x onerror=alert\(\d+\)>", page.text)) == (result.labels is not None)


def test_a_barcode_with_no_last_radius_ends_just_past_its_last_death():
    bars = te.persistence(np.array([[0.0], [1], [5]]), kind="points")
    assert 2 < drawn(te.plots.barcode, bars).get_xlim()[1] < 2.5
