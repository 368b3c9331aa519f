"""A function's source as a notebook shows it: without type annotations."""

import ast
import re


def plain_source(text: str, name: str) -> str:
    """The function called `name`, out of the source of a module or a cell."""
    [function] = [
        node for node in ast.parse(text).body if isinstance(node, ast.FunctionDef) and node.name == name
    ]
    for argument in ast.walk(function.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    lines = "\n".join(text.splitlines()[function.lineno - 1 : function.end_lineno])
    body = re.split(r":\n", lines, maxsplit=1)[1]
    return f"def {name}({ast.unparse(function.args)}):\n{body}"
