"""Running a search's jobs on several cores, where that pays."""

import gc
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any, TypeVar

from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import get_active_backend
from threadpoolctl import threadpool_limits

from ..support.threads import map_threads

Result = TypeVar("Result")
_WORTH_SPAWNING = 4.0  # seconds of work; a new process takes over a second to import what it needs
_TIMED_JOBS = 2  # the first may spend its time on imports
_MOST_CORES = 8  # each holds a copy of the data


def usable_cores() -> int:
    """All, unless the user's `joblib.parallel_config` asks for fewer."""
    _, jobs = get_active_backend()
    return int(min(effective_n_jobs(jobs or -1), _MOST_CORES))


class Workers:
    """Threads gain only on large arrays. Processes gain on any job that is slow, and a few timed jobs show that."""

    def __init__(self, cells: int, may_spawn: bool) -> None:
        self._cells, self._may_spawn, self._has_spawned = cells, may_spawn and usable_cores() > 1, False

    def use_processes(self) -> None:
        """From now on, since they have been started for other work and cost nothing more."""
        self._has_spawned = True

    def map(self, work: Callable[..., Result], jobs: Sequence[tuple[Any, ...]]) -> Iterator[Result]:
        """In the order of `jobs`, each of which holds the arguments of a call."""
        if not self._may_spawn:
            yield from map_threads(lambda job: work(*job), jobs, self._cells)
            return
        for done, job in enumerate(jobs):
            if self._has_spawned and len(jobs) - done > 1:
                with in_processes(work, jobs[done:]) as results:
                    yield from results
                return
            started = time.process_time()
            result = work(*job)
            remaining = (time.process_time() - started) * (len(jobs) - done - 1)
            self._has_spawned |= done + 1 >= _TIMED_JOBS and remaining > _WORTH_SPAWNING
            yield result


@contextmanager
def in_processes(work: Callable[..., Result], jobs: Sequence[tuple[Any, ...]]) -> Iterator[Iterator[Result]]:
    """The results in order. The jobs start at once, and go on while the caller does something else.

    joblib keeps its processes for the next call, so long as that has the same settings.
    """
    # With more jobs handed out, those of two calls at a time overflow joblib's queue, and cancelling them fails.
    parallel = Parallel(
        usable_cores(), return_as="generator", max_nbytes=None, batch_size=1, pre_dispatch="n_jobs"
    )
    results = parallel(delayed(_alone)(work, job) for job in jobs)
    try:
        yield results
    finally:
        with warnings.catch_warnings(action="ignore"):  # of the jobs that an error or Ctrl-C has left undone
            results.close()


def import_everywhere(module: str) -> None:
    """Here and in the worker processes at the same time, rather than in them once they have their first job."""
    with in_processes(_import_for_good, [(module,)] * usable_cores()) as in_workers:
        _import_for_good(module)
        list(in_workers)


def _import_for_good(module: str) -> None:
    import_module(module)
    gc.freeze()  # or each full garbage collection would search the libraries' objects again


def _alone(work: Callable[..., Result], job: tuple[Any, ...]) -> Result:
    with threadpool_limits(1):
        return work(*job)
