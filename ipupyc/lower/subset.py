"""The vocabulary of the systems subset (docs/subset.md).

Everything here has two readers. mypy reads the annotations, and sees every machine integer as
`int`. The lowering reads the objects, and knows widths and layouts.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    Generic,
    NoReturn,
    TypeVar,
    cast,
    dataclass_transform,
)

if TYPE_CHECKING:
    from .types import Types

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

# Types

if TYPE_CHECKING:
    i8 = int
    i16 = int
    i32 = int
    i64 = int
    u8 = int
    u16 = int
    u32 = int
    u64 = int
    uint = int
    f32 = float
else:
    i8, i16, i32, i64, u8, u16, u32, u64, uint, f32 = (
        type(name, (), {}) for name in "i8 i16 i32 i64 u8 u16 u32 u64 uint f32".split()
    )


class Struct:
    """Annotated fields in memory, laid out as C would. A variable holds a reference to one."""


class Word:
    """A 64-bit word with methods of its own, and no arithmetic."""


@dataclass_transform(frozen_default=True)
class Record:
    """Annotated fields that are passed and returned by value."""


class Ptr(Generic[T]):
    """The address of a run of T. Arithmetic counts elements, and nothing is bounds-checked."""

    if TYPE_CHECKING:

        def __getitem__(self, index: int) -> T: ...
        def __setitem__(self, index: int, value: T) -> None: ...
        def __add__(self, count: int) -> Ptr[T]: ...
        def __sub__(self, other: Any) -> Any: ...
        def __lt__(self, other: Ptr[T]) -> bool: ...
        def __le__(self, other: Ptr[T]) -> bool: ...


@dataclass(frozen=True)
class Inline:
    """`Annotated[Ptr[T], Inline(n)]` is a field that holds n elements itself."""

    count: int


Tail = Annotated[Ptr[T], Inline(0)]  # As many elements as were allocated; the last field.
Embedded = Annotated[T, "embedded"]  # The struct itself rather than a reference to it.
Const = Annotated[T, "const"]  # A parameter that is known while building.
Foreign = Annotated[T, "foreign"]  # A Callable with the C calling convention.
Threaded = Annotated[T, "threaded"]  # A Callable that points at a `threaded` function.


class Pending(BaseException):
    """Whatever exception is in flight: catching it leaves it so, and raising it passes it on."""


# Declarations


@dataclass
class Traits:
    """What the decorators below have said about one function."""

    convention: str = "subset"
    attributes: list[str] = field(default_factory=list)
    symbol: str | None = None
    is_external: bool = False
    assembly: dict[str, str] | None = None
    runs_at_build_time: bool = False


def traits_of(function: Callable[..., Any]) -> Traits:
    return cast(Traits, vars(function).setdefault("traits", Traits()))


def _marker(*attributes: str, **settings: object) -> Callable[[F], F]:
    def mark(function: F) -> F:
        traits_of(function).attributes += attributes
        vars(traits_of(function)).update(settings)
        return function

    return mark


inline = _marker("alwaysinline")
noinline = _marker("noinline")
cold = _marker("cold", "noinline", "optsize")
compact = _marker("minsize", "optsize")
unoptimised = _marker("noinline", "optnone")
build_time = _marker(runs_at_build_time=True)
callback = _marker(convention="foreign")
threaded = _marker("noredzone", convention="threaded")


def export(function: F) -> F:
    """Give a function the C calling convention and a public symbol of its own name."""
    return _marker(convention="foreign", symbol=function.__name__)(function)


def extern(symbol: str) -> Callable[[F], F]:
    """Declare a C function. Its body is only a docstring."""
    return _marker(convention="foreign", symbol=symbol, is_external=True)


def assembly(**text_by_architecture: str) -> Callable[[F], F]:
    """Define a C function wholly in assembly, given for `x86_64` and `aarch64`."""
    return _marker("naked", "noinline", convention="foreign", assembly=text_by_architecture)


def hook(name: str) -> Callable[[T], T]:
    """Supply the meaning of `str`, f-strings, `raise` or `except`; the manual lists the names."""

    def mark(thing: T) -> T:
        cast(Any, thing).hook_name = name
        return thing

    return mark


# Data that is laid out while building


@dataclass(eq=False)
class Static:
    """A struct (whose content is a dict of fields) or a table (a list) in the program's data."""

    annotation: Any
    name: str
    content: Any
    is_mutable: bool = False


@dataclass(frozen=True)
class Retyped:
    """A build-time value that function bodies see with the given type."""

    annotation: Any
    value: Any


@dataclass(eq=False)
class Later:
    """Content that is computed when it is laid out, by which time every module is loaded."""

    compute: Callable[[Types], Any]
    is_last: bool


@dataclass(frozen=True)
class Ambient:
    cls: type


def static(cls: type[T], label: str = "", /, **fields: object) -> T:
    """A read-only struct. Fields that are left out are zero."""
    return cast(T, Static(cls, label or cls.__name__, fields))


def variable(cls: type[T], /, **fields: object) -> T:
    """A struct that the whole process shares and may change."""
    return cast(T, Static(cls, cls.__name__, fields, is_mutable=True))


def table(element: Any, items: Iterable[object] | Later, label: str = "table") -> Ptr[Any]:
    """A read-only run of elements."""
    content = items if isinstance(items, Later | bytes) else list(items)
    return cast(Ptr[Any], Static(cast(Any, Ptr)[element], label, content))


def retyped(cls: type[T], value: object) -> T:
    """A static seen as one of its bases, a function as a pointer of some type, or a Word's bits."""
    return cast(T, Retyped(cls, value))


def later(compute: Callable[[Types], object], *, last: bool = False) -> Any:
    """Put off a field or a table; with `last`, until all else has been lowered."""
    return Later(compute, last)


def ambient(cls: type[T]) -> T:
    """The reference that every function passes to those it calls without saying so."""
    return cast(T, Ambient(cls))


# Intrinsics: `intrinsics.py` lowers each of these by name.


def using(reference: Struct) -> AbstractContextManager[None]:
    """In a `with` statement, make reference the ambient one."""


def view(cls: type[T], value: object) -> T:
    """`cast`, for a class that is held in a parameter."""


def architecture() -> str:
    """The name of what is being built for, such as `aarch64`. It is a constant."""


def size_of(annotation: object) -> int:
    """The bytes that a type takes; for a struct, its own up to its tail."""


def offset_of(cls: type, name: str) -> int:
    """Where a field lies in its struct, in bytes."""


def address(place: T) -> Ptr[T]:
    """The address of a field, an element or a local variable."""


def stack(element: type[T], count: int) -> Ptr[T]:
    """Room for a constant number of elements, not cleared, until the function returns."""


def local(cls: type[T]) -> T:
    """A cleared struct that lasts until the function returns."""


def load_unaligned(element: type[T], source: Ptr[u8]) -> T:
    """Read an element from any address."""


def store_unaligned(element: type[T], target: Ptr[u8], value: T) -> None:
    """Write an element to any address."""


def float_to_bits(number: float) -> u64:
    """The IEEE 754 encoding of a double."""


def float_from_bits(bits: u64) -> float:
    """The double with this IEEE 754 encoding."""


def checked_add(left: int, right: int) -> tuple[int, bool]:
    """The wrapped sum, and whether it overflowed."""


def checked_subtract(left: int, right: int) -> tuple[int, bool]:
    """The wrapped difference, and whether it overflowed."""


def checked_multiply(left: int, right: int) -> tuple[int, bool]:
    """The wrapped product, and whether it overflowed."""


def multiply_high(left: u64, right: u64) -> u64:
    """The upper half of the 128-bit product."""


def leading_zeros(number: int) -> int:
    """How many zero bits stand above the highest one; the type's width for zero."""


def trailing_zeros(number: int) -> int:
    """How many zero bits stand below the lowest one; the type's width for zero."""


def count_ones(number: int) -> int:
    """How many bits are set."""


def likely(condition: bool) -> bool:
    """Lay the code out for a condition that nearly always holds."""


def unlikely(condition: bool) -> bool:
    """Lay the code out for a condition that seldom holds."""


def tail_call(call: T) -> T:
    """After `return`, in a threaded function: jump to another with the same signature."""


def atomic_load(source: Ptr[T]) -> T:
    """Read, in one order with all other atomic operations."""


def atomic_store(target: Ptr[T], value: T) -> None:
    """Write, in one order with all other atomic operations."""


def atomic_add(target: Ptr[int], amount: int) -> int:
    """Add, and return what was there before."""


def atomic_exchange(target: Ptr[T], value: T) -> T:
    """Write, and return what was there before."""


def atomic_replace(target: Ptr[T], expected: T, value: T) -> bool:
    """Write only if the expected value is there, and say whether it was."""


def volatile_load(source: Ptr[T]) -> T:
    """Read memory anew each time, with no ordering."""


def volatile_store(target: Ptr[T], value: T) -> None:
    """Write memory, even if nothing seems to read it."""


def prefetch(place: Ptr[u8]) -> None:
    """Start bringing an address into the cache. Any address is harmless."""


def stack_pointer() -> Ptr[u8]:
    """The lowest address of the native stack that is in use."""


def spill_registers() -> None:
    """Make this function keep every callee-saved register in its stack frame."""


def clear_spare_registers() -> None:
    """In a threaded function, zero the machine registers that its callees would save."""


def unreachable() -> NoReturn:
    """Stop the process: an invariant is broken."""
