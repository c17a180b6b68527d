"""The program as statics, so that an image needs no loader, no importer and no dict.

Sites are numbered through the whole program. A global is a word of `GLOBALS`, which starts as the
builtin of that name if there is one. What types and modules hold is in one short table, with a row
for each name that the analysis saw being looked up.
"""

from __future__ import annotations

from functools import cache
from typing import Any, cast

from ipupyc.lower.subset import Embedded, Ptr, Static, Struct, later, size_of, static, table, u8
from ipupyc.specialise.linked import Linked

from ..metal.window import desk
from ..vm import importing
from ..vm.image.natives import BuiltinModule
from ..vm.image.objects import image_object, image_value
from ..vm.image.types import MEMBERS, _declarations, _lineage, type_of
from ..vm.interpreter import attributes, caches, variables
from ..vm.interpreter.frames import Frame
from ..vm.interpreter.opcodes import Constant, Register, Site, Target
from ..vm.modules.builtins import builtins
from ..vm.objects import function
from ..vm.objects.code import Code, Unit
from ..vm.objects.dict import Dict
from ..vm.objects.function import Linkage
from ..vm.objects.int import DIGIT_BITS, Int
from ..vm.objects.module import Module
from ..vm.objects.singletons import ELLIPSIS
from ..vm.objects.str import Str, text
from ..vm.objects.tuple import Tuple
from ..vm.objects.type import Type
from ..vm.protocols import attributes as protocol
from ..vm.protocols import specials
from ..vm.protocols.descriptors import is_plain_method
from ..vm.tile import tile
from ..vm.values import SMALL_LIMIT, Object, Value, is_exactly, small_int
from .standing_in import needs_whole_interpreter, replaces

PROGRAM = cast(Linked, None)  # The specialiser sets this before anything is lowered.

# In place of what an image lacks. The analysis gives up on a program that might look into it.
ABSENT: Dict = static(Dict, "absent")


class Member(Struct):
    owner: Object | None
    name: Str | None
    number: int  # Of a special method, which has no name here.
    value: Value


def _constant(value: object) -> Any:
    if isinstance(value, tuple):
        return image_object(Tuple, length=len(value), items=list(map(_constant, value)))
    if isinstance(value, int) and not -SMALL_LIMIT <= value < SMALL_LIMIT:
        places = range(0, value.bit_length(), DIGIT_BITS)
        digits = [(abs(value) >> place) % 2**DIGIT_BITS for place in places]
        return image_object(Int, length=len(digits), is_negative=value < 0, digits=digits)
    return ELLIPSIS if value is ... else image_value(value)


@cache
def code_object(index: int) -> Code:
    code, instructions = PROGRAM.unit.codes[index], PROGRAM.instructions[index]
    return image_object(
        Code,
        f"code {code.name}",
        unit=later(lambda _: _unit()),
        name=code.name,
        qualifier=code.qualifier,
        docstring=code.docstring,
        parameters=_constant(tuple(code.parameters)),
        instructions=table(u8, instructions, f"bytecode {code.name}"),
        lines=PROGRAM.line_tables[index],
        index=index,
        first_line=code.first_line,
        positional_count=code.positional_count,
        positional_only_count=code.positional_only_count,
        named_count=code.positional_count + code.keyword_only_count,
        free_count=code.free_count,
        variable_count=code.variable_count,
        register_count=code.register_count,
        flavour=code.kind,
        postpones_annotations=code.postpones_annotations,
        has_star_args=code.has_star_args,
        has_star_keywords=code.has_star_keywords,
        constants=list(map(_constant, code.constants)),
    )


@cache
def _unit() -> Unit:
    codes = list(map(code_object, range(len(PROGRAM.unit.codes))))
    return image_object(Unit, path=PROGRAM.unit.path, code_count=len(codes), codes=codes)


def _first_value(name: str) -> object:
    own = {"__name__": "__main__", "__file__": PROGRAM.unit.path}
    known = builtins.members | dict.fromkeys(["__doc__", "__package__", "__spec__"]) | own
    return image_value(known[name]) if name in known else None


LINKAGE: Linkage = image_object(Linkage, unit=later(lambda _: _unit()), globals=ABSENT)
_NAMES: Ptr[Str] = table(Str, later(lambda _: PROGRAM.names), "names")
GLOBALS = cast(
    "Ptr[Value | None]",
    Static(
        cast(Any, Ptr)[Value],
        "globals",
        later(lambda _: map(_first_value, PROGRAM.names[: PROGRAM.global_count])),
        is_mutable=True,
    ),
)
_ROWS: list[dict[str, object]] = []
_MEMBERS: Ptr[Member] = table(Embedded[Member], later(lambda _: [*_ROWS, {}]), "members")


@cache
def _module(name: str) -> Module:
    return image_object(Module, name, attributes=ABSENT)


_TILE_MODULE, _BUILTINS, _ALL_MODULES = _module("tile"), _module("builtins"), _module("")


def find_member(owner: Any, key: str | int) -> Any:
    """While building: what a type or a module has, which gets a row. With no owner: a module."""
    name = specials.SPECIAL_NAMES[key] if isinstance(key, int) else key
    found: object = None
    if owner is None:
        if name == "tile" or (name in BuiltinModule.ALL and not BuiltinModule.ALL[name].initialise):
            found = _module(name)
    else:
        is_module = owner.annotation is Module
        holders = [BuiltinModule.ALL[owner.name].members] if is_module else _dicts_of(owner)
        found = next((image_value(each[name]) for each in holders if name in each), None)
    if found is not None:
        field = "name" if isinstance(key, str) else "number"
        _ROWS.append({"owner": owner or _ALL_MODULES, field: key, "value": found})
    return found


def _dicts_of(type_object: Any) -> list[dict[str, object]]:
    named = (each for each in builtins.members.values() if isinstance(each, type))
    cls = next(each for each in [*_declarations, *named] if type_of(each) is type_object)
    return [MEMBERS[each] for each in _lineage(cls)]


def search(owner: Object, name: Str | None, number: int) -> Value | None:
    member = _MEMBERS
    while member[0].owner is not None:
        if member[0].owner is owner and member[0].name is name and member[0].number == number:
            break
        member += 1
    return member[0].value


@replaces(caches.lookup_cached)
def named_member(owner: Object, name: Str) -> Value | None:
    return search(owner, name, 0)


@replaces(specials.numbered_special)
def numbered_member(owner: Type, number: int) -> Value | None:
    return search(owner, None, number)


def static_module(name: Str) -> Value | None:
    return search(_ALL_MODULES, name, 0)


# Names


@replaces(Frame.site_name)
def _site_name(frame: Frame, index: int) -> Str:
    return _NAMES[index]


@replaces(variables.load_global)
def _load_global(frame: Frame, result: Target, site: Site) -> None:
    if (value := GLOBALS[site]) is None:
        raise NameError(f"name '{_NAMES[site]}' is not defined")
    frame[result] = value


@replaces(variables.store_global)
def _store_global(frame: Frame, site: Site, value: Register) -> None:
    GLOBALS[site] = frame[value]


@replaces(variables.load_builtin)
def _load_builtin(frame: Frame, result: Target, name: Constant) -> None:
    frame[result] = variables.resolved(cast(Value, named_member(_BUILTINS, frame.name(name))))


def define_predefined() -> None:
    for site, name in PROGRAM.predefined:
        GLOBALS[site] = small_int(tile.id if name == "__tileid" else tile.count)


@replaces(function.Function.get_ready)
def _get_ready(self: function.Function) -> None:
    code = self.code
    self.frame_bytes = size_of(Frame) + code.register_count * size_of(Value)
    if code.positional_count == code.parameters.length:
        self.arity = code.positional_count


# Attributes and modules


@replaces(attributes.get_attribute)
def _get_attribute(frame: Frame, result: Target, owner: Register, site: Site) -> None:
    frame[result] = _attribute(frame[owner], _NAMES[site])


@replaces(attributes.load_method)
def _load_method(
    frame: Frame, method: Target, receiver: Target, owner: Register, site: Site
) -> None:
    value = frame[owner]
    found = None if value.type.has_dict else value.type.lookup(_NAMES[site])
    if found is not None and is_plain_method(found):
        frame[method], frame[receiver] = found, value
    else:
        frame[method], frame[receiver] = _attribute(value, _NAMES[site]), None


@replaces(importing.import_member)
def _attribute(owner: Value, name: Str) -> Value:
    if not is_exactly(owner, Module):
        return protocol.get_attribute(owner, name)
    if owner is _TILE_MODULE:
        if name is text("id") or name is text("count") or name is text("ipu"):
            is_id, is_count = name is text("id"), name is text("count")
            return small_int(tile.id if is_id else tile.count if is_count else desk().chip)
        if name is text("state"):
            needs_whole_interpreter(b"`tile.state` is made by an import")
    found = named_member(cast(Module, owner), name)
    if found is None:
        needs_whole_interpreter(b"this module may lack that name")
    return variables.resolved(found)


@replaces(importing.import_statement)
def _import(name: Str, globals: Dict, from_list: Value, level: int) -> Value:
    module = None if level else static_module(name)
    if module is None:
        needs_whole_interpreter(b"this module is not one of the simple built-in ones")
    return module


@replaces(importing.import_module)
def _import_library(name: Str) -> Value:
    needs_whole_interpreter(b"this needs a part of the library that is written in Python")


@replaces(function.Function.globals.fget, importing.loaded_modules)  # type: ignore[attr-defined]
def _globals(self: function.Function | None = None) -> Dict:
    needs_whole_interpreter(b"this needs a namespace as a dict")
