"""Independent jobs on every core, or on the Dask cluster that SPECTROLAB_SCHEDULER names."""

import os
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

import joblib
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from data_download import UserError, home
from data_download.messages import notice_stream

Item = TypeVar("Item")
Result = TypeVar("Result")
WORKER_BYTES = 1.5e9  # what one process with TensorFlow may need
_inside_job = ContextVar("inside_job", default=False)
# TensorFlow keeps a little of every model. joblib replaces a worker that has grown, which is what we want.
warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")


def in_threads(
    function: Callable[[Item], Result], items: Sequence[Item], what: str, *, local: bool = False
) -> list[Result]:
    """`function` of each item, in order: for work in NumPy or TensorFlow, which lets threads run."""
    return _each(function, items, what, "threading", joblib.cpu_count(), local)


def in_processes(
    function: Callable[[Item], Result], items: Sequence[Item], what: str, *, workers: int | None = None
) -> list[Result]:
    """The same with a process for each core, as far as half the memory allows: for training."""
    import psutil

    room = max(1, int(psutil.virtual_memory().total / 2 / WORKER_BYTES))
    return _each(function, items, what, "loky", workers or min(joblib.cpu_count(True), room), False)


@contextmanager
def progress_bar(total: int, what: str) -> Iterator[tqdm]:
    """A bar whose clock ticks even during a long step."""
    file = notice_stream()
    layout = "{desc}: {n}/{total} |{bar:20}| {elapsed} gone, {remaining} left"
    pace = {"delay": 2, "mininterval": 1, "miniters": 0, "smoothing": 0}
    done = threading.Event()

    def tick() -> None:
        while not done.wait(1):
            bar.update(0)

    with tqdm(total=total, desc=what, file=file, bar_format=layout, disable=_inside_job.get(), **pace) as bar:
        threading.Thread(target=tick, daemon=True).start()
        try:
            yield bar
        finally:
            done.set()


def _each(function: Any, items: Sequence[Any], what: str, backend: str, workers: int, local: bool) -> list:
    scheduler = None if local else os.environ.get("SPECTROLAB_SCHEDULER")
    if _inside_job.get() or len(items) < (1 if scheduler else 2):
        with _thread_pools().limit(limits=1):
            return [function(item) for item in items]
    # Local workers outlive a change of SPECTROLAB_HOME, so they are told. A cluster's workers have their own.
    folder = str(home()) if backend == "loky" and workers > 1 and not scheduler else None
    setting = _cluster(scheduler) if scheduler else joblib.parallel_config(backend, n_jobs=workers)
    with setting, _thread_pools().limit(limits=1), progress_bar(len(items), what) as bar:
        jobs = (joblib.delayed(_job)(function, item, folder) for item in items)
        results = []
        for result in joblib.Parallel(return_as="generator", batch_size=1, max_nbytes=None)(jobs):
            results.append(result)
            bar.update()
        return results


def _job(function: Any, item: Any, folder: str | None) -> Any:
    if folder:
        os.environ["SPECTROLAB_HOME"] = folder
    token = _inside_job.set(True)
    try:
        return function(item)
    finally:
        _inside_job.reset(token)


@cache
def _thread_pools() -> ThreadpoolController:
    """BLAS's own threads would compete with ours, and make sums depend on the number of cores."""
    return ThreadpoolController()


@contextmanager
def _cluster(address: str) -> Iterator[None]:
    try:
        from dask.distributed import Client

        client = Client(address, timeout=10)
    except ImportError as error:
        raise UserError('A cluster needs Dask: run pip install ".[cluster]" in the project.') from error
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {address}: {error}") from error
    with client, joblib.parallel_config("dask", n_jobs=-1):
        yield
