"""Inputs in memory: arrays, triangles, memory maps, functions, graphs, points and DataFrames."""
