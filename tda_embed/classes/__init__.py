"""The classes that survive between two radii: their ring, torsion, loops and angles."""
