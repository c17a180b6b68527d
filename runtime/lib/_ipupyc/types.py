"""What `list[int]` and `int | None` give."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _show(item: Any) -> str:
    if item is ...:
        return "..."
    if isinstance(item, list):
        return f"[{', '.join(map(_show, item))}]"
    if hasattr(item, "__origin__") or not hasattr(item, "__qualname__"):
        return repr(item)
    return str(
        item.__qualname__
        if item.__module__ == "builtins"
        else f"{item.__module__}.{item.__qualname__}"
    )


def _variables_in(arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    found: dict[object, None] = {}
    for item in arguments:
        if type(item) is GenericAlias or not isinstance(item, type):
            is_variable = hasattr(item, "__typing_subst__")
            found.update(
                dict.fromkeys([item] if is_variable else getattr(item, "__parameters__", ()))
            )
    return tuple(found)


def _substitute(generic: Any, given: Any) -> tuple[Any, ...]:
    variables, given = generic.__parameters__, given if isinstance(given, tuple) else (given,)
    if not variables:
        raise TypeError(f"{generic!r} is not a generic class")
    if len(given) != len(variables):
        raise TypeError(
            f"Too {'many' if len(given) > len(variables) else 'few'} arguments for {generic!r}; "
            f"actual {len(given)}, expected {len(variables)}"
        )
    chosen = dict(zip(variables, given, strict=True))

    def replace(item: Any) -> Any:
        inner = _variables_in((item,))
        if not inner:
            return item
        return chosen[item] if inner == (item,) else item[tuple([chosen[each] for each in inner])]

    return tuple(map(replace, generic.__args__))


def type__or__(left: Any, right: Any) -> Any:
    members: list[object] = []
    for side in left, right:
        if not (side is None or isinstance(side, (type, GenericAlias, UnionType))):
            return NotImplemented
        for member in (
            side.__args__ if type(side) is UnionType else [type(None) if side is None else side]
        ):
            if member not in members:
                members.append(member)
    return members[0] if len(members) == 1 else UnionType(tuple(members))


def type__ror__(right: Any, left: Any) -> Any:
    return type__or__(left, right)


class GenericAlias:
    __module__ = "types"
    __slots__ = ("__args__", "__origin__", "__unpacked__", "__weakref__")
    __or__, __ror__ = type__or__, type__ror__

    def __new__(cls, origin: Any, arguments: Any) -> Any:
        self: Any = super().__new__(cls)
        self.__origin__, self.__unpacked__ = origin, False
        self.__args__ = arguments if isinstance(arguments, tuple) else (arguments,)
        return self

    @property
    def __parameters__(self) -> tuple[Any, ...]:
        return _variables_in(self.__args__)

    def __getattr__(self, name: str) -> Any:
        if name in ("__origin__", "__copy__", "__deepcopy__", "__setstate__"):
            raise AttributeError(name)
        return getattr(self.__origin__, name)

    def __getitem__(self, given: Any) -> Any:
        return GenericAlias(self.__origin__, _substitute(self, given))

    def __iter__(self) -> Any:
        """For `*tuple[int, ...]`."""
        starred: Any = GenericAlias(self.__origin__, self.__args__)
        starred.__unpacked__ = True
        return iter((starred,))

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self.__origin__(*arguments, **keywords)

    def __mro_entries__(self, bases: object) -> tuple[type]:
        return (self.__origin__,)

    def __instancecheck__(self, instance: object) -> bool:
        raise TypeError("isinstance() argument 2 cannot be a parameterized generic")

    def __subclasscheck__(self, cls: object) -> bool:
        raise TypeError("issubclass() argument 2 cannot be a parameterized generic")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, GenericAlias):
            return NotImplemented
        own = self.__origin__, self.__args__, self.__unpacked__
        return own == (other.__origin__, other.__args__, other.__unpacked__)

    def __hash__(self) -> int:
        return hash(self.__origin__) ^ hash(self.__args__)

    def __reduce__(self) -> tuple[object, ...]:
        if self.__unpacked__:  # This is the only item of the plain alias.
            return max, (GenericAlias(self.__origin__, self.__args__),)
        return type(self), (self.__origin__, self.__args__)

    def __repr__(self) -> str:
        inside = ", ".join(map(_show, self.__args__)) or "()"
        return f"{'*' * self.__unpacked__}{_show(self.__origin__)}[{inside}]"


class UnionType:
    __module__ = "types"
    __slots__ = ("__args__",)
    __or__, __ror__ = type__or__, type__ror__

    def __init__(self, members: tuple[Any, ...]) -> None:
        self.__args__ = members

    @property
    def __parameters__(self) -> tuple[Any, ...]:
        return _variables_in(self.__args__)

    def __getitem__(self, given: Any) -> Any:
        union, *others = _substitute(self, given)
        for other in others:
            union |= other
        return union

    def __instancecheck__(self, instance: object) -> bool:
        return isinstance(instance, self.__args__)

    def __subclasscheck__(self, cls: type) -> bool:
        return issubclass(cls, self.__args__)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, UnionType):
            return NotImplemented
        return set(self.__args__) == set(other.__args__)

    def __hash__(self) -> int:
        return hash(frozenset(self.__args__))

    def __reduce__(self) -> tuple[object, ...]:
        import functools
        import operator

        return functools.reduce, (operator.or_, self.__args__)

    def __repr__(self) -> str:
        return " | ".join(["None" if item is type(None) else _show(item) for item in self.__args__])
