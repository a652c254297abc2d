"""A Python file's code and references, without its comments, docstrings and formatting."""

import ast
from typing import Any, NamedTuple

DATA_SUFFIXES = (".toml", ".yaml", ".json", ".txt", ".tsv", ".csv")


class NormalisedSource(NamedTuple):
    code: str
    imports: list[str]  # `a.b` for `import a.b`, and `a:b` for `from a import b`
    data_file_names: list[str]  # string literals that end with one of DATA_SUFFIXES


def _is_documentation(node: Any) -> bool:
    """Whether `node` is a docstring, or the `pass` that may stand in for one."""
    if type(node) is ast.Expr:
        return type(node.value) is ast.Constant
    return type(node) is ast.Pass


def normalise_source(source: bytes) -> NormalisedSource:
    """Flatten the syntax tree of `source`. A pydantic `Field`'s `description` is left out too."""
    tokens: list[Any] = []
    imports: list[str] = []
    data_file_names: list[str] = []
    stack: list[Any] = [ast.parse(source)]
    while stack:
        node = stack.pop()
        if type(node) is list:
            items = [item for item in node if not _is_documentation(item)]
            tokens.append(len(items))
            stack += items
            continue
        if not isinstance(node, ast.AST):
            tokens.append(repr(node))
            continue
        match node:
            case ast.Import():
                imports += [alias.name for alias in node.names]
            case ast.ImportFrom():
                imports += [f"{node.module}:{alias.name}" for alias in node.names]
            case ast.Constant(value=str(text)) if text.endswith(DATA_SUFFIXES):
                data_file_names.append(text)
            case ast.Call(func=ast.Name(id="Field")):
                node.keywords = [item for item in node.keywords if item.arg != "description"]
        tokens.append(type(node).__name__)
        stack += [getattr(node, field) for field in node._fields]
    return NormalisedSource(repr(tokens), imports, data_file_names)
