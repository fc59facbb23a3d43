"""Lower bounds on t, from feasible solutions of the dual program.

Such a solution is called a stress, as in rigidity theory: weights on pairs whose Laplacian is positive
semidefinite. A positive weight is a tension, and a negative one a compression.
"""
