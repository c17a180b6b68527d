"""Instructions for attributes and methods, and what they put in their inline caches."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import (
    Ptr,
    address,
    inline,
    likely,
    local,
    noinline,
    offset_of,
    size_of,
    u8,
)

from ..objects.builtin import Deferred
from ..objects.descriptors import ClassMethod, Member, Property, StaticMethod, Wrapper
from ..objects.function import Cell, Function, make_method
from ..objects.instance import Instance
from ..objects.module import Module
from ..objects.shape import Shape
from ..objects.str import Str
from ..objects.super import Super, make_super
from ..objects.type import Type
from ..protocols import attributes as protocol
from ..protocols.calling import call
from ..protocols.descriptors import is_descriptor, is_plain_method
from ..protocols.specials import special_of
from ..values import Object, Value, is_exactly
from . import caches
from .caches import Access, Mode, find_site, rely_on, remember, writable_site
from .frames import Frame
from .opcodes import Constant, Register, Site, Target, opcode

_LARGEST_OFFSET = 2**15 - 1  # That a site can hold.


@inline
def _slot(owner: Value, site: caches.Site) -> Ptr[Value | None]:
    return cast("Ptr[Value | None]", cast(Ptr[u8], owner) + site.offset)


@inline
def _site_for(frame: Frame, index: int, owner: Value, access: Access) -> caches.Site | None:
    if likely(owner.is_object):
        return find_site(frame, index, cast(Object, owner).shape, access)
    return None


@opcode
def get_attribute(frame: Frame, result: Target, owner: Register, site: Site) -> None:
    """Load an attribute."""
    value = frame[owner]
    cache = _site_for(frame, site, value, Access.GET)
    if cache is not None:
        if likely(cache.mode == Mode.SLOT) and (found := _slot(value, cache)[0]) is not None:
            frame[result] = found
            return
        if cache.mode == Mode.CLASS_VALUE:
            frame[result] = cache.target[0]
            return
    frame[result] = _get_otherwise(frame, site, value, cache)


@opcode
def load_method(
    frame: Frame, method: Target, receiver: Target, owner: Register, site: Site
) -> None:
    """Load an attribute to call it. The receiver is left empty unless it must be passed."""
    value = frame[owner]
    cache = _site_for(frame, site, value, Access.GET)
    if cache is not None and likely(cache.mode == Mode.METHOD):
        frame[method], frame[receiver] = cache.target[0], value
    else:
        frame[method], frame[receiver] = _get_otherwise(frame, site, value, cache), None


@opcode
def set_attribute(frame: Frame, owner: Register, site: Site, value: Register) -> None:
    """Assign an attribute."""
    target = frame[owner]
    cache = _site_for(frame, site, target, Access.SET)
    if cache is not None and likely(cache.mode == Mode.SLOT):
        _slot(target, cache)[0] = frame[value]
    elif cache is not None and cache.mode == Mode.NEW_SLOT:
        _slot(target, cache)[0], cast(Object, target).shape = (
            frame[value],
            cast(Shape, cache.target),
        )
    else:
        _set_otherwise(frame, site, target, frame[value], cache)


@opcode
def delete_attribute(frame: Frame, owner: Register, name: Constant) -> None:
    """Delete an attribute."""
    protocol.set_attribute(frame[owner], frame.name(name), None)


@opcode
def load_super_method(
    frame: Frame,
    method: Target,
    receiver: Target,
    callee: Register,
    class_cell: Register,
    instance: Register,
    site: Site,
) -> None:
    """Load a method of `super()` without making the super object."""
    value, start = frame[instance], cast(Cell, frame[class_cell]).content
    cache = _site_for(frame, site, value, Access.SUPER)
    if cache is not None and frame[callee] is Super.TYPE:
        if likely(cast(Object, value).shape.owner.mro.items[cache.offset] is start):
            frame[method], frame[receiver] = cache.target[0], value
            return
    frame[method], frame[receiver] = _get_from_super(frame, site, frame[callee], start, value), None


@inline
def holder_key(holder: Value) -> Shape:
    """Stands for one module or class in a site, and can be no object's shape."""
    return cast(Shape, cast(Ptr[u8], holder) + size_of(Object))


@inline
def _class_method_key(holder: Value) -> Shape:
    """The same, for a site whose target is the function of one of the class's class methods."""
    return cast(Shape, cast(Ptr[u8], holder) + size_of(Object) // 2)


@noinline
def _get_otherwise(frame: Frame, index: int, owner: Value, cache: caches.Site | None) -> Value:
    if cache is not None:
        if cache.mode == Mode.OVERFLOW:
            return cast(Instance, owner).overflow[cache.offset]
        if cache.mode == Mode.PROPERTY:
            return cast(Property, cache.target[0]).read(owner)
        if cache.mode == Mode.CLASS_METHOD and is_exactly(cache.target[0], Function):
            return make_method(cache.target[0], owner.type)
    elif owner.is_object:
        own = frame.sites[index]
        if own.shape is holder_key(owner) and cast("Value | None", own.target[0]) is not None:
            return own.target[0]
        if own.shape is _class_method_key(owner) and is_exactly(own.target[0], Function):
            return make_method(own.target[0], owner)
        if not learn_holder(frame, index, owner):
            learn(frame, index, cast(Object, owner).shape, Access.GET)
    return protocol.get_attribute(owner, frame.site_name(index))


@noinline
def _set_otherwise(
    frame: Frame, index: int, owner: Value, value: Value, cache: caches.Site | None
) -> None:
    if cache is not None and cache.mode == Mode.OVERFLOW:
        cast(Instance, owner).overflow[cache.offset] = value
        return
    if cache is None and isinstance(owner, Instance):
        learn(frame, index, owner.shape, Access.SET)
    protocol.set_attribute(owner, frame.site_name(index), value)


def learn_holder(frame: Frame, index: int, owner: Value) -> bool:
    """Cache where a module or a class keeps a value. False if the owner is neither."""
    name = frame.site_name(index)
    place: Ptr[Value] | None = None
    key = holder_key(owner)
    if is_exactly(owner, Module):
        namespace = cast(Module, owner).attributes
        if (entry := namespace.find_name(name)) is not None and not isinstance(
            entry.value, Deferred
        ):
            place, namespace.is_watched = address(entry.value), True
    elif is_exactly(owner, Type):
        rely_on(cast(Type, owner))
        place = cast(Type, owner).locate(name)
        if place is not None and _is_wrapper(place[0]):
            key = key if is_exactly(place[0], StaticMethod) else _class_method_key(owner)
            place = address(cast(Wrapper, place[0]).wrapped)
        elif place is not None and is_descriptor(place[0]) and not is_plain_method(place[0]):
            place = None
    else:
        return False
    if place is not None and owner.type.lookup(name) is None:
        if (site := writable_site(frame, index)) is not None:
            site.shape, site.target, site.mode = key, place, Mode.NOTHING
    return True


def learn(frame: Frame, index: int, shape: Shape, access: Access) -> None:
    """Cache how objects of a shape get or set an attribute, even if that is "the long way"."""
    found = local(caches.Site)
    found.shape, found.access = shape, access
    rely_on(shape.owner)
    if protocol.has_ordinary_attributes(shape.owner, is_assigning=access == Access.SET):
        found.mode = _classify(shape, frame.site_name(index), access, found)
    remember(frame, index, found)


def _classify(shape: Shape, name: Str, access: Access, found: caches.Site) -> Mode:
    type = shape.owner
    is_instance = shape.kind == Instance.TYPE.kind
    place = type.locate(name)
    if place is not None:
        found.target, inherited = place, place[0]
        if is_instance and isinstance(inherited, Member) and type.is_subtype(inherited.owner):
            # Native code counts on different names having different places.
            is_alias = not inherited.name.equals(name)
            return Mode.NOTHING if is_alias else _locate_slot(shape, inherited.index, found)
        if is_exactly(inherited, Property) and access == Access.GET:
            return Mode.PROPERTY if special_of(type, "__getattr__") is None else Mode.NOTHING
        is_understood = is_plain_method(inherited) or _is_wrapper(inherited)
        if is_descriptor(inherited) and not is_understood:
            return Mode.NOTHING
    if type.has_dict and (shape.is_dictionary or not is_instance):
        return Mode.NOTHING
    if is_instance and (slot := shape.slot_of(name)) >= 0:
        return _locate_slot(shape, slot, found)
    if access == Access.GET and place is not None:
        if _is_wrapper(place[0]):
            found.target = address(cast(Wrapper, place[0]).wrapped)
            return Mode.CLASS_VALUE if is_exactly(place[0], StaticMethod) else Mode.CLASS_METHOD
        return Mode.METHOD if is_plain_method(place[0]) else Mode.CLASS_VALUE
    if access == Access.SET and type.has_dict and shape.slot_count < shape.inline_slots:
        if (extended := shape.extended(name)) is not None:
            _locate_slot(shape, shape.slot_count, found)
            found.target = cast(Ptr[Value], extended)
            return Mode.NEW_SLOT
    return Mode.NOTHING


def _is_wrapper(found: Value) -> bool:
    return is_exactly(found, StaticMethod) or is_exactly(found, ClassMethod)


def _locate_slot(shape: Shape, slot: int, found: caches.Site) -> Mode:
    if slot >= shape.inline_slots:
        found.offset = slot - shape.inline_slots
        return Mode.OVERFLOW
    found.offset = offset_of(Instance, "slots") + slot * size_of(Value)
    return Mode.SLOT


@noinline
def _get_from_super(
    frame: Frame, index: int, callee: Value, start: Value | None, instance: Value
) -> Value:
    name, proxy = frame.site_name(index), implicit_super(callee, start, instance)
    if (
        callee is Super.TYPE
        and instance.is_object
        and cast(Super, proxy).type_searched is instance.type
    ):
        learn_super(frame, index, cast(Object, instance), cast(Super, proxy).position())
    return protocol.get_attribute(proxy, name)


def learn_super(frame: Frame, index: int, instance: Object, position: int) -> Value | None:
    """Cache and give the plain method, if any, that follows a position in the instance's MRO."""
    place = instance.type.locate(frame.site_name(index), position + 1)
    if place is None or not is_plain_method(place[0]) or position > _LARGEST_OFFSET:
        return None
    found = local(caches.Site)
    found.shape, found.access = instance.shape, Access.SUPER
    found.target, found.offset = place, position
    rely_on(instance.type)
    remember(frame, index, found)
    return place[0]


def implicit_super(callee: Value, start: Value | None, instance: Value) -> Value:
    """What `super()` gives in a method, whatever that name now means."""
    if callee is not Super.TYPE:
        return call(callee)
    if start is None:
        raise RuntimeError("super(): empty __class__ cell")
    if not isinstance(start, Type):
        raise RuntimeError(f"super(): __class__ is not a type ({start.type.name})")
    return make_super(start, instance)
