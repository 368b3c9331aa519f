"""A hash of a function and of all that it uses: other functions, classes, data, files and libraries.

joblib's own hasher knows a function only by its name. This one follows the function's code instead.
Where it cannot follow, it raises `Unsure`.
"""

import hashlib
import os
import sys
import threading
from contextlib import suppress
from functools import cache, cached_property, partial
from importlib import metadata
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import joblib.hashing
import numpy as np
import pandas as pd

from . import bytecode
from .bytecode import HELPERS, OURS, is_library
from .files import File, Unsure, state_of

# These call one another, so all their versions count. The keys are the names that they are imported by.
CORE_LIBRARIES = {
    "av": "av",
    "keras": "keras",
    "librosa": "librosa",
    "numpy": "numpy",
    "pandas": "pandas",
    "PIL": "pillow",
    "safetensors": "safetensors",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
    "soundfile": "soundfile",
    "soxr": "soxr",
    "tensorflow": "tensorflow",
    "joblib": "joblib",
}
LOCK, MEMOISED = type(threading.Lock()), type(cache(len))


def hash_of(thing: object) -> str:
    """Equal in any process for equal things, and different if anything that they use differs."""
    return Hasher().hash_of(thing)


class Hasher(joblib.hashing.Hasher):
    """Good for one hash. Afterwards, `libraries`, `files` and `pinned` files say what it met."""

    def __init__(self) -> None:
        super().__init__("sha256")
        self.libraries: set[str] = set()
        self.files: dict[str, str | None] = {}
        self.pinned: set[str] = set()
        self.seen: dict[Any, int] = {}

    def hash_of(self, thing: object) -> str:
        try:
            content = self.hash(thing)
        except Unsure:
            raise
        except Exception as error:  # an object may refuse to be pickled in any way
            raise Unsure(f"it uses something that cannot be copied ({str(error)[:80]})") from error
        versions = [_version(name) for name in sorted({*CORE_LIBRARIES, *self.libraries})]
        keras_settings = _keras_settings() if "keras" in self.libraries else None
        everything = (content, sys.version_info[:2], versions, keras_settings)
        return hashlib.sha256(repr(everything).encode()).hexdigest()

    def memoize(self, obj: object) -> None:
        """Two equal objects must hash as one object that is used twice."""

    def save(self, obj: Any) -> None:
        super().save(self.describe(obj))

    def describe(self, obj: Any) -> Any:
        """What to hash in place of an object. Names are bytes, so that none is taken for a file."""
        match obj:
            case bytes() | int() | float() | None:
                return obj
            case File():
                self.pinned.add(os.path.abspath(obj))
                return b"pinned file", obj.content.encode()
            case str() | Path():
                return self._text_or_file(obj)
            case FunctionType() | type() | ModuleType() if obj in self.seen:
                return b"seen", self.seen[obj]
            case FunctionType():
                return self._function(obj)
            case type():
                return self._class(obj)
            case ModuleType():
                return self._module(obj)
            case CodeType():
                return b"code", bytecode.instructions(obj)
            case MethodType():
                return b"method", obj.__func__, obj.__self__
            case property():
                return b"property", obj.fget, obj.fset
            case cached_property():
                return b"property", obj.func
        if isinstance(obj, staticmethod | classmethod | MEMOISED):
            return b"wrapper", obj.__wrapped__
        keras = sys.modules.get("keras")
        if keras and isinstance(obj, keras.Layer | keras.Optimizer | keras.Metric):
            raise Unsure(f"it uses a Keras {type(obj).__name__} that was made outside it")
        return _data(obj)

    def _text_or_file(self, text: str | Path) -> Any:
        """A path stands for what it holds, so that its folder may move and its content may not change."""
        name = str(text)
        is_a_path = isinstance(text, Path) or "/" in name or "\\" in name
        if not (os.path.isfile(name) or (is_a_path and _is_folder(name))):
            return isinstance(text, Path), os.fsencode(name)
        full = os.path.abspath(name)
        if full not in self.files:
            self.files[full] = state_of(full)
        ending = Path(name).parts[-2:] if os.path.isfile(name) else Path(name).parts[-1:]
        return b"file", repr((ending, self.files[full])).encode()

    def _function(self, function: FunctionType) -> Any:
        code, scope = function.__code__, function.__globals__
        if _is_library_function(function) and "<" not in function.__qualname__:
            return self._name(function.__module__, function.__qualname__)
        self.seen[function] = len(self.seen)
        closure = [cell.cell_contents for cell in function.__closure__ or ()]
        parts = [code, function.__defaults__, function.__kwdefaults__, closure, _members(function)]
        if not is_library(scope.get("__name__")):
            self.libraries.update(bytecode.imports(code))
            names = [name for name in bytecode.names_used(code) if name[0] in scope]
            used = [self._follow(scope[name[0]], name[1:]) for name in names]
            parts.append(used)
            if not scope.get("__name__", "").startswith(f"{HELPERS}."):
                words = [each for each in [*bytecode.texts(code), *used, *closure] if isinstance(each, str)]
                parts.append([Path(word) for word in words if _is_folder(word)])
        return b"function", function.__name__.encode(), parts

    def _follow(self, value: Any, attributes: list[str]) -> Any:
        """What a dotted name stands for. Of a library, that is its version and anything put into it."""
        while attributes and isinstance(value, ModuleType) and not is_library(value.__name__):
            value, attributes = getattr(value, attributes[0], None), attributes[1:]
        if not (attributes and isinstance(value, ModuleType)):
            return value
        library = value
        for attribute in attributes:
            if isinstance(value, ModuleType):
                value = vars(value).get(attribute)  # getattr would import what is loaded lazily
                if _is_replacement(value, attribute):
                    return library, value
        return library

    def _class(self, cls: type) -> Any:
        if is_library(cls.__module__):
            return self._name(cls.__module__, cls.__qualname__), _replaced_methods(cls)
        self.seen[cls] = len(self.seen)
        return b"class", cls.__name__.encode(), cls.__bases__, _members(cls)

    def _module(self, module: ModuleType) -> Any:
        if is_library(module.__name__):
            return self._name(module.__name__, "")
        if hasattr(module, "__path__"):
            raise Unsure(f"it passes the whole package {module.__name__} around")
        self.seen[module] = len(self.seen)
        return b"module", _members(module)

    def _name(self, module: str, name: str) -> bytes:
        """The loaded version counts as well as the installed one, in case of an upgrade under our feet."""
        package = module.split(".")[0]
        self.libraries.add(package)
        return f"{module}:{name}:{getattr(sys.modules.get(package), '__version__', '')}".encode()


def _data(obj: Any) -> Any:
    """Containers by their values and their order, however these lie in memory."""
    if type(obj) in (np.ndarray, np.memmap):
        plain = obj.dtype.kind in "OUT"
        values = obj.tolist() if plain else hashlib.sha256(np.ravel(obj).view(np.uint8).data).digest()
        return b"array", repr((obj.dtype, obj.shape)).encode(), values
    if isinstance(obj, pd.DataFrame):
        return b"frame", obj.index, obj.columns, obj.attrs, [column for _, column in obj.items()]
    if isinstance(obj, pd.Series):
        return b"series", obj.index, obj.name, obj.dtype, obj.to_numpy()
    if isinstance(obj, pd.Index):
        return b"index", list(obj.names), obj.dtype, obj.to_numpy()
    if isinstance(obj, np.dtype):
        return b"dtype", repr(obj).encode()
    if type(obj) is dict:
        return b"dict", list(obj.items())
    if type(obj) in (set, frozenset):
        return b"set", sorted(hash_of(each).encode() for each in obj)
    return b"lock" if isinstance(obj, LOCK) else obj


def _members(owner: Any) -> list[tuple[bytes, Any]]:
    """The attributes of a class, module or function, less Python's own bookkeeping."""
    code = FunctionType | staticmethod | classmethod
    return [
        (name.encode(), value)
        for name, value in sorted(vars(owner).items())
        if not name.startswith(("__", "_abc_")) or (isinstance(value, code) and "annotate" not in name)
    ]


def _is_library_function(function: FunctionType) -> bool:
    return is_library(function.__globals__.get("__name__")) and is_library(function.__module__)


def _is_replacement(value: Any, name: str) -> bool:
    if isinstance(value, FunctionType):
        return not _is_library_function(value) or value.__name__ != name
    if isinstance(value, type):
        return not is_library(value.__module__) or value.__name__ != name or bool(_replaced_methods(value))
    return isinstance(value, partial)


def _replaced_methods(cls: type) -> list[FunctionType]:
    methods = [each for each in vars(cls).values() if isinstance(each, FunctionType)]
    written = [each for each in methods if each.__globals__.get("__name__", "").split("_")[0] != "namedtuple"]
    return [each for each in written if not is_library(each.__globals__.get("__name__"))]


def _is_folder(name: str) -> bool:
    return bool(name.strip("./\\")) and os.path.isdir(name)


@cache
def _version(package: str) -> list[str]:
    if package in sys.stdlib_module_names or package in OURS:
        return []
    names = [CORE_LIBRARIES[package]] if package in CORE_LIBRARIES else _distributions().get(package, [])
    with suppress(metadata.PackageNotFoundError):
        return [metadata.version(name) for name in names]
    return []


_distributions = cache(metadata.packages_distributions)


def _keras_settings() -> tuple[str, ...]:
    from ..backend import keras

    return keras.config.floatx(), keras.config.dtype_policy().name, keras.config.image_data_format()
