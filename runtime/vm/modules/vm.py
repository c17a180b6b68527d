"""The module `_vm`: what the library needs of the VM's insides. Programs should not import it."""

from __future__ import annotations

from ..image.natives import BuiltinModule, function
from ..objects.builtin import Accessor, Builtin
from ..objects.class_creation import resolve_bases
from ..objects.code import Code
from ..objects.descriptors import Member
from ..objects.exception import Traceback
from ..objects.function import Cell, Function, Method
from ..objects.generator import AsyncGenerator, Coroutine, Generator
from ..objects.mapping_proxy import MappingProxy
from ..objects.module import Module
from ..objects.singletons import EllipsisObject, NoneObject, NotImplementedObject
from ..objects.str import text
from ..objects.traceback import FrameView
from ..objects.tuple import Tuple
from ..protocols.attributes import set_attribute, set_ordinary_attribute
from ..protocols.calling import call
from ..protocols.showing import is_being_shown, showing
from ..values import Value
from .builtins import attribute_name

vm: BuiltinModule = BuiltinModule("_vm")
vm.add(
    AsyncGeneratorType=AsyncGenerator,
    BuiltinFunctionType=Builtin,
    CellType=Cell,
    CodeType=Code,
    CoroutineType=Coroutine,
    EllipsisType=EllipsisObject,
    FrameType=FrameView,
    FunctionType=Function,
    GeneratorType=Generator,
    GetSetDescriptorType=Accessor,
    MappingProxyType=MappingProxy,
    MemberDescriptorType=Member,
    MethodType=Method,
    ModuleType=Module,
    NoneType=NoneObject,
    NotImplementedType=NotImplementedObject,
    TracebackType=Traceback,
)
function(vm)(resolve_bases)


@function(vm)
def make_awaitable(generator_function: Function, /) -> None:
    generator_function.is_awaitable = True


@function(vm)
def is_awaitable_generator(value: Value, /) -> bool:
    return isinstance(value, Generator) and value.frame.function.is_awaitable


@function(vm)
def parameter_names(code: Code, /) -> Value:
    return code.parameters


@function(vm)
def show_once(container: Value, show: Value, /) -> Value:
    """What show() gives, or "..." if the container has met itself."""
    if is_being_shown(container):
        return text("...")
    with showing(container):
        return call(show)


@function(vm)
def set_fields(owner: Value, names: Tuple, values: Tuple, is_frozen: bool, /) -> None:
    """Assign each value to its attribute, past any `__setattr__` if the dataclass is frozen."""
    for index in range(min(names.length, values.length)):
        name = attribute_name(names.items[index])
        if is_frozen:
            set_ordinary_attribute(owner, name, values.items[index])
        else:
            set_attribute(owner, name, values.items[index])
