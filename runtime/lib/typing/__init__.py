"""Type hints, light enough for a tile: most names are made, or loaded, when they are first used.

The tables of names are constant tuples, which tiles share.
"""

from __future__ import annotations

from . import _forms
from ._forms import ForwardRef, ParamSpec, TypeVar, TypeVarTuple, Union, Unpack  # noqa: F401

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any as _Any

Text = str

# fmt: off
_FORMS = (
    "ClassVar", "Concatenate", "Final", "Literal", "LiteralString", "Never",
    "NoReturn", "NotRequired", "Optional", "Required", "Self", "TypeAlias", "TypeGuard",
)

# The name, and the number of its parameters, of each class of collections.abc.
_ABSTRACT = (
    ("AsyncGenerator", 2), ("AsyncIterable", 1), ("AsyncIterator", 1), ("Awaitable", 1),
    ("ByteString", 0), ("Callable", 2), ("Collection", 1), ("Container", 1), ("Coroutine", 3),
    ("Generator", 3), ("Hashable", 0), ("ItemsView", 2), ("Iterable", 1), ("Iterator", 1),
    ("KeysView", 1), ("Mapping", 2), ("MappingView", 1), ("MutableMapping", 2),
    ("MutableSequence", 1), ("MutableSet", 1), ("Reversible", 1), ("Sequence", 1), ("Sized", 0),
    ("ValuesView", 1),
)

# The name, module, class and number of parameters of the other classes.
_STANDARD = (
    ("AbstractSet", "collections.abc", "Set", 1),
    ("AsyncContextManager", "contextlib", "AbstractAsyncContextManager", 1),
    ("ChainMap", "collections", "ChainMap", 2),
    ("ContextManager", "contextlib", "AbstractContextManager", 1),
    ("Counter", "collections", "Counter", 1),
    ("DefaultDict", "collections", "defaultdict", 2),
    ("Deque", "collections", "deque", 1),
    ("Dict", "builtins", "dict", 2),
    ("FrozenSet", "builtins", "frozenset", 1),
    ("List", "builtins", "list", 1),
    ("Match", "re", "Match", 1),
    ("OrderedDict", "collections", "OrderedDict", 2),
    ("Pattern", "re", "Pattern", 1),
    ("Set", "builtins", "set", 1),
    ("Tuple", "builtins", "tuple", -1),
    ("Type", "builtins", "type", 1),
)

_HOMES = (
    ("_protocols", (
        "Protocol", "SupportsAbs", "SupportsBytes", "SupportsComplex", "SupportsFloat",
        "SupportsIndex", "SupportsInt", "SupportsRound", "runtime_checkable",
    )),
    ("_records", ("NamedTuple", "TypedDict", "is_typeddict")),
    ("_extras", (
        "Annotated", "AnyStr", "BinaryIO", "IO", "NewType", "TextIO", "assert_never",
        "assert_type", "clear_overloads", "dataclass_transform", "final", "get_args", "get_origin",
        "get_overloads", "get_type_hints", "no_type_check", "overload", "reveal_type",
    )),
)

_ALWAYS_PRESENT = (
    "Any", "ForwardRef", "Generic", "ParamSpec", "TYPE_CHECKING", "Text", "TypeVar",
    "TypeVarTuple", "Union", "Unpack", "cast",
)
# fmt: on


def __getattr__(name: str) -> _Any:
    found = globals()[name] = _make(name)
    return found


def _make(name: str) -> _Any:
    if name in _FORMS:
        return _forms.Form(name)
    for known, arity in _ABSTRACT:
        if known == name:
            return _forms.Standard(name, "collections.abc", name, arity)
    for entry in _STANDARD:
        if entry[0] == name:
            return _forms.Standard(*entry)
    for home, names in _HOMES:
        if name in names:
            return getattr(__import__(home, globals(), None, (name,), 1), name)
    if name == "__all__":
        loaded = [each for _, names in _HOMES for each in names]
        return [*_ALWAYS_PRESENT, *_FORMS, *[entry[0] for entry in _ABSTRACT + _STANDARD], *loaded]
    raise AttributeError(f"module 'typing' has no attribute '{name}'")


class _AnyType(type):
    def __repr__(cls) -> str:
        return "typing.Any" if cls is Any else super().__repr__()

    def __instancecheck__(cls, value: object) -> bool:
        if cls is Any:
            raise TypeError("typing.Any cannot be used with isinstance()")
        return super().__instancecheck__(value)


class Any(metaclass=_AnyType):
    def __new__(cls, *arguments: object, **keywords: object) -> _Any:
        if cls is Any:
            raise TypeError("Any cannot be instantiated")
        return super().__new__(cls)


class Generic:
    __slots__ = ()

    if TYPE_CHECKING:
        __parameters__: tuple[_Any, ...]

    def __class_getitem__(cls, given: _Any) -> _Any:
        if not _declares_variables(cls):
            assigned = _forms.assign_variables(cls, cls.__parameters__, given)
            return _forms.Alias(cls, tuple([each for run in assigned.values() for each in run]))
        hints = given if isinstance(given, tuple) else (given,)
        subject = f"Parameters to {cls.__name__}[...] must all be"
        for hint in hints:
            if not isinstance(hint, _forms.Variable) and getattr(hint, "base", None) is not Unpack:
                raise TypeError(f"{subject} type variables or parameter specification variables.")
        if len(set(hints)) < len(hints):
            raise TypeError(f"{subject} unique")
        return _forms.Alias(cls, hints)

    def __init_subclass__(cls, **keywords: _Any) -> None:
        super().__init_subclass__(**keywords)
        bases = cls.__dict__.get("__orig_bases__", ())
        cls.__parameters__ = used = _forms.variables_in(bases)
        for base in bases:
            if isinstance(base, _forms.Alias) and _declares_variables(base.base):
                cls.__parameters__ = base.__parameters__
                unlisted = [each for each in used if each not in cls.__parameters__]
                if unlisted:
                    problem = f"Some type variables ({_forms.show_all(unlisted)}) are not listed in"
                    raise TypeError(f"{problem} Generic[{_forms.show_all(cls.__parameters__)}]")


def _declares_variables(cls: _Any) -> bool:
    return cls is Generic or (cls.__name__ == "Protocol" and cls.__module__ == "typing")


def cast(typ: object, val: _Any) -> _Any:
    return val
