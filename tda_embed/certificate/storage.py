"""The saved form of a certificate. docs/verification.md describes the format.

Files of every released version must keep opening: change the format only by adding a version and a migration.
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterable
from dataclasses import astuple, dataclass, fields, is_dataclass
from math import inf
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated, Any

import msgspec
import numpy as np

from tda_embed import options
from tda_embed.arrays import Floats, Integers
from tda_embed.core import Status
from tda_embed.core.bounds import Uncertainty
from tda_embed.core.claim import Model
from tda_embed.core.theorems import THEOREMS
from tda_embed.core.theorems.theorem import Rungs
from tda_embed.errors import InputError
from tda_embed.input import Sample
from tda_embed.runtime.files import write_atomically

FORMAT = "tda_embed certificate"
VERSION = 2

Count = Annotated[int, msgspec.Meta(ge=0)]


class StatedHypotheses(SimpleNamespace):
    """Each hypothesis by name. Those that the file's theorem does not use are None."""


@dataclass(frozen=True, eq=False)
class SavedCertificate:
    """The contents of a certificate file: well formed, but not verified. These types are its schema."""

    status: Status
    betti: tuple[Count, ...] | None
    reason: str
    field: int
    max_degree: int
    theorem: str | None
    hypotheses: StatedHypotheses
    size: Count
    columns: tuple[str, ...] | None
    sha256: str
    filtration: Model
    engine: str
    rungs: Rungs
    landmarks: Integers
    coordinates: Floats | None

    def __post_init__(self) -> None:
        options.characteristic(self.field)
        options.degree(self.max_degree)
        if not all(radius >= 0 for rung in self.rungs for radius in astuple(rung)):
            raise InputError("A radius must be a number that is not negative.")
        options.coordinates(self.coordinates, len(options.indices(self.landmarks, self.size)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file again, in the current version.

        Args:
            path: Where to. An old file there is replaced in one step, or not at all.

        Example:
            >>> import tda_embed as te
            >>> te.certify(te.datasets.circle(24, "even").distances).save("circle.json")
            >>> te.read_certificate("circle.json").save("copy.json")
        """
        content = {"format": FORMAT, "version": VERSION, **plain(self)}
        entries = (f' "{key}": {json.dumps(value, allow_nan=False)}' for key, value in content.items())
        write_atomically(path, "{\n" + ",\n".join(entries) + "\n}\n")


def stated(assumed: Uncertainty) -> StatedHypotheses:
    """What is saved of a theorem, or of an estimate's uncertainty. The cutoff belongs to the data."""
    values = dict.fromkeys(each.name for theorem in THEOREMS.values() for each in fields(theorem))
    values |= vars(assumed)
    del values["cutoff"]
    return StatedHypotheses(**values)


def plain(value: Any) -> Any:
    """As strict JSON can hold it: objects for records, lists for arrays, and "inf" for infinity."""
    if is_dataclass(value):
        return {each.name: plain(getattr(value, each.name)) for each in fields(value)}
    if isinstance(value, SimpleNamespace):
        return plain(vars(value))
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    return "inf" if value == inf else value


def fingerprint(sample: Sample, landmarks: Integers) -> str:
    """SHA-256 of what the claim rests on: the landmarks' rows or, for points, all coordinates."""
    digest = hashlib.sha256()
    rows: Iterable[Floats] = map(sample.row, landmarks.tolist()) if sample.points is None else [sample.points]
    for row in rows:
        for piece in np.array_split(row.ravel(), 1 + row.size // 10**5):
            digest.update((piece + 0.0).astype("<f8").tobytes())  # adding 0 turns −0 into 0
    return digest.hexdigest()


def read_certificate(path: str | os.PathLike[str]) -> SavedCertificate:
    """Open a saved certificate without verifying it. A malformed file raises `InputError`.

    Args:
        path: A file that `Certificate.save` wrote, in this release or an earlier one.

    Example:
        >>> import tda_embed as te
        >>> distances = te.datasets.circle(24, "even").distances
        >>> te.certify(distances, reach=1, covering_radius=0.2).save("circle.json")
        >>> saved = te.read_certificate("circle.json")
        >>> saved.betti, saved.theorem, saved.hypotheses.reach
        ((1, 1, 0), 'reach', 1.0)
    """
    try:
        return _parsed(json.loads(Path(path).read_bytes(), object_hook=_with_infinities))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        cause = str(error).replace("Object missing required field", "it lacks the entry")
        raise InputError(f"{path} is not a usable certificate: {cause}") from error


def _with_infinities(entries: dict[str, Any]) -> dict[str, Any]:
    """In the hypotheses and the rungs. At the top, "inf" would be a text."""
    if "format" in entries:
        return entries
    return {key: inf if value == "inf" else value for key, value in entries.items()}


class _Hypotheses(msgspec.Struct):
    """The part of a file that says which schema its hypotheses have."""

    theorem: str | None
    hypotheses: dict[str, Any]


def _from_version_1(content: dict[str, Any]) -> dict[str, Any]:
    """There was one theorem, which an estimate did not state in full."""
    hypotheses = msgspec.convert({**content, "theorem": None}, _Hypotheses).hypotheses
    complete = None not in (hypotheses.get("reach"), hypotheses.get("covering_radius"))
    return {**content, "theorem": "reach" if complete else None, "columns": None}


_MIGRATIONS: dict[int, Callable[[dict[str, Any]], dict[str, Any]]] = {1: _from_version_1}


def _parsed(content: Any) -> SavedCertificate:
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise ValueError(f'its "format" is not "{FORMAT}".')
    version = options.whole_number("version", content.get("version"), 1)
    if version > VERSION:
        raise ValueError(f"its version is {version}, and this release reads up to {VERSION}.")
    for older in range(version, VERSION):
        content = _MIGRATIONS[older](content)
    content["hypotheses"] = _hypotheses(msgspec.convert(content, _Hypotheses))
    return msgspec.convert(content, SavedCertificate, dec_hook=_array)


def _hypotheses(part: _Hypotheses) -> StatedHypotheses:
    """Entries that no theorem uses are kept as they are, such as `relative_rounding` of version 1."""
    if part.theorem is not None and part.theorem not in THEOREMS:
        raise ValueError(f"it rests on the theorem {part.theorem!r}, which this release does not have.")
    schema = Uncertainty if part.theorem is None else THEOREMS[part.theorem]
    for each in fields(schema):  # msgspec would fill in a default, which nobody has stated
        if each.name not in part.hypotheses and each.name != "cutoff":
            raise ValueError(f"it lacks the entry `{each.name}`.")
    assumed = msgspec.convert(part.hypotheses, schema)
    others = {key: value for key, value in part.hypotheses.items() if key not in vars(assumed)}
    return StatedHypotheses(**vars(stated(assumed)) | others)


def _array(wanted: Any, value: Any) -> Any:
    """For the fields whose types msgspec does not know."""
    if wanted == Integers:
        return np.array(msgspec.convert(value, list[Annotated[int, msgspec.Meta(ge=0, lt=2**62)]]), np.int64)
    if wanted == Floats:
        return np.array(msgspec.convert(value, list[list[float]]))
    return value
