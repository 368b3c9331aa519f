"""Source code as a notebook shows it: without type annotations."""

import ast
import re


def plain_source(text: str, name: str) -> str:
    """The function or class called `name`, out of the source of a module or a cell."""
    node = _definitions(text)[name]
    lines = "\n".join(text.splitlines()[node.lineno - 1 : node.end_lineno])
    if isinstance(node, ast.ClassDef):
        return lines
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    body = re.split(r":\n", lines, maxsplit=1)[1]
    return f"def {name}({ast.unparse(node.args)}):\n{body}"


def runnable_source(text: str, name: str) -> str:
    """The same, after the module's imports and other functions that it uses."""
    definitions = _definitions(text)
    needed, used = [name], set()
    for each in needed:  # the list grows on the way
        used |= {
            node.id for node in ast.walk(ast.parse(plain_source(text, each))) if isinstance(node, ast.Name)
        }
        needed += [other for other in definitions if other in used and other not in needed]
    imports = []
    for node in ast.parse(text).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            node.names = [alias for alias in node.names if (alias.asname or alias.name) in used]
            imports += [ast.unparse(node)] if node.names else []
    functions = [plain_source(text, each) for each in definitions if each in needed]
    return "\n\n\n".join(["\n".join(imports), *functions]).strip()


def _definitions(text: str) -> dict[str, ast.FunctionDef | ast.ClassDef]:
    return {
        node.name: node for node in ast.parse(text).body if isinstance(node, ast.FunctionDef | ast.ClassDef)
    }
