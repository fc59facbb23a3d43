"""Semidefinite programs over the full Gram matrix K, through cvxpy: (5.3) as printed, and MVU."""
