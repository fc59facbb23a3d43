"""Write torus.csv: the geodesic distances of 120 points on a flat torus, as a lower triangle."""

import sys
from pathlib import Path

import tda_embed as te

torus = te.datasets.flat_torus(120, "even")
rows = (",".join(f"{entry:.3f}" for entry in row[:index]) for index, row in enumerate(torus.distances))
Path(sys.argv[1] if len(sys.argv) > 1 else "torus.csv").write_text("\n".join(rows) + "\n")
print(f"reach {torus.reach:g}, covering radius {torus.covering_radius:.3f}, Betti numbers {torus.betti}")
