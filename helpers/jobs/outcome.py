"""Make calls in this process, and note beside each result what it may be stored under."""

import copy
import os
import pickle
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import cloudpickle

from . import cache
from .files import Unsure, state_of, watching
from .hashing import Hasher, hash_of

Call = dict[str, Any]
"""The arguments of one call, by name."""


@dataclass(frozen=True)
class Outcome:
    """What a call returned."""

    value: Any
    key: str | None = None  # None if it must not be stored
    files: dict[str, str | None] = field(default_factory=dict)  # what it read, besides what the key covers


def keys_of(function: Callable[..., Any], calls: Sequence[Call]) -> tuple[list[str], bool]:
    """Each call's key, and whether TensorFlow is involved."""
    hashers = [Hasher() for _ in range(len(calls) + 1)]
    function_key = hashers[-1].hash_of(function)
    keys = [
        hasher.hash_of((function_key.encode(), call)) for hasher, call in zip(hashers, calls, strict=False)
    ]
    return keys, any({"keras", "tensorflow"} & hasher.libraries for hasher in hashers)


def make_calls(function: Callable[..., Any], calls: Sequence[Call]) -> tuple[list[Outcome], bool]:
    """The outcomes, and whether the function has left all that it uses as it found it."""
    hasher = Hasher()
    try:
        function_key = hasher.hash_of(function)
    except Unsure:  # an earlier call has changed something that it uses
        return [Outcome(function(**call)) for call in calls], False
    outcomes = [_make_call(function, function_key, hasher, call) for call in calls]
    with suppress(Unsure):
        if hash_of(function) == function_key:
            return outcomes, True
    return [replace(outcome, key=None) for outcome in outcomes], False


def _make_call(function: Callable[..., Any], function_key: str, of_function: Hasher, call: Call) -> Outcome:
    of_call = Hasher()
    key = of_call.hash_of((function_key.encode(), call))
    started = time.time()
    with watching() as touched:
        value = function(**copy.deepcopy(call))  # so that one call cannot change the next one's arguments
    others = touched.difference(of_function.files, of_function.pinned, of_call.files, of_call.pinned)
    written = any(os.path.isfile(path) and os.path.getmtime(path) >= started - 0.02 for path in others)
    with suppress(Unsure):
        if not written and _unchanged(of_call.files):
            return Outcome(value, key, {path: state_of(path) for path in others})
    return Outcome(value)


def store(kind: str, outcome: Outcome) -> None:
    if outcome.key is None:
        return
    try:
        pickled = cloudpickle.dumps(outcome.value)
    except Exception:  # an object may refuse to be pickled in any way; it is computed again next time
        return
    cache.write(_entry(kind, outcome.key), [pickled], {"files": outcome.files})


def stored(kind: str, key: str) -> Outcome | None:
    """The outcome under a key, if it is whole and the files that it read are as they were."""
    found = cache.read(_entry(kind, key))
    with suppress(Exception):  # whatever stops it from loading, computing it again is right
        if found and _unchanged(found[1]["files"]):
            return Outcome(pickle.loads(found[0]), key)
    return None


def _entry(kind: str, key: str) -> Path:
    return cache.entry_path(kind, key, __name__)  # A pickle can be read only under the same package name.


def _unchanged(files: dict[str, str | None]) -> bool:
    return all(state_of(path) == state for path, state in files.items())
