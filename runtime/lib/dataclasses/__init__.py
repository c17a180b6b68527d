"""Classes whose methods follow from their annotated fields."""

from __future__ import annotations

from . import _methods
from ._fields import (
    CLASS_VARIABLE,
    INIT_ONLY,
    KW_ONLY,
    MISSING,
    STORED,
    Field,
    InitVar,
    collect_fields,
    field,
)
from ._methods import FrozenInstanceError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = [
    "KW_ONLY",
    "MISSING",
    "Field",
    "FrozenInstanceError",
    "InitVar",
    "asdict",
    "astuple",
    "dataclass",
    "field",
    "fields",
    "is_dataclass",
    "make_dataclass",
    "replace",
]


class _DataclassParams:
    def __init__(self, *options: bool) -> None:
        self.init, self.repr, self.eq, self.order, self.unsafe_hash, self.frozen = options

    def __repr__(self) -> str:
        shown = ",".join([f"{name}={value!r}" for name, value in self.__dict__.items()])
        return f"_DataclassParams({shown})"


def dataclass(
    cls: Any = None,
    /,
    *,
    init: bool = True,
    repr: bool = True,
    eq: bool = True,
    order: bool = False,
    unsafe_hash: bool = False,
    frozen: bool = False,
    match_args: bool = True,
    kw_only: bool = False,
    slots: bool = False,
    weakref_slot: bool = False,
) -> Any:
    def decorate(cls: Any) -> Any:
        if order and not eq:
            raise ValueError("eq must be true if order is true")
        if weakref_slot and not slots:
            raise TypeError("weakref_slot is True but slots is False")
        table = collect_fields(cls, kw_only)
        _check_bases(cls, frozen)
        cls.__dataclass_params__ = _DataclassParams(init, repr, eq, order, unsafe_hash, frozen)
        cls.__dataclass_fields__ = table
        if slots:
            cls = _with_slots(cls, frozen, weakref_slot)
        if init:
            _offer(cls, "__init__", _methods.make_init(cls, table, frozen, slots))
        _add_methods(cls, cls.__dataclass_params__)
        if match_args and "__match_args__" not in cls.__dict__:
            positional = _methods.init_parameters(table, False)
            cls.__match_args__ = tuple([each.name for each in positional])  # type: ignore[misc]
        if not cls.__doc__:
            cls.__doc__ = cls.__name__ + _signature(table if init else {})
        if getattr(cls, "__abstractmethods__", None):
            from abc import update_abstractmethods

            update_abstractmethods(cls)
        return cls

    return decorate if cls is None else decorate(cls)


def _check_bases(cls: type, frozen: bool) -> None:
    options = [getattr(base, "__dataclass_params__", None) for base in cls.__mro__[1:]]
    inherited = [each.frozen for each in options if each]
    if inherited and any(inherited) != bool(frozen):
        mine, theirs = ("frozen", "non-frozen") if frozen else ("non-frozen", "frozen")
        raise TypeError(f"cannot inherit {mine} dataclass from a {theirs} one")


def _offer(cls: type, name: str, method: Any) -> bool:
    """Add a method, unless the class has its own."""
    if name in cls.__dict__:
        return False
    method.__name__, method.__qualname__ = name, f"{cls.__qualname__}.{name}"
    setattr(cls, name, method)
    return True


def _insist(cls: type, name: str, method: Any, advice: str = "") -> None:
    if not _offer(cls, name, method):
        raise TypeError(f"Cannot overwrite attribute {name} in class {cls.__name__}{advice}")


def _add_methods(cls: Any, options: _DataclassParams) -> None:
    stored = fields(cls)
    compared = [each.name for each in stored if each.compare]
    # Defining __eq__ sets __hash__ to None, which is not the author's choice of a hash.
    own_hash = cls.__dict__.get("__hash__", MISSING)
    has_hash = own_hash is not MISSING and (own_hash is not None or "__eq__" not in cls.__dict__)

    if options.repr:
        _offer(cls, "__repr__", _methods.make_repr([each.name for each in stored if each.repr]))
    if options.eq:
        _offer(cls, "__eq__", _methods.make_comparison("__eq__", compared))
    if options.order:
        for name in ("__lt__", "__le__", "__gt__", "__ge__"):
            advice = ". Consider using functools.total_ordering"
            _insist(cls, name, _methods.make_comparison(name, compared), advice)
    if options.frozen:
        names = [each.name for each in stored]
        for name, verb in (("__setattr__", "assign to"), ("__delattr__", "delete")):
            _insist(cls, name, _methods.make_guard(cls, name, verb, names))

    if options.unsafe_hash or (options.eq and options.frozen and not has_hash):
        if own_hash is None and not has_hash:
            del cls.__hash__
        hashed = [
            each.name for each in stored if (each.compare if each.hash is None else each.hash)
        ]
        _insist(cls, "__hash__", _methods.make_hash(hashed))
    elif options.eq and not has_hash:
        cls.__hash__ = None


def _with_slots(cls: Any, frozen: bool, weakref_slot: bool) -> Any:
    """Slots are fixed when a class is made, so this makes it again."""
    if "__slots__" in cls.__dict__:
        raise TypeError(f"{cls.__name__} already specifies __slots__")
    names = [each.name for each in fields(cls)]
    inherited: set[str] = set()
    for base in cls.__mro__[1:]:
        declared = base.__dict__.get("__slots__", ())
        inherited.update([declared] if isinstance(declared, str) else declared)
    namespace = _methods.make_state_methods(names) if frozen else {}
    namespace.update(cls.__dict__)
    for name in [*names, "__dict__", "__weakref__"]:
        namespace.pop(name, None)
    wanted = names + ["__weakref__"] * weakref_slot
    namespace["__slots__"] = tuple([name for name in wanted if name not in inherited])
    namespace["__qualname__"] = cls.__qualname__
    return type(cls)(cls.__name__, cls.__bases__, namespace)


def _signature(table: dict[str, Field]) -> str:
    parts = [_parameter(each) for each in _methods.init_parameters(table, False)]
    named = [_parameter(each) for each in _methods.init_parameters(table, True)]
    return f"({', '.join(parts + ['*'] * bool(named) + named)})"


def _parameter(each: Field) -> str:
    if isinstance(each.type, type):
        kind = f"{each.type.__module__}.{each.type.__qualname__}".removeprefix("builtins.")
    else:
        kind = repr(each.type).replace("typing.", "")
    if each.default_factory is not MISSING:
        return f"{each.name}: {kind} = <factory>"
    return f"{each.name}: {kind}" + ("" if each.default is MISSING else f" = {each.default!r}")


def fields(class_or_instance: Any) -> tuple[Field, ...]:
    table = getattr(class_or_instance, "__dataclass_fields__", None)
    if table is None:
        raise TypeError("must be called with a dataclass type or instance")
    return tuple([each for each in table.values() if each._field_type is STORED])


def is_dataclass(obj: Any) -> bool:
    return hasattr(obj if isinstance(obj, type) else type(obj), "__dataclass_fields__")


def _is_instance(value: Any) -> bool:
    return hasattr(type(value), "__dataclass_fields__")


def _require_instance(value: Any, caller: str) -> None:
    if not _is_instance(value):
        raise TypeError(f"{caller}() should be called on dataclass instances")


def asdict(obj: Any, *, dict_factory: Any = dict) -> Any:
    _require_instance(obj, "asdict")
    return _converted(obj, dict_factory)


def astuple(obj: Any, *, tuple_factory: Any = tuple) -> Any:
    _require_instance(obj, "astuple")
    return _converted(obj, lambda pairs: tuple_factory([value for _, value in pairs]))


def _converted(value: Any, build: Any) -> Any:
    """A deep copy, in which `build` makes something of each dataclass's names and values."""
    kind = type(value)
    if value is None or kind in (int, float, str, bool, bytes):
        return value
    if _is_instance(value):
        return build([(f.name, _converted(getattr(value, f.name), build)) for f in fields(value)])
    if isinstance(value, dict):
        return kind([(_converted(k, build), _converted(v, build)) for k, v in value.items()])
    if isinstance(value, (list, tuple)):
        items = [_converted(item, build) for item in value]
        return (
            kind(*items) if isinstance(value, tuple) and hasattr(kind, "_fields") else kind(items)
        )
    from copy import deepcopy

    return deepcopy(value)


def replace(obj: Any, /, **changes: Any) -> Any:
    _require_instance(obj, "replace")
    for name, each in obj.__dataclass_fields__.items():
        if each._field_type is CLASS_VARIABLE:
            continue
        if not each.init and name in changes:
            problem = f"field {name} is declared with init=False"
            raise ValueError(f"{problem}, it cannot be specified with replace()")
        if each.init and name not in changes:
            if each._field_type is INIT_ONLY and each.default is MISSING:
                raise ValueError(f"InitVar {name!r} must be specified with replace()")
            changes[name] = getattr(obj, name)
    return obj.__class__(**changes)


def make_dataclass(
    cls_name: str, fields: Any, *, bases: Any = (), namespace: Any = None, **options: Any
) -> Any:
    from keyword import iskeyword
    from types import new_class

    annotations: dict[str, Any] = {}
    members = {**(namespace or {}), "__annotations__": annotations}
    for item in fields:
        entry: Any = (item, "typing.Any") if isinstance(item, str) else item
        if len(entry) not in (2, 3):
            raise TypeError(f"Invalid field: {item!r}")
        name = entry[0]
        if not isinstance(name, str) or not name.isidentifier():
            raise TypeError(f"Field names must be valid identifiers: {name!r}")
        if iskeyword(name):
            raise TypeError(f"Field names must not be keywords: {name!r}")
        if name in annotations:
            raise TypeError(f"Field name duplicated: {name!r}")
        annotations[name] = entry[1]
        if len(entry) == 3:
            members[name] = entry[2]
    return dataclass(new_class(cls_name, bases, {}, lambda body: body.update(members)), **options)
