"""The vertices of an OFF file."""

import re

from tda_embed.errors import InputError
from tda_embed.input.files import margins
from tda_embed.input.files.table import Table

# The prefixes add texture, colour or a normal after each vertex, a homogeneous coordinate, and a dimension.
_KEYWORD = r"\s*((?:ST)?C?N?)(4?)(n?)OFF(?:\s|#|$)"


def looks_like_off(start: bytes) -> bool:
    lines = (line.decode(errors="replace") for line in start[:10_000].splitlines())
    return bool(re.match(_KEYWORD, next((line for line in lines if line.strip()[:1] not in "#"), "")))


def without_comments(text: bytes) -> bytes:
    return re.sub(rb"#[^\r\n]*", b"", text)


def vertices(table: Table) -> Table:
    """The keyword is optional. It, the dimension and the three counts may be on one line or several."""
    keyword = re.match(_KEYWORD, table.words(0)[0])
    extras, homogeneous, any_dimension = keyword.groups() if keyword else ("", "", "")
    if homogeneous:
        raise InputError("4OFF has homogeneous coordinates, which are not read. Save the points as nOFF.")
    words, rows, needed = [] if keyword else ["OFF"], 0, 3 + bool(any_dimension)
    while rows < len(table) and len(words) < needed:
        words += " ".join(table.words(rows)).split()
        rows += 1
    if len(words) < needed or not all(word.isdecimal() and len(word) < 12 for word in words[1:]):
        raise InputError(f"Line {table.lines[rows - 1]} must hold the numbers of vertices, faces and edges.")
    dimension, count, faces = map(int, words[1:4] if any_dimension else ["3", *words[1:3]])
    following = len(table) - rows
    if not 0 < count <= following or (faces == 0 and following > count + int(words[-1])):
        raise InputError(
            f"The OFF header announces {count:,} vertices and {faces:,} faces, and "
            f"{following:,} lines follow it."
        )
    body = table[rows : rows + count]
    if extras:
        margins.require_width(body, int(body.widths[0]))
        body = body.first_cells(dimension)
    margins.require_width(body, dimension or 1)
    return body
