"""The objects that annotations are made of: special forms, type variables, and their subscripts.

They keep what was written and show it as CPython does. Checking it is a type checker's work.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def calling_module() -> Any:
    """The name of the module that called the caller."""
    return sys._getframe(2).f_globals.get("__name__")


def show(hint: Any) -> str:
    if isinstance(hint, type):
        return f"{hint.__module__}.{hint.__qualname__}".removeprefix("builtins.")
    if isinstance(hint, (list, tuple)):
        return f"[{show_all(hint)}]"
    return "..." if hint is ... else hint.__name__ if type(hint) is type(show) else repr(hint)


def show_all(hints: Any) -> str:
    return ", ".join([show(hint) for hint in hints])


def as_type(hint: Any) -> Any:
    if hint is None:
        return type(None)
    if isinstance(hint, list):
        return tuple([as_type(each) for each in hint])
    return ForwardRef(hint) if isinstance(hint, str) else hint


def is_bar_union(hint: Any) -> bool:
    """Whether it is like `int | str`. Asking by name spares a tile the module `types`."""
    return type(hint).__name__ == "UnionType"


def variables_in(hints: Any) -> tuple[Any, ...]:
    found: dict[Any, None] = {}
    for hint in hints:
        if isinstance(hint, Variable):
            found[hint] = None
        elif isinstance(hint, tuple):
            found.update(dict.fromkeys(variables_in(hint)))
        elif not isinstance(hint, type):
            found.update(dict.fromkeys(getattr(hint, "__parameters__", ())))
    return tuple(found)


def assign_variables(owner: Any, variables: Any, given: Any) -> dict[Any, tuple[Any, ...]]:
    """The arguments that each variable stands for: one, or any number for a TypeVarTuple."""
    if not variables:
        raise TypeError(f"{owner!r} is not a generic class")
    hints = tuple([as_type(each) for each in (given if isinstance(given, tuple) else (given,))])
    if len(variables) == 1 and isinstance(variables[0], ParamSpec) and hints:
        if hints[0] is not ... and not isinstance(hints[0], (tuple, ParamSpec)):
            hints = (hints,)
    surplus = len(hints) - len(variables)
    is_variadic = any(isinstance(variable, TypeVarTuple) for variable in variables)
    if surplus < -is_variadic or (surplus > 0 and not is_variadic):
        raise _wrong_count(owner, len(hints), len(variables))
    assigned = {}
    for variable in variables:
        count = 1 + surplus * isinstance(variable, TypeVarTuple)
        assigned[variable], hints = hints[:count], hints[count:]
    return assigned


def _wrong_count(owner: Any, actual: int, expected: int) -> TypeError:
    problem = f"Too {'many' if actual > expected else 'few'} arguments for {owner!r}"
    return TypeError(f"{problem}; actual {actual}, expected {expected}")


def _substituted(hints: Any, assigned: dict[Any, tuple[Any, ...]]) -> tuple[Any, ...]:
    result: list[Any] = []
    for hint in hints:
        variables = variables_in((hint,))
        if isinstance(hint, tuple):
            result.append(_substituted(hint, assigned))
        elif not variables:
            result.append(hint)
        elif isinstance(hint, Variable) or getattr(hint, "__origin__", None) is Unpack:
            result += assigned[variables[0]]
        else:
            result.append(hint[tuple([each for key in variables for each in assigned[key]])])
    return tuple(result)


class Hint:
    """Anything that can stand on either side of `|`."""

    def __or__(self, other: Any) -> Any:
        return Union[self, other]

    def __ror__(self, other: Any) -> Any:
        return Union[other, self]

    def __copy__(self) -> Hint:
        return self

    def __deepcopy__(self, memo: Any) -> Hint:
        return self


class ForwardRef(Hint):
    __module__ = "typing"

    def __init__(self, arg: str) -> None:
        self.__forward_arg__ = arg

    def __repr__(self) -> str:
        return f"ForwardRef({self.__forward_arg__!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ForwardRef) and self.__forward_arg__ == other.__forward_arg__

    def __hash__(self) -> int:
        return hash(self.__forward_arg__)


class Variable(Hint):
    def __init__(
        self,
        name: str,
        *constraints: Any,
        bound: Any = None,
        covariant: bool = False,
        contravariant: bool = False,
    ) -> None:
        if covariant and contravariant:
            raise ValueError("Bivariant types are not supported.")
        if constraints and bound is not None:
            raise TypeError("Constraints cannot be combined with bound=...")
        if len(constraints) == 1:
            raise TypeError("A single constraint is not allowed")
        self.__name__, self.__constraints__ = name, as_type(list(constraints))
        self.__bound__ = None if bound is None else as_type(bound)
        self.__covariant__, self.__contravariant__ = bool(covariant), bool(contravariant)

    def __repr__(self) -> str:
        sign = "+" if self.__covariant__ else "-" if self.__contravariant__ else "~"
        return sign + self.__name__

    def __typing_subst__(self, argument: Any) -> Any:
        """The sign by which `list[T]` knows a variable."""
        return as_type(argument)


class TypeVar(Variable):
    __module__ = "typing"


class ParamSpec(Variable):
    __module__ = "typing"

    @property
    def args(self) -> Form:
        return Form("args", self.__name__)

    @property
    def kwargs(self) -> Form:
        return Form("kwargs", self.__name__)


class TypeVarTuple(Variable):
    __module__ = "typing"

    def __iter__(self) -> Any:
        return iter((Unpack[self],))

    def __repr__(self) -> str:
        return self.__name__


class Form(Hint):
    """A name with a meaning of its own, such as Union or NoReturn."""

    __module__ = "typing"

    def __init__(self, name: str, home: str = "typing") -> None:
        self.__name__ = self.__qualname__ = name
        self._home = home

    def __repr__(self) -> str:
        return f"{self._home}.{self.__name__}"

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        raise TypeError(f"Cannot instantiate {self!r}")

    def __mro_entries__(self, bases: Any) -> Any:
        raise TypeError(f"Cannot subclass {self!r}")

    def __instancecheck__(self, value: Any) -> bool:
        raise TypeError(f"{self!r} cannot be used with isinstance()")

    __iter__ = None  # or __getitem__ would make it an endless sequence

    def __getitem__(self, given: Any) -> Any:
        name, items = self.__name__, given if isinstance(given, tuple) else (given,)
        if name == "Union":
            return _union(items)
        if name == "Literal":
            return _literal(self, items)
        if name == "Concatenate":
            return _ConcatenateGenericAlias(self, as_type(list(items)))
        if name not in _TAKE_ONE_TYPE:
            raise TypeError(f"{self!r} is not subscriptable")
        if isinstance(given, tuple):
            wanted = "requires a single type" if name == "Optional" else "accepts only single type"
            raise TypeError(f"{self!r} {wanted}. Got {given!r}.")
        return _union((given, None)) if name == "Optional" else Alias(self, (as_type(given),))


_TAKE_ONE_TYPE = ("ClassVar", "Final", "NotRequired", "Optional", "Required", "TypeGuard", "Unpack")
Union = Form("Union")
Unpack = Form("Unpack")


def _union(items: Any) -> Any:
    members: list[Any] = []
    for item in items:
        is_union = is_bar_union(item) or (isinstance(item, Alias) and item.base is Union)
        for member in item.__args__ if is_union else (as_type(item),):
            if member not in members:
                members.append(member)
    if not members:
        raise TypeError("Cannot take a Union of no types.")
    return members[0] if len(members) == 1 else Alias(Union, tuple(members))


def _literal(form: Form, items: Any) -> Alias:
    values: list[Any] = []
    for item in items:
        for value in item.__args__ if isinstance(item, Alias) and item.base is form else (item,):
            if not any(type(value) is type(other) and value == other for other in values):
                values.append(value)
    return Alias(form, tuple(values))


def annotated(items: Any) -> AnnotatedAlias:
    if len(items) < 2:
        problem = "Annotated[...] should be used with at least two arguments"
        raise TypeError(f"{problem} (a type and an annotation).")
    inner = as_type(items[0])
    if isinstance(inner, AnnotatedAlias):
        return AnnotatedAlias(inner.base, inner.__metadata__ + items[1:])
    return AnnotatedAlias(inner, items[1:])


class StandIn(Hint):
    """Something that stands for a class, which it makes instances of and can be inherited as."""

    def __getattr__(self, name: str) -> Any:
        if name[:2] == "__" and name not in ("__name__", "__qualname__"):
            raise AttributeError(name)
        return getattr(self.__origin__, name)

    def __iter__(self) -> Any:
        return iter((Unpack[self],))

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.__origin__(*arguments, **keywords)

    def __mro_entries__(self, bases: Any) -> tuple[Any, ...]:
        generic = sys.modules["typing"].Generic
        later = bases[bases.index(self) + 1 :]
        is_generic_later = any(
            isinstance(base, StandIn) or (isinstance(base, type) and issubclass(base, generic))
            for base in later
        )
        origin = self.__origin__
        if isinstance(origin, Form):
            raise TypeError(f"Cannot subclass {self!r}")
        if origin is generic:
            has_protocol = any(getattr(base, "__name__", "") == "Protocol" for base in bases)
            return () if is_generic_later or has_protocol else (generic,)
        entries = () if origin in bases else (origin,)
        return entries if is_generic_later or issubclass(origin, generic) else (*entries, generic)


class Standard(StandIn):
    """A name such as List or Iterable. The class's module is imported only if it is needed."""

    __module__ = "typing"

    def __init__(self, name: str, module: str, class_name: str, arity: int) -> None:
        self.__name__, self._module, self._class_name = name, module, class_name
        self._arity = arity  # -1 for any

    @property
    def __origin__(self) -> Any:
        return getattr(__import__(self._module, None, None, (self._class_name,)), self._class_name)

    def __repr__(self) -> str:
        return f"typing.{self.__name__}"

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if self._module == "builtins" and self._class_name != "type":
            advice = f"use {self._class_name}() instead"
            raise TypeError(f"Type {self.__name__} cannot be instantiated; {advice}")
        return self.__origin__(*arguments, **keywords)

    def __instancecheck__(self, value: Any) -> bool:
        return isinstance(value, self.__origin__)

    def __subclasscheck__(self, cls: Any) -> bool:
        return issubclass(cls.__origin__ if isinstance(cls, Standard) else cls, self.__origin__)

    def __getitem__(self, given: Any) -> Alias:
        hints = as_type(list(given) if isinstance(given, tuple) else [given])
        if self.__name__ == "Callable":
            if len(hints) != 2:
                raise TypeError("Callable must be used as Callable[[arg, ...], result].")
        elif self._arity not in (-1, len(hints)):
            raise _wrong_count(self, len(hints), self._arity)
        return Alias(self, hints)


class Alias(StandIn):
    """A subscript, such as List[int]. The parameters of a Callable are one tuple in `hints`."""

    __module__ = "typing"

    def __init__(self, base: Any, hints: tuple[Any, ...]) -> None:
        self.base, self.hints = base, hints

    @property
    def __origin__(self) -> Any:
        return self.base.__origin__ if isinstance(self.base, Standard) else self.base

    @property
    def __args__(self) -> tuple[Any, ...]:
        if self.is_of("Callable") and isinstance(self.hints[0], tuple):
            return (*self.hints[0], self.hints[1])
        return self.hints

    @property
    def __parameters__(self) -> tuple[Any, ...]:
        return variables_in(self.hints)

    def is_of(self, name: str) -> bool:
        return isinstance(self.base, (Form, Standard)) and self.base.__name__ == name

    def with_hints(self, hints: tuple[Any, ...]) -> Any:
        return _union(hints) if self.base is Union else type(self)(self.base, hints)

    def __getitem__(self, given: Any) -> Any:
        assigned = assign_variables(self, self.__parameters__, given)
        return self.with_hints(_substituted(self.hints, assigned))

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        made = self.base(*arguments, **keywords)
        try:
            made.__orig_class__ = self
        except AttributeError:
            pass
        return made

    def __repr__(self) -> str:
        hints = self.hints
        if self.base is Union and len(hints) == 2 and type(None) in hints:
            return f"typing.Optional[{show(hints[hints[0] is type(None)])}]"
        if self.base is Unpack:
            return "*" + repr(hints[0])
        return f"{show(self.base)}[{show_all(hints) or '()'}]"

    def _key(self) -> Any:
        if self.base is Union:
            return frozenset(self.hints)
        if self.is_of("Literal"):
            return frozenset([(type(value), value) for value in self.hints])
        return self.base, self.hints

    def __eq__(self, other: Any) -> bool:
        if self.base is Union and is_bar_union(other):
            return bool(self._key() == frozenset(other.__args__))
        return isinstance(other, Alias) and bool(self._key() == other._key())

    def __hash__(self) -> int:
        return hash(self._key())

    def __instancecheck__(self, value: Any) -> bool:
        return self.__subclasscheck__(type(value))

    def __subclasscheck__(self, cls: Any) -> bool:
        if self.base is not Union:
            raise TypeError("Subscripted generics cannot be used with class and instance checks")
        return issubclass(cls, self.hints)


class _ConcatenateGenericAlias(Alias):
    """`collections.abc.Callable` knows a Concatenate by this class's name and module."""

    __module__ = "typing"


class AnnotatedAlias(Alias):
    def __init__(self, base: Any, metadata: tuple[Any, ...]) -> None:
        super().__init__(base, (base,))
        self.__metadata__ = metadata

    def with_hints(self, hints: tuple[Any, ...]) -> Any:
        return annotated(hints + self.__metadata__)

    def _key(self) -> Any:
        return self.base, None, self.__metadata__

    def __repr__(self) -> str:
        notes = ", ".join([repr(note) for note in self.__metadata__])
        return f"typing.Annotated[{show(self.base)}, {notes}]"
