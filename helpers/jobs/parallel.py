"""Independent jobs on every core, or on the Dask cluster that SPECTROLAB_SCHEDULER names."""

import multiprocessing
import os
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from functools import cache, partial
from typing import Any, Literal, TypeVar

import joblib
import psutil
from joblib.externals.loky import ProcessPoolExecutor, as_completed
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from data_download import UserError
from data_download.messages import Stopped, notice_stream

from .extras import require_extra

Item = TypeVar("Item")
Result = TypeVar("Result")
Place = Literal["here", "threads", "processes", "here and a process", "cluster"]
IN_PROCESSES = ("processes", "here and a process")  # the second, for two jobs, saves a process's memory
# Each may hold TensorFlow; with the notebook's own, a third would pass 4 GB. A profile may lower it.
default_processes = 2
# TensorFlow keeps a little of every model. A worker that has grown is replaced, which a notebook cannot be.
MOST_JOBS_HERE = 20
ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
ONE_THREAD["VECLIB_MAXIMUM_THREADS"] = "1"
# On Linux each thread would keep a pool of freed memory, so more cores would take more of it.
# A kernel or a worker must be started with this: once it has threads, the limit cannot be changed.
TWO_MEMORY_POOLS = {"MALLOC_ARENA_MAX": "2"}
ROUTINE_WARNINGS = r"A worker stopped while|Sending large graph|\d+ tasks"
_inside_job = ContextVar("inside_job", default=False)
# Linux's C library keeps freed memory for reuse only up to the largest block that it has seen freed. So it
# is shown one, or each snippet's arrays would be taken anew from the system, page by page.
bytes(2**23)


class Bar(tqdm):
    _lock = threading.RLock()  # tqdm's own is shared between processes, and leaks when a worker is stopped


def in_threads(
    function: Callable[[Item], Result], items: Sequence[Item], what: str, *, local: bool = False
) -> list[Result]:
    """`function` of each item, in order: for work in NumPy or TensorFlow, which lets threads run."""
    results = {}
    with progress_bar(len(items), what) as bar:
        for number, result in as_finished(function, items, choose_place("threads", len(items), local=local)):
            results[number] = result
            bar.update()
    return [results[number] for number in range(len(items))]


def choose_place(wanted: Place, jobs: int, *, local: bool = False) -> Place:
    """The cluster if one is named, unless the work is `local`; and no workers where they cannot help."""
    if _inside_job.get() or not jobs:
        return "here"
    if os.environ.get("SPECTROLAB_SCHEDULER") and not local:
        return "cluster"
    if wanted == "processes" and jobs > MOST_JOBS_HERE:
        return wanted
    return wanted if jobs > 1 and _workers(wanted) > 1 else "here"


def as_finished(function: Callable[[Item], Result], items: Sequence[Item], place: Place) -> Generator:
    """Yield each item's number and result as soon as it is ready."""
    with _thread_pools().limit(limits=1):
        if place == "here":
            alone = len(items) == 1  # a lone job may have workers and a progress bar of its own
            for number, item in enumerate(items):
                yield (number, function(item)) if alone else _job(function, number, item)
            return
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ROUTINE_WARNINGS)
            run = _in_processes if place in IN_PROCESSES else _in_joblib
            yield from run(
                place, [partial(_job, function, number, item) for number, item in enumerate(items)]
            )


@contextmanager
def progress_bar(total: int, what: str) -> Iterator[tqdm]:
    """A bar whose clock ticks even during a long step."""
    file = notice_stream()
    layout = "{desc}: {n}/{total} |{bar:20}| {elapsed} gone, {remaining} left"
    pace = {"delay": 2, "mininterval": 1, "miniters": 0, "smoothing": 0}
    hidden = _inside_job.get() or total < 2
    done = threading.Event()

    def tick() -> None:
        while not done.wait(1):
            bar.update(0)

    with Bar(total=total, desc=what, file=file, bar_format=layout, disable=hidden, **pace) as bar:
        if not hidden:
            threading.Thread(target=tick, daemon=True).start()
        try:
            yield bar
        except KeyboardInterrupt:
            raise Stopped from None
        finally:
            done.set()


def in_own_process(function: Callable[[Item], Result], item: Item) -> Result:
    """For a Dask worker, whose other threads draw from the generator that Keras takes its seeds from."""
    multiprocessing.current_process().daemon = False  # or it may not start a process
    with _pool(1, timeout=10) as child:
        return child.submit(_job, function, 0, item).result()[1]


def _job(function: Callable[[Item], Result], number: int, item: Item) -> tuple[int, Result]:
    token = _inside_job.set(True)
    try:
        return number, function(item)
    finally:
        _inside_job.reset(token)


def _workers(place: Place) -> int:
    if place not in IN_PROCESSES:
        return joblib.cpu_count()
    wanted = os.environ.get("SPECTROLAB_WORKERS") or str(default_processes)
    if not wanted.isdecimal() or int(wanted) < 1:
        raise UserError(f"SPECTROLAB_WORKERS must be a whole number from 1 up, not {wanted!r}.")
    return min(int(wanted), joblib.cpu_count())


def _in_processes(place: Place, jobs: list[Callable[[], Result]]) -> Iterator[Result]:
    """joblib's own pool, used directly because `joblib.Parallel` never starts a lone worker."""
    alone = place == "processes"
    pool = _pool(_workers(place) if alone else 1, env=ONE_THREAD | TWO_MEMORY_POOLS)
    try:
        futures = [pool.submit(job) for job in (jobs if alone else jobs[:-1])]
        if not alone:
            yield jobs[-1]()
        for finished in as_completed(futures):
            yield finished.result()
    finally:
        pool.shutdown(kill_workers=True)


def _pool(workers: int, **options: Any) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(workers, initializer=_end_with, initargs=(os.getpid(),), **options)


def _end_with(parent_id: int) -> None:
    """A process that is killed cannot stop its workers, so they watch it."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(parent_id)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _in_joblib(place: Place, jobs: list[Callable[[], Result]]) -> Iterator[Result]:
    client = _connect(os.environ["SPECTROLAB_SCHEDULER"]) if place == "cluster" else nullcontext()
    with client, joblib.parallel_config("dask" if place == "cluster" else "threading", n_jobs=-1):
        run = joblib.Parallel(return_as="generator_unordered", batch_size=1)
        yield from run(joblib.delayed(job)() for job in jobs)


@cache
def _thread_pools() -> ThreadpoolController:
    """BLAS's own threads would compete with ours, and make sums depend on the number of cores."""
    return ThreadpoolController()


def _connect(address: str) -> Any:
    require_extra("cluster")
    from dask.distributed import Client

    try:
        return Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {address}: {error}") from error
