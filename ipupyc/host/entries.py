"""Compiles what is typed at a prompt, or in a notebook's cell."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Literal

from ipupyc.compiler.driver import compile_tree
from ipupyc.compiler.source import Source
from ipupyc.cpython import parse

# Which expression statements show their values: all outside functions and classes, as at
# CPython's prompt; only one that ends the entry, as in a notebook; or none.
Echo = Literal["all", "last", "none"]


def compile_entry(text: str, path: str, echo: Echo, first_line: int = 1) -> bytes:
    source = Source(text, path, first_line)
    tree = source.parse()
    if echo == "all":
        echoed = list(_expression_statements(tree))
    elif echo == "last" and not text.rstrip().endswith(";"):
        echoed = [each for each in tree.body[-1:] if isinstance(each, ast.Expr)]
    else:
        echoed = []
    for statement in echoed:
        if not _is_keyword(statement.value):
            statement.value = _displayed(statement.value)
    return compile_tree(tree, source)


def _expression_statements(tree: ast.Module) -> Iterator[ast.Expr]:
    waiting: list[ast.AST] = [tree]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Expr):
            yield node
        elif not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.expr):
            waiting += ast.iter_child_nodes(node)


def _is_keyword(value: ast.expr) -> bool:
    """IPUpy's two statements parse as names."""
    return isinstance(value, ast.Name) and value.id in ("longyield", "ipusyscall")


def _displayed(value: ast.expr) -> ast.expr:
    call = parse("__import__('_host').display()", mode="eval").body
    assert isinstance(call, ast.Call)
    for node in ast.walk(call):
        ast.copy_location(node, value)
    call.args.append(value)
    return call
