"""The barcode, the diagram and the Betti curves, with the radii and the bars that count."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING

import numpy as np

from tda_embed.arrays import Booleans, Floats, largest_finite
from tda_embed.certificate.result import Result
from tda_embed.engines import Persistence
from tda_embed.plots.style import GREY, axes, colour, legend_below

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BARS_PER_DEGREE = 15


@dataclass(frozen=True)
class _Scene:
    """Diagrams up to the radius `end`, with which bars count and the radii to mark."""

    diagrams: list[Floats]
    counted: list[Booleans]
    end: float
    marks: list[tuple[str, str, tuple[float, float]]]
    status: str

    @classmethod
    def of(cls, result: Result | Persistence) -> "_Scene":
        diagrams, marks, status, radii = result.diagrams, [], "", (-inf, inf)
        end = (result.persistence if isinstance(result, Result) else result).max_radius
        if end == inf:
            end = 1.1 * max(map(largest_finite, diagrams))
        if isinstance(result, Result) and result.betti is not None:
            first, second = result.rungs
            status, radii = result.status, (first.sigma, second.sigma)
            if result.estimate:
                marks = [("range of the estimate", "-", radii := result.estimate.radii)]
            else:
                marks = [
                    ("σ″", ":", (first.sigma_double_prime, second.sigma_double_prime)),
                    ("σ", "-", radii),
                    ("σ′", "--", (first.sigma_prime, second.sigma_prime)),
                ]
        counted = [(bars[:, 0] <= radii[0]) & (bars[:, 1] > radii[1]) for bars in diagrams]
        return cls(diagrams, counted, end or 1.0, marks, status)

    @property
    def edge(self) -> float:
        return 1.06 * max(self.end, *(radius for _, _, radii in self.marks for radius in radii), 0)

    def mark(self, *line_drawers: Callable[..., object]) -> None:
        """The first rung with the first drawer, and the second with the last."""
        for label, style, radii in self.marks:
            for place, draw in enumerate((line_drawers[0], line_drawers[-1])):
                draw(
                    radii[place],
                    color="black",
                    linestyle=style,
                    linewidth=0.8,
                    label=None if place else label,
                )


def barcode(result: Result | Persistence, ax: "Axes | None" = None) -> "Axes":
    """The longest bars of each degree. An arrow marks a bar that outlives the complex.

    Args:
        result: What `certify` or `persistence` returned.
        ax: The matplotlib axes to draw on. By default they are new. They are returned.

    Example:
        >>> import tda_embed as te
        >>> circle = te.certify(te.datasets.circle(24, "even").distances, reach=1, covering_radius=0.2)
        >>> te.plots.barcode(circle).get_title()
        'Barcode'
    """
    ax, scene, row, ticks = axes(ax), _Scene.of(result), 0, {}
    for degree, (bars, counted) in enumerate(zip(scene.diagrams, scene.counted, strict=True)):
        ends = np.minimum(bars[:, 1], scene.end)
        shown = np.lexsort((bars[:, 0] - ends, ~counted))[: max(_BARS_PER_DEGREE, int(counted.sum()))]
        rows, bold = row + np.cumsum(np.where(counted[shown], 2, 1)), counted[shown]
        faded = np.where(bold | (not scene.status), 1, 0.4) if len(shown) else None
        ax.hlines(
            rows, bars[shown, 0], ends[shown], colour(degree), linewidth=np.where(bold, 3.5, 1.5), alpha=faded
        )
        open_ended = bars[shown, 1] == inf
        ax.scatter(
            ends[shown][open_ended],
            rows[open_ended],
            18 + 40 * bold[open_ended],
            colour(degree),
            marker=">",
            zorder=3,
        )
        last = max(int(rows.max(initial=0)), row + 4)
        ticks[(row + last) / 2] = f"H{degree}" + (
            f"\n{len(shown)} of {len(bars)}" if len(shown) < len(bars) else ""
        )
        row = last + 3
    if scene.status:
        ax.plot([], [], color=GREY, linewidth=3.5, label=f"{scene.status} bar")
    scene.mark(ax.axvline)
    ax.set_yticks(list(ticks), list(ticks.values()))
    ax.tick_params(axis="y", length=0)
    ax.set(xlim=(0, scene.edge), ylim=(row, -1), xlabel="radius", title="Barcode")
    legend_below(ax)
    return ax


def diagram(result: Result | Persistence, ax: "Axes | None" = None) -> "Axes":
    """Births against deaths. The bars that count lie left of the first σ and above the second.

    Args:
        result: What `certify` or `persistence` returned.
        ax: The matplotlib axes to draw on. By default they are new. They are returned.

    Example:
        >>> import tda_embed as te
        >>> circle = te.certify(te.datasets.circle(24, "even").distances, reach=1, covering_radius=0.2)
        >>> te.plots.diagram(circle).get_xlabel()
        'birth radius'
    """
    ax, scene = axes(ax), _Scene.of(result)
    top = 1.02 * scene.edge
    ax.plot([0, scene.edge], [0, scene.edge], color=GREY, linewidth=0.6)
    for degree, (bars, counted) in enumerate(zip(scene.diagrams, scene.counted, strict=True)):
        points = np.minimum(bars, top)
        ax.scatter(
            *points.T,
            14,
            colour(degree),
            label=f"H{degree}",
            alpha=0.7,
            linewidths=0,
            clip_on=False,
            zorder=3,
        )
        ax.scatter(*points[counted].T, 90, "none", edgecolors=colour(degree), clip_on=False, zorder=3)
    if scene.status:
        ax.scatter([], [], 90, "none", edgecolors=GREY, label=f"{scene.status} bar")
    scene.mark(ax.axvline, ax.axhline)
    ax.set(
        xlim=(0, scene.edge),
        ylim=(0, 1.04 * top),
        xlabel="birth radius",
        ylabel="death radius",
        title="Diagram",
    )
    ticks = [tick for tick in ax.get_yticks() if tick < 0.95 * top]
    ax.set_yticks([*ticks, top], [*(f"{tick:g}" for tick in ticks), "still alive"])
    legend_below(ax)
    return ax


def betti_curves(result: Result | Persistence, ax: "Axes | None" = None) -> "Axes":
    """How many bars of each degree are alive at each radius.

    Args:
        result: What `certify` or `persistence` returned.
        ax: The matplotlib axes to draw on. By default they are new. They are returned.

    Example:
        >>> import tda_embed as te
        >>> circle = te.certify(te.datasets.circle(24, "even").distances, reach=1, covering_radius=0.2)
        >>> te.plots.betti_curves(circle).get_ylabel()
        'bars alive'
    """
    ax, scene, most = axes(ax), _Scene.of(result), 1
    for degree, bars in enumerate(scene.diagrams):
        radii = np.unique(np.append(bars[bars < scene.end], [0, scene.end]))
        born, dead = (np.searchsorted(np.sort(column), radii, "right") for column in bars.T)
        nudge = 0.07 * (degree - (len(scene.diagrams) - 1) / 2)  # so that curves that coincide all show
        ax.step(radii, born - dead + nudge, where="post", color=colour(degree), label=f"β{degree}")
        most = max(most, int((born - dead).max()))
    scene.mark(ax.axvline)
    ax.set_yscale("symlog", linthresh=3)
    ticks = [tick for tick in (0, 1, 2, 3, *(10**power for power in range(1, 8))) if tick <= 2 * most]
    ax.set_yticks(ticks, map(str, ticks))
    ax.minorticks_off()
    ax.set(xlim=(0, scene.edge), ylim=(-0.2, 1.5 * most), xlabel="radius", ylabel="bars alive")
    ax.set_title("Betti numbers against scale")
    legend_below(ax)
    return ax
