"""Takes out of a program's modules what nothing uses, before they are compiled.

A definition goes only if making it could have no effect and could not fail. Whatever reaches a
global by a computed name makes the analysis give up, so it cannot miss one.
"""

from __future__ import annotations

import ast
import builtins
import typing
from collections.abc import Collection, Iterator, Mapping

_GENERIC = "list", "tuple", "dict", "set"
_ANY_MODULE = ""

Use = tuple[str, str]  # A module, and one of its globals.


def shake(trees: Mapping[str, ast.Module], provided: Mapping[str, Collection[str]]) -> None:
    """`provided` has the other modules that are sure to import, with their public names."""
    is_examined = any(
        word in ("__doc__", "__annotations__")
        for tree in trees.values()
        for node in ast.walk(tree)
        for word in (getattr(node, "id", ""), getattr(node, "attr", ""))
    )
    for name, tree in trees.items():
        tree.body = list(_as_run_by(name, tree))
        if not is_examined:
            _drop_remarks(tree)
    exported = {**provided, **{name: _public_names(tree) for name, tree in trees.items()}}
    for tree in trees.values():
        tree.body = [part for each in tree.body for part in _one_name_at_a_time(each, exported)]

    statements = [(name, each) for name, tree in trees.items() for each in tree.body]
    kept: set[ast.stmt] = set()
    used: set[Use] = set()
    while more := [
        (module, each)
        for module, each in statements
        if each not in kept and _is_needed(module, each, used, exported, trees)
    ]:
        for module, each in more:
            kept.add(each)
            used.update(_uses(module, each, _aliases_of(provided, trees[module])))
    for tree in trees.values():
        tree.body = [each for each in tree.body if each in kept]


def _as_run_by(module: str, tree: ast.Module) -> Iterator[ast.stmt]:
    """The top level, with `if __name__ == "__main__"` decided."""
    for each in tree.body:
        is_guard = isinstance(each, ast.If) and ast.unparse(each.test) == "__name__ == '__main__'"
        if isinstance(each, ast.If) and is_guard and "__name__" not in _bound_in(tree):
            yield from each.body if module == "__main__" else each.orelse
        else:
            yield each


def _bound_in(*nodes: ast.AST) -> list[str]:
    """In any scope, and once for each binding."""
    names = []
    for node in (inner for each in nodes for inner in ast.walk(each)):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.append(node.id)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.append(node.name)
        elif isinstance(node, ast.arg):
            names.append(node.arg)
        elif isinstance(node, ast.alias):
            names.append(node.asname or node.name)
    return names


# Docstrings and annotations


def _drop_remarks(tree: ast.Module) -> None:
    if ast.get_docstring(tree) is not None:
        del tree.body[0]
    imported = {
        (each.module, alias.name)
        for each in tree.body
        if isinstance(each, ast.ImportFrom)
        for alias in each.names
    }
    hints = {name for module, name in imported if module == "typing"}
    known = hints | vars(builtins).keys() - set(_bound_in(tree))

    def is_harmless(annotation: ast.expr | None) -> bool:
        if annotation is None or ("__future__", "annotations") in imported:
            return True
        return _is_plain_hint(annotation, known, {*hints, *_GENERIC})

    for node in ast.walk(tree):
        if isinstance(node, ast.arg) and is_harmless(node.annotation):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef) and is_harmless(node.returns):
            node.returns = None
    for index, each in enumerate(tree.body):
        if isinstance(each, ast.AnnAssign) and each.value and is_harmless(each.annotation):
            tree.body[index] = ast.copy_location(ast.Assign([each.target], each.value), each)


def _is_plain_hint(hint: ast.expr, known: set[str], generic: set[str]) -> bool:
    match hint:
        case ast.Name(name):
            return name in known
        case ast.Subscript(ast.Name(name), inner) if name in generic:
            parts = [hint.value, inner]
        case ast.Tuple(parts) | ast.List(parts):
            pass
        case ast.BinOp(ast.Name() | ast.Subscript() as left, ast.BitOr(), right):
            parts = [left, right]
        case _:
            return isinstance(hint, ast.Constant)
    return all(_is_plain_hint(part, known, generic) for part in parts)


# Imports


def _public_names(tree: ast.Module) -> list[str]:
    """What `import *` takes from a module. None at all, if that is known only when it runs."""
    for each in tree.body:
        if "__all__" in _bound_in(each):
            mentions = sum(getattr(node, "id", "") == "__all__" for node in ast.walk(tree))
            is_fixed = isinstance(each, ast.Assign) and _is_literal(each.value) and mentions == 1
            return list(ast.literal_eval(each.value)) if is_fixed else []  # type: ignore[attr-defined]
    certain, possible = [], [n.names for n in ast.walk(tree) if isinstance(n, ast.Global)]
    for each in tree.body:
        if isinstance(each, ast.FunctionDef | ast.ClassDef):
            certain.append(each.name)
        elif isinstance(each, ast.Assign):
            certain += _bound_in(*each.targets)
            possible += [[n.target.id] for n in ast.walk(each) if isinstance(n, ast.NamedExpr)]
        elif isinstance(each, ast.Import | ast.ImportFrom):
            certain += _bound_in(each)
        else:
            possible.append(_bound_in(each))
    doubtful = {name for names in possible for name in names if name[0] != "_"} - {*certain}
    return [] if doubtful or "*" in certain else [name for name in certain if name[0] != "_"]


def _one_name_at_a_time(
    statement: ast.stmt, exported: Mapping[str, Collection[str]]
) -> Iterator[ast.stmt]:
    parts = [statement]
    if isinstance(statement, ast.Import):
        parts = [ast.Import([alias]) for alias in statement.names]
    elif isinstance(statement, ast.ImportFrom) and statement.module and not statement.level:
        module, aliases = statement.module, statement.names
        if aliases[0].name == "*" and exported.get(module):
            aliases = [ast.alias(name) for name in exported[module]]
        parts = [ast.ImportFrom(module, [alias], 0) for alias in aliases]
        if module in exported:  # It must run, even if none of its names is used.
            parts.insert(0, ast.Import([ast.alias(module, "<imported>")]))
    for part in parts:
        yield ast.fix_missing_locations(ast.copy_location(part, statement))


def _aliases_of(modules: Collection[str], tree: ast.Module) -> set[str]:
    """The names that can only stand for one of these modules."""
    imports = [each.names[0] for each in tree.body if isinstance(each, ast.Import)]
    names, bound = {a.asname or a.name for a in imports if a.name in modules}, _bound_in(tree)
    return {name for name in names if bound.count(name) == 1}


# What is used


def _is_needed(
    module: str,
    statement: ast.stmt,
    used: set[Use],
    exported: Mapping[str, Collection[str]],
    trees: Mapping[str, ast.Module],
) -> bool:
    match statement:
        case ast.Import([alias]) if alias.name in exported and alias.name not in trees:
            name = alias.asname or alias.name
        case ast.ImportFrom(str(source), [alias], 0) if _has(source, alias.name, exported, trees):
            name = alias.asname or alias.name
        case ast.FunctionDef(name) | ast.ClassDef(name) if _is_inert(statement):
            pass
        case ast.Assign([ast.Name(name)]) if _is_inert(statement):
            pass
        case _:
            return True
    return (module, name) in used or (module != "__main__" and (_ANY_MODULE, name) in used)


def _has(
    module: str, name: str, exported: Mapping[str, Collection[str]], trees: Collection[str]
) -> bool:
    is_a_hint = module == "typing" and module not in trees and name in typing.__all__
    return is_a_hint or name in exported.get(module, ())


def _is_inert(statement: ast.stmt) -> bool:
    match statement:
        case ast.FunctionDef(args=given, decorator_list=[], returns=None):
            is_annotated = any(getattr(each, "annotation", None) for each in ast.walk(given))
            defaults = filter(None, [*given.defaults, *given.kw_defaults])
            return not is_annotated and all(map(_is_literal, defaults))
        case ast.ClassDef(bases=[], keywords=[], decorator_list=[]):
            return all(map(_is_inert, statement.body))
        case ast.Assign([ast.Name()], value) | ast.Expr(value):
            return _is_literal(value)
    return isinstance(statement, ast.Pass)


def _is_literal(expression: ast.expr) -> bool:
    try:
        ast.literal_eval(expression)
    except (ValueError, TypeError):
        return False
    return True


def _uses(module: str, statement: ast.stmt, provided: set[str]) -> Iterator[Use]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Name):
            yield module, node.id
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") not in provided:
            yield _ANY_MODULE, node.attr
        elif isinstance(node, ast.ImportFrom):
            yield from ((node.module or "", alias.name) for alias in node.names)
