"""The names of the formats, and which one a file is in."""

from pathlib import Path

from tda_embed.errors import InputError
from tda_embed.input.files.binary import DIPHA_MAGIC

ARRAY_FORMATS = ("npy", "npz", "mat", "dipha", "binary")
DISTANCE_FORMATS = ("square", "lower", "upper", "sparse", "phylip", *ARRAY_FORMATS)
POINT_FORMATS = ("text", "off", "npy", "npz", "mat")

# What Ripser's --format calls them.
_ALIASES = {"distance": "square", "lower-distance": "lower", "upper-distance": "upper", "point-cloud": "text"}
_EXTENSIONS = {
    ".lower_distance_matrix": "lower",
    ".upper_distance_matrix": "upper",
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
_UNREAD = {
    **dict.fromkeys((".xlsx", ".xls", ".ods"), "Save the sheet as CSV."),
    **dict.fromkeys((".gz", ".bz2", ".xz", ".zip"), "Decompress the file first."),
}


def format_of(path: Path, format: str | None, choices: tuple[str, ...]) -> str | None:
    """As stated, or else by the first bytes or the extension. None is text whose layout must tell."""
    if format is not None:
        name = _ALIASES.get(str(format), str(format))
        if name not in choices:
            raise InputError(f"Unknown format {format!r}. Choose from: {', '.join(choices)}.")
        return name
    suffixes = [suffix.lower() for suffix in path.suffixes]
    if suffixes and suffixes[-1] in _UNREAD:
        raise InputError(f"{suffixes[-1]} files are not read. {_UNREAD[suffixes[-1]]}")
    if suffixes[-1:] in ([".csv"], [".tsv"], [".txt"]):  # as in rp2.lower_distance_matrix.csv
        suffixes = [suffix for suffix in suffixes[:-1] if suffix.endswith("_distance_matrix")]
    found = _EXTENSIONS.get(suffixes[-1]) if suffixes else None
    if path.is_file():  # a pipe can be read only once
        with path.open("rb") as file:
            start = file.read(8)
        found = next((name for signature, name in _SIGNATURES.items() if start.startswith(signature)), found)
    if found is None or found in choices:
        return found
    if found == "off":
        raise InputError('An OFF file holds coordinates. Pass kind="points", or use read_points.')
    raise InputError(f"The {found} format holds distances, not coordinates. Use read_distances.")
