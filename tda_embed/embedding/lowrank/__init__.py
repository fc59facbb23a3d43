"""The low-rank solver: the method of multipliers on a Burer–Monteiro factorisation. Start at `solver`.

Its loops nest three deep. An outer iteration fixes the penalties, the preconditioner and the working set.
Within it the multipliers are updated a few times, and before each update L-BFGS takes some steps.
Where t is tiny and the near pairs form a narrow band, `staircase` finishes by an interior-point method.

The named constants here are heuristic. They decide the speed and how small a gap is reached, never whether
a figure is true: t is measured on the points, and `duality` verifies the bound.
"""
