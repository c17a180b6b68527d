"""Runs the top level of a program's modules, which is ordinary Python and happens while building.

A runtime's modules depend on each other in every direction, which Python's own importer cannot
bear. Here a relative import binds nothing until its name is first used, and a module then runs
only as far as that name's definition. Function bodies are not run at all: they are lowered.
"""

from __future__ import annotations
import __future__

import ast
import builtins
import itertools
import sys
from collections import deque
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from ipupyc.diagnostics import CompileError, Span

_LAZY_ANNOTATIONS = __future__.annotations.compiler_flag
_program_numbers = itertools.count()


class _Imports(dict[str, Any]):
    """A module's builtins, where Python looks last, extended with what is not yet bound."""

    def __init__(self, source: Source) -> None:
        super().__init__(vars(builtins))
        self.source = source
        self.waiting: dict[str, Callable[[], Any]] = {}

    def __missing__(self, name: str) -> Any:
        if name not in self.waiting:
            self.source.run(until=name)
            return vars(self.source.module)[name]
        self[name] = self.waiting[name]()
        return self[name]


class Source:
    """One module: its text, its namespace, and the statements that have yet to run."""

    def __init__(self, name: str, path: Path, package: str) -> None:
        self.name = name
        self.path = path
        self.lines = path.read_text(encoding="utf-8").split("\n")
        self.imports = _Imports(self)
        self.module = ModuleType(f"{package}.{name}")
        vars(self.module).update(__builtins__=self.imports, __file__=str(path))
        self.statements: deque[ast.stmt] = deque()
        self.is_running = False

    def span(self, node: ast.AST) -> Span:
        line, column = getattr(node, "lineno", 1), getattr(node, "col_offset", 0)
        text = self.lines[line - 1]
        end = getattr(node, "end_col_offset", 0) if getattr(node, "end_lineno", 0) == line else 0
        return Span(str(self.path), line, column, (end or len(text)) - column, text)

    def run(self, until: str | None = None) -> None:
        """Run statements until one defines the given name, or else to the end."""
        namespace = vars(self.module)
        while self.statements and until not in namespace and not self.is_running:
            statement = self.statements.popleft()
            tree = ast.Module([statement], [])
            self.is_running = True
            try:
                exec(compile(tree, self.path, "exec", _LAZY_ANNOTATIONS), namespace)
            except CompileError:
                raise
            except Exception as error:
                message = f"{type(error).__name__}: {error}"
                raise CompileError(message, self.span(statement)) from error
            finally:
                self.is_running = False

    def lookup(self, name: str) -> Any:
        """What a global name means here. Raises KeyError if it means nothing."""
        namespace = vars(self.module)
        return namespace[name] if name in namespace else self.imports[name]


class Loader:
    """The modules of one program, found below a root folder. A stand-in takes another's place."""

    def __init__(self, root: Path, stand_ins: Mapping[str, str] | None = None) -> None:
        self.root = root
        self._stand_ins = stand_ins or {}
        self.package = f"_subset{next(_program_numbers)}"
        self.sources: dict[str, Source] = {}
        self._definitions: dict[tuple[str, int], tuple[Source, ast.FunctionDef]] = {}

    def load(self, names: list[str]) -> None:
        """Run the named modules and all that they import."""
        for name in names:
            self._open(name)
        while unfinished := [source for source in self.sources.values() if source.statements]:
            for source in unfinished:
                source.run()

    def definition(self, function: FunctionType) -> tuple[Source, ast.FunctionDef] | None:
        """Where a function of this program was written; None for any other function."""
        code: CodeType = function.__code__
        return self._definitions.get((code.co_filename, code.co_firstlineno))

    def _find(self, name: str) -> Path | None:
        stem = self.root.joinpath(*name.split("."))
        return next(
            (p for p in (stem.with_suffix(".py"), stem / "__init__.py") if p.exists()), None
        )

    def _open(self, name: str, wanted_at: Span | None = None) -> Source:
        name = self._stand_ins.get(name, name)
        if name in self.sources:
            return self.sources[name]
        path = self._find(name)
        if path is None:
            raise CompileError(f"there is no module '{name}' below {self.root}", wanted_at)
        source = self.sources[name] = Source(name, path, self.package)
        sys.modules[source.module.__name__] = source.module
        try:
            tree = ast.parse("\n".join(source.lines), path)
        except SyntaxError as error:
            at = Span(str(path), error.lineno or 1, (error.offset or 1) - 1, 1, error.text or "")
            raise CompileError(error.msg, at) from None
        self._index(source, tree.body)
        for statement in tree.body:
            if isinstance(statement, ast.ImportFrom) and statement.level:
                self._defer(source, statement)
            else:
                source.statements.append(statement)
        return source

    def _index(self, source: Source, statements: list[ast.stmt]) -> None:
        for node in statements:
            if isinstance(node, ast.FunctionDef):
                first_line = min([node.lineno, *(d.lineno for d in node.decorator_list)])
                self._definitions[str(source.path), first_line] = source, node
            self._index(source, getattr(node, "body", []) + getattr(node, "orelse", []))

    def _defer(self, source: Source, statement: ast.ImportFrom) -> None:
        package = list(source.path.relative_to(self.root).parts[: -statement.level])
        origin = package + (statement.module.split(".") if statement.module else [])
        for alias in statement.names:
            name, at = alias.asname or alias.name, source.span(alias)
            source.imports.pop(name, None)
            if self._find(submodule := ".".join([*origin, alias.name])):
                source.imports.waiting[name] = partial(self._whole, self._open(submodule))
            else:
                provider = self._open(".".join(origin), at)
                source.imports.waiting[name] = partial(self._member, provider, alias.name, at)

    @staticmethod
    def _whole(source: Source) -> ModuleType:
        source.run()
        return source.module

    @staticmethod
    def _member(source: Source, name: str, wanted_at: Span) -> Any:
        if name in source.imports.waiting:
            return source.imports[name]
        source.run(until=name)
        if name in vars(source.module):
            return vars(source.module)[name]
        if source.is_running:
            raise CompileError(f"'{name}' is needed before {source.name} has defined it", wanted_at)
        raise CompileError(f"{source.name} defines no '{name}'", wanted_at)
