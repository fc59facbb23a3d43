"""The first stage: reading and validating distances or points, from files and from memory."""

from tda_embed.input.convert import admitted, as_sample
from tda_embed.input.distances import Distances
from tda_embed.input.neighbours import neighbour_geodesics
from tda_embed.input.read import DISTANCE_FORMATS, POINT_FORMATS, STANDARD_INPUT, read_distances, read_points
from tda_embed.input.sample import Data, Sample, is_frame
from tda_embed.input.sources.columns import Columns
from tda_embed.input.sources.containers import require_array_like
from tda_embed.input.sources.graphs import graph_distances
from tda_embed.input.sources.points import Points
from tda_embed.input.sources.rows import is_mapped, row_distances

__all__ = [
    "DISTANCE_FORMATS",
    "POINT_FORMATS",
    "STANDARD_INPUT",
    "Columns",
    "Data",
    "Distances",
    "Points",
    "Sample",
    "admitted",
    "as_sample",
    "graph_distances",
    "is_frame",
    "is_mapped",
    "neighbour_geodesics",
    "read_distances",
    "read_points",
    "require_array_like",
    "row_distances",
]
