"""Instructions that define functions, call them and return from them."""

from __future__ import annotations

from typing import TypeVar, cast

from ipupyc.lower.subset import Ptr, address, inline, likely, noinline, stack

from ..objects.builtin import Builtin
from ..objects.classes import instantiate, plain_initialiser
from ..objects.code import Code
from ..objects.dict import Dict
from ..objects.function import Cell, Function, Method, new_function
from ..objects.instance import new_instance
from ..objects.singletons import NONE
from ..objects.tuple import Tuple, tuple_of
from ..objects.type import Type
from ..protocols.calling import invoke, spread
from ..protocols.iteration import is_iterable
from ..tile import tile
from ..values import Value, is_exactly
from .arguments import push_call
from .attributes import implicit_super
from .containers import describe_callee
from .frames import Frame
from .opcodes import Child, Constant, Count, Register, Run, Target, final_opcode, opcode

Arguments = TypeVar("Arguments", bound="tuple[Value, ...]")


@inline
def _call(frame: Frame, result: int, callee: Value, arguments: Arguments) -> Frame:
    """Give the frame that runs next: a new one for a Python function, else this one again."""
    if likely(is_exactly(callee, Function)):
        function = cast(Function, callee)
        if likely(frame.can_call(function, len(arguments))):
            inner = frame.begin(function, frame.top, frame.room)
            inner.result = frame.registers + result
            _lay_out(arguments, inner.registers)
            inner.clear_registers(len(arguments))
            return inner
    gathered = stack(Value, len(arguments) + 1)
    _lay_out(arguments, gathered)
    if is_exactly(callee, Builtin):
        frame[result] = cast(Builtin, callee).call(gathered, len(arguments), None)
        return frame
    return _call_any(frame, result, callee, gathered, len(arguments), None)


@inline
def _lay_out(arguments: Arguments, place: Ptr[Value]) -> None:
    for argument in arguments:
        place[0] = argument
        place += 1


@noinline
def _call_any(
    frame: Frame, result: int, callee: Value, arguments: Ptr[Value], count: int, names: Tuple | None
) -> Frame:
    if count and cast("Value | None", arguments[0]) is None:  # A method that takes no receiver.
        arguments, count = arguments + 1, count - 1
    receiver: Value | None = None
    if is_exactly(callee, Method):
        callee, receiver = cast(Method, callee).function, cast(Method, callee).receiver
    if is_exactly(callee, Function):
        inner = push_call(cast(Function, callee), receiver, arguments, count, names)
        inner.result = frame.registers + result
        return inner
    if is_exactly(callee, Type) and receiver is None:
        initialiser = plain_initialiser(cast(Type, callee))
        if initialiser is not None and _can_assign_early(frame, result):
            made = new_instance(cast(Type, callee))
            inner = push_call(initialiser, made, arguments, count, names)
            frame[result], inner.result = made, address(tile.unwanted)
            return inner
        frame[result] = instantiate(cast(Type, callee), arguments, count, names)
    else:
        frame[result] = invoke(callee, receiver, arguments, count, names)
    return frame


@inline
def _can_assign_early(frame: Frame, result: int) -> bool:
    """Whether nothing could tell if a register got its value before a call that then raises."""
    code = cast(Code, frame.code)
    if result >= code.variable_count or code.catch_ranges[0] == 0:
        return True
    return code.find_catch(frame.offset)[0] < 0


@opcode
def call_0(frame: Frame, result: Target, callee: Register) -> Frame:
    """Call with no arguments."""
    return _call(frame, result, frame[callee], ())


@opcode
def call_1(frame: Frame, result: Target, callee: Register, a: Register) -> Frame:
    """Call with one argument."""
    return _call(frame, result, frame[callee], (frame[a],))


@opcode
def call_2(frame: Frame, result: Target, callee: Register, a: Register, b: Register) -> Frame:
    """Call with two arguments."""
    return _call(frame, result, frame[callee], (frame[a], frame[b]))


@opcode
def call_3(
    frame: Frame, result: Target, callee: Register, a: Register, b: Register, c: Register
) -> Frame:
    """Call with three arguments."""
    return _call(frame, result, frame[callee], (frame[a], frame[b], frame[c]))


@opcode
def call_4(
    frame: Frame,
    result: Target,
    callee: Register,
    a: Register,
    b: Register,
    c: Register,
    d: Register,
) -> Frame:
    """Call with four arguments."""
    return _call(frame, result, frame[callee], (frame[a], frame[b], frame[c], frame[d]))


@opcode
def call_method_0(frame: Frame, result: Target, method: Register, receiver: Register) -> Frame:
    """Call what `load_method` found, with no arguments."""
    if frame.peek(receiver) is None:
        return call_0(frame, result, method)
    return call_1(frame, result, method, receiver)


@opcode
def call_method_1(
    frame: Frame, result: Target, method: Register, receiver: Register, a: Register
) -> Frame:
    """Call what `load_method` found, with one argument."""
    if frame.peek(receiver) is None:
        return call_1(frame, result, method, a)
    return call_2(frame, result, method, receiver, a)


@opcode
def call_method_2(
    frame: Frame, result: Target, method: Register, receiver: Register, a: Register, b: Register
) -> Frame:
    """Call what `load_method` found, with two arguments."""
    if frame.peek(receiver) is None:
        return call_2(frame, result, method, a, b)
    return call_3(frame, result, method, receiver, a, b)


@opcode
def call_method_3(
    frame: Frame,
    result: Target,
    method: Register,
    receiver: Register,
    a: Register,
    b: Register,
    c: Register,
) -> Frame:
    """Call what `load_method` found, with three arguments."""
    if frame.peek(receiver) is None:
        return call_3(frame, result, method, a, b, c)
    return call_4(frame, result, method, receiver, a, b, c)


@opcode
def call(frame: Frame, result: Target, callee: Register, first: Run, count: Count) -> Frame:
    """Call with a run of arguments. The first is skipped if it is empty."""
    return _call_any(frame, result, frame[callee], frame.registers + first, count, None)


@opcode
def call_keywords(
    frame: Frame, result: Target, callee: Register, first: Run, count: Count, names: Constant
) -> Frame:
    """As `call`, where the last arguments have the given names."""
    keywords = cast(Tuple, frame.constant(names))
    positional = count - keywords.length
    return _call_any(frame, result, frame[callee], frame.registers + first, positional, keywords)


@opcode
def call_unpacked(
    frame: Frame, result: Target, callee: Register, positional: Register, keywords: Register
) -> Frame:
    """Call with an iterable of arguments, and a dict of keywords or None."""
    if not is_iterable(frame[positional]):
        shown, found = describe_callee(frame[callee]), frame[positional].type.name
        raise TypeError(f"{shown} argument after * must be an iterable, not {found}")
    named = None if frame[keywords] is NONE else cast(Dict, frame[keywords])
    given = tuple_of(frame[positional])
    arguments, names = spread(given, named)
    return _call_any(frame, result, frame[callee], arguments, given.length, names)


@opcode
def call_super(
    frame: Frame, result: Target, callee: Register, class_cell: Register, instance: Register
) -> None:
    """Call `super()` in a method."""
    start = cast(Cell, frame[class_cell]).content
    frame[result] = implicit_super(frame[callee], start, frame[instance])


@final_opcode
def return_value(frame: Frame, value: Register) -> Frame:
    """Return a value."""
    return frame.finish(frame[value])


@final_opcode
def return_none(frame: Frame) -> Frame:
    """Return None."""
    return frame.finish(NONE)


@opcode
def make_function(frame: Frame, result: Target, code: Child, first: Run, count: Count) -> None:
    """Make a function, given the cells of its free variables."""
    linkage = frame.function.linkage
    made = new_function(linkage.unit.codes[code], linkage)
    for index in range(count):
        made.cells[index] = cast(Cell, frame[first + index])
    frame[result] = made


@opcode
def set_defaults(frame: Frame, function: Register, values: Register) -> None:
    """Give a new function the tuple of its defaults."""
    cast(Function, frame[function]).defaults = cast(Tuple, frame[values])


@opcode
def set_keyword_defaults(frame: Frame, function: Register, values: Register) -> None:
    """Give a new function the dict of its keyword-only defaults."""
    cast(Function, frame[function]).keyword_defaults = cast(Dict, frame[values])


@opcode
def set_annotations(frame: Frame, function: Register, values: Register) -> None:
    """Give a new function its annotations: a tuple of names and values in turn."""
    cast(Function, frame[function]).annotations = cast(Tuple, frame[values])
