"""The points in space, with their loops or angles, and the distortion of their distances."""

import warnings
from dataclasses import dataclass
from html import escape
from math import inf, pi
from typing import TYPE_CHECKING, Any

import numpy as np

from tda_embed import options
from tda_embed.arrays import Floats, Integers
from tda_embed.certificate.result import Result
from tda_embed.embedding import Embedding, Program, solve
from tda_embed.errors import InputError
from tda_embed.plots.style import GREY, axes, colour, legend_below

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from plotly.graph_objects import Figure

_MOST_EDGES = 4000
_MOST_PAIRS = 20_000


@dataclass(frozen=True)
class _Cloud:
    """Points in three dimensions, near their principal axes. Edges and loops index into them."""

    points: Floats
    names: list[str]
    edges: Integers
    loops: list[Integers]
    angles: Floats | None

    @classmethod
    def of(cls, result: Result | Embedding, angle: int | None) -> "_Cloud":
        edges: Integers = np.empty((0, 2), int)
        if isinstance(result, Embedding):
            if angle is not None:
                raise InputError("Angles come from a certificate, not from an embedding.")
            names = list(result.labels or map(str, range(len(result.points))))
            return cls(_principal(result.points), names, edges, [], None)
        points, graph, loops, angles = result.coordinates, result.complex.graph, [], None
        if points is None:  # only for the eye
            points = solve(
                Program(result.sample.among(result.landmarks), inf, 0.1, n_components=3), "mds"
            ).points
        if result.betti is not None:
            early = np.flatnonzero(graph.lengths <= 2 * result.rungs[0].sigma)
            edges = graph.edges[early[np.argsort(graph.lengths[early])[: min(_MOST_EDGES, 4 * graph.size)]]]
            places = {index: place for place, index in enumerate(result.landmarks.tolist())}
            cycles: list[Any] = result.cycles(1) if result.max_degree and angle is None else []
            loops = [np.array([places[index] for index in [*loop, loop[0]]]) for loop in cycles]
        if angle is not None:
            with warnings.catch_warnings(action="ignore"):
                found = result.circular_coordinates()
            if not found.shape[1]:
                raise InputError("This shape has no integral class of degree 1, and so no angle.")
            angles = found[result.landmarks, options.whole_number("angle", angle, 0, found.shape[1] - 1)]
        names = [result.labels[index] if result.labels else str(index) for index in result.landmarks]
        return cls(_principal(points), names, edges, loops, angles)


def embedding(result: Result | Embedding, ax: "Axes | None" = None, *, angle: int | None = None) -> "Axes":
    """A flat view of the landmarks, with the loops, or coloured by one circular coordinate.

    Args:
        result: What `certify` or `embed` returned.
        ax: The matplotlib axes to draw on. By default they are new. They are returned.
        angle: Colour the points by this circular coordinate, counting from 0.

    Example:
        >>> import tda_embed as te
        >>> circle = te.certify(te.datasets.circle(24, "even").distances, reach=1, covering_radius=0.2)
        >>> te.plots.embedding(circle, angle=0).get_title()
        'Circular coordinate'
    """
    from matplotlib.collections import LineCollection

    cloud = _Cloud.of(result, angle)
    ax, flat = axes(ax), cloud.points[:, :2]
    ax.add_collection(
        LineCollection(flat[cloud.edges], colors=GREY, linewidths=0.3, alpha=0.35, rasterized=True)
    )
    if cloud.angles is None:
        ax.scatter(*flat.T, 10, GREY, linewidths=0)
    else:
        dots = ax.scatter(
            *flat.T, 34, cloud.angles, cmap="twilight", vmin=0, vmax=2 * pi, edgecolors=GREY, zorder=3
        )
        dots.set_linewidth(0.3)
        ax.figure.colorbar(dots, ax=ax, label=f"angle {angle}").set_ticks(
            [0, pi, 2 * pi], labels=["0", "π", "2π"]
        )
    for number, loop in enumerate(cloud.loops):
        label = f"loop {number}" if number < 8 else None
        ax.plot(*flat[loop].T, "o-", color=colour(number), linewidth=2, markersize=4, label=label)
    ax.set_aspect("equal", adjustable="datalim")
    title = "Loops" if cloud.loops else "Points" if angle is None else "Circular coordinate"
    ax.set_title(title)
    ax.set_axis_off()
    legend_below(ax)
    return ax


def view(result: Result | Embedding, *, angle: int | None = None) -> "Figure":
    """The landmarks in three dimensions, as a plotly figure that turns under the mouse.

    Args:
        result: What `certify` or `embed` returned.
        angle: Colour the points by this circular coordinate, counting from 0.

    Example:
        >>> import tda_embed as te
        >>> circle = te.certify(te.datasets.circle(24, "even").distances, reach=1, covering_radius=0.2)
        >>> [trace.name for trace in te.plots.view(circle).data]
        ['edges', 'points', 'loop 0']
    """
    from plotly.graph_objects import Figure

    cloud, figure = _Cloud.of(result, angle), Figure()

    def add(points: Floats, **style: Any) -> None:
        figure.add_scatter3d(x=points[:, 0], y=points[:, 1], z=points[:, 2], **style)

    broken = np.concatenate([cloud.points[cloud.edges], np.full((len(cloud.edges), 1, 3), np.nan)], axis=1)
    add(
        broken.reshape(-1, 3),
        mode="lines",
        line={"color": "#c4c8cf", "width": 1},
        hoverinfo="skip",
        name="edges",
    )
    marker: dict[str, Any] = {"size": 3, "color": GREY}
    if cloud.angles is not None:
        marker = {"size": 4, "color": cloud.angles, "colorscale": "twilight", "cmin": 0, "cmax": 2 * pi}
    names = [escape(name, quote=False) for name in cloud.names]  # plotly reads tags in its text
    add(cloud.points, mode="markers", marker=marker, text=names, hoverinfo="text", name="points")
    for number, loop in enumerate(cloud.loops):
        add(
            cloud.points[loop],
            mode="lines",
            line={"color": colour(number), "width": 7},
            name=f"loop {number}",
        )
    scene = {"aspectmode": "data"} | {f"{axis}axis": {"visible": False} for axis in "xyz"}
    return figure.update_layout(
        template="plotly_white",
        scene=scene,
        margin=dict.fromkeys("lrtb", 0),
        height=480,
        legend={"orientation": "h"},
    )


def distortion(result: Result | Embedding, ax: "Axes | None" = None) -> "Axes":
    """Embedded over given distance, against the given distance, with the bounds of program (5.3).

    Args:
        result: What `certify` or `embed` returned.
        ax: The matplotlib axes to draw on. By default they are new. They are returned.

    Example:
        >>> import tda_embed as te
        >>> circle = te.certify(te.datasets.circle(24, "even").distances, reach=1, covering_radius=0.2)
        >>> te.plots.distortion(circle).get_title()
        'Distortion'
    """
    found = result if isinstance(result, Embedding) else result.embedding
    if found is None:
        raise InputError("This certificate used the input's own distances, so nothing was distorted.")
    ax, size = axes(ax), len(found.points)
    if size * (size - 1) // 2 <= _MOST_PAIRS:
        first, second = np.triu_indices(size, 1)
    else:
        first, second = np.random.default_rng(0).integers(size, size=(2, _MOST_PAIRS))
    given = found.distances[first, second]
    usable = (given > 0) & (given < inf)
    given, built = (
        given[usable],
        np.linalg.norm(found.points[first[usable]] - found.points[second[usable]], axis=1),
    )
    ax.scatter(given, built / given, 5, colour(0), alpha=0.5, linewidths=0, rasterized=True, label="pairs")
    longest = 1.03 * float(given.max(initial=0)) or 1.0
    near, t = min(found.epsilon, longest), found.distortion
    band = (max(1 - t, 0) ** 0.5, (1 + t) ** 0.5)
    ax.fill_between([0, near], *band, color=colour(2), alpha=0.15, linewidth=0, label=f"within t = {t:.2g}")
    ax.axhline(1, color=GREY, linewidth=0.6)
    if found.epsilon < longest:
        ax.axvline(found.epsilon, color="black", linestyle=":", linewidth=0.8, label="ε")
    if found.least_ratio >= 0.999 * found.c2:
        ax.axhline(found.c2, color=colour(1), linestyle="--", linewidth=1, label="floor C₂")
    ax.set(xlim=(0, longest), xlabel="given distance", ylabel="embedded / given", title="Distortion")
    legend_below(ax)
    return ax


def _principal(points: Floats) -> Floats:
    """Tilted towards the next axes, since a symmetric shape has loops that the first ones show edge-on."""
    centred = points - points.mean(axis=0)
    turned = centred @ np.linalg.svd(centred, full_matrices=False)[2][:4].T
    tilt = np.array([[1, 0, 0.3, 0.2], [0, 1, -0.35, 0.3], [0, 0, 1, 0.4]])
    return np.asarray(turned @ np.linalg.qr(tilt.T)[0][: turned.shape[1]])
