"""Python functions, the cells that they close over, and bound methods."""

from __future__ import annotations

from typing import cast

from ipupyc.bytecode import format
from ipupyc.lower.subset import Embedded, Ptr, Tail, i32, i64, inline, size_of

from ..blocks import reveal
from ..image.natives import constructor, getter, method, setter
from ..image.types import builtin_type
from ..interpreter.caches import Site, new_sites
from ..interpreter.frames import Frame
from ..memory.heap import new
from ..protocols.attributes import find_attribute, get_attribute, get_ordinary_attribute
from ..protocols.calling import invoke, is_callable
from ..protocols.comparing import Relation, comparisons, same_or_equal
from ..protocols.hashing import hash_of, identity_of
from ..values import Object, Value
from .builtin import Builtin, Deferred, Keywords, Rest
from .code import Code, Unit
from .dict import Dict, new_dict
from .instance import declare_dict
from .singletons import NONE, NOT_IMPLEMENTED, make_bool, or_none
from .str import Str, text
from .tuple import Tuple, make_tuple, new_tuple
from .type import Type


class Linkage(Object):
    """A unit as one tile runs it with one set of globals."""

    unit: Unit
    globals: Dict
    sites: Tail[Ptr[Embedded[Site]] | None]  # For each code that has been called.


@builtin_type("cell")
class Cell(Object):
    content: Value | None


@builtin_type("function")
class Function(Object):
    code: Code
    linkage: Linkage
    sites: Ptr[Embedded[Site]]
    arity: i32  # How many arguments can simply be copied in; -1 until ready, or if none can.
    frame_bytes: i32
    defaults: Tuple | None
    keyword_defaults: Dict | None
    annotations: Tuple | None  # Names and values in turn, until a dict of them is asked for.
    attributes: Dict | None
    overrides: Dict | None  # `__name__`, `__doc__` and the like, where they have been assigned.
    is_awaitable: bool  # Its generators are coroutines, by `types.coroutine`.
    cells: Tail[Cell]

    @property
    @inline
    def is_ready(self) -> bool:
        return self.frame_bytes != 0

    @property
    def globals(self) -> Dict:
        """For any use but looking up a name with `get_name`."""
        return reveal(self.linkage.globals)

    def get_ready(self) -> None:
        """Find the inline caches, which are made only when a code is first called."""
        code = self.code
        if self.linkage.sites[code.index] is None:
            self.linkage.sites[code.index] = new_sites(code.site_count)
        self.sites = cast(Ptr[Embedded[Site]], self.linkage.sites[code.index])
        self.frame_bytes = size_of(Frame) + code.register_count * size_of(Value)
        if code.positional_count == code.parameters.length:
            self.arity = code.positional_count

    def overridden(self, name: Str) -> Value | None:
        return None if self.overrides is None else self.overrides.get_name(name)

    def override(self, name: Str, value: Value) -> None:
        if self.overrides is None:
            self.overrides = new_dict(1)
        self.overrides.set(name, value)

    @property
    def name(self) -> Value:
        given = self.overridden(text("__name__"))
        return self.code.name if given is None else given

    @property
    def qualified_name(self) -> Value:
        given = self.overridden(text("__qualname__"))
        return self.code.qualified_name if given is None else given


@builtin_type("method")
class Method(Object):
    function: Value
    receiver: Value


def new_linkage(unit: Unit, globals: Dict) -> Linkage:
    made = new(Linkage, unit.code_count * size_of(int))
    made.unit, made.globals = unit, globals
    return made


def new_function(code: Code, linkage: Linkage) -> Function:
    made = new(Function, code.free_count * size_of(int))
    made.code, made.linkage, made.arity = code, linkage, -1
    return made


def make_method(function: Value, receiver: Value) -> Method:
    made = new(Method)
    made.function, made.receiver = function, receiver
    return made


# What Python sees of a function

declare_dict(Function)


@constructor(Function)
def function_new(
    type: Type,
    /,
    code: Code,
    globals: Dict,
    name: Str | None = None,
    argdefs: Tuple | None = None,
    closure: Tuple | None = None,
) -> Function:
    length = 0 if closure is None else closure.length
    if closure is None and code.free_count:
        raise TypeError("arg 5 (closure) must be tuple")
    if length != code.free_count:
        raise ValueError(f"{code.name} requires closure of length {code.free_count}, not {length}")
    made = new_function(code, new_linkage(code.unit, globals))
    for index in range(length):
        cell = cast(Tuple, closure).items[index]
        if not isinstance(cell, Cell):
            raise TypeError(f"arg 5 (closure) expected cell, found {cell.type.name}")
        made.cells[index] = cell
    # What `compile` gives takes its namespace as a hidden parameter.
    made.defaults = make_tuple(globals) if code.flavour == format.CLASS_BODY else argdefs
    if name is not None:
        made.override(text("__name__"), name)
    return made


@constructor(Cell)
def cell_new(type: Type, content: Value | None = None, /) -> Cell:
    made = new(Cell)
    made.content = content
    return made


@method(Function, "__call__")
@method(Method, "__call__")
@method(Builtin, "__call__")
@method(Deferred, "__call__")
def call_itself(self: Value, arguments: Rest, /, *, keywords: Keywords) -> Value:
    return invoke(self, None, arguments.items, arguments.length, keywords.names)


@method(Function, "__get__")
def function_get(self: Function, instance: Value, owner: Value = NONE, /) -> Value:
    return self if instance is NONE else make_method(self, instance)


@method(Function, "__repr__")
def function_repr(self: Function, /) -> str:
    return f"<function {self.qualified_name} at 0x{identity_of(self):x}>"


@getter(Function, "__name__")
def function_name(self: Function, /) -> Value:
    return self.name


@getter(Function, "__qualname__")
def function_qualified_name(self: Function, /) -> Value:
    return self.qualified_name


@getter(Function, "__doc__")
def function_doc(self: Function, /) -> Value:
    given = self.overridden(text("__doc__"))
    return or_none(self.code.docstring) if given is None else given


@getter(Function, "__module__")
def function_module(self: Function, /) -> Value:
    given = self.overridden(text("__module__"))
    return or_none(self.linkage.globals.get_name(text("__name__"))) if given is None else given


@getter(Function, "__annotations__")
def function_annotations(self: Function, /) -> Value:
    if not isinstance(self.overridden(text("__annotations__")), Dict):
        made, listed = new_dict(), self.annotations
        if listed is not None and self.overridden(text("__annotations__")) is None:
            for index in range(0, listed.length, 2):
                made.set(listed.items[index], listed.items[index + 1])
        self.override(text("__annotations__"), made)
    return or_none(self.overridden(text("__annotations__")))


def _declare_override(name: str, must_be_text: bool = False) -> None:
    @setter(Function, name)
    def assign(self: Function, value: Value = NONE, /) -> None:
        if must_be_text and not isinstance(value, Str):
            raise TypeError(f"{name} must be set to a string object")
        self.override(text(name), value)


_declare_override("__name__", must_be_text=True)
_declare_override("__qualname__", must_be_text=True)
_declare_override("__doc__")
_declare_override("__module__")


@setter(Function, "__annotations__")
def set_function_annotations(self: Function, value: Dict | None = None, /) -> None:
    self.override(text("__annotations__"), or_none(value))


@getter(Function, "__defaults__")
def function_defaults(self: Function, /) -> Value:
    return or_none(self.defaults)


@setter(Function, "__defaults__")
def set_function_defaults(self: Function, value: Tuple | None = None, /) -> None:
    self.defaults = value


@getter(Function, "__kwdefaults__")
def function_keyword_defaults(self: Function, /) -> Value:
    return or_none(self.keyword_defaults)


@setter(Function, "__kwdefaults__")
def set_function_keyword_defaults(self: Function, value: Dict | None = None, /) -> None:
    self.keyword_defaults = value


@getter(Function, "__globals__")
def function_globals(self: Function, /) -> Dict:
    return self.linkage.globals


@getter(Function, "__code__")
def function_code(self: Function, /) -> Code:
    return self.code


@getter(Function, "__closure__")
def function_closure(self: Function, /) -> Value:
    count = self.code.free_count
    cells = new_tuple(count)
    for index in range(count):
        cells.items[index] = self.cells[index]
    return cells if count else NONE


@getter(Cell)
def cell_contents(self: Cell, /) -> Value:
    if self.content is None:
        raise ValueError("Cell is empty")
    return self.content


@setter(Cell, "cell_contents")
def set_cell_contents(self: Cell, value: Value | None = None, /) -> None:
    self.content = value


# What Python sees of a bound method


@constructor(Method)
def method_new(type: Type, function: Value, receiver: Value, /) -> Method:
    if not is_callable(function):
        raise TypeError("first argument must be callable")
    if receiver is NONE:
        raise TypeError("instance must not be None")
    return make_method(function, receiver)


@getter(Method, "__func__")
def method_function(self: Method, /) -> Value:
    return self.function


@getter(Method, "__self__")
def method_receiver(self: Method, /) -> Value:
    return self.receiver


@getter(Method, "__doc__")
def method_doc(self: Method, /) -> Value:
    return get_attribute(self.function, text("__doc__"))


@method(Method, "__getattribute__")
def method_attribute(self: Method, name: Str, /) -> Value:
    found = get_ordinary_attribute(self, name)
    return get_attribute(self.function, name) if found is None else found


@method(Method, "__repr__")
def method_repr(self: Method, /) -> str:
    function, receiver = self.function, self.receiver
    if isinstance(function, Builtin):
        place = f"{receiver.type.name} object at 0x{identity_of(receiver):x}"
        return f"<built-in method {function.name} of {place}>"
    name = find_attribute(function, text("__qualname__"))
    if name is None:
        name = find_attribute(function, text("__name__"))
    return f"<bound method {text('?') if name is None else name} of {receiver!r}>"


@comparisons(Method, ordered=False)
def method_compare(self: Value, other: Value, relation: Relation) -> Value:
    if not isinstance(self, Method) or not isinstance(other, Method):
        return NOT_IMPLEMENTED
    is_same = self.receiver is other.receiver and same_or_equal(self.function, other.function)
    return make_bool(is_same == (relation == Relation.EQUAL))


@method(Method, "__hash__")
def method_hash(self: Method, /) -> i64:
    return identity_of(self.receiver) >> 4 ^ hash_of(self.function)
