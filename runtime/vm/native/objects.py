"""Primitives for globals, cells, attributes and functions.

They use the interpreter's inline caches, and fill them as it would. A *place* is where a variable
or an attribute is kept. It stays put until the interpreter next runs.
"""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Pending, Ptr, address, i64, inline, likely, local, noinline, u8

from ..interpreter.attributes import holder_key, learn, learn_holder, learn_super
from ..interpreter.caches import Access, Mode, Site, find_shared
from ..interpreter.frames import Frame
from ..interpreter.variables import GlobalSite, learn_assigned, learn_global
from ..memory.heap import new
from ..objects.classes import plain_initialiser
from ..objects.code import Code
from ..objects.descriptors import Property
from ..objects.function import Cell, Function, new_function
from ..objects.instance import Instance, new_instance
from ..objects.shape import Shape
from ..objects.singletons import NONE
from ..objects.tuple import Tuple
from ..objects.type import Type
from ..tile import tile
from ..values import Object, Value, is_exactly
from .primitives import Failed, primitive

Place = Ptr[Value | None]


@primitive()
def none() -> Value:
    return NONE


@primitive()
def code_constant(code: Code, index: i64) -> Value:
    return code.constants[int(index)]


@primitive()
def expect(value: Value, wanted: Value) -> tuple[Value, bool]:
    return wanted, value is not wanted


# The translator says which name each of these two reads or writes.


@primitive()
def load(place: Place) -> Value | None:
    return place[0]


@primitive(is_unique=True)
def store(place: Place, value: Value) -> None:
    place[0] = value


@inline
def _standing_in(frame: Frame, function: Function) -> Frame:
    """Enough of a frame to fill the function's caches."""
    frame.function, frame.code, frame.sites = function, function.code, function.sites
    return frame


# Globals and cells


@primitive(reads="places")
def global_place(function: Function, site: i64) -> Place | None:
    """Of a global, or else a builtin."""
    place = cast(GlobalSite, function.sites[int(site)]).read
    return place if likely(place is not None) else _find_global(function, int(site))


@noinline
def _find_global(function: Function, site: int) -> Place | None:
    return cast("Place | None", learn_global(_standing_in(local(Frame), function), site))


@primitive(reads="places")
def own_global_place(function: Function, site: i64) -> Place | None:
    """Of a global that exists."""
    place = cast(GlobalSite, function.sites[int(site)]).assigned
    if likely(place is not None and place[0] is not None):
        return place
    return _find_own_global(function, int(site))


@noinline
def _find_own_global(function: Function, site: int) -> Place | None:
    return cast("Place | None", learn_assigned(_standing_in(local(Frame), function), site))


@primitive()
def cell_place(cell: Cell) -> Place:
    return address(cell.content)


@primitive()
def free_cell(function: Function, index: i64) -> Cell:
    return function.cells[int(index)]


@primitive(is_unique=True)
def new_cell(content: Value | None) -> Cell:
    made = new(Cell)
    made.content = content
    return made


# Attributes


@inline
def _own_cache(function: Function, site: i64, owner: Value, mode: Mode) -> Site | None:
    """The quick way, for a site whose objects all keep the attribute in one way."""
    own = function.sites[int(site)]
    is_hit = owner.is_object and own.suits(cast(Object, owner).shape) and own.mode == mode
    return own if likely(is_hit) else None


@inline
def _cache_for(function: Function, site: i64, owner: Value, access: Access) -> Site | None:
    if not owner.is_object:
        return None
    shape, own = cast(Object, owner).shape, function.sites[int(site)]
    if own.shape is shape:
        return own
    found = find_shared(shape, function.code.site_names[int(site)], access)
    if found is not None:
        own.admit(shape, found)
        return found
    return None if access == Access.SUPER else _learn_cache(function, int(site), shape, access)


@noinline
def _learn_cache(function: Function, site: int, shape: Shape, access: Access) -> Site | None:
    try:
        learn(_standing_in(local(Frame), function), site, shape, access)
    except Pending:
        tile.raised = None
        return None
    return function.sites[site] if function.sites[site].shape is shape else None


@inline
def _slot(owner: Value, cache: Site) -> Place:
    return cast(Place, cast(Ptr[u8], owner) + cache.offset)


@noinline
def _place(function: Function, site: i64, owner: Value, access: Access) -> Place | None:
    if (cache := _cache_for(function, site, owner, access)) is None:
        return None
    if cache.mode == Mode.SLOT:
        return _slot(owner, cache)
    if cache.mode == Mode.OVERFLOW:
        return cast(Place, cast(Instance, owner).overflow + cache.offset)
    return cast(Place, cache.target) if cache.mode == Mode.CLASS_VALUE else None


@primitive(reads="places")
def attribute_place(function: Function, site: i64, owner: Value) -> Place | None:
    """Of an instance's attribute, or of a plain value that its class holds."""
    cache = _own_cache(function, site, owner, Mode.SLOT)
    return _place(function, site, owner, Access.GET) if cache is None else _slot(owner, cache)


@primitive(reads="places")
def own_attribute_place(function: Function, site: i64, owner: Value) -> Place | None:
    cache = _own_cache(function, site, owner, Mode.SLOT)
    return _place(function, site, owner, Access.SET) if cache is None else _slot(owner, cache)


@primitive(is_unique=True)
def initialise_attribute(function: Function, site: i64, owner: Value, value: Value) -> Failed:
    """Assign or add an attribute of an object that nothing else has seen yet."""
    if (cache := _own_cache(function, site, owner, Mode.NEW_SLOT)) is None:
        return not _initialise_otherwise(function, site, owner, value)
    _slot(owner, cache)[0], cast(Object, owner).shape = value, cast(Shape, cache.target)
    return False


@noinline
def _initialise_otherwise(function: Function, site: i64, owner: Value, value: Value) -> bool:
    cache = _cache_for(function, site, owner, Access.SET)
    if cache is None or (cache.mode != Mode.NEW_SLOT and cache.mode != Mode.SLOT):
        return False
    _slot(owner, cache)[0] = value
    if cache.mode == Mode.NEW_SLOT:
        cast(Object, owner).shape = cast(Shape, cache.target)
    return True


@primitive(reads="places")
def member_place(function: Function, site: i64, holder: Value) -> Place | None:
    """Of what a module or a class holds."""
    own = function.sites[int(site)]
    if likely(own.shape is holder_key(holder)):
        return cast(Place, own.target)
    return _find_member(function, int(site), holder)


@noinline
def _find_member(function: Function, site: int, holder: Value) -> Place | None:
    if holder.is_object:
        learn_holder(_standing_in(local(Frame), function), site, holder)
    own = function.sites[site]
    return cast(Place, own.target) if own.shape is holder_key(holder) else None


@primitive(reads="places")
def method_of(function: Function, site: i64, owner: Value) -> Value | None:
    cache = _own_cache(function, site, owner, Mode.METHOD)
    return _member(function, site, owner, Mode.METHOD) if cache is None else cache.target[0]


@primitive(reads="places")
def getter_of(function: Function, site: i64, owner: Value) -> Value | None:
    found = _member(function, site, owner, Mode.PROPERTY)
    return None if found is None else cast(Property, found).reader


@noinline
def _member(function: Function, site: i64, owner: Value, mode: Mode) -> Value | None:
    cache = _cache_for(function, site, owner, Access.GET)
    return cache.target[0] if cache is not None and cache.mode == mode else None


@primitive(reads="places")
def super_method_of(function: Function, site: i64, owner: Value, start: Value) -> Value | None:
    return _find_super_method(function, int(site), owner, start)


@noinline
def _find_super_method(function: Function, site: int, owner: Value, start: Value) -> Value | None:
    if not isinstance(owner, Instance):
        return None
    cache = _cache_for(function, site, owner, Access.SUPER)
    if cache is not None and likely(owner.type.mro.items[cache.offset] is start):
        return cache.target[0]
    frame = _standing_in(local(Frame), function)
    for index in range(owner.type.mro.length):
        if owner.type.mro.items[index] is start:
            return learn_super(frame, site, owner, index)
    return None


# Functions and classes


@primitive(is_unique=True)
def blank_function(maker: Function, index: i64) -> Function:
    return new_function(maker.linkage.unit.codes[int(index)], maker.linkage)


@primitive(is_unique=True)
def fill_function(blank: Function, index: i64, cell: Cell) -> None:
    blank.cells[int(index)] = cell


@primitive()
def has_code(value: Value, code: Code) -> bool:
    return is_exactly(value, Function) and cast(Function, value).code is code


@primitive(reads="places")
def as_function(value: Value, code: Code) -> Function | None:
    if not has_code(value, code):
        return None
    function = cast(Function, value)
    return function if likely(function.is_ready) else _made_ready(function)


@noinline
def _made_ready(function: Function) -> Function | None:
    try:
        function.get_ready()
    except Pending:
        tile.raised = None
        return None
    return function


@primitive(reads="places")
def default_of(function: Function, from_end: i64) -> Value | None:
    defaults: Tuple | None = function.defaults
    if defaults is None or defaults.length < from_end:
        return None
    return defaults.items[defaults.length - int(from_end)]


@primitive(reads="places")
def initialiser_of(cls: Value) -> Value | None:
    """The `__init__` of a class whose instances are made in the plainest way."""
    return _initialiser_of(cls)


@noinline
def _initialiser_of(cls: Value) -> Value | None:
    is_plain = is_exactly(cls, Type) and not cast(Type, cls).has_finaliser
    return plain_initialiser(cast(Type, cls)) if is_plain else None


@primitive(is_unique=True)
def blank_instance(cls: Type) -> Value:
    return _blank_instance(cls)


@noinline
def _blank_instance(cls: Type) -> Value:
    return new_instance(cls)
