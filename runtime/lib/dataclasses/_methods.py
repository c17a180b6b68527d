"""The methods that a dataclass is given. They are closures over its fields, not compiled text."""

from __future__ import annotations

from operator import attrgetter

from _vm import set_fields

from ._fields import CLASS_VARIABLE, INIT_ONLY, MISSING, STORED, Field, is_optional

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_being_shown: set[int] = set()


class FrozenInstanceError(AttributeError):
    __module__ = "dataclasses"


def init_parameters(table: dict[str, Field], kw_only: bool) -> list[Field]:
    return [
        each
        for each in table.values()
        if each.init and each._field_type is not CLASS_VARIABLE and bool(each.kw_only) == kw_only
    ]


def make_init(cls: type, table: dict[str, Field], frozen: bool, slots: bool) -> Any:
    positional, named = init_parameters(table, False), init_parameters(table, True)
    for index, each in enumerate(positional):
        if index and not is_optional(each) and is_optional(positional[index - 1]):
            raise TypeError(f"non-default argument {each.name!r} follows default argument")
    names = tuple([each.name for each in positional])
    init_only = [each.name for each in table.values() if each._field_type is INIT_ONLY]
    # Without slots, a plain default that __init__ does not take is found on the class.
    stored = [
        each
        for each in table.values()
        if each._field_type is STORED
        and (each.init or each.default_factory is not MISSING or (slots and is_optional(each)))
    ]
    is_plain = stored == positional and not named
    store: Any = object.__setattr__ if frozen else setattr
    has_post_init = hasattr(cls, "__post_init__")

    def __init__(self: Any, /, *arguments: Any, **keywords: Any) -> None:
        count = len(arguments)
        if is_plain and (count == len(names) and not keywords or _fits(stored, count, keywords)):
            set_fields(self, names, arguments, frozen)
            while count < len(names):
                store(self, names[count], _value_of(stored[count], keywords))
                count += 1
        else:
            _bind(f"{cls.__qualname__}.__init__()", positional, named, arguments, keywords)
            for each in stored:
                store(self, each.name, _value_of(each, keywords))
        if has_post_init:
            self.__post_init__(*[_value_of(table[name], keywords) for name in init_only])

    return __init__


def _fits(positional: list[Field], count: int, keywords: dict[str, Any]) -> bool:
    """Whether the keywords and defaults supply just what so many arguments leave."""
    unused = len(keywords)
    for each in positional[count:]:
        if each.name in keywords:
            unused -= 1
        elif not is_optional(each):
            return False
    return not unused and count < len(positional)


def _value_of(each: Field, given: dict[str, Any]) -> Any:
    if each.name in given:
        return given[each.name]
    return each.default if each.default_factory is MISSING else each.default_factory()


def _bind(
    callee: str,
    positional: list[Field],
    named: list[Field],
    arguments: tuple[Any, ...],
    keywords: dict[str, Any],
) -> None:
    """Add the arguments to the keywords, with the errors that a written signature would give."""
    names = [each.name for each in positional + named]
    for name in keywords:
        if name not in names:
            raise TypeError(f"{callee} got an unexpected keyword argument {name!r}")
        if names.index(name) < min(len(arguments), len(positional)):
            raise TypeError(f"{callee} got multiple values for argument {name!r}")
    if len(arguments) > len(positional):
        most, least = len(positional) + 1, sum([not is_optional(each) for each in positional]) + 1
        takes = f"from {least} to {most}" if least < most else str(most)
        given = str(len(arguments) + 1)
        if keywords:
            extra = f"{len(keywords)} keyword-only argument{'s' * (len(keywords) > 1)}"
            given += f" positional arguments (and {extra})"
        noun = "positional argument" + "s" * (most > 1)
        raise TypeError(f"{callee} takes {takes} {noun} but {given} were given")
    for index, argument in enumerate(arguments):
        keywords[names[index]] = argument
    for kind, group in (("positional", positional), ("keyword-only", named)):
        missing = [repr(f.name) for f in group if f.name not in keywords and not is_optional(f)]
        if missing:
            count = len(missing)
            listed = " and ".join(missing)
            if count > 2:
                listed = ", ".join(missing[:-1]) + ", and " + missing[-1]
            noun = f"required {kind} argument{'s' * (count > 1)}"
            raise TypeError(f"{callee} missing {count} {noun}: {listed}")


def make_repr(names: list[str]) -> Any:
    def __repr__(self: Any) -> str:
        if id(self) in _being_shown:
            return "..."
        _being_shown.add(id(self))
        try:
            shown = ", ".join([f"{name}={getattr(self, name)!r}" for name in names])
        finally:
            _being_shown.discard(id(self))
        return f"{self.__class__.__qualname__}({shown})"

    return __repr__


def _tuple_getter(names: list[str]) -> Any:
    if len(names) > 1:
        return attrgetter(*names)
    return lambda instance: (getattr(instance, names[0]),) if names else ()


def make_comparison(method_name: str, names: list[str]) -> Any:
    relation, values = getattr(tuple, method_name), _tuple_getter(names)

    def compare(self: Any, other: Any) -> Any:
        if other.__class__ is not self.__class__:
            return NotImplemented
        return relation(values(self), values(other))

    return compare


def make_hash(names: list[str]) -> Any:
    values = _tuple_getter(names)

    def __hash__(self: Any) -> int:
        return hash(values(self))

    return __hash__


def make_guard(cls: Any, method_name: str, verb: str, names: list[str]) -> Any:
    """The __setattr__ or __delattr__ of a frozen class. A subclass's own attributes stay free."""

    def guard(self: Any, name: str, *value: Any) -> None:
        if type(self) is cls or name in names:
            raise FrozenInstanceError(f"cannot {verb} field {name!r}")
        getattr(super(cls, self), method_name)(name, *value)

    return guard


def make_state_methods(names: list[str]) -> dict[str, Any]:
    """What `copy` needs for a frozen class with slots."""

    def __getstate__(self: Any) -> list[Any]:
        return [getattr(self, name) for name in names]

    def __setstate__(self: Any, state: list[Any]) -> None:
        for name, value in zip(names, state, strict=False):
            object.__setattr__(self, name, value)

    return {"__getstate__": __getstate__, "__setstate__": __setstate__}
