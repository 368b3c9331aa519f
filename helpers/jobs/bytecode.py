"""Read a function as Python holds it in memory: its instructions, and the names that it looks up.

The source file is no guide, because it may have been edited since, and a notebook's cell has none.
"""

import dis
import importlib.util
import inspect
import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import CodeType

from .files import Unsure

HELPERS = __name__.split(".")[0]  # It is "spectrolab" where the user has a `helpers` of their own.
OURS = (HELPERS, "spectrolab", "data_download")
# These are ours, but they decide no result.
PLUMBING = (f"{HELPERS}.jobs", f"{HELPERS}.backend", f"{HELPERS}.quicker_keras", "data_download")
HIDDEN_LOOK_UPS = {"globals", "eval", "exec", "__import__"}
HIDDEN_ATTRIBUTES = {"environ", "getenv", "import_module"}


@cache
def is_library(module: str | None) -> bool:
    """Whether a module is installed code that its version describes, and not the user's or a helper."""
    package = (module or "").split(".")[0] or "__main__"
    if package in ("__main__", *OURS):
        return (module or "").startswith(PLUMBING)
    if package in sys.stdlib_module_names:
        return True
    found = sys.modules[package].__spec__ if package in sys.modules else importlib.util.find_spec(package)
    places = [found.origin or "", *(found.submodule_search_locations or [])] if found else []
    return any({"site-packages", "dist-packages"} & set(Path(place).parts) for place in places)


def instructions(code: CodeType) -> tuple:
    """All that decides what the code does. Line numbers and the docstring are left out."""
    names = (code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars)
    starred = code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS)
    arguments = (code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, starred)
    loaded = {step.arg for step in _steps(code) if step.opcode in dis.hasconst}
    constants = [value if number in loaded else None for number, value in enumerate(code.co_consts)]
    return code.co_code, code.co_exceptiontable, repr(names).encode(), arguments, constants


def names_used(code: CodeType) -> list[list[str]]:
    """Each global name with the attributes that follow it, such as ["keras", "layers", "Dense"]."""
    names: list[list[str]] = []
    for each in _with_inner_functions(code):
        current: list[str] = []
        for step in _steps(each):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                current = [step.argval]
                names.append(current)
            elif step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
                current.append(step.argval)
            elif step.opname in ("STORE_GLOBAL", "DELETE_GLOBAL"):
                raise Unsure(f"it changes the global variable {step.argval}")
            else:
                current = []
    for name in names:
        if name[0] in HIDDEN_LOOK_UPS or HIDDEN_ATTRIBUTES & set(name):
            raise Unsure(f"it uses {'.'.join(name)}")
    in_queries = [name for text in texts(code) for name in re.findall(r"@(\w+)", text)]  # pandas reads these
    return names + [[name] for name in in_queries]


def imports(code: CodeType) -> list[str]:
    """The libraries that the code imports for itself."""
    steps = [step for each in _with_inner_functions(code) for step in _steps(each)]
    modules = [
        "." * level.argval + step.argval  # the number of leading dots is loaded two steps before
        for level, step in zip(steps, steps[2:], strict=False)
        if step.opname == "IMPORT_NAME"
    ]
    for module in modules:
        if not is_library(module):
            raise Unsure(f"it imports {module} inside a function")
    return [module.split(".")[0] for module in modules]


def texts(code: CodeType) -> list[str]:
    """The strings that are written in the code."""
    constants = (constant for each in _with_inner_functions(code) for constant in each.co_consts)
    return [constant for constant in constants if isinstance(constant, str)]


@cache
def _steps(code: CodeType) -> list[dis.Instruction]:
    return [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]


def _with_inner_functions(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner_functions(constant)
