"""The first stage: reading and validating distances or points, from files and from memory."""

from tda_embed.input.convert import as_sample
from tda_embed.input.distances import Distances
from tda_embed.input.files import read_distances, read_points
from tda_embed.input.points import Points
from tda_embed.input.sample import Kind, Sample

__all__ = ["Distances", "Kind", "Points", "Sample", "as_sample", "read_distances", "read_points"]
