"""Takes a module or a block through every stage of the compiler."""

from __future__ import annotations

from ipupyc.bytecode.encoder import encode
from ipupyc.bytecode.format import Unit
from ipupyc.compiler.definitions import CodeGenerator
from ipupyc.compiler.emitter import Compilation
from ipupyc.compiler.scopes import HIDDEN_PARAMETER, MODULE, Scope, analyse_scopes
from ipupyc.compiler.source import Source, split_lines
from ipupyc.compiler.syntax import add_to_recursion_limit, ast, parse

MAX_NESTING = 2000
_ORDINARY_NESTING = 50
_FRAMES_PER_LEVEL = 8
_PREDEFINED_NAMES = ["__tileid", "__numtiles", "__tiledata"]


def compile_module(source: str, path: str) -> bytes:
    """Compile a module to a unit. A mistake in it raises CompileError."""
    text = Source(source.removeprefix("\ufeff"), path)
    return _compile(text, text.parse(), [])


def compile_tree(tree: ast.Module, source: Source) -> bytes:
    """Compile a module's tree that was parsed from source, and may since have been rearranged."""
    return _compile(source, tree, [])


def compile_block(
    source: str, path: str, first_line: int, bound_names: list[str], original_lines: list[str]
) -> bytes:
    """Compile the dedented text of a block, which begins at first_line of path.

    original_lines are the block's lines as the author wrote them, and errors quote those.
    """
    lines = [split_lines(line)[0] for line in original_lines]
    text = Source(source, path, first_line, lines)
    return _compile(text, text.parse(), bound_names)


def compile_fragment(source: str, path: str, mode: str, postpones_annotations: bool) -> bytes:
    """Compile for the builtin `compile`. The top level takes its namespace, as a class body does.

    A mistake that the parser finds raises SyntaxError, and any other CompileError.
    """
    tree = parse(source, path, mode)
    assert isinstance(tree, (ast.Module, ast.Interactive, ast.Expression))
    if isinstance(tree, ast.Expression):
        body: list[ast.stmt] = [ast.copy_location(ast.Expr(tree.body), tree.body)]
    else:
        body = tree.body
    return _compile(Source(source, path), ast.Module(body, []), [], mode, postpones_annotations)


def _compile(
    source: Source,
    tree: ast.Module,
    bound_names: list[str],
    mode: str | None = None,
    postpones_annotations: bool = False,
) -> bytes:
    depth, deepest = _deepest_node(tree)
    if depth > MAX_NESTING:
        raise source.error(f"this is nested or chained more than {MAX_NESTING} deep", deepest)

    # The stages recurse over the tree, in calls that take no native stack.
    extra_frames = depth * _FRAMES_PER_LEVEL if depth > _ORDINARY_NESTING else 0
    if extra_frames:
        add_to_recursion_limit(extra_frames)
    try:
        top = Scope(MODULE, "<module>", None)
        top.unmangled.update(_PREDEFINED_NAMES + bound_names)
        top.postpones_annotations = postpones_annotations
        if mode:
            top.parameters.append(HIDDEN_PARAMETER)
        compilation = Compilation(source, analyse_scopes(tree, source, top), mode)
        top_level = CodeGenerator(compilation, top).module(tree)
    except RecursionError:
        raise source.error("this is nested too deeply to compile", deepest) from None
    finally:
        if extra_frames:
            add_to_recursion_limit(-extra_frames)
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
