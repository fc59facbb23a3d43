"""Running any embedder on a program, one connected component at a time."""
