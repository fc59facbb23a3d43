"""Simulate the estimator's two nulls, and write their tails to `tda_embed/estimation/null.json`.

Run `python -m benchmarks.calibrate` after any change to a view. No answer is consulted and nothing is tuned:
the table says only how large a score or a delay gets by chance.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from tqdm import tqdm

import tda_embed as te
from benchmarks.noisy import Generator, circle, on_circle, sphere
from tda_embed.arrays import Floats
from tda_embed.estimation.null import TAIL
from tda_embed.estimation.survey import LANDMARKS, Survey
from tda_embed.estimation.views.alpha import alpha_view
from tda_embed.estimation.views.barcode import Bars, View
from tda_embed.runtime.budget import Budget

TABLE = Path(te.__file__).parent / "estimation" / "null.json"
DRAWS = {
    12: 200,
    25: 200,
    50: 200,
    110: 150,
    250: 80,
    600: 40,
    1200: 15,
    2500: 15,
    20_000: 8,
}  # of each shape
DENSE_DRAWS = {2500: 30, 10_000: 20, 50_000: 12}
DRAWS_OF_PATHS = {25: 30, 50: 30, 110: 30, 250: 15, 600: 8, 1200: 4}

# The null of a score: independent draws from a shape with no hole and no gap.
FILLED: list[Callable[[Generator, int], Floats]] = [
    lambda rng, n: rng.random((n, 1)),
    lambda rng, n: np.column_stack([rng.random(n), 0.02 * rng.normal(size=n)]),
    lambda rng, n: rng.random((n, 2)),
    lambda rng, n: rng.random((n, 2)) ** (0.5, 1),  # the density rises from nothing at one side
    lambda rng, n: rng.random((n, 3)),
    lambda rng, n: rng.normal(size=(n, 2)),
    lambda rng, n: rng.normal(size=(n, 3)),
    lambda rng, n: rng.normal(size=(n, 10)) / np.arange(1, 11),
    lambda rng, n: rng.normal(size=(n, 7)),
    lambda rng, n: rng.standard_t(3, size=(n, 2)),
]
# The null of a delay: the feature of this degree is whole, and its gaps are those of random sampling.
CLOSED: list[tuple[int, Callable[[Generator, int], Floats]]] = [
    (1, circle),
    (1, lambda rng, n: circle(rng, n) + 0.1 * rng.normal(size=(n, 2))),
    (1, lambda rng, n: np.pad(circle(rng, n), ((0, 0), (0, 5))) + 0.2 * rng.normal(size=(n, 7))),
    (
        1,
        lambda rng, n: on_circle(rng.vonmises(0, 1.5, n)) + 0.15 * rng.normal(size=(n, 2)),
    ),  # twentyfold uneven
    (2, sphere),
    (2, lambda rng, n: np.hstack([circle(rng, n), circle(rng, n)]) + 0.2 * rng.normal(size=(n, 4))),
    (2, lambda rng, n: sphere(rng, n) + 0.1 * rng.normal(size=(n, 3))),
]


def _sheet(rng: Generator, size: int) -> Floats:
    """A wavy square in space."""
    flat = rng.random((size, 2))
    return np.column_stack([flat, 0.1 * np.sin(5 * flat).sum(axis=1)])


DENSE: list[tuple[int | None, Callable[[Generator, int], Floats]]] = [
    *((None, FILLED[shape]) for shape in (0, 1, 2, 3, 4, 5)),
    (None, _sheet),
    (None, lambda rng, n: _sheet(rng, n) + rng.normal(size=(n, 3)) / n**0.5),  # as thick as it is spaced
    (1, circle),
    (1, lambda rng, n: circle(rng, n) + 0.01 * rng.normal(size=(n, 2))),
    (2, sphere),
    (2, lambda rng, n: sphere(rng, n) + rng.normal(size=(n, 3)) / n**0.5),
]

Record = tuple[str, int, float]  # a row of the table, the view's size, and the value


def simulated(shape: int, size: int, seed: int) -> list[Record]:
    """The greatest score in each view and degree or, for a closed shape, the delay of its feature."""
    rng = np.random.default_rng([shape, size, seed])
    feature, draw = (None, FILLED[shape]) if shape < len(FILLED) else CLOSED[shape - len(FILLED)]
    survey, _ = Survey.of(te.Points(draw(rng, size)), LANDMARKS, 0.0, 2, 2, Budget.of())
    return _records(zip(survey.views, survey.bars, strict=True), feature)


def simulated_dense(shape: int, size: int, seed: int) -> list[Record]:
    """The same for the alpha view, which only clean shapes of few dimensions get."""
    feature, draw = DENSE[shape]
    found = alpha_view(
        te.Points(draw(np.random.default_rng([shape, size, seed]), size)), 0, 0, 2, 2, Budget.of()
    )
    return _records([found] if found else [], feature)


def _records(views: Iterable[tuple[View, Bars]], feature: int | None) -> list[Record]:
    records = []
    for view, bars in views:
        scores = view.scores(bars)
        scores[0] = -np.inf  # the component that every sample has
        for degree in range(3) if feature is None else [feature]:
            own = np.where(bars.degrees == degree, scores, -np.inf)
            if feature is None:
                records.append((f"{view.name} score {degree}", view.size, own.max()))
            elif own.max() > -np.inf:
                records.append((f"{view.name} delay {degree}", view.size, view.delays(bars)[own.argmax()]))
    return records


def simulated_paths(shape: int, size: int, seed: int) -> list[Record]:
    """The greatest scores of holes, with distances through the default neighbour graph."""
    paths = te.neighbour_geodesics(FILLED[shape](np.random.default_rng([shape, size, seed]), size))
    survey, _ = Survey.of(paths, LANDMARKS, 0.0, 2, 2, Budget.of())
    return [
        (
            f"{view.name}-of-paths score {degree}",
            view.size,
            view.scores(bars)[bars.degrees == degree].max(initial=-np.inf),
        )
        for view, bars in zip(survey.views, survey.bars, strict=True)
        for degree in (1, 2)
    ]


def tails(cells: list[tuple[int, Floats]]) -> list[list[float]]:
    """For each size: where the top tenth starts, and the mean excess, steadied by the sizes beside it."""
    found = []
    for size, values in cells:
        values = values[values > -np.inf]
        if len(values) >= 2 / TAIL:
            # Scores come in steps. Spreading each over the step above it errs on the safe side.
            step = np.diff(np.unique(values.round(6))).min(initial=np.inf)
            values = values + (step if step < np.inf else 0) * np.random.default_rng(0).random(len(values))
            start = np.quantile(values, 1 - TAIL)
            found.append((size, start, np.sort(values)[-int(TAIL * len(values)) :] - start))
    rows = []
    for place, (size, start, own) in enumerate(found):
        pooled = np.sort(np.concatenate([excess for *_, excess in found[max(place - 1, 0) : place + 2]]))
        # One shape may have a longer tail than the rest. The exponential must cover the top hundredth too.
        farthest = pooled[-max(len(pooled) // 10, 1) :].mean() / (1 + np.log(10))
        rows.append([size, round(start, 3), round(max((own.mean() + pooled.mean()) / 2, farthest), 4)])
    return rows


def table(results: dict[tuple[int, int, int], list[Record]]) -> dict[str, list[list[float]]]:
    cells = defaultdict(lambda: defaultdict(list))
    for (_, nominal, _), records in results.items():
        for row, size, value in records:
            cells[row][nominal].append((size, value))
    rows = {}
    for row, by_size in sorted(cells.items()):
        columns = [np.array(by_size[nominal]).T for nominal in sorted(by_size)]
        merged = defaultdict(list)  # views of a subsample have the same size for all large inputs
        for sizes, values in columns:
            size = int(np.median(sizes))
            merged[next((known for known in merged if size < 1.2 * known), size)].extend(values)
        rows[row] = tails([(size, np.array(values)) for size, values in merged.items()])
    return {row: cells for row, cells in rows.items() if any(excess > 0 for *_, excess in cells)}


def write(rows: dict[str, list[list[float]]]) -> None:
    lines = [f" {json.dumps(row)}: {json.dumps(cells)}" for row, cells in rows.items()]
    TABLE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def run(
    simulate: Callable[[int, int, int], list[Record]], shapes: int, draws: dict[int, int], jobs: int
) -> dict[str, list[list[float]]]:
    tasks = [
        (shape, size, seed)
        for size, count in draws.items()
        for shape in range(shapes)
        for seed in range(count)
    ]
    results = Parallel(jobs, return_as="generator")(delayed(simulate)(*task) for task in tasks)
    return table(dict(zip(tasks, tqdm(results, total=len(tasks), disable=None), strict=True)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=-1)
    parts = {
        "plain": (simulated, len(FILLED) + len(CLOSED), DRAWS),
        "paths": (simulated_paths, len(FILLED), DRAWS_OF_PATHS),
        "alpha": (simulated_dense, len(DENSE), DENSE_DRAWS),
    }
    parser.add_argument("--only", choices=parts, help="keep the other rows as they are")
    options = parser.parse_args()
    rows = json.loads(TABLE.read_text()) if options.only else {}
    for name in [options.only] if options.only else parts:
        rows |= run(*parts[name], options.jobs)
    write(rows)
