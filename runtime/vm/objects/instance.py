"""`object`, and where any object keeps its own attributes.

    an instance              | shape | overflow | __slots__ ... | attributes ... |
    one with a dict          | shape | dict     | __slots__ ... | (unused)       |
    a subclass of a builtin  | type  | the builtin's fields ... | dict | __slots__ |

An instance moves to a dict for good when the program asks for its `__dict__` or deletes an
attribute. A class learns how many slots its instances need, so only the first overflows.
"""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Ptr, Tail, address, i64, inline, size_of, u8, unlikely

from ..image.natives import class_method, constructor, getter, method, setter
from ..image.types import builtin_type
from ..interpreter.caches import flush_caches
from ..memory.heap import allocate_inline, end_of, move_values, new_values
from ..memory.mortality import finalise_on_death
from ..protocols.attributes import get_ordinary_attribute, no_attribute, set_ordinary_attribute
from ..protocols.calling import call_library
from ..protocols.descriptors import is_data_descriptor
from ..protocols.hashing import identity_of
from ..protocols.showing import repr_of, str_of
from ..protocols.specials import call_special, find_special, special_of
from ..protocols.truth import is_true
from ..values import Object, Value
from .builtin import Keywords, Rest
from .classes import full_name, type_dict
from .descriptors import Member
from .dict import Dict, new_dict
from .module import Module
from .shape import Shape, new_shape
from .singletons import NOT_IMPLEMENTED, TRUE, make_bool
from .str import Str, text
from .type import Type

_OVERFLOW_STEP = 4


@builtin_type("object", subclassable=True)
class Instance(Object):
    """The base of all classes."""

    overflow: Ptr[Value]
    slots: Tail[Value]

    def slot(self, index: int) -> Ptr[Value]:
        inline_slots = self.shape.inline_slots
        return (
            self.slots + index if index < inline_slots else self.overflow + (index - inline_slots)
        )

    def add(self, name: Str, value: Value) -> None:
        old = self.shape
        shape = old.extended(name)
        if shape is None:
            own_dict(self).set(name, value)
            return
        spilled = old.slot_count - old.inline_slots
        if spilled >= 0 and spilled % _OVERFLOW_STEP == 0:
            overflow = new_values(spilled + _OVERFLOW_STEP)
            move_values(overflow, self.overflow, spilled)
            self.overflow = overflow
        old.owner.wanted_slots = max(old.owner.wanted_slots, shape.slot_count)
        self.shape = shape
        self.slot(old.slot_count)[0] = value

    def move_to_dict(self) -> None:
        shape = self.shape
        made, dictionary = (
            new_dict(shape.slot_count - shape.owner.member_count),
            dictionary_shape(shape.owner),
        )
        self._move_slots(shape, made)
        self.shape, self.overflow = dictionary, cast(Ptr[Value], made)

    def _move_slots(self, shape: Shape, target: Dict) -> None:
        if shape.parent is not None and shape.key is not None:
            self._move_slots(shape.parent, target)
            place = self.slot(shape.slot_count - 1)
            target.add(shape.key, shape.key.hash(), place[0])
            place[0] = cast(Value, None)


def dictionary_shape(type: Type) -> Shape:
    if type.dictionary_shape is None:
        type.dictionary_shape = new_shape(type, type.member_count, type.member_count)
        type.dictionary_shape.is_dictionary = True
    return type.dictionary_shape


@inline
def new_instance(type: Type) -> Object:
    if type.wanted_slots > type.fresh.inline_slots:
        type.fresh = new_shape(type, type.member_count, type.wanted_slots + 1 & -2)
    made = allocate_inline(type.fresh, size_of(Instance) + type.fresh.inline_slots * size_of(Value))
    if unlikely(type.has_finaliser):
        finalise_on_death(made)
    return made


def _dict_place(thing: Object) -> Ptr[Dict | None]:
    """Where an object whose type gives it a dict keeps that. An instance must have moved to it."""
    if isinstance(thing, Instance):
        return cast("Ptr[Dict | None]", address(thing.overflow))
    if offset := thing.type.attributes_offset:
        return cast("Ptr[Dict | None]", cast(Ptr[u8], thing) + offset)
    return cast("Ptr[Dict | None]", end_of(thing) - 2 * size_of(Value))


def own_dict(thing: Object) -> Dict:
    if isinstance(thing, Instance) and not thing.shape.is_dictionary:
        thing.move_to_dict()
    place = _dict_place(thing)
    if place[0] is None:
        place[0] = new_dict()
    return cast(Dict, place[0])


def own_attribute(thing: Object, name: Str) -> Value | None:
    if isinstance(thing, Instance) and not thing.shape.is_dictionary:
        index = thing.shape.slot_of(name)
        return None if index < 0 else thing.slot(index)[0]
    attributes = _dict_place(thing)[0]
    return None if attributes is None else attributes.get_name(name)


def set_own_attribute(thing: Object, name: Str, value: Value) -> None:
    if not isinstance(thing, Instance) or thing.shape.is_dictionary:
        own_dict(thing).set(name, value)
    elif (index := thing.shape.slot_of(name)) >= 0:
        thing.slot(index)[0] = value
    else:
        thing.add(name, value)


def member_place(thing: Object, index: int) -> Ptr[Value | None]:
    """Where an object keeps one of its class's `__slots__`."""
    if isinstance(thing, Instance):
        return cast("Ptr[Value | None]", thing.slots + index)
    members = cast("Ptr[Ptr[Value] | None]", end_of(thing) - size_of(Value))
    if members[0] is None:
        members[0] = new_values(thing.type.member_count)
    return cast("Ptr[Value | None]", members[0]) + index


def _having_dict(value: Value) -> Object:
    if not value.type.has_dict or isinstance(value, Type):
        no_attribute(value, text("__dict__"))
    return cast(Object, value)


def get_dict(self: Value, /) -> Value:
    """A class comes here if its metaclass also derives from an ordinary class."""
    return type_dict(self) if isinstance(self, Type) else own_dict(_having_dict(self))


def set_dict(self: Value, value: Value | None = None, /) -> None:
    if value is not None and not isinstance(value, Dict):
        raise TypeError(f"__dict__ must be set to a dictionary, not a '{value.type.name}'")
    own_dict(_having_dict(self))
    _dict_place(cast(Object, self))[0] = new_dict() if value is None else cast(Dict, value)


def declare_dict(owner: type) -> None:
    """Give a built-in type whose struct has an `attributes` field its `__dict__`."""
    getter(owner, "__dict__")(get_dict)
    setter(owner, "__dict__")(set_dict)


# What Python sees of `object`


@constructor(Instance)
def object_new(type: Type, arguments: Rest, /, *, keywords: Keywords) -> Value:
    if arguments.length or keywords.length:
        if special_of(type, "__new__") is not special_of(Instance.TYPE, "__new__"):
            raise TypeError("object.__new__() takes exactly one argument (the type to instantiate)")
        if special_of(type, "__init__") is special_of(Instance.TYPE, "__init__"):
            raise TypeError(f"{type.name}() takes no arguments")
    if type.is_abstract:
        call_library(text("abc"), text("_refuse_abstract"), type)
    return new_instance(type)


@method(Instance, "__init__")
def object_init(self: Value, arguments: Rest, /, *, keywords: Keywords) -> None:
    if arguments.length or keywords.length:
        overrides_init = find_special(self, "__init__") is not special_of(Instance.TYPE, "__init__")
        if overrides_init or find_special(self, "__new__") is special_of(Instance.TYPE, "__new__"):
            name = Instance.TYPE.name if overrides_init else self.type.name
            raise TypeError(
                f"{name}.__init__() takes exactly one argument (the instance to initialize)"
            )


@method(Instance, "__getattribute__")
def object_attribute(self: Value, name: Str, /) -> Value:
    found = get_ordinary_attribute(self, name)
    if isinstance(self, Type):
        inherited = self.type.lookup(name)
        if inherited is None or not is_data_descriptor(inherited):
            own = self.dict.get_name(name)
            found = found if own is None else own
    if found is None:
        no_attribute(self, name)
    return found


@method(Instance, "__setattr__")
def object_set_attribute(self: Value, name: Str, value: Value, /) -> None:
    set_ordinary_attribute(self, name, value)


@method(Instance, "__delattr__")
def object_delete_attribute(self: Value, name: Str, /) -> None:
    set_ordinary_attribute(self, name, None)


@method(Instance, "__eq__")
def object_equal(self: Value, other: Value, /) -> Value:
    return TRUE if self is other else NOT_IMPLEMENTED


@method(Instance, "__ne__")
def object_not_equal(self: Value, other: Value, /) -> Value:
    result = call_special(cast(Value, find_special(self, "__eq__")), self, other)
    return result if result is NOT_IMPLEMENTED else make_bool(not is_true(result))


@method(Instance, "__lt__", "__le__", "__gt__", "__ge__")
def object_order(self: Value, other: Value, /) -> Value:
    return NOT_IMPLEMENTED


@method(Instance, "__hash__")
def object_hash(self: Value, /) -> i64:
    return identity_of(self) >> 4


@method(Instance, "__repr__")
def object_repr(self: Value, /) -> str:
    return f"<{full_name(self.type)} object at 0x{identity_of(self):x}>"


@method(Instance, "__str__")
def object_str(self: Value, /) -> Str:
    return repr_of(self)


@method(Instance, "__format__")
def object_format(self: Value, spec: Str, /) -> Str:
    if spec.length:
        raise TypeError(f"unsupported format string passed to {self.type.name}.__format__")
    return str_of(self)


@class_method(Instance, "__init_subclass__")
def object_init_subclass(type: Type, /, *, keywords: Keywords) -> None:
    if keywords.length:
        raise TypeError(f"{type.qualified_name}.__init_subclass__() takes no keyword arguments")


@class_method(Instance, "__subclasshook__")
def object_subclass_hook(type: Type, arguments: Rest, /) -> Value:
    return NOT_IMPLEMENTED


@getter(Instance, "__class__")
def object_class(self: Value, /) -> Type:
    return self.type


@setter(Instance, "__class__")
def set_object_class(self: Value, wanted: Type, /) -> None:
    own = self.type
    if isinstance(self, Module) and wanted.kind == own.kind:
        flush_caches()  # They may know where this module keeps its names.
    elif own.is_builtin or wanted.is_builtin:
        raise TypeError(
            "__class__ assignment only supported for mutable types or ModuleType subclasses"
        )
    if (
        own.kind != wanted.kind
        or own.member_count != wanted.member_count
        or own.has_dict != wanted.has_dict
        or own.has_trailer != wanted.has_trailer
        or not _has_members_of(own, wanted)
    ):
        raise TypeError(
            f"__class__ assignment: '{wanted.name}' object layout differs from '{own.name}'"
        )
    shape = dictionary_shape(wanted) if isinstance(self, Instance) else wanted
    if isinstance(self, Instance) and own.has_dict:
        own_dict(self)
    if wanted.has_finaliser and not own.has_finaliser:
        finalise_on_death(cast(Object, self))
    cast(Object, self).shape = shape


def _has_members_of(own: Type, wanted: Type) -> bool:
    """Whether each of the wanted class's `__slots__` is in the same place in the other."""
    for ancestor in wanted.mro:
        if cast(Type, ancestor).member_count and not own.is_subtype(cast(Type, ancestor)):
            for _, member in cast(Type, ancestor).dict.items():
                if isinstance(member, Member) and member.owner is ancestor:
                    twin = own.lookup(member.name)
                    if not isinstance(twin, Member) or twin.index != member.index:
                        return False
    return True
