"""Messages name Python's keywords and functions. On the command line they must name its flags."""

import re

_PHRASES = {
    " or use read_points": "",
    "Use read_distances": "Leave out --kind points",
    "raise max_memory": "raise --max-memory",
    "neighbour_geodesics(points)": "--neighbours K",
    "Lower n_neighbors": "Lower --neighbours",
    "as a sparse matrix with": 'as lines "i j distance" with',
    "`landmarks`": "--landmarks",
}
# These are no English words, so they are options wherever they stand.
_NAMES = "max_degree|max_memory|n_components|covering_radius|relative_noise|random_state|label_column|n_jobs"
_KEYWORDS = (
    f"{_NAMES}|kind|format|absent|threshold|decimal|variable|columns|header|rounding|noise|filtration|engine"
    "|embedder|radii|solver|landmarks"
)
_OPTION = re.compile(
    rf"""(?<![\w/'"-])(?:({_KEYWORDS})=("[^"]*"|'[^']*'|\[[^\]]*\]|[\w+-]+(?:\.\d[\de+-]*)?|)|({_NAMES})(?![\w.]\w))"""
)


def in_flags(message: str) -> str:
    for phrase, flag in _PHRASES.items():
        message = message.replace(phrase, flag)
    return _OPTION.sub(_flag, message)


def _flag(option: re.Match[str]) -> str:
    name, value = (option[1] or option[3]).replace("_", "-"), option[2] or ""
    if value in ("", "True", "False"):
        return f"--no-{name}" if value == "False" else f"--{name}"
    if value.startswith("["):
        value = ",".join(re.findall(r"'([^']*)'", value))
        return f'--{name} "{value}"' if " " in value else f"--{name} {value}"
    return f"--{name} " + ("none" if value == "None" else value.strip("'\""))
