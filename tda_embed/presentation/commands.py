"""What each command does. Each returns its exit status."""

import io
import json
import sys
from collections import Counter
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import tda_embed as te
from tda_embed.batch import Failed, run_all
from tda_embed.certificate.storage import plain
from tda_embed.errors import InputError
from tda_embed.input.sample import Sample
from tda_embed.presentation.records import as_csv, record
from tda_embed.runtime.files import write_atomically
from tda_embed.runtime.progress import showing

# From worst to best: a batch exits with the status of its worst result.
_EXIT_STATUS = {"error": 2, "refuted": 1, "inconclusive": 1, "estimated": 3, "certified": 0}
_READER_OPTIONS = (
    "format",
    "absent",
    "threshold",
    "rounding",
    "header",
    "label_column",
    "decimal",
    "variable",
    "neighbours",
)


def certify(
    files: list[str],
    as_json: bool = False,
    save: str | None = None,
    report: str | None = None,
    table: str | None = None,
    jobs: int | None = None,
    **options: Any,
) -> int:
    targets = list(zip(_targets(files, save, ".json"), _targets(files, report, ".html"), strict=True))
    _refuse_overwriting(files, [table, *(path for pair in targets for path in pair)])
    calls = [
        partial(_certify_file, file, *paths, options) for file, paths in zip(files, targets, strict=True)
    ]
    with showing(options.get("progress")):
        results = [calls[0]()] if len(files) == 1 else run_all(calls, jobs)
    records = []
    for file, result in zip(files, results, strict=True):
        if isinstance(result, Failed):
            result = (
                {"status": result.status, "betti": None, "reason": result.reason},
                f"ERROR: {result.reason}",
            )
        records.append({"file": file, **result[0]})
        print(
            json.dumps(records[-1]) if as_json else result[1] if len(files) == 1 else f"{file}\n{result[1]}\n"
        )
    if table:
        columns = ("file", "status", "betti", "reason")
        write_atomically(
            table, as_csv([columns, *([each[column] for column in columns] for each in records)])
        )
    return next(
        code for status, code in _EXIT_STATUS.items() if any(each["status"] == status for each in records)
    )


def embed(file: str, as_json: bool = False, output: str | None = None, **options: Any) -> int:
    _refuse_overwriting([file], [output])
    sample = _read(file, options)
    embedding = te.embed(sample, **options)
    if output and output.lower().endswith(".npy"):
        np.save(buffer := io.BytesIO(), embedding.points)
        write_atomically(output, buffer.getvalue())
    elif output:
        rows = embedding.points.tolist()
        if sample.labels:
            heading = ["label", *(f"x{axis + 1}" for axis in range(len(rows[0])))]
            rows = [heading, *([label, *row] for label, row in zip(sample.labels, rows, strict=True))]
        write_atomically(output, as_csv(rows))
    if as_json:
        names = ("distortion", "lower_bound", "epsilon", "c2", "stop_reason", "labels", "points")
        print(
            json.dumps(
                plain({"status": "embedded", "betti": None} | {n: getattr(embedding, n) for n in names})
            )
        )
    else:
        print(embedding)
        if not output:
            print("Add --output PATH or --json to get the coordinates.", file=sys.stderr)
    return 0


def verify(certificate: str, file: str, as_json: bool = False, **options: Any) -> int:
    saved = te.read_certificate(certificate)
    pinned = {
        name: value for name, value in options.items() if name == "rounding" or name not in _READER_OPTIONS
    }
    result = te.verify(saved, _read(file, {"kind": saved.hypotheses.kind, **options}), **pinned)
    status = "verified" if result.ok else "not verified"
    print(json.dumps(plain({"status": status, **asdict(result)})) if as_json else result)
    return 0 if result.ok else 1


def plan(as_json: bool = False, **options: Any) -> int:
    found = te.plan(**options)
    print(json.dumps(asdict(found)) if as_json else found)
    return 0


def _certify_file(
    file: str, save: Path | None, report: Path | None, options: dict[str, Any]
) -> tuple[dict[str, Any], str]:
    options = dict(options)
    required = options.pop("require", None)
    certificate = te.certify(_read(file, options), **options)
    if required in (None, certificate.status):
        if save:
            certificate.save(save)
        if report:
            certificate.report(report, title=Path(file).name)
    return record(certificate), str(certificate)


def _read(file: str, options: dict[str, Any]) -> Sample:
    """Read the file, and take the reader's options out of the dictionary."""
    given = {name: options.pop(name) for name in _READER_OPTIONS if name in options}
    given["max_memory"] = options.get("max_memory")
    neighbours = given.pop("neighbours", None)
    if options.get("kind") != "points" and neighbours is None:
        sample: Sample = te.read_distances(file, **given)
    elif given.keys() & {"absent", "threshold"}:
        raise InputError("--absent and --threshold are for sparse matrices, not for points.")
    else:
        sample = te.read_points(file, **given)
    if neighbours is not None:
        sample, options["kind"] = te.neighbour_geodesics(sample, neighbours), "geodesic"
    return sample


def _targets(files: list[str], place: str | None, suffix: str) -> list[Path | None]:
    if place is None or (len(files) == 1 and not Path(place).is_dir()):
        return [None if place is None else Path(place)] * len(files)
    try:
        Path(place).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot use {place} as a folder: {error.strerror}.") from error
    return [Path(place) / (Path(file).name + suffix) for file in files]


def _refuse_overwriting(inputs: list[str], outputs: list[str | Path | None]) -> None:
    written = Counter(Path(path).resolve() for path in outputs if path)
    read = {Path(path).resolve() for path in inputs}
    for path, count in written.items():
        if count > 1 or path in read:
            raise InputError(f"{path} would overwrite an input or another output. Choose another name.")
        if not path.parent.is_dir():
            raise InputError(f"Cannot write {path}: its folder does not exist.")
