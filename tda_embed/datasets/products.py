"""Products of shapes. The parameters are those of the factors, side by side."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from math import prod

import numpy as np

from tda_embed.arrays import Floats
from tda_embed.datasets.cover import Chart
from tda_embed.datasets.shape import Sampling, Shape, draw
from tda_embed.errors import InputError


@dataclass(frozen=True, eq=False, repr=False)
class _Product(Shape):
    models: tuple[Shape, ...]  # any sample of each factor

    @cached_property
    def _factors(self) -> list[Shape]:
        parts = _split(self.parameters, [model.parameters.shape[1] for model in self.models])
        return [replace(model, parameters=part) for model, part in zip(self.models, parts, strict=True)]

    @cached_property
    def points(self) -> Floats:
        return np.hstack([factor.points for factor in self._factors])

    def distances_from(self, rows: slice) -> Floats:
        return np.asarray(reduce(np.hypot, (factor.distances_from(rows) for factor in self._factors)))

    def _chart(self) -> Chart:
        charts = [model._chart() for model in self.models]
        widths = [len(chart.sides) for chart in charts]

        def parameters(places: Floats) -> Floats:
            parts = zip(charts, _split(places, widths), strict=True)
            return np.hstack([chart.parameters(part) for chart, part in parts])

        def stretches(centres: Floats, halves: Floats) -> Floats:
            parts = zip(charts, _split(centres, widths), _split(halves, widths), strict=True)
            return np.hstack([chart.stretches(*cells) for chart, *cells in parts])

        return Chart(tuple(side for chart in charts for side in chart.sides), parameters, stretches)


def product(
    factors: Sequence[Callable[..., Shape]], size: int, sampling: Sampling = "random", random_state: int = 0
) -> Shape:
    """Sample a product of shapes: each point is a choice of one point from every factor.

    The reach is the least of the factors', and distances add in squares.

    Args:
        factors: Generators of this module, such as `circle` or `functools.partial(sphere, dimension=3)`.
        size: The number of points.
        sampling: "random" for independent uniform points, or "even" for well-spread ones.
        random_state: The seed of the random choices.

    Example:
        >>> import tda_embed as te
        >>> two_directions = te.datasets.product([te.datasets.sphere, te.datasets.sphere], 100)
        >>> two_directions.points.shape, two_directions.betti
        ((100, 6), (1, 0, 2, 0, 1))
    """
    if not factors or not all(map(callable, factors)):
        raise InputError("factors must list generators of shapes, such as [circle, sphere].")

    def uniform(generator: np.random.Generator, count: int) -> Shape:
        parts = [factor(count, random_state=int(generator.integers(2**63))) for factor in factors]
        dimension = sum(part.dimension for part in parts)
        betti = reduce(np.convolve, (np.array(part.betti) for part in parts))  # Künneth's formula
        return _Product(
            np.hstack([part.parameters for part in parts]),
            min(part.reach for part in parts),
            tuple(betti[: max(dimension, 2) + 1].tolist()),
            dimension,
            prod(part.volume for part in parts),
            tuple(replace(part, parameters=part.parameters[:1].copy()) for part in parts),
        )

    return draw(uniform, size, sampling, random_state)


def _split(table: Floats, widths: Sequence[int]) -> list[Floats]:
    return np.hsplit(table, np.cumsum(widths)[:-1])
