"""`certify` for many inputs at once."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from inspect import signature
from os import PathLike
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from tda_embed.errors import InputError
from tda_embed.input import STANDARD_INPUT, Data, is_frame, is_mapped
from tda_embed.runtime.pool import Failed, Job, run_all
from tda_embed.runtime.progress import showing

if TYPE_CHECKING:
    from tda_embed.pipeline import Certificate

__all__ = ["Failed", "certify_many", "is_only_here"]


def certify_many(
    inputs: Iterable[Data],
    *,
    each: Sequence[Mapping[str, object]] | None = None,
    n_jobs: int | None = None,
    max_memory: float | str | None = None,
    progress: bool | None = None,
    **options: object,
) -> list["Certificate | Failed"]:
    """One result per input, in order.

    Args:
        inputs: Anything that `certify` takes. Paths are read by the workers.
        each: Options of `certify` for each input, on top of those for all.
        n_jobs: As in joblib: −1 uses every core, and None follows `joblib.parallel_config`.
            Fewer workers are used where the budget has no room for more.
        max_memory: The budget of the whole batch, with its workers and its results.
        progress: Force the progress bar on or off.
        **options: Options of `certify` for all inputs.

    Example:
        >>> import tda_embed as te
        >>> shapes = [te.datasets.circle(200), te.datasets.sphere(300)]
        >>> results = te.certify_many([shape.distances for shape in shapes], reach=1, covering_radius=0.45)
        >>> [result.betti for result in results]
        [(1, 1, 0), (1, 0, 1)]
    """
    from tda_embed.pipeline import certify

    if isinstance(inputs, str | PathLike) or is_frame(inputs) or hasattr(inputs, "obsm"):
        raise InputError(f"certify_many takes a list of inputs, not one {type(inputs).__name__}.")
    inputs, call = list(inputs), cast(Callable[..., "Certificate"], certify)
    if each is not None and len(each) != len(inputs):
        raise InputError(f"each has {len(each)} entries for {len(inputs)} inputs.")
    signature(certify).bind(None, **options)  # a misspelt option is the caller's mistake, not an input's
    jobs = [
        Job(
            partial(_without_cached_rows, partial(call, data, **{**options, **own})),
            is_only_here(data),
            _size(data),
            partial(_kept, data),
        )
        for data, own in zip(inputs, each or [{}] * len(inputs), strict=True)
    ]
    with showing(progress):
        return run_all(jobs, n_jobs, max_memory)


def is_only_here(data: Any) -> bool:
    """A pipe belongs to this process. So does a memory map, whose file may since have been replaced."""
    if isinstance(data, str | PathLike):
        return (
            str(data) == STANDARD_INPUT
            or str(data).startswith(("/dev/", "/proc/"))
            or (os.path.exists(data) and not os.path.isfile(data))
        )
    return is_mapped(data)


def _without_cached_rows(call: Callable[[], "Certificate"]) -> "Certificate":
    certificate = call()
    certificate.sample.limit_cache(0)
    return certificate


def _size(data: Any) -> float:
    return 8.0 * np.prod(data.shape) if is_frame(data) else getattr(data, "nbytes", 0)


def _kept(data: Any, certificate: "Certificate", copied: bool) -> float:
    shared = not copied and certificate.sample.uses(data)
    return certificate.nbytes + (0 if shared else certificate.sample.nbytes)
