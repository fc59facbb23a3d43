"""The first stage: reading and validating distances or points, from files and from memory."""

from tda_embed.input.columns import Columns
from tda_embed.input.convert import admitted, as_sample
from tda_embed.input.distances import Distances
from tda_embed.input.files import DISTANCE_FORMATS, POINT_FORMATS, read_distances, read_points
from tda_embed.input.files.formats import STANDARD_INPUT
from tda_embed.input.graphs import graph_distances
from tda_embed.input.mapped import is_mapped
from tda_embed.input.neighbours import neighbour_geodesics
from tda_embed.input.numeric import is_frame, require_array_like
from tda_embed.input.points import Points
from tda_embed.input.rows import row_distances
from tda_embed.input.sample import Data, Kind, Sample

__all__ = [
    "DISTANCE_FORMATS",
    "POINT_FORMATS",
    "STANDARD_INPUT",
    "Columns",
    "Data",
    "Distances",
    "Kind",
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
