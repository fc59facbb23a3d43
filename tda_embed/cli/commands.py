"""What each command does. Each returns its exit status."""

import io
import json
import sys
from collections import Counter
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, TextIO

import numpy as np

import tda_embed as te
from tda_embed.batch import is_only_here
from tda_embed.certificate.storage import plain
from tda_embed.cli.flags import in_flags
from tda_embed.cli.records import as_csv, record
from tda_embed.errors import InputError
from tda_embed.input import Sample
from tda_embed.runtime.budget import Budget
from tda_embed.runtime.files import standard_stream, write_atomically
from tda_embed.runtime.pool import Failed, Job, run_all
from tda_embed.runtime.progress import showing

# From worst to best: a batch exits with the status of its worst result.
_EXIT_STATUS = {"error": 2, "refuted": 1, "inconclusive": 1, "estimated": 3, "certified": 0}
_OTHER_FORMATS = {
    *(".xlsx", ".xls", ".ods", ".npy", ".npz", ".mat", ".parquet", ".feather", ".h5", ".h5ad", ".hdf5"),
    *(".json", ".html", ".pkl", ".rds", ".off", ".ply", ".obj", ".gz", ".bz2", ".xz", ".zip", ".png", ".pdf"),
}
_READER_OPTIONS = (
    "format",
    "absent",
    "threshold",
    "rounding",
    "columns",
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
    _refuse_unwritten(table, "--table", "")
    max_memory = options.pop("max_memory", None)
    calls = [
        Job(partial(_certify_file, file, *paths, options), stays=is_only_here(file))
        for file, paths in zip(files, targets, strict=True)
    ]
    with showing(options.get("progress")), Budget.of(max_memory).in_force():
        results = [calls[0].call()] if len(files) == 1 else run_all(calls, jobs, max_memory)
    records, texts = [], []
    for file, result in zip(files, results, strict=True):
        if isinstance(result, Failed):
            reason = in_flags(result.reason)
            result = {"status": result.status, "betti": None, "reason": reason}, f"ERROR: {reason}"
        records.append({"file": file, **result[0]})
        texts.append(
            json.dumps(records[-1]) if as_json else result[1] if len(files) == 1 else f"{file}\n{result[1]}\n"
        )
    if table:  # before anything is printed, since a closed pipe ends the command
        columns = ("file", "status", "betti", "reason")
        write_atomically(
            table,
            as_csv([columns, *([each[column] for column in columns] for each in records)], _delimiter(table)),
        )
    print(*texts, sep="\n", file=_screen(save, report, table))
    return next(
        code for status, code in _EXIT_STATUS.items() if any(each["status"] == status for each in records)
    )


def embed(file: str, as_json: bool = False, output: str | None = None, **options: Any) -> int:
    _refuse_overwriting([file], [output])
    _refuse_unwritten(output, "--output", ".npy")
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
        write_atomically(output, as_csv(rows, _delimiter(output)))
    if as_json:
        names = ("distortion", "lower_bound", "epsilon", "c2", "stop_reason", "read", "labels", "points")
        print(
            json.dumps(
                plain({"status": "embedded", "betti": None} | {n: getattr(embedding, n) for n in names})
            ),
            file=_screen(output),
        )
    else:
        print(embedding, file=_screen(output))
        if not output:
            print("Add --output PATH or --json to get the coordinates.", file=sys.stderr)
    return 0


def verify(certificate: str, file: str, as_json: bool = False, **options: Any) -> int:
    saved = te.read_certificate(certificate)
    reading = {"kind": saved.hypotheses.kind, **options}
    sample = _read(file, reading)
    pinned = {
        name: value for name, value in options.items() if name == "rounding" or name not in _READER_OPTIONS
    }
    result = te.verify(saved, sample, **pinned | {"max_memory": reading["max_memory"]})
    result = replace(result, reason=in_flags(result.reason))
    status = "verified" if result.ok else "not verified"
    print(json.dumps({"status": status, **plain(result)}) if as_json else result)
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
    certificate = replace(
        certificate, evidence=replace(certificate.evidence, reason=in_flags(certificate.reason))
    )
    if required in (None, certificate.status):
        if save:
            certificate.save(save)
        if report:
            certificate.report(report, title=Path(file).name)
    return record(certificate), str(certificate)


def _read(file: str, options: dict[str, Any]) -> Sample:
    """Read the file. The reader's options leave the dictionary, and the budget there becomes what is left."""
    given = {name: options.pop(name) for name in _READER_OPTIONS if name in options}
    given["max_memory"] = budget = Budget.of(options.get("max_memory"))
    neighbours = given.pop("neighbours", None)
    if options.get("kind") != "points" and neighbours is None:
        if "columns" in given:
            raise InputError("--columns chooses coordinates, and needs --kind points.")
        sample: Sample = te.read_distances(file, **given)
    elif given.keys() & {"absent", "threshold"}:
        raise InputError("--absent and --threshold are for sparse matrices, not for points.")
    else:
        sample = te.read_points(file, **given)
    if neighbours is not None:
        sample = te.neighbour_geodesics(sample, neighbours, max_memory=budget.less(sample.nbytes))
        options["kind"] = "geodesic"
    options["max_memory"] = budget.less(sample.nbytes)
    return sample


def _screen(*outputs: str | None) -> TextIO:
    """Where the summary goes: not into the middle of an output."""
    return sys.stderr if any(path and standard_stream(path) == 1 for path in outputs) else sys.stdout


def _delimiter(path: str) -> str:
    return "\t" if path.lower().endswith(".tsv") else ","


def _refuse_unwritten(path: str | None, flag: str, also: str) -> None:
    """CSV under the extension of another format would not open."""
    suffix = Path(path or "").suffix.lower()
    if suffix in _OTHER_FORMATS and suffix != also:
        choices = ".csv, .tsv or .npy" if also else ".csv or .tsv"
        raise InputError(f"{flag} does not write {suffix} files. End the name with {choices}.")


def _targets(files: list[str], place: str | None, suffix: str) -> list[Path | None]:
    if place is None or (len(files) == 1 and not Path(place).is_dir()):
        return [None if place is None else Path(place)] * len(files)
    try:
        Path(place).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot use {place} as a folder: {error.strerror}.") from error
    return [Path(place) / (Path(file).name + suffix) for file in files]


def _refuse_overwriting(inputs: list[str], outputs: list[str | Path | None]) -> None:
    written = Counter(Path(path).resolve() for path in outputs if path and not Path(path).is_char_device())
    read = {Path(path).resolve() for path in inputs}
    for path, count in written.items():
        if count > 1 or path in read:
            raise InputError(f"{path} would overwrite an input or another output. Choose another name.")
        if not path.parent.is_dir():
            raise InputError(f"Cannot write {path}: its folder does not exist.")
