"""Many calls at once under one budget, through joblib and so through any of its backends."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from tda_embed.errors import InputError
from tda_embed.runtime.budget import Budget, spare_bytes
from tda_embed.runtime.processes import WORKER_BYTES, end_with
from tda_embed.runtime.progress import showing, task

Result = TypeVar("Result")

_LEAST_SHARE = 150e6  # with less to work in, a worker would mostly refuse
_COPIES_IN_TRANSIT = 6  # of an input: queued, pickled and unpickled, on the way out and back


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


@dataclass(frozen=True)
class Job(Generic[Result]):
    """A call that works under the budget in force.

    Attributes:
        stays: A worker could not be sure to see the same input, so the call is made in this process.
        input_bytes: How much is sent along with it.
        kept_bytes: How much memory a result keeps, given whether it came from another process.
    """

    call: Callable[[], Result]
    stays: bool = False
    input_bytes: float = 0
    kept_bytes: Callable[[Result, bool], float] = lambda result, copied: 0


def run_all(
    jobs: Sequence[Job[Result]], n_jobs: int | None, max_memory: float | str | None
) -> list[Result | Failed]:
    """Make every call, whatever becomes of the others. The workers and the results share the budget."""
    if n_jobs == 0:
        raise InputError("n_jobs must not be 0.")
    with task("Inputs", len(jobs)) as advance:
        batch = _Batch(jobs, max_memory, advance)
        batch.in_workers(n_jobs)
        for place in batch.remaining():
            batch.keep(place, _guarded(place, jobs[place].call, batch.share(1))[1], copied=False)
    return [batch.results[place] for place in range(len(jobs))]


class _Batch(Generic[Result]):
    def __init__(
        self, jobs: Sequence[Job[Result]], max_memory: float | str | None, advance: Callable[[], None]
    ) -> None:
        self.jobs, self.advance = jobs, advance
        self.results: dict[int, Result | Failed] = {}
        # By default each call has the default budget, and all of them together what the machine can spare.
        self.most = Budget.of(max_memory).limit
        self.left = Budget(spare_bytes()) if max_memory is None else Budget.of(max_memory)

    def remaining(self) -> list[int]:
        return [place for place in range(len(self.jobs)) if place not in self.results]

    def share(self, workers: int) -> Budget:
        share = self.left.less(self.left.limit * (1 - 1 / workers))
        return share if share.limit < self.most else Budget(self.most)

    def keep(self, place: int, result: Result | Failed, copied: bool) -> None:
        self.results[place] = result
        if not isinstance(result, Failed):
            self.left = self.left.less(self.jobs[place].kept_bytes(result, copied))
        self.advance()

    def in_workers(self, n_jobs: int | None) -> None:
        """Whatever is too large for a worker's share is left for this process."""
        from joblib import Parallel, delayed, effective_n_jobs, wrap_non_picklable_objects
        from joblib.parallel import get_active_backend

        places = [place for place, job in enumerate(self.jobs) if not job.stays]
        backend = type(get_active_backend()[0]).__name__
        local, copied = backend in ("LokyBackend", "MultiprocessingBackend"), backend != "ThreadingBackend"
        workers = effective_n_jobs(n_jobs)
        if local or not copied:
            each = local * (
                WORKER_BYTES + _COPIES_IN_TRANSIT * max((job.input_bytes for job in self.jobs), default=0)
            )
            workers = int(min(workers, max(self.left.limit, 0) / (each + _LEAST_SHARE)))
            if workers < 2:
                return
            self.left, n_jobs = self.left.less(workers * each), workers
        parent = (os.getpid(), os.getcwd()) if local else None

        def calls(some: list[int], sharing: int) -> Iterator[Any]:
            for place in some:
                # A cluster's workers have memory of their own.
                budget = self.share(sharing) if local or not copied else Budget(self.most)
                # joblib would send a memory map as the name of its file, and lose a transpose or an edit.
                call = wrap_non_picklable_objects(self.jobs[place].call, keep_wrapper=False)
                yield delayed(_guarded)(place, call, budget, parent)

        deferred = set()
        # A dead worker, or an input that does not pickle, stops the whole run. The rest then go one by one.
        with suppress(Exception):
            for place, result in Parallel(n_jobs, return_as="generator_unordered")(calls(places, workers)):
                if isinstance(result, Failed) and result.error == "BudgetError" and (local or not copied):
                    deferred.add(place)
                else:
                    self.keep(place, result, copied)
        for place in sorted(set(places) - set(self.results) - deferred):
            try:
                result = Parallel(n_jobs)(calls([place], 1))[0][1]
            except Exception as error:
                result = Failed.of(error)
            self.keep(place, result, copied)


def _guarded(
    place: int, call: Callable[[], Result], budget: Budget, parent: tuple[int, str] | None = None
) -> tuple[int, Result | Failed]:
    try:
        if parent is not None:  # a worker that is used again may be in the folder of an earlier batch
            end_with(parent[0])
            os.chdir(parent[1])
        with showing(False), budget.in_force():
            return place, call()
    except Exception as error:
        return place, Failed.of(error)
