"""Names for the built-in types that the builtins lack, and helpers for making classes."""

from __future__ import annotations

import _vm
from _vm import (  # noqa: F401
    AsyncGeneratorType,
    BuiltinFunctionType,
    CellType,
    CodeType,
    CoroutineType,
    EllipsisType,
    FrameType,
    FunctionType,
    GeneratorType,
    GetSetDescriptorType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    NoneType,
    NotImplementedType,
    TracebackType,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LambdaType = FunctionType
BuiltinMethodType = MethodDescriptorType = WrapperDescriptorType = BuiltinFunctionType
ClassMethodDescriptorType = MethodWrapperType = BuiltinFunctionType


def __getattr__(name: str) -> Any:
    if name in ("GenericAlias", "UnionType"):
        from _ipupyc import types

        return getattr(types, name)
    raise AttributeError(f"module 'types' has no attribute '{name}'")


class SimpleNamespace:
    __hash__: Any = None

    def __init__(self, /, **attributes: object) -> None:
        self.__dict__.update(attributes)

    def __eq__(self, other: object) -> bool:
        return (
            self.__dict__ == other.__dict__
            if isinstance(other, SimpleNamespace)
            else NotImplemented
        )

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (), self.__dict__

    def __repr__(self) -> str:
        name = "namespace" if type(self) is SimpleNamespace else type(self).__name__
        inside = _vm.show_once(
            self, lambda: ", ".join([f"{k}={v!r}" for k, v in self.__dict__.items()])
        )
        return f"{name}({inside})"


class DynamicClassAttribute(property):
    """A property that the class itself does not have, so that its metaclass is asked instead."""

    __isabstractmethod__ = False

    def __init__(self, fget: Any = None, fset: Any = None, fdel: Any = None, doc: Any = None):
        super().__init__(fget, fset, fdel, doc)
        self.__doc__ = doc or fget.__doc__
        if getattr(fget, "__isabstractmethod__", False):
            self.__isabstractmethod__ = True

    def __get__(self, instance: Any, owner: type | None = None, /) -> Any:
        if instance is None:
            if self.__isabstractmethod__:
                return self
            raise AttributeError
        return super().__get__(instance, owner)


def coroutine(function: Any) -> Any:
    if not callable(function):
        raise TypeError("types.coroutine() expects a callable")
    if isinstance(function, FunctionType):
        _vm.make_awaitable(function)
    return function


def resolve_bases(bases: tuple[Any, ...]) -> tuple[Any, ...]:
    resolved: tuple[Any, ...] = _vm.resolve_bases(tuple(bases))
    return resolved


def new_class(name: str, bases: Any = (), kwds: Any = None, exec_body: Any = None) -> Any:
    build: Any = __build_class__
    return build(lambda namespace: exec_body and exec_body(namespace), name, *bases, **(kwds or {}))
