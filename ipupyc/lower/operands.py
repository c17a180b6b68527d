"""What an expression can lower to."""

from __future__ import annotations

from dataclasses import dataclass
from types import FunctionType
from typing import Any

from .types import Type


@dataclass(frozen=True)
class Operand:
    """A value that exists at run time."""

    type: Type
    text: str

    def __str__(self) -> str:
        return f"{self.type.llvm} {self.text}"


@dataclass(frozen=True)
class Constant:
    """A Python object that is known while building. It takes its type from where it is used."""

    value: Any


@dataclass(frozen=True)
class Group:
    """The items of a tuple or list display, each of which is still free to take a type."""

    items: tuple[Term, ...]


@dataclass(frozen=True)
class Method:
    """A function with its first argument, and the class that defines it."""

    function: FunctionType
    receiver: Term
    owner: type


@dataclass(frozen=True)
class Generator:
    """A call of a generator function. Its body is lowered inside the loop that consumes it."""

    function: FunctionType
    arguments: dict[str, Term]
    variables: dict[object, Type]


Term = Operand | Constant | Group | Method | Generator


@dataclass(frozen=True, eq=False)
class Place:
    """Somewhere in memory: a local variable, a field or an element."""

    type: Type
    address: str


def as_term(value: Any) -> Term:
    return value if isinstance(value, Term) else Constant(value)
