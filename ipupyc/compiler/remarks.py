"""Compiles a module without its docstrings and annotations, which would take a tile's memory."""

from __future__ import annotations

from ipupyc.compiler.driver import compile_tree
from ipupyc.compiler.source import Source
from ipupyc.compiler.syntax import ast


def compile_without_remarks(text: str, path: str) -> bytes:
    source = Source(text, path)
    tree = source.parse()
    _strip(tree)
    return compile_tree(tree, source)


def _strip(node: ast.AST) -> None:
    if isinstance(node, ast.arg):
        node.annotation = None
    elif isinstance(node, ast.FunctionDef):
        node.returns, node.body[0] = None, _without_docstring(node.body[0])
    elif isinstance(node, (ast.Module, ast.ClassDef)):
        node.body = [_without_annotation(_without_docstring(each)) for each in node.body]
    for child in ast.iter_child_nodes(node):
        _strip(child)


def _without_docstring(statement: ast.stmt) -> ast.stmt:
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant):
        return ast.copy_location(ast.Pass(), statement)
    return statement


def _without_annotation(statement: ast.stmt) -> ast.stmt:
    if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
        return ast.copy_location(ast.Pass(), statement)
    if not isinstance(statement, ast.AnnAssign):
        return statement
    plain = ast.Assign([statement.target], statement.value) if statement.value else ast.Pass()
    return ast.copy_location(plain, statement)
