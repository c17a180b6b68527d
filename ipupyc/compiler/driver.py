"""Takes a module or a block through every stage of the compiler."""

from __future__ import annotations

import ast
import sys

from ipupyc.bytecode.encoder import encode
from ipupyc.bytecode.format import Unit
from ipupyc.compiler.definitions import CodeGenerator
from ipupyc.compiler.emitter import Compilation
from ipupyc.compiler.scopes import analyse_scopes
from ipupyc.compiler.source import Source, split_lines

MAX_NESTING = 2000
_ORDINARY_NESTING = 50
_FRAMES_PER_LEVEL = 8
_PREDEFINED_NAMES = ["__tileid", "__numtiles", "__tiledata"]


def compile_module(source: str, path: str) -> bytes:
    """Compile a module to a unit. A mistake in it raises CompileError."""
    return _compile(Source(source.removeprefix("\ufeff"), path), [])


def compile_block(
    source: str, path: str, first_line: int, bound_names: list[str], original_lines: list[str]
) -> bytes:
    """Compile the dedented text of a block, which begins at first_line of path.

    original_lines are the block's lines as the author wrote them, and errors quote those.
    """
    lines = [split_lines(line)[0] for line in original_lines]
    return _compile(Source(source, path, first_line, lines), bound_names)


def _compile(source: Source, bound_names: list[str]) -> bytes:
    tree = source.parse()
    depth, deepest = _deepest_node(tree)
    if depth > MAX_NESTING:
        raise source.error(f"this is nested or chained more than {MAX_NESTING} deep", deepest)

    # The stages recurse over the tree, in calls that take no native stack.
    extra_frames = depth * _FRAMES_PER_LEVEL if depth > _ORDINARY_NESTING else 0
    if extra_frames:
        sys.setrecursionlimit(sys.getrecursionlimit() + extra_frames)
    try:
        scopes = analyse_scopes(tree, source, _PREDEFINED_NAMES + bound_names)
        compilation = Compilation(source, scopes)
        top_level = CodeGenerator(compilation, scopes[tree]).module(tree)
    except RecursionError:
        raise source.error("this is nested too deeply to compile", deepest) from None
    finally:
        if extra_frames:
            sys.setrecursionlimit(sys.getrecursionlimit() - extra_frames)
    return encode(Unit(source.path, bound_names, [top_level, *compilation.children]))


def _deepest_node(tree: ast.Module) -> tuple[int, ast.AST]:
    """How deep statements, expressions and patterns nest, and the innermost of them."""
    found: tuple[int, ast.AST] = (0, tree)
    pending = [found]
    while pending:
        depth, node = pending.pop()
        if isinstance(node, (ast.expr, ast.stmt, ast.pattern)):
            depth += 1
            if depth > found[0]:
                found = (depth, node)
        for child in ast.iter_child_nodes(node):
            pending.append((depth, child))
    return found
