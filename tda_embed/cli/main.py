"""The command line's options and exit statuses. Nothing heavy is imported before they are parsed."""

import argparse
import io
import logging
import os
import sys
from collections.abc import Sequence

from tda_embed import __version__
from tda_embed.cli.flags import in_flags
from tda_embed.errors import InputError

_STATUSES = (
    "Exit status: 0 certified or verified; 1 inconclusive, refuted or not verified; 2 error; 3 estimated."
)


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # results hold Greek letters, whatever the locale
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    options = vars(_parser().parse_args(arguments))
    logger, handler = logging.getLogger("tda_embed"), logging.StreamHandler()
    logger.setLevel(logging.INFO if options.get("progress", True) else logging.WARNING)
    logger.addHandler(handler)
    try:
        from tda_embed.cli import commands

        status: int = getattr(commands, options.pop("command"))(**options)
        sys.stdout.flush()
        return status
    except (InputError, MemoryError) as error:
        print(f"tda-embed: {in_flags(str(error) or 'out of memory')}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        # Python flushes again as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    finally:
        logger.removeHandler(handler)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tda-embed", description="Certified Betti numbers from a distance matrix.", epilog=_STATUSES
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, purpose, fill in (
        ("certify", "prove the Betti numbers or, without both hypotheses, estimate them", _certify),
        ("embed", "find coordinates with the least worst-case distortion", _embed),
        ("verify", "prove a saved certificate again from the data", _verify),
        ("plan", "find the covering radius and the number of samples that a certificate needs", _plan),
    ):
        # Options that are not given stay out of the result, so the defaults are the library's.
        command = commands.add_parser(
            name,
            help=purpose,
            description=f"{purpose[0].upper()}{purpose[1:]}.",
            argument_default=argparse.SUPPRESS,
        )
        fill(command)
        command.add_argument("--json", action="store_true", dest="as_json", help="print the result as JSON")
    return parser


def _certify(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _STATUSES
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="distances or points, or - for standard input; several make a batch",
    )
    _hypotheses(parser, sampling=True)
    _input(parser)
    add = parser.add_argument_group("method").add_argument
    add("--max-degree", type=int, help="the highest degree of cohomology (default: 2)")
    add("--field", type=int, help="a prime, or 0 for the reals (default: 2)")
    add("--filtration", help="cech, alpha, rips or a plugin (default: cech on coordinates, else rips)")
    add("--engine", help="ripser, gudhi or a plugin, for a second opinion on the ranks (default: native)")
    add("--radii", choices=["measured", "paper"], help="the rule that proposes radii (default: measured)")
    add("--landmarks", type=_landmarks, help="a count, or indices with commas (default: the fewest that do)")
    _embedding(parser)
    add = parser.add_argument_group("output").add_argument
    add("--save", metavar="JSON", help="write the certificate; for a batch, into this folder")
    add("--report", metavar="HTML", help="write a self-contained report; for a batch, into this folder")
    add("--table", metavar="CSV", help="write one row per file")
    add("--require", choices=["certified"], help="write no certificate and no report for any other status")
    add("--jobs", "--n-jobs", type=int, help="how many files to work on at once; -1 uses every core")


def _embed(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="distances or points")
    parser.add_argument("-o", "--output", metavar="PATH", help="write the coordinates, as .npy, .tsv or CSV")
    parser.add_argument(
        "--n-components",
        type=lambda text: int(text) if text.isdigit() else text,
        help="the dimension, or smallest for the least that meets --distortion (default: as many as help)",
    )
    parser.add_argument("--reach", type=float, help="a lower bound on the shape's reach")
    parser.add_argument(
        "--distortion", type=float, help="the distortion that is wanted; with --reach it sets epsilon"
    )
    parser.add_argument("--tol", type=float, help="the relative gap to the lower bound at which to stop")
    _input(parser)
    _embedding(parser)


def _verify(parser: argparse.ArgumentParser) -> None:
    parser.epilog = f"Hypotheses given here replace the file's own. {_STATUSES}"
    parser.add_argument("certificate", metavar="CERT", help="a saved certificate")
    parser.add_argument("file", metavar="FILE", help="the data that it was made from")
    _hypotheses(parser, sampling=False)
    _input(parser)


def _plan(parser: argparse.ArgumentParser) -> None:
    _hypotheses(parser, sampling=True, planning=True)
    parser.add_argument("--kind", choices=["geodesic", "euclidean", "points"], help="default: geodesic")
    parser.add_argument("--max-degree", type=int, help="the highest degree of cohomology (default: 2)")


def _hypotheses(parser: argparse.ArgumentParser, sampling: bool, planning: bool = False) -> None:
    add = parser.add_argument_group("hypotheses").add_argument
    add(
        "--reach",
        type=float,
        required=planning,
        help="a lower bound on the shape's reach; inf if it is convex",
    )
    if not planning:
        add("--covering-radius", type=float, help="every point of the shape is this close to a sample")
    add("--noise", type=float, help="the greatest error of an entry, or distance of a point from the shape")
    add("--relative-noise", type=float, help="the greatest error of an entry, as a fraction")
    if sampling:
        add(
            "--dimension",
            type=int,
            required=planning,
            help="of the closed manifold that is sampled uniformly",
        )
        add("--volume", type=float, required=planning, help="its length, area or volume")
        add(
            "--confidence",
            type=float,
            help="the probability with which the sample is to cover it (default: 0.99)",
        )


def _input(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("input").add_argument
    add("--kind", choices=["geodesic", "euclidean", "points"], help="what the file holds (default: geodesic)")
    add("--format", help="the file's layout, where neither its content nor its extension settles it")
    add(
        "--columns",
        type=lambda text: [name.strip() for name in text.split(",")],
        help="the coordinates, by name or by position from 0, with commas (default: all numbers but ids)",
    )
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first row holds names")
    add("--label-column", action=argparse.BooleanOptionalAction, help="whether the first column holds names")
    add(
        "--decimal",
        choices=[".", ","],
        metavar="MARK",
        help="the decimal mark, where the file leaves it open",
    )
    add("--variable", help="which array of a .npz or .mat file to read")
    add("--absent", choices=["path", "beyond"], help="what a missing entry of a sparse file means")
    add("--threshold", type=float, help="with --absent beyond: the distance that missing entries exceed")
    add(
        "--neighbours",
        type=int,
        metavar="K",
        help="read points, and use geodesics through their K-neighbour graph",
    )
    add("--rounding", type=float, help="the greatest rounding error (default: from the file's digits)")
    add("--max-memory", help="such as 2GB (default: 4GB, or less if less is free)")
    add("--progress", action=argparse.BooleanOptionalAction, help="default: in terminals only")


def _embedding(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("embedding").add_argument
    add(
        "--embedder",
        type=lambda name: None if name.lower() == "none" else name,
        help="sdp, mds, mvu, a plugin, or none",
    )
    add("--epsilon", type=float, help="pairs closer than this keep their distance")
    add("--c2", type=float, help="no pair comes closer than this times its distance")
    add("--solver", choices=["lowrank", "cvxpy"], help="default: lowrank")
    add("--random-state", type=int, help="the seed (default: 0)")


def _landmarks(text: str) -> int | list[int]:
    try:
        return [int(index) for index in text.strip(",").split(",")] if "," in text else int(text)
    except ValueError:
        raise argparse.ArgumentTypeError("give a count, or indices such as 0,4,7") from None
