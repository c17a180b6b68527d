"""Checks a module's `from __future__` imports."""

from __future__ import annotations

from ipupyc.compiler.source import Source
from ipupyc.compiler.syntax import ast

_ALWAYS_ON = (
    "absolute_import",
    "division",
    "generator_stop",
    "generators",
    "nested_scopes",
    "print_function",
    "unicode_literals",
    "with_statement",
)


def docstring_of(body: list[ast.stmt]) -> str | None:
    if body and isinstance(body[0], ast.Expr):
        value = body[0].value
        if isinstance(value, ast.Constant) and isinstance(value.value, str):
            return value.value
    return None


def leading_future_imports(module: ast.Module) -> list[ast.ImportFrom]:
    found = []
    for statement in module.body[docstring_of(module.body) is not None :]:
        if not isinstance(statement, ast.ImportFrom) or statement.module != "__future__":
            break
        found.append(statement)
    return found


def postpones_annotations(imports: list[ast.ImportFrom], source: Source) -> bool:
    """Whether the imports ask for `annotations`. An unknown feature is an error."""
    postpones = False
    for statement in imports:
        for alias in statement.names:
            if alias.name == "annotations":
                postpones = True
            elif alias.name == "braces":
                raise source.error("not a chance", statement)
            elif alias.name == "barry_as_FLUFL":
                raise source.error("future feature barry_as_FLUFL is not supported", statement)
            elif alias.name not in _ALWAYS_ON:
                raise source.error(f"future feature {alias.name} is not defined", statement)
    return postpones
