"""Finds the source of one of the host's functions, and compiles just that function for tiles.

The result is a module that makes a specimen of the function, inside empty copies of the classes and
functions that enclosed it, so names mean and print what they did. Each of the specimen's cells
holds its index in the host's closure. A tile takes its code, and supplies everything else.
"""

from __future__ import annotations
import __future__

import ast
import copy
import dis
import hashlib
import linecache
import os
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from types import CodeType, FunctionType
from typing import NamedTuple

from ipupyc.compiler.driver import compile_tree
from ipupyc.compiler.source import Source
from ipupyc.cpython import parse, parsing_quietly
from ipupyc.diagnostics import CompileError, Span
from ipupyc.toolchain import Module
from ipupyc.toolchain.files import printable_path

_SPECIMEN = ".specimen"  # No variable can have this name.
_GLOBAL_USES = ("LOAD_GLOBAL", "LOAD_NAME", "STORE_GLOBAL", "DELETE_GLOBAL")

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


class Compiled(NamedTuple):
    module: Module
    globals_used: dict[str, dis.Positions | None]  # With the first use of each.
    globals_passed: set[str]  # Those that are used other than before a dot.
    names_used: tuple[str, ...]  # Attributes too.

    def span_of(self, name: str) -> Span | None:
        at = self.globals_used.get(name)
        if at is None or at.lineno is None:
            return None
        line = self.module.source.split("\n")[at.lineno - 1]
        column = len(line.encode()[: at.col_offset or 0].decode(errors="ignore"))
        return Span(self.module.path, at.lineno, column, len(name), line)


def remember_source(function: object) -> None:
    """Read a function's file now, in case it is edited before the first call."""
    if isinstance(function, FunctionType):
        linecache.getlines(function.__code__.co_filename, function.__globals__)


def compile_function(function: FunctionType) -> Compiled:
    remember_source(function)
    code = function.__code__
    return _compile(code, code.co_filename, code.co_qualname)


@lru_cache(maxsize=4096)
def _compile(code: CodeType, path: str, name: str) -> Compiled:
    """Codes that differ only in their path or qualified name are equal, so those are given too."""
    text = "".join(linecache.getlines(path))
    if text and not _is_source_of(text, code):
        linecache.checkcache(path)
        if not _is_source_of(text := "".join(linecache.getlines(path)), code):
            raise CompileError(
                f"{path}:{code.co_firstlineno}: error: the source of '{name}' has changed since "
                "the function was defined",
                hint="restart the program, or reload the module",
            )
    definition = _find_definition(text, code)
    if definition is None:
        raise CompileError(
            f"{path}:{code.co_firstlineno}: error: the source of '{name}' cannot be found, and "
            "tiles need it",
            hint="define the function in a file, or in a cell of IPython or a notebook, "
            "outside magics such as %%time",
        )
    path = printable_path(path)
    unit = compile_tree(_specimen_module(definition, code), Source(text, path))
    module_name = "_offloaded_" + hashlib.blake2b(unit, digest_size=12).hexdigest()
    globals_used: dict[str, dis.Positions | None] = {}
    passed: set[str] = set()
    for each in _codes_in(code):
        for step, following in pairwise(dis.get_instructions(each)):
            if step.opname in _GLOBAL_USES and step.argval.isidentifier():
                globals_used.setdefault(step.argval, step.positions)
                if not following.opname.endswith(("_ATTR", "_METHOD")):
                    passed.add(step.argval)
    names = tuple(dict.fromkeys(name for each in _codes_in(code) for name in each.co_names))
    return Compiled(Module(module_name, unit, False, path, text), globals_used, passed, names)


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes_in(constant)


def _is_source_of(text: str, code: CodeType) -> bool:
    """Only a file can change. The code of one whose asserts pytest rewrote cannot be compared."""
    is_rewritten = any("@pytest_ar" in each.co_names for each in _codes_in(code))
    if is_rewritten or not os.path.isfile(code.co_filename):
        return True
    return _outline(code) in _outlines_in(text)


@lru_cache(maxsize=8)
def _outlines_in(text: str) -> frozenset[object]:
    try:
        with parsing_quietly():
            top = compile(text, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except (SyntaxError, ValueError):
        return frozenset()
    return frozenset(map(_outline, _codes_in(top)))


def _outline(code: CodeType) -> object:
    """What a code does, less the choices that depend on how much was compiled with it."""
    steps = tuple(
        _outline(each.argval) if isinstance(each.argval, CodeType) else _outline_of_step(each)
        for each in dis.get_instructions(code)
        if each.opname not in ("PUSH_NULL", "EXTENDED_ARG")
    )
    return code.co_name, code.co_firstlineno, code.co_varnames, steps


def _outline_of_step(step: dis.Instruction) -> object:
    operand = None if step.opcode in dis.hasjrel else step.argval
    if step.opcode in dis.hasconst:  # A NaN is not equal to itself, and sets have no order.
        operand = operand if isinstance(operand, frozenset | int) else repr(operand)
    return step.opname.replace("METHOD", "ATTR"), operand


@lru_cache(maxsize=8)
def _definitions_in(text: str) -> dict[tuple[str, int], list[_Definition]]:
    """By name and first line, with outer ones before those in them."""
    found: dict[tuple[str, int], list[_Definition]] = {}
    try:
        with parsing_quietly():
            tree = parse(text)
    except (SyntaxError, ValueError):
        return found
    for node in ast.walk(tree):
        if isinstance(node, ast.Lambda):
            found.setdefault(("<lambda>", node.lineno), []).append(node)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            found[node.name, min(each.lineno for each in [node, *node.decorator_list])] = [node]
    return found


def _find_definition(text: str, code: CodeType) -> _Definition | None:
    candidates = _definitions_in(text).get((code.co_name, code.co_firstlineno), [])
    if len(candidates) <= 1:
        return next(iter(candidates), None)
    spans = [
        ((line, column), (end_line, end_column))
        for line, end_line, column, end_column in code.co_positions()
        if line and end_line and column is not None and end_column
    ]

    def instructions_within(node: _Definition) -> int:
        assert isinstance(node, ast.Lambda)
        body = node.body
        first, last = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
        return sum(first <= start and end <= last for start, end in spans)

    best = max(reversed(candidates), key=instructions_within)
    return best if instructions_within(best) else None


def _specimen_module(definition: _Definition, code: CodeType) -> ast.Module:
    definition = _without_evaluated_parts(definition)
    body: list[ast.stmt]
    if isinstance(definition, ast.Lambda):
        body = [_assign(_SPECIMEN, definition)]
    else:
        body = [definition, _assign(_SPECIMEN, _load(definition.name))]
    cells = [_assign(name, ast.Constant(index)) for index, name in enumerate(code.co_freevars)]
    for scope in reversed(code.co_qualname.replace(".<locals>", "()").split(".")[:-1]):
        if scope.endswith(("()", ">")):
            body, cells = _in_function(scope.removesuffix("()"), body + cells), []
        else:
            body = _in_class(scope, body)
    if set(code.co_freevars) - {"__class__"} and cells:  # A `global` statement hid its function.
        body = _in_function(".enclosing", body + cells)
    if code.co_flags & __future__.annotations.compiler_flag:
        body.insert(0, ast.ImportFrom("__future__", [ast.alias("annotations")], 0))
    return ast.fix_missing_locations(ast.Module(body, []))


def _without_evaluated_parts(definition: _Definition) -> _Definition:
    """The host has already evaluated the decorators, defaults and annotations."""
    definition = copy.copy(definition)
    parameters = definition.args = copy.deepcopy(definition.args)
    parameters.defaults, parameters.kw_defaults = [], [None] * len(parameters.kwonlyargs)
    for node in ast.walk(parameters):
        if isinstance(node, ast.arg):
            node.annotation = None
    if not isinstance(definition, ast.Lambda):
        definition.decorator_list, definition.returns = [], None
    return definition


def _in_function(name: str, body: list[ast.stmt]) -> list[ast.stmt]:
    function = parse("def f(): pass").body[0]
    assert isinstance(function, ast.FunctionDef)
    function.name, function.body = name, [*body, ast.Return(_load(_SPECIMEN))]
    return [function, _assign(_SPECIMEN, ast.Call(_load(name), [], []))]


def _in_class(name: str, body: list[ast.stmt]) -> list[ast.stmt]:
    cls = parse("class C: pass").body[0]
    assert isinstance(cls, ast.ClassDef)
    cls.name, cls.body = name, body
    return [cls, _assign(_SPECIMEN, ast.Attribute(_load(name), _SPECIMEN, ast.Load()))]


def _assign(name: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Name(name, ast.Store())], value)


def _load(name: str) -> ast.expr:
    return ast.Name(name, ast.Load())
