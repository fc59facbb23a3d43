"""Many inputs at once, through joblib and so through any of its backends, Dask included."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from tda_embed.errors import InputError
from tda_embed.runtime.progress import showing, task

if TYPE_CHECKING:
    from tda_embed.certificate.result import Certificate

Result = TypeVar("Result")


@dataclass(frozen=True)
class Failed:
    """Stands in for the result of an input that raised, or that took its worker down."""

    error: str
    reason: str
    status: ClassVar[str] = "error"
    betti: ClassVar[None] = None

    @classmethod
    def of(cls, error: Exception) -> "Failed":
        return cls(type(error).__name__, str(error))


def certify_many(
    inputs: Iterable[Any],
    *,
    each: Sequence[Mapping[str, Any]] | None = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> list["Certificate | Failed"]:
    """One result per input, in order.

    Args:
        inputs: Anything that `certify` takes. Paths are read by the workers.
        each: Options of `certify` for each input, on top of those for all.
        n_jobs: As in joblib: −1 uses every core, and None follows `joblib.parallel_config`.
        **options: Options of `certify` for all inputs.
    """
    from inspect import signature

    from tda_embed.certificate.certify import certify

    inputs = list(inputs)
    if each is not None and len(each) != len(inputs):
        raise InputError(f"each has {len(each)} entries for {len(inputs)} inputs.")
    signature(certify).bind(None, **options)  # a misspelt option is the caller's mistake, not an input's
    calls = [
        partial(certify, data, **{**options, **own})
        for data, own in zip(inputs, each or [{}] * len(inputs), strict=True)
    ]
    with showing(progress):
        return run_all(calls, n_jobs)


def run_all(calls: Sequence[Callable[[], Result]], n_jobs: int | None) -> list[Result | Failed]:
    """Make every call, whatever becomes of the others."""
    from joblib import Parallel, delayed

    if n_jobs == 0:
        raise InputError("n_jobs must not be 0.")
    results: dict[int, Result | Failed] = {}
    jobs = [delayed(_guarded)(place, call) for place, call in enumerate(calls)]
    with task("Inputs", len(jobs)) as advance:
        # A dead worker, or an input that does not pickle, stops the whole run. The rest then go one by one.
        with suppress(Exception):
            for place, result in Parallel(n_jobs, return_as="generator_unordered", max_nbytes=None)(jobs):
                results[place] = result
                advance()
        for place in sorted(set(range(len(jobs))) - set(results)):
            try:
                results[place] = Parallel(n_jobs, max_nbytes=None)([jobs[place]])[0][1]
            except Exception as error:
                results[place] = Failed.of(error)
            advance()
    return [results[place] for place in range(len(jobs))]


def _guarded(place: int, call: Callable[[], Result]) -> tuple[int, Result | Failed]:
    try:
        with showing(False):
            return place, call()
    except Exception as error:
        return place, Failed.of(error)
