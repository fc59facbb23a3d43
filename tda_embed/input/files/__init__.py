"""Files of distances and of points."""

from tda_embed.input.files.formats import DISTANCE_FORMATS, POINT_FORMATS
from tda_embed.input.files.read import read_distances, read_points

__all__ = ["DISTANCE_FORMATS", "POINT_FORMATS", "read_distances", "read_points"]
