"""The program as statics, so that an image needs no loader, no importer and no dict.

Sites are numbered through the whole program. A global is a word of `GLOBALS`, which starts as the
builtin of that name if there is one. What types and modules hold is in one short table, with a row
for each name that the analysis saw being looked up.
"""

from __future__ import annotations

from functools import cache
from itertools import starmap
from typing import Any, cast

from ipupyc.lower.subset import Embedded, Ptr, Static, Struct, later, retyped, static, table, u8
from ipupyc.specialise.linked import IMPORTED, Linked, is_static

from ..metal.standing_in import replaces
from ..vm.image.natives import BuiltinModule
from ..vm.image.objects import image_object, image_value
from ..vm.image.types import MEMBERS, _declarations, _lineage, type_of
from ..vm.interpreter import caches
from ..vm.modules.builtins import builtins
from ..vm.objects.code import Code, Unit
from ..vm.objects.dict import Dict
from ..vm.objects.function import Linkage
from ..vm.objects.int import DIGIT_BITS, Int
from ..vm.objects.module import Module
from ..vm.objects.singletons import ELLIPSIS
from ..vm.objects.str import Str
from ..vm.objects.tuple import Tuple
from ..vm.objects.type import Type
from ..vm.protocols import specials
from ..vm.values import SMALL_LIMIT, Object, Value

PROGRAM = cast(Linked, None)  # The specialiser sets this before anything is lowered.

# In place of what an image lacks. The analysis gives up on a program that might look into it.
ABSENT: Dict = static(Dict, "absent")


class Member(Struct):
    owner: Object | None
    key: Str  # Or else the number of a special method.
    value: Value


class Place(Object):
    """What a module has in its row, for a name that is a global."""

    site: int


def _constant(value: object) -> Any:
    if not is_static(value):
        return image_value(None)  # The analysis gives up on an instruction that would use it.
    if isinstance(value, tuple):
        return image_object(Tuple, length=len(value), items=list(map(_constant, value)))
    if isinstance(value, int) and not -SMALL_LIMIT <= value < SMALL_LIMIT:
        places = range(0, value.bit_length(), DIGIT_BITS)
        digits = [(abs(value) >> place) % 2**DIGIT_BITS for place in places]
        return image_object(Int, length=len(digits), is_negative=value < 0, digits=digits)
    return ELLIPSIS if value is ... else image_value(value)


@cache
def code_object(index: int) -> Code:
    code, instructions = PROGRAM.codes[index], PROGRAM.instructions[index]
    return image_object(
        Code,
        f"code {code.name}",
        unit=_unit(PROGRAM.modules[index]),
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
def _unit(module: str) -> Unit:
    """It gives the host a path for tracebacks."""
    return image_object(Unit, path=PROGRAM.units[module].path)


def _all_codes() -> Unit:
    return image_object(Unit, codes=list(map(code_object, range(len(PROGRAM.codes)))))


def _own_names(module: str) -> dict[str, object]:
    package = None if module == "__main__" else ""
    own = {"__name__": module, "__file__": PROGRAM.units[module].path, "__package__": package}
    return {"__doc__": None, "__spec__": None, **own}


def _first_value(module: str, name: str) -> object:
    known = builtins.members | _own_names(module) if module in PROGRAM.units else {}
    return image_value(known[name]) if name in known else None


LINKAGE: Linkage = image_object(Linkage, unit=later(lambda _: _all_codes()), globals=ABSENT)
NAMES: Ptr[Str] = table(Str, later(lambda _: PROGRAM.names), "names")
GLOBALS = cast(
    "Ptr[Value | None]",
    Static(
        cast(Any, Ptr)[Value],
        "globals",
        later(lambda _: starmap(_first_value, PROGRAM.globals)),
        is_mutable=True,
    ),
)
_ROWS: list[dict[str, object]] = []
_MEMBERS: Ptr[Member] = table(Embedded[Member], later(lambda _: [*_ROWS, {}]), "members")


@cache
def _module(name: str) -> Module:
    return image_object(Module, name, attributes=ABSENT)


TILE, SYS, BUILTINS, _ALL_MODULES = map(_module, ["tile", "sys", "builtins", ""])
TOP_LEVEL = "<module>"  # What a module that is written in Python has its code as.


def _member_of_module(module: str, name: str) -> object:
    if (module, name) in PROGRAM.globals:
        # A global that the module never assigns would show the builtin that it starts as.
        if module == "sys" or name == IMPORTED or (module, name) in PROGRAM.assigned:
            return image_object(Place, name, site=PROGRAM.globals.index((module, name)))
    if module in PROGRAM.units:
        return code_object(PROGRAM.modules.index(module)) if name == TOP_LEVEL else None
    members = BuiltinModule.ALL[module].members
    if module == "sys":
        members = members | {"maxsize": 2**31 - 1}
    return image_value(members[name]) if name in members else None


def find_member(owner: Any, key: str | int) -> Any:
    """While building: what a type or a module has, which gets a row. With no owner: a module."""
    name = specials.SPECIAL_NAMES[key] if isinstance(key, int) else key
    found: object = None
    if owner is None:
        is_simple = name in BuiltinModule.ALL and not BuiltinModule.ALL[name].initialise
        if is_simple or name in ("tile", "sys", *list(PROGRAM.units)[1:]):
            found = _module(name)
    elif owner.annotation is Module:
        found = _member_of_module(owner.name, name)
    else:
        found = next((image_value(each[name]) for each in _dicts_of(owner) if name in each), None)
    if found is not None:
        stored = key if isinstance(key, str) else retyped(Str, f"inttoptr (i32 {key} to ptr)")
        _ROWS.append({"owner": owner or _ALL_MODULES, "key": stored, "value": found})
    return found


def _dicts_of(type_object: Any) -> list[dict[str, object]]:
    named = (each for each in builtins.members.values() if isinstance(each, type))
    cls = next(each for each in [*_declarations, *named] if type_of(each) is type_object)
    return [MEMBERS[each] for each in _lineage(cls)]


def search(owner: Object, key: Str) -> Value | None:
    member = _MEMBERS
    while member[0].owner is not None:
        if member[0].owner is owner and member[0].key is key:
            break
        member += 1
    return member[0].value


@replaces(caches.lookup_cached)
def named_member(owner: Object, name: Str) -> Value | None:
    return search(owner, name)


@replaces(specials.numbered_special)
def numbered_member(owner: Type, number: int) -> Value | None:
    return search(owner, cast(Str, number))


def static_module(name: Str) -> Value | None:
    return search(_ALL_MODULES, name)
