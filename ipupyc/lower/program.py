"""Lowers a whole program: its exported functions, and everything that they can reach.

A callee is lowered before its caller goes on, which is how the caller learns whether it can raise.
A function that is reached again while it is being lowered is taken to raise.
"""

from __future__ import annotations

import inspect
import sys
from collections import deque
from collections.abc import Callable, Container
from functools import partial
from pathlib import Path
from types import FunctionType
from typing import Any

from ipupyc.diagnostics import CompileError, Note

from .data import Data
from .functions import FunctionWriter
from .ir import GLOBAL_AMBIENT, Module, quoted
from .loader import Loader
from .machine import HOST, Machine
from .signatures import Definition, Signature
from .subset import traits_of
from .types import Function, SubsetError, Type, Types

_REPORTED_ERRORS = 20
_RECURSION_LIMIT = 20_000  # Each link in a chain of calls takes a dozen frames to lower.


def lower_program(root: Path, modules: list[str], machine: Machine = HOST) -> str:
    """LLVM IR for the exported functions of the modules, which are dotted names below root."""
    loader = Loader(root)
    loader.load(modules)
    return Program(loader, machine).lower()


class Program:
    def __init__(self, loader: Loader, machine: Machine) -> None:
        self.loader = loader
        self.machine = machine
        self._globals = [
            value
            for source in loader.sources.values()
            for value in vars(source.module).values()
            if isinstance(value, FunctionType | type)
        ]
        self.hooks = {vars(v)["hook_name"]: v for v in self._globals if "hook_name" in vars(v)}
        text_class = self.hooks.get("str")
        self.types = Types(machine.word_bytes, text_class if isinstance(text_class, type) else None)
        self.module = Module(loader.root)
        if machine.has_global_ambient:
            self.module.definitions.append(f"{GLOBAL_AMBIENT} = internal global ptr null")
        self.assembly = ""  # For another machine than this: what its assembler must add.
        self.data = Data(self)
        self._definitions: dict[FunctionType, Definition] = {}
        self._signatures: dict[object, Signature] = {}
        self._waiting: deque[Callable[[], None]] = deque()
        self._errors: list[CompileError] = []

    def lower(self, exports: Container[str] | None = None) -> str:
        """The IR for the named exports, or else for all."""
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
        try:
            return self._lower(exports)
        finally:
            sys.setrecursionlimit(limit)

    def _lower(self, exports: Container[str] | None) -> str:
        for value in self._globals:
            if (definition := self.definition(value)) and (symbol := definition.traits.symbol):
                if not definition.traits.is_external and (exports is None or symbol in exports):
                    self._attempt(definition, partial(self.signature, definition, {}, {}))
        data = self.data
        while self._waiting or data.waiting or data.waiting_to_the_last:
            if self._waiting:
                self._waiting.popleft()()
                continue
            static = (data.waiting or data.waiting_to_the_last).popleft()
            try:
                data.lay_out(static)
            except SubsetError as error:
                self._errors.append(CompileError(f"in the static '{static.name}': {error}"))
        if self._errors:
            first, *others = {str(error): error for error in self._errors}.values()
            first.notes += [Note(e.message, e.at) for e in others[:_REPORTED_ERRORS] if e.at]
            raise first
        return str(self.module)

    def definition(self, function: object) -> Definition | None:
        """How a function was written, if it belongs to this program."""
        if not isinstance(function, FunctionType):
            return None
        if function not in self._definitions:
            plain = inspect.unwrap(function)  # A context manager is lowered as its generator.
            found = self.loader.definition(plain)
            if found is None:
                return None
            self._definitions[function] = Definition(plain, *found)
        return self._definitions[function]

    def parameter_type(
        self, definition: Definition, name: str, variables: dict[object, Type]
    ) -> Type:
        if name in variables:
            return variables[name]
        if name not in definition.annotations:
            raise SubsetError(f"'{name}' of {definition.function.__name__} needs an annotation")
        return self.types.resolve(definition.annotations[name], variables)

    def signature(
        self, definition: Definition, constants: dict[str, Any], variables: dict[object, Type]
    ) -> Signature:
        """The output function for these constant arguments and types, lowered if it is new."""
        key = definition, *map(_identity, constants.values()), *variables.items()
        if key in self._signatures:
            found = self._signatures[key]
            found.can_raise |= found.is_being_lowered
            return found
        found = self._signatures[key] = self._declare(definition, constants, variables)
        if definition.traits.is_external:
            listed = [item.llvm for item in found.parameters.values()] + ["..."] * found.is_variadic
            self.module.declare(found.name, found.returned, listed)
        elif found.convention == "subset":
            found.is_being_lowered = True
            self._write(definition, found, FunctionWriter.write_definition)
            found.is_being_lowered = False
        else:
            if definition.traits.symbol:
                self.module.export(found.name)
            self._waiting.append(
                partial(self._write, definition, found, FunctionWriter.write_definition)
            )
        return found

    def _declare(
        self, definition: Definition, constants: dict[str, Any], variables: dict[object, Type]
    ) -> Signature:
        traits, variadic = definition.traits, definition.node.args.vararg
        parameters = {
            name: self.parameter_type(definition, name, variables)
            for name in definition.signature.parameters
            if name not in constants and not (variadic and name == variadic.arg)
        }
        returned = definition.annotations.get("return")
        result = None if returned is Any else self.types.resolve(returned, variables)
        name = "@" + quoted(traits.symbol) if traits.symbol else self._name(definition, "")
        return Signature(
            name,
            parameters,
            result,
            traits.convention,
            self.machine,
            is_variadic=variadic is not None,
            constants=constants,
            variables=variables,
        )

    def _name(self, definition: Definition, suffix: str) -> str:
        module = definition.source.name.rpartition(".")[2]
        return self.module.unique_name(f"{module}.{definition.function.__qualname__}{suffix}")

    def address_of(self, function: FunctionType, shape: Function) -> str:
        """What a pointer of the given type to this function holds."""
        definition = self.definition(function)
        if definition is None or traits_of(function).convention != shape.convention:
            raise SubsetError(f"'{function.__name__}' cannot be a {shape}")
        if shape.convention != "subset":
            found = self.signature(definition, {}, {})
            if found.as_type() != shape:
                raise SubsetError(f"expected {shape}, found {found.as_type()}")
            return found.name
        key = definition, shape
        if key not in self._signatures:
            parameters = {str(index): item for index, item in enumerate(shape.parameters)}
            name = self._name(definition, ".pointer")
            adapter = self._signatures[key] = Signature(
                name, parameters, shape.result, "subset", self.machine, can_raise=True
            )
            self._waiting.append(
                partial(self._write, definition, adapter, FunctionWriter.write_adapter)
            )
        return self._signatures[key].name

    def _write(
        self, definition: Definition, signature: Signature, how: Callable[[FunctionWriter], None]
    ) -> None:
        self._attempt(definition, lambda: how(FunctionWriter(self, definition, signature)))

    def _attempt(self, definition: Definition, action: Callable[[], object]) -> None:
        """Note a function's first mistake and carry on, so that one build reports several."""
        try:
            action()
        except CompileError as error:
            self._errors.append(error)
        except SubsetError as error:
            self._errors.append(CompileError(str(error), definition.source.span(definition.node)))


def _identity(value: Any) -> object:
    """A key under which equal constants meet, whether or not they can be hashed."""
    return (type(value), value) if value.__hash__ else id(value)
