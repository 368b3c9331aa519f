"""The helpers' own code does not change while a job runs, so a job follows each piece of it only once."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import FunctionType

from .bytecode import HELPERS
from .hashing import hash_of

_of_running_jobs: list[dict[object, str]] = []


@contextmanager
def one_job() -> Iterator[None]:
    _of_running_jobs.append({})
    try:
        yield
    finally:
        _of_running_jobs.pop()


def code_hash(*things: object) -> str:
    """Like `hash_of`, for functions, classes and their settings."""
    [known] = _of_running_jobs[-1:] or [{}]
    hashes = []
    for thing in things:
        if isinstance(thing, FunctionType | type) and thing.__module__.startswith(f"{HELPERS}."):
            hashes.append(known.get(thing) or known.setdefault(thing, hash_of(thing)))
        else:
            hashes.append(hash_of(thing))
    return "".join(hashes)
