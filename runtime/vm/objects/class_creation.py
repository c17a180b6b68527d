"""Makes classes: the `class` statement, and `type(name, bases, namespace)`."""

from __future__ import annotations

from typing import cast

from ..image.natives import accessor, class_method, constructor, function, method
from ..image.types import type_of
from ..interpreter.frames import python_frames
from ..memory.heap import new, new_as, new_values
from ..modules.builtins import builtins
from ..modules.weak_references import first_reference
from ..protocols.attributes import find_attribute, get_attribute
from ..protocols.calling import call, call_method, invoke
from ..protocols.items import set_item
from ..protocols.specials import call_special, find_special, special_of
from ..protocols.truth import is_true
from ..tile import tile
from ..values import Value, is_exactly
from .builtin import Keywords, Rest
from .bytes import Bytes
from .descriptors import ClassMethod, Member, StaticMethod, wrap
from .dict import Dict, new_dict
from .exception import ExceptionObject, raise_from
from .function import Cell, Function
from .inheritance import layout_base, let_metaclass_order, linearise
from .instance import Instance, get_dict, set_dict
from .int import Int
from .list import List, new_list
from .shape import MOST_SLOTS, new_shape
from .singletons import NONE
from .str import Str, text
from .super import make_super
from .tuple import Tuple, make_tuple, tuple_from, tuple_of
from .type import Type

_DICT_ACCESSOR = accessor(Instance, "__dict__", get_dict, set_dict)
_WEAKREF_ACCESSOR = accessor(Instance, "__weakref__", first_reference, None)


@function(builtins, "__build_class__")
def build_class(body: Function, name: Str, written: Rest, /, *, keywords: Keywords) -> Value:
    written_bases = tuple_from(written.items, written.length)
    bases = resolve_bases(written_bases)
    # The arguments of the metaclass: name, bases, namespace, and the keywords but `metaclass`.
    arguments, names = new_values(3 + keywords.length), new_list()
    metaclass: Value = bases.items[0].type if bases.length else Type.TYPE
    for keyword, value in keywords.items():
        if keyword.equals(text("metaclass")):
            metaclass = value
        else:
            arguments[3 + names.length] = value
            names.append(keyword)
    passed = tuple_of(names) if names.length else None
    if isinstance(metaclass, Type):
        metaclass = _most_derived_metaclass(metaclass, bases)

    namespace: Value = new_dict()
    if (prepare := find_attribute(metaclass, text("__prepare__"))) is not None:
        arguments[1], arguments[2] = name, bases
        namespace = invoke(prepare, None, arguments + 1, 2, passed)
    if find_special(namespace, "__getitem__") is None:
        raise TypeError(f"__prepare__() must return a mapping, not {namespace.type.name}")
    cell = call(body, namespace)
    if bases is not written_bases:
        set_item(namespace, text("__orig_bases__"), written_bases)
    arguments[0], arguments[1], arguments[2] = name, bases, namespace
    made = invoke(metaclass, None, arguments, 3, passed)
    if isinstance(cell, Cell) and isinstance(made, Type) and cell.content is None:
        raise RuntimeError(
            f"__class__ not set defining {name!r} as {made!r}. "
            "Was __classcell__ propagated to type.__new__?"
        )
    return made


def resolve_bases(written: Tuple) -> Tuple:
    """Put in the classes that things such as `Generic[T]` stand for."""
    resolved, has_changed = new_list(), False
    for base in written:
        entries = None if isinstance(base, Type) else find_attribute(base, text("__mro_entries__"))
        if entries is None:
            resolved.append(base)
        elif isinstance(standing_in := call(entries, written), Tuple):
            resolved.extend(standing_in)
            has_changed = True
        else:
            raise TypeError("__mro_entries__ must return a tuple")
    return tuple_of(resolved) if has_changed else written


def _most_derived_metaclass(winner: Type, bases: Tuple) -> Type:
    for base in bases:
        if base.type.is_subtype(winner):
            winner = base.type
        elif not winner.is_subtype(base.type):
            raise TypeError(
                "metaclass conflict: the metaclass of a derived class must be a (non-strict) "
                "subclass of the metaclasses of all its bases"
            )
    return winner


@class_method(Type, "__prepare__")
def type_prepare(metaclass: Value, arguments: Rest, /, *, keywords: Keywords) -> Dict:
    return new_dict()


@method(Type, "__init__")
def type_init(self: Type, arguments: Rest, /, *, keywords: Keywords) -> None:
    if arguments.length not in (1, 3):
        raise TypeError("type.__init__() takes 1 or 3 arguments")


@constructor(Type)
def type_new(metaclass: Type, arguments: Rest, /, *, keywords: Keywords) -> Value:
    if arguments.length != 3:
        raise TypeError("type() takes 1 or 3 arguments")
    name, bases, namespace = arguments.items[0], arguments.items[1], arguments.items[2]
    if not (isinstance(name, Str) and isinstance(bases, Tuple) and isinstance(namespace, Dict)):
        raise TypeError("type.__new__() takes a str, a tuple and a dict")
    if bases.length == 0:
        bases = make_tuple(Instance.TYPE)
    winner = _most_derived_metaclass(metaclass, cast(Tuple, bases))
    if winner is not metaclass and special_of(winner, "__new__") is not special_of(
        Type.TYPE, "__new__"
    ):
        return invoke(
            get_attribute(winner, text("__new__")), winner, arguments.items, 3, keywords.names
        )

    made = new_as(Type, winner)
    made.owner, made.fresh, made.name, made.qualified_name = made, made, name, name
    made.bases, made.dict = (
        tuple_from(cast(Tuple, bases).items, cast(Tuple, bases).length),
        namespace.copy(),
    )
    made.is_subclassable = True
    _inherit_layout(made, layout_base(made.bases))
    made.mro = linearise(made)
    _take_qualified_name(made)
    cell = made.dict.remove(text("__classcell__"))
    _add_slots(made)
    _complete_dict(made)
    if isinstance(cell, Cell):
        cell.content = made
    elif cell is not None:
        raise TypeError(f"__classcell__ must be a nonlocal cell, not {cell.type!r}")
    let_metaclass_order(made)
    made.has_finaliser = made.locate(text("__del__")) is not None
    tile.class_count += 1
    made.serial = tile.class_count
    _set_names(made)
    hook = get_attribute(make_super(made, made), text("__init_subclass__"))
    invoke(hook, None, keywords.values, 0, keywords.names)
    return made


# Layout


def _inherit_layout(made: Type, base: Type) -> None:
    made.base, made.kind, made.attributes_offset = base, base.kind, base.attributes_offset
    made.member_count, made.wanted_slots, made.has_dict = (
        base.member_count,
        base.wanted_slots,
        base.has_dict,
    )


def _add_slots(made: Type) -> None:
    declared = made.dict.get_name(text("__slots__"))
    wants_dict = wants_weak_references = declared is None
    for base in made.bases:
        wants_dict |= cast(Type, base).has_dict
        made.allows_weak_references |= cast(Type, base).allows_weak_references
    if declared is not None:
        for slot in _slot_names(made.name, declared):
            if cast(Str, slot).equals(text("__dict__")):
                wants_dict = True
            elif cast(Str, slot).equals(text("__weakref__")):
                wants_weak_references = True
            else:
                _add_member(made, cast(Str, slot))
    if made.kind == Type.TYPE.kind:
        return  # A class's attributes are in its own dict.
    if wants_dict and not made.has_dict:
        made.has_dict = True
        _supply(made.dict, text("__dict__"), _DICT_ACCESSOR)
    if wants_weak_references and not made.allows_weak_references:
        if made.kind not in (Int.TYPE.kind, Tuple.TYPE.kind, Bytes.TYPE.kind):
            made.allows_weak_references = True
            _supply(made.dict, text("__weakref__"), _WEAKREF_ACCESSOR)
    if made.kind == Instance.TYPE.kind:
        made.wanted_slots = max(made.wanted_slots, made.member_count + 2 * made.has_dict)
        made.fresh = new_shape(made, made.member_count, made.wanted_slots + 1 & -2)
    else:
        made.has_trailer = made.member_count > 0 or (made.has_dict and not made.attributes_offset)


def _slot_names(class_name: Str, declared: Value) -> List:
    """In sorted order, so that classes with the same `__slots__` have the same layout."""
    names = new_list()
    for slot in make_tuple(declared) if isinstance(declared, Str) else declared:
        if not isinstance(slot, Str):
            raise TypeError(f"__slots__ items must be strings, not '{slot.type.name}'")
        plain = text(f"{slot.slice(0, slot.length)}")
        if not is_true(call_method(plain, text("isidentifier"))):
            raise TypeError("__slots__ must be identifiers")
        names.append(_mangle(class_name, plain))
    call_method(names, text("sort"))
    return names


def _add_member(made: Type, name: Str) -> None:
    if made.kind == Type.TYPE.kind:
        raise TypeError("nonempty __slots__ not supported for subtype of 'type'")
    if (known := made.dict.get_name(name)) is not None:
        if isinstance(known, Member) and known.owner is made:
            return  # The name is listed twice.
        raise ValueError(f"{name!r} in __slots__ conflicts with class variable")
    if made.member_count == MOST_SLOTS:
        raise TypeError(f"a class on a tile can have at most {MOST_SLOTS} __slots__")
    member = new(Member)
    member.owner, member.name, member.index = made, name, made.member_count
    made.dict.set(name, member)
    made.member_count += 1


def _is_underscore(name: Str, index: int) -> bool:
    return 0 <= index < name.length and name.at(index) == ord("_")


def _mangle(class_name: Str, name: Str) -> Str:
    is_private = _is_underscore(name, 0) and _is_underscore(name, 1)
    if not is_private or (
        _is_underscore(name, name.length - 1) and _is_underscore(name, name.length - 2)
    ):
        return name
    start = 0
    while _is_underscore(class_name, start):
        start += 1
    return (
        name
        if start == class_name.length
        else text(f"_{class_name.slice(start, class_name.length)}{name}")
    )


# The class's dict


def _take_qualified_name(made: Type) -> None:
    if (qualified_name := made.dict.remove(text("__qualname__"))) is not None:
        if not isinstance(qualified_name, Str):
            raise TypeError(f"type __qualname__ must be a str, not {qualified_name.type.name}")
        made.qualified_name = qualified_name


def _complete_dict(made: Type) -> None:
    members = made.dict
    for frame in python_frames():
        _supply(members, text("__module__"), frame.globals.get_name(text("__name__")))
        break
    _supply(members, text("__doc__"), NONE)
    if members.find_name(text("__eq__")) is not None:
        _supply(members, text("__hash__"), NONE)
    _wrap_implicitly(members, text("__new__"), StaticMethod.TYPE)
    _wrap_implicitly(members, text("__init_subclass__"), ClassMethod.TYPE)
    _wrap_implicitly(members, text("__class_getitem__"), ClassMethod.TYPE)


def _supply(members: Dict, name: Str, value: Value | None) -> None:
    if value is not None and members.find_name(name) is None:
        if members.used == members.capacity:
            members.rebuild(members.length + 1)  # Most classes never grow again.
        members.set(name, value)


def _wrap_implicitly(members: Dict, name: Str, wrapper: Type) -> None:
    if (entry := members.find_name(name)) is not None and is_exactly(entry.value, Function):
        entry.value = wrap(wrapper, entry.value)


def _set_names(made: Type) -> None:
    for name, value in made.dict.copy().items():
        if (special := find_special(value, "__set_name__")) is not None:
            try:
                call_special(special, value, made, name)
            except Exception as cause:
                culprit = f"'{value.type.name}' instance {name!r}"
                message = f"Error calling __set_name__ on {culprit} in '{made.name}'"
                raise_from(type_of(RuntimeError), text(message), cast(ExceptionObject, cause))
