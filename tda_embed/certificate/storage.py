"""The saved form of a certificate. docs/verification.md describes the format.

Files of every released version must keep opening: change the format only by adding a version.
"""

import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from math import inf
from pathlib import Path
from typing import Any, get_args

import numpy as np

from tda_embed import options
from tda_embed.arrays import Floats, Integers
from tda_embed.certificate.sampling import SamplingModel
from tda_embed.certificate.status import Status
from tda_embed.errors import InputError
from tda_embed.input import Kind, Sample
from tda_embed.input.bounds import Uncertainty
from tda_embed.landmarks import checked_indices
from tda_embed.radii import Rung, Rungs
from tda_embed.runtime.files import write_atomically

FORMAT = "tda_embed certificate"
VERSION = 1


@dataclass(frozen=True)
class StatedHypotheses:
    """An estimate has no reach and no covering radius. `relative_rounding` is kept, but no proof uses it."""

    kind: Kind
    reach: float | None
    covering_radius: float | None
    noise: float
    relative_noise: float
    rounding: float
    relative_rounding: float
    sampling: SamplingModel | None

    @classmethod
    def of(cls, uncertainty: Uncertainty) -> "StatedHypotheses":
        values: dict[str, Any] = {each.name: getattr(uncertainty, each.name, None) for each in fields(cls)}
        values["relative_rounding"] = inf
        return cls(**values)


@dataclass(frozen=True, eq=False)
class SavedCertificate:
    """The contents of a certificate file: well formed, but not verified."""

    status: Status
    betti: tuple[int, ...] | None
    reason: str
    field: int
    max_degree: int
    hypotheses: StatedHypotheses
    size: int
    sha256: str
    filtration: str
    engine: str
    rungs: Rungs
    landmarks: Integers
    coordinates: Floats | None

    def save(self, path: str | os.PathLike[str]) -> None:
        content = {"format": FORMAT, "version": VERSION, **asdict(self)}
        entries = (f' "{key}": {json.dumps(plain(value), allow_nan=False)}' for key, value in content.items())
        write_atomically(path, "{\n" + ",\n".join(entries) + "\n}\n")


def plain(value: Any) -> Any:
    """As strict JSON can hold it: lists for arrays, and "inf" for infinity."""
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
    """Open a saved certificate without verifying it. A malformed file raises `InputError`."""
    try:
        return _parsed(json.loads(Path(path).read_bytes()))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except KeyError as error:
        raise InputError(f"{path} is not a usable certificate: it lacks the entry {error}.") from error
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise InputError(f"{path} is not a usable certificate: {error}") from error


def _parsed(content: Any) -> SavedCertificate:
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise ValueError(f'its "format" is not "{FORMAT}".')
    if options.whole_number("version", content["version"], 1) > VERSION:
        raise ValueError(f"its version is {content['version']}, and this release reads up to {VERSION}.")
    size = options.whole_number("size", content["size"], 1)
    landmarks, betti = checked_indices(content["landmarks"], size), content["betti"]
    if betti is not None:
        betti = tuple(
            options.whole_number("a Betti number", number, 0) for number in _typed(content, "betti", list)
        )
    if len(_typed(content, "rungs", list)) != 2:
        raise ValueError("it must have two rungs.")
    return SavedCertificate(
        status=Status(content["status"]),
        betti=betti,
        reason=_typed(content, "reason", str),
        field=options.characteristic(content["field"]),
        max_degree=options.degree(content["max_degree"]),
        hypotheses=_hypotheses(_typed(content, "hypotheses", dict)),
        size=size,
        sha256=_typed(content, "sha256", str),
        filtration=options.choice("filtration", content["filtration"], ("cech", "rips")),
        engine=_typed(content, "engine", str),
        rungs=(_rung(content["rungs"][0]), _rung(content["rungs"][1])),
        landmarks=landmarks,
        coordinates=_coordinates(content["coordinates"], len(landmarks)),
    )


def _typed(content: dict[str, Any], key: str, expected: type) -> Any:
    if not isinstance(content[key], expected):
        raise TypeError(f'"{key}" must be a {expected.__name__}.')
    return content[key]


def _number(content: Any, key: str) -> float:
    if not isinstance(content, dict):
        raise TypeError(f'"{key}" must be part of an object.')
    value = inf if content[key] == "inf" else content[key]
    if type(value) not in (int, float) or not value >= 0:
        raise ValueError(f'"{key}" must be a number that is not negative.')
    return float(value)


def _rung(content: Any) -> Rung:
    return Rung(*(_number(content, key) for key in ("sigma_double_prime", "sigma", "sigma_prime")))


def _hypotheses(content: dict[str, Any]) -> StatedHypotheses:
    reach, delta = (
        None if content[key] is None else _number(content, key) for key in ("reach", "covering_radius")
    )
    model = content["sampling"]
    if model is not None:
        model = SamplingModel.checked(*(_typed(content, "sampling", dict)[key] for key in _MODEL_KEYS))
    return StatedHypotheses(
        options.choice("kind", content["kind"], get_args(Kind)),
        None if reach is None else options.length("reach", reach, zero=False, infinite=True),
        None if delta is None else options.length("covering_radius", delta, infinite=True),
        options.length("noise", content["noise"]),
        options.fraction("relative_noise", content["relative_noise"]),
        _number(content, "rounding"),
        _number(content, "relative_rounding"),
        model,
    )


_MODEL_KEYS = ("dimension", "volume", "confidence")


def _coordinates(content: Any, count: int) -> Floats | None:
    if content is None:
        return None
    points = np.array(content)
    if (
        points.dtype.kind not in "fi"
        or points.ndim != 2
        or len(points) != count
        or not np.isfinite(points).all()
    ):
        raise ValueError('"coordinates" must hold one row of finite numbers per landmark.')
    return points.astype(float)
