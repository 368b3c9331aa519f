"""Send a function to other processes, and make sure that what they run is what was sent.

A worker hashes the function again first. The hash differs if, say, a module was changed in the notebook
alone, or a file was edited after it was imported. The worker then declines.
"""

import ctypes
import gc
import importlib
import os
import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from tempfile import gettempdir
from typing import Any

import cloudpickle

from data_download.writing import scratch_path

from .outcome import Call, Outcome, keys_of, make_calls
from .parallel import Place, as_finished, in_own_process

Job = tuple[list[Call], list[str]]
"""Some calls, and the keys that they must have."""


class Declined(Exception):
    """The work cannot be done in another process."""


def in_workers(
    function: Callable[..., Any], jobs: Sequence[Job], place: Place, *, with_keras: bool
) -> Iterator[tuple[int, list[Outcome]]]:
    """Yield each job's number and outcomes as soon as they are ready."""
    with scratch_path(Path(gettempdir())) as folder:
        folder.mkdir(mode=0o700)
        file = folder / "function"
        with _copying(), open(file, "wb") as stream:
            cloudpickle.dump(function, stream)
            pickled_jobs = [cloudpickle.dumps(job) for job in jobs]
        source = file.read_bytes() if place == "cluster" else file  # a file spares this process a copy
        if with_keras:
            gc.collect()  # a discarded Keras model refers to itself, so nothing else frees it
        _give_memory_back()
        work: Any = partial(_work, source, with_keras, os.getpid())
        if place == "cluster" and with_keras:
            work = partial(in_own_process, work)
        with closing(as_finished(work, pickled_jobs, place)) as replies:
            for number, reply in replies:
                with _copying():
                    outcomes = pickle.loads(reply)
                yield number, outcomes


def _work(source: Path | bytes, with_keras: bool, sender: int, job: bytes) -> bytes:
    backend = importlib.import_module("..backend", __package__) if with_keras else None  # first, for quiet
    with _copying():
        function = _load(source)
        calls, keys = pickle.loads(job)
        same = keys_of(function, calls)[0] == keys
    if not same:
        raise Declined("a worker's code, libraries or files differ from those here")
    outcomes, harmless = make_calls(function, calls)
    if not harmless:
        raise Declined("the function changes something that was made outside it")
    with _copying():
        reply = cloudpickle.dumps(outcomes)
    if backend and os.getpid() != sender:
        backend.keras.backend.clear_session()  # or every model ever built stays in memory
    _give_memory_back()
    return reply


def _give_memory_back() -> None:
    """Linux's C library keeps freed memory for itself, and three processes must share 4 GB."""
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)


def _load(source: Path | bytes) -> Callable[..., Any]:
    if isinstance(source, bytes):
        return pickle.loads(source)
    with open(source, "rb") as stream:
        return pickle.load(stream)


@contextmanager
def _copying() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # pickle passes on whatever an object raises
        raise Declined(f"something cannot be sent between processes ({str(error)[:80]})") from error
