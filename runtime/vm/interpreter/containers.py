"""Instructions that build, index and unpack containers and strings."""

from __future__ import annotations

from typing import NoReturn, cast

from ipupyc.lower.subset import Ptr, cold, i64, inline, likely, local, noinline, stack, u64

from ..memory.heap import move_values
from ..objects.containers.dict_methods import update_dict
from ..objects.dict import Dict, new_dict
from ..objects.elements import ByteArray, Elements, TypedArray, load_element, try_store_element
from ..objects.list import List, list_from, list_of
from ..objects.set import Set, new_set
from ..objects.slice import make_slice
from ..objects.str import Str, str_of_character, text
from ..objects.tuple import Tuple, tuple_from, tuple_of
from ..objects.writer import Writer
from ..protocols import items as protocol
from ..protocols.attributes import find_attribute
from ..protocols.calling import call
from ..protocols.iteration import is_iterable, iterate, next_item
from ..protocols.showing import ascii_of, format_of, repr_of, str_of
from ..values import Object, Value, is_exactly
from .frames import Frame
from .opcodes import Constant, Count, Register, Run, Target, Targets, opcode

# Subscripts


@inline
def _position(index: i64, length: int) -> int:
    """Where an index falls, counting a negative one from the end; or -1 if it is out of range."""
    if likely(u64(index) < u64(length)):
        return int(index)
    return int(index + length) if -length <= index < 0 else -1


@inline
def _get_item(container: Value, key: Value) -> Value:
    if likely(key.is_small and container.is_object):
        shape = cast(Object, container).shape
        if likely(shape is List.TYPE):
            if (at := _position(key.small, cast(List, container).length)) >= 0:
                return cast(List, container).items[at]
        elif shape is ByteArray.TYPE or shape is TypedArray.TYPE:
            elements = cast(Elements, container)
            if (at := _position(key.small, elements.length)) >= 0:
                return load_element(elements.code, elements.data, at)
        elif shape is Tuple.TYPE:
            if (at := _position(key.small, cast(Tuple, container).length)) >= 0:
                return cast(Tuple, container).items[at]
        elif shape is Str.TYPE and (at := _position(key.small, cast(Str, container).length)) >= 0:
            return str_of_character(cast(Str, container).at(at))
    return protocol.get_item(container, key)


@opcode
def get_item(frame: Frame, result: Target, container: Register, key: Register) -> None:
    """Subscript."""
    frame[result] = _get_item(frame[container], frame[key])


@opcode
def get_item_constant(frame: Frame, result: Target, container: Register, key: Constant) -> None:
    """Subscript with a constant."""
    frame[result] = _get_item(frame[container], frame.constant(key))


@opcode
def set_item(frame: Frame, container: Register, key: Register, value: Register) -> None:
    """Assign to a subscript."""
    owner, index, item = frame[container], frame[key], frame[value]
    if likely(index.is_small and owner.is_object):
        shape = cast(Object, owner).shape
        if likely(shape is List.TYPE):
            if (at := _position(index.small, cast(List, owner).length)) >= 0:
                cast(List, owner).items[at] = item
                return
        elif shape is ByteArray.TYPE or shape is TypedArray.TYPE:
            elements = cast(Elements, owner)
            if (at := _position(index.small, elements.length)) >= 0 and not elements.is_read_only:
                if try_store_element(elements.code, elements.data, at, item):
                    return
    protocol.set_item(owner, index, item)


@opcode
def delete_item(frame: Frame, container: Register, key: Register) -> None:
    """Delete a subscript."""
    protocol.delete_item(frame[container], frame[key])


@opcode
def get_slice(
    frame: Frame, result: Target, container: Register, start: Register, stop: Register
) -> None:
    """Subscript with a slice that has no step."""
    frame[result] = protocol.get_slice(frame[container], frame[start], frame[stop])


@opcode
def build_slice(
    frame: Frame, result: Target, start: Register, stop: Register, step: Register
) -> None:
    """Make a slice."""
    frame[result] = make_slice(frame[start], frame[stop], frame[step])


# Displays


@opcode
def build_tuple(frame: Frame, result: Target, first: Run, count: Count) -> None:
    """Make a tuple."""
    frame[result] = tuple_from(frame.registers + first, count)


@opcode
def build_list(frame: Frame, result: Target, first: Run, count: Count) -> None:
    """Make a list."""
    frame[result] = list_from(frame.registers + first, count)


@opcode
def build_set(frame: Frame, result: Target, first: Run, count: Count) -> None:
    """Make a set."""
    made = new_set()
    for register in range(first, first + count):
        made.add(frame[register])
    frame[result] = made


@opcode
def build_dict(frame: Frame, result: Target, first: Run, count: Count) -> None:
    """Make a dict from keys and values in turn."""
    made = new_dict(count // 2)
    for register in range(first, first + count, 2):
        made.set(frame[register], frame[register + 1])
    frame[result] = made


@opcode
def list_append(frame: Frame, items: Register, value: Register) -> None:
    """Add to a list that is being built."""
    cast(List, frame[items]).append(frame[value])


@opcode
def list_extend(frame: Frame, items: Register, iterable: Register) -> None:
    """Add a starred iterable to a list that is being built."""
    if not is_iterable(frame[iterable]):
        raise TypeError(f"Value after * must be an iterable, not {frame[iterable].type.name}")
    cast(List, frame[items]).extend(frame[iterable])


@opcode
def list_to_tuple(frame: Frame, result: Target, items: Register) -> None:
    """Finish a tuple that was built as a list."""
    frame[result] = tuple_of(frame[items])


@opcode
def set_add(frame: Frame, items: Register, value: Register) -> None:
    """Add to a set that is being built."""
    cast(Set, frame[items]).add(frame[value])


@opcode
def set_update(frame: Frame, items: Register, iterable: Register) -> None:
    """Add a starred iterable to a set that is being built."""
    cast(Set, frame[items]).update(frame[iterable])


@opcode
def dict_update(frame: Frame, items: Register, mapping: Register) -> None:
    """Add a double-starred mapping to a dict that is being built."""
    _merge(cast(Dict, frame[items]), frame[mapping], None)


@opcode
def dict_merge(frame: Frame, items: Register, mapping: Register, callee: Register) -> None:
    """Add a double-starred mapping to a call's keywords, none of which may come twice."""
    _merge(cast(Dict, frame[items]), frame[mapping], frame[callee])


@noinline
def _merge(target: Dict, mapping: Value, callee: Value | None) -> None:
    keys = mapping
    if is_exactly(mapping, Dict) and (callee is None or target.length == 0):
        update_dict(target, mapping)
        return
    if not is_exactly(mapping, Dict):
        method = find_attribute(mapping, text("keys"))
        if method is None and callee is None:
            raise TypeError(f"'{mapping.type.name}' object is not a mapping")
        if method is None:
            shown = describe_callee(cast(Value, callee))
            raise TypeError(f"{shown} argument after ** must be a mapping, not {mapping.type.name}")
        keys = list_of(call(method))
    for key in keys:
        if callee is not None and target.get(key) is not None:
            shown = describe_callee(callee)
            raise TypeError(f"{shown} got multiple values for keyword argument '{key}'")
        target.set(key, protocol.get_item(mapping, key))


@cold
def describe_callee(callee: Value) -> Str:
    name, module = (
        find_attribute(callee, text("__qualname__")),
        find_attribute(callee, text("__module__")),
    )
    if name is None:
        return str_of(callee)
    if isinstance(module, Str) and not module.equals(text("builtins")):
        return text(f"{module}.{name}()")
    return text(f"{name}()")


# f-strings


@noinline
def _format(value: Value, spec: Str, conversion: int) -> Str:
    if conversion:
        value = (
            str_of(value)
            if conversion == 1
            else repr_of(value)
            if conversion == 2
            else ascii_of(value)
        )
    return format_of(value, spec)


@opcode
def format_value(frame: Frame, result: Target, value: Register, conversion: Count) -> None:
    """Format for an f-string. The conversions, from 0, are none, !s, !r and !a."""
    frame[result] = _format(frame[value], text(""), conversion)


@opcode
def format_with_spec(
    frame: Frame, result: Target, value: Register, spec: Register, conversion: Count
) -> None:
    """Format for an f-string, with a format specification."""
    frame[result] = _format(frame[value], cast(Str, frame[spec]), conversion)


@opcode
def build_string(frame: Frame, result: Target, first: Run, count: Count) -> None:
    """Join the parts of an f-string."""
    writer = local(Writer)
    for register in range(first, first + count):
        writer.add(cast(Str, frame[register]))
    frame[result] = writer.finish()


# Unpacking


@opcode
def unpack_pair(frame: Frame, first: Target, second: Target, source: Register) -> None:
    """Unpack two items."""
    pair = frame[source]
    if likely(is_exactly(pair, Tuple) and cast(Tuple, pair).length == 2):
        both = cast(Tuple, pair).items
    else:
        both = stack(Value, 2)
        _unpack(pair, both, 2)
    frame[first], frame[second] = both[0], both[1]


@opcode
def unpack(frame: Frame, first: Targets, count: Count, source: Register) -> None:
    """Unpack a fixed number of items."""
    _unpack(frame[source], frame.registers + first, count)


@opcode
def unpack_star(frame: Frame, first: Targets, count: Count, source: Register, star: Count) -> None:
    """Unpack, gathering the spare items in a list for the starred target."""
    if not is_iterable(frame[source]):
        _cannot_unpack(frame[source])
    everything, targets, after = list_of(frame[source]), frame.registers + first, count - star - 1
    if everything.length < count - 1:
        raise ValueError(
            f"not enough values to unpack (expected at least {count - 1}, got {everything.length})"
        )
    targets[star] = list_from(everything.items + star, everything.length - star - after)
    move_values(targets, everything.items, star)
    move_values(targets + star + 1, everything.items + everything.length - after, after)


@noinline
def _unpack(source: Value, targets: Ptr[Value], count: int) -> None:
    if is_exactly(source, Tuple) and cast(Tuple, source).length == count:
        for index in range(count):
            targets[index] = cast(Tuple, source).items[index]
        return
    if is_exactly(source, List) and cast(List, source).length == count:
        move_values(targets, cast(List, source).items, count)
        return
    if not is_iterable(source):
        _cannot_unpack(source)
    iterator = iterate(source)
    for index in range(count):
        item = next_item(iterator)
        if item is None:
            raise ValueError(f"not enough values to unpack (expected {count}, got {index})")
        targets[index] = item
    if next_item(iterator) is not None:
        raise ValueError(f"too many values to unpack (expected {count})")


@cold
def _cannot_unpack(source: Value) -> NoReturn:
    raise TypeError(f"cannot unpack non-iterable {source.type.name} object")
