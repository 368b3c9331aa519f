"""spectrolab, for your own code: `spectrolab.train`, `load`, `prepare`, `learn`, `sound` and `show`.

The code lives in the package that the lessons call `helpers`, and these are the very same objects. But if
you have a `helpers` of your own, that name is left to you, and the code is loaded under this one alone.
"""

import importlib
import importlib.util
import sys
import sysconfig
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

import lazy_loader

_CODE = Path(__file__).resolve().parents[1] / "helpers"
__path__.append(str(_CODE))
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, str(_CODE / "__init__.py"))


class _SameAsHelpers:
    """An import hook that answers `import spectrolab.learn` with `helpers.learn`."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        is_ours = name.startswith("spectrolab.") and name != "spectrolab.__main__"
        hook: Any = self
        return ModuleSpec(name, hook) if is_ours and importlib.util.find_spec(_in_helpers(name)) else None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(_in_helpers(module.__name__))


def _in_helpers(name: str) -> str:
    return name.replace("spectrolab", "helpers", 1)


def _helpers_is_ours() -> bool:
    found = importlib.util.find_spec("helpers")
    signpost = Path(sysconfig.get_path("purelib")).resolve() / "helpers"  # which start.py has put there
    return bool(found and found.origin and Path(found.origin).resolve().parent in (_CODE, signpost))


if _helpers_is_ours():
    sys.meta_path.insert(0, _SameAsHelpers())
