"""Functions as the lowering sees them: as written, and specialised for particular arguments."""

from __future__ import annotations

import ast
import inspect
from dataclasses import dataclass, field
from functools import cached_property
from types import FunctionType
from typing import Annotated, Any, TypeVar, get_args, get_origin

from .loader import Source
from .machine import Machine
from .subset import Ptr, Traits, traits_of
from .types import BOOL, NEVER, VOID, Function, Pointer, SubsetError, Type, WordType, function_type

RAISED_WORD = 1 << 32  # On a 32-bit machine no Word may have this for its upper half.


class Definition:
    """A function as it was written."""

    def __init__(self, function: FunctionType, source: Source, node: ast.FunctionDef) -> None:
        self.function = function
        self.source = source
        self.node = node
        self.traits: Traits = traits_of(function)
        self.signature = inspect.signature(function)
        self.is_generator = inspect.isgeneratorfunction(function)
        cells = function.__closure__ or ()
        self._closure = dict(zip(function.__code__.co_freevars, cells, strict=True))

    @cached_property
    def annotations(self) -> dict[str, Any]:
        try:
            return inspect.get_annotations(self.function, eval_str=True)
        except (NameError, TypeError) as error:
            raise SubsetError(f"in the signature of {self.function.__name__}: {error}") from None

    def is_constant(self, parameter: str) -> bool:
        """Whether each value of the parameter gets its own copy of the function."""
        annotation = self.annotations.get(parameter)
        if get_origin(annotation) is Annotated:
            return bool(get_args(annotation)[-1] == "const")
        return type in (annotation, get_origin(annotation))

    def lookup(self, name: str) -> Any:
        """What a name means outside the function's own variables."""
        if name in self._closure:
            return self._closure[name].cell_contents
        try:
            return self.source.lookup(name)
        except KeyError:
            raise SubsetError(f"name '{name}' is not defined") from None


@dataclass
class Signature:
    """A function of the output.

    One of the subset's own convention takes the ambient reference first. If it can raise, it
    returns a flag after its result, and its caller tests the flag.
    """

    name: str
    parameters: dict[str, Type]
    result: Type | None  # None until the first `return` of a function that leaves it open.
    convention: str
    machine: Machine
    can_raise: bool = False
    is_variadic: bool = False
    is_being_lowered: bool = False
    constants: dict[str, Any] = field(default_factory=dict)
    variables: dict[object, Type] = field(default_factory=dict)

    @property
    def returned(self) -> str:
        """The LLVM type of what comes back."""
        result = self.result or VOID
        if not self.can_raise:
            return "zeroext i1" if result == BOOL and self.convention == "foreign" else result.llvm
        if self.folds_flag:
            return result.llvm
        return "i1" if result in (VOID, NEVER) else f"{{{result.llvm}, i1}}"

    @property
    def takes_ambient(self) -> bool:
        return self.convention != "foreign" and not self.machine.has_global_ambient

    @property
    def folds_flag(self) -> bool:
        """A 32-bit machine returns only two registers, so a Word has to carry the flag itself."""
        return self.machine.word_bytes == 4 and isinstance(self.result, WordType)

    def as_type(self) -> Function:
        """The type of a pointer to this function."""
        return function_type(tuple(self.parameters.values()), self.result or VOID, self.convention)

    @property
    def prefix(self) -> str:
        is_offered = self.machine.architecture in ("x86_64", "aarch64")
        return "preserve_nonecc " if self.convention == "threaded" and is_offered else ""


def bind_variables(annotation: Any, actual: Type, variables: dict[object, Type]) -> None:
    """Learn what `T` is from the type of an argument for `T`, `T | None` or `Ptr[T]`."""
    if isinstance(annotation, TypeVar):
        variables.setdefault(annotation, actual)
    elif arguments := get_args(annotation):
        is_pointer = get_origin(annotation) is Ptr
        inner = actual.element if is_pointer and isinstance(actual, Pointer) else actual
        bind_variables(arguments[0], inner, variables)


def is_generic(annotation: Any) -> bool:
    return isinstance(annotation, TypeVar) or bool(getattr(annotation, "__parameters__", ()))
