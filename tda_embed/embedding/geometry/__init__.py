"""Computations on a distance matrix and on points, shared by every embedder."""
