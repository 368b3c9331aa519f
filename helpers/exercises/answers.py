"""The process that marks one notebook: define the learner's functions, and check each exercise.

The lesson's experiments are skipped. A cell that defines an exercise runs whole. Of any other cell, only the
imports, the definitions and the assignments that call nothing are run.
"""

import ast
import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager

from .checking import find, try_out


def define(code: list[str], names: list[str]) -> dict[str, Any]:
    scope: dict[str, Any] = {"__name__": "__main__"}
    for cell in code:
        try:
            statements = ast.parse(TransformerManager().transform_cell(cell)).body
        except (SyntaxError, ValueError):
            continue
        is_an_answer = any(getattr(statement, "name", None) in names for statement in statements)
        for statement in statements:
            is_a_check = ast.unparse(statement).startswith("exercises.check(")
            if _is_a_definition(statement) or (is_an_answer and not is_a_check):
                with suppress(Exception):  # it may need a variable from a cell that was skipped
                    exec(compile(ast.Module([statement], []), "<cell>", "exec"), scope)
    return scope


def _is_a_definition(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign):
        return not any(isinstance(node, ast.Call) for node in ast.walk(statement))
    return isinstance(statement, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef)


def main(task_file: str, results_file: str) -> None:
    task = json.loads(Path(task_file).read_bytes())
    scope = define(task["code"], task["names"])
    with open(results_file, "a", encoding="utf-8") as results:
        for name in task["left"]:
            print(f"{name}:started", file=results, flush=True)
            state = try_out(scope[name], find(name)).state if name in scope else "missing"
            print(f"{name}:{state}", file=results, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
