"""Work on a study's parts through joblib: on all cores, or as the user's `joblib.parallel_config` says."""

import os
import threading
import uuid
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import TypeVar

from ..support.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")
_TOKEN = uuid.uuid4()  # processes on two machines may have the same ID


def each_result(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    task: str,
    progress: Progress,
    prefers_processes: bool,
) -> Iterator[Result]:
    """In order. Threads usually do, since numba, numpy and pyarrow release the interpreter's lock."""
    from joblib import Parallel, delayed
    from joblib.parallel import get_active_backend

    prefer = "processes" if prefers_processes else "threads"
    backend, jobs = get_active_backend(prefer=prefer)
    parallel = Parallel(
        n_jobs=jobs or -1,
        prefer=prefer,
        return_as="generator" if backend.supports_return_generator else "list",
    )
    progress(task, 0, len(items))
    outcomes = parallel(delayed(_run)(work, item, _process()) for item in items)
    for done, (result, raised) in enumerate(outcomes, 1):
        for message, category in raised:
            warnings.warn(message, category, stacklevel=2)
        progress(task, done, len(items))
        yield result


def _process() -> tuple[uuid.UUID, int]:
    return _TOKEN, os.getpid()


def _run(
    work: Callable[[Item], Result], item: Item, users_process: tuple[uuid.UUID, int]
) -> tuple[Result, list[tuple[str, type[Warning]]]]:
    """The result, and the warnings that the user would not see otherwise."""
    if users_process == _process():
        return work(item), []
    _RECORDER.join()
    try:
        result = work(item)
    finally:
        raised = _RECORDER.leave()
    return result, raised


class _Recorder:
    """A process has one way of showing warnings, so the threads of a Dask worker share one record of them."""

    def __init__(self) -> None:
        self._lock, self._stack, self._threads = threading.Lock(), ExitStack(), 0
        self._record: list[warnings.WarningMessage] = []

    def join(self) -> None:
        with self._lock:
            if not self._threads:
                self._record = self._stack.enter_context(warnings.catch_warnings(record=True))
                warnings.simplefilter("always", UserWarning)
            self._threads += 1

    def leave(self) -> list[tuple[str, type[Warning]]]:
        with self._lock:
            self._threads -= 1
            if not self._threads:
                self._stack.close()
            taken = [self._record.pop(0) for _ in range(len(self._record))]
        return [(str(warning.message), warning.category) for warning in taken]


_RECORDER = _Recorder()
