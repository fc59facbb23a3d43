"""The names of the formats, and which one a file is in."""

from pathlib import Path

from tda_embed.errors import InputError
from tda_embed.input.files.binary import DIPHA_MAGIC

STANDARD_INPUT = "-"
# The side of each triangle, and whether it has its diagonal. Ripser's have none.
TRIANGLES = {
    f"{side}{suffix}": (side, diagonal)
    for side in ("lower", "upper")
    for suffix, diagonal in (("", None), ("-distance", False), ("-diagonal", True))
}
ARRAY_FORMATS = ("npy", "npz", "mat", "dipha", "binary")
DISTANCE_FORMATS = ("square", *TRIANGLES, "sparse", "phylip", *ARRAY_FORMATS)
POINT_FORMATS = ("text", "off", "npy", "npz", "mat")

# What Ripser's --format calls them.
_ALIASES = {"distance": "square", "point-cloud": "text"}
_EXTENSIONS = {
    ".lower_distance_matrix": "lower-distance",
    ".upper_distance_matrix": "upper-distance",
    ".sparse_distance_matrix": "sparse",
    ".phy": "phylip",
    **{f".{name}": name for name in ("sparse", "phylip", "off", *ARRAY_FORMATS)},
}
_SIGNATURES = {
    b"\x93NUMPY": "npy",
    b"MATLAB 5": "mat",
    b"MATLAB 7": "mat",
    DIPHA_MAGIC.to_bytes(8, "little"): "dipha",
}
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_UNREAD = {
    **dict.fromkeys((".xlsx", ".xls", ".ods"), "Save the sheet as CSV."),
    **dict.fromkeys((".zip", ".tar", ".tgz"), "Unpack the archive first."),
}


def format_of(path: Path, format: str | None, choices: tuple[str, ...]) -> str | None:
    """As stated, or else by the first bytes or the extension. None is text whose layout must tell."""
    suffixes = [suffix.lower() for suffix in path.suffixes]
    compressed = bool(suffixes) and suffixes[-1] in _COMPRESSED
    if format is None:
        found = _recognised(path, suffixes[:-1] if compressed else suffixes)
    elif (found := _ALIASES.get(str(format), str(format))) not in choices:
        raise InputError(f"Unknown format {format!r}. Choose from: {', '.join(choices)}.")
    if found in ARRAY_FORMATS and (compressed or not path.is_file()):
        raise InputError(f"Only text is read compressed or from a pipe. Save it as a plain {found} file.")
    if found is None or found in choices:
        return found
    if found == "off":
        raise InputError('An OFF file holds coordinates. Pass kind="points" or use read_points.')
    raise InputError(f"The {found} format holds distances, not coordinates. Use read_distances.")


def _recognised(path: Path, suffixes: list[str]) -> str | None:
    if suffixes and suffixes[-1] in _UNREAD:
        raise InputError(f"{suffixes[-1]} files are not read. {_UNREAD[suffixes[-1]]}")
    if suffixes[-1:] in ([".csv"], [".tsv"], [".txt"]):  # as in rp2.lower_distance_matrix.csv
        suffixes = [suffix for suffix in suffixes[:-1] if suffix.endswith("_distance_matrix")]
    found = _EXTENSIONS.get(suffixes[-1]) if suffixes else None
    if str(path) == STANDARD_INPUT or not path.is_file():  # a pipe can be read only once
        return found
    with path.open("rb") as file:
        start = file.read(8)
    return next((name for signature, name in _SIGNATURES.items() if start.startswith(signature)), found)
