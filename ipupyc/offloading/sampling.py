"""Describes the types that a call brings to tiles, so that its loops can be compiled for them."""

from __future__ import annotations

from array import array
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

from ipupyc.native.jobs import Call, Part, Sample
from ipupyc.offloading.sources import compile_function

_ITEMS_LOOKED_AT = 3
_LONGEST_RECORD = 8  # A tuple up to this long is likely to have a type for each place.
_DEEPEST = 12
_MOST_SAMPLES = 1000
_SIMPLE = {type(None): "none", bool: "bool", float: "float", str: "str", bytes: "bytes"}
_HOLDERS = (list, set, dict, tuple)
_ARRAY_CODES = {"l": "q", "L": "Q"}
_UNKNOWN = Sample("unknown")


class Described:
    """An object of ours that stands for one on a tile, whose attributes are like these."""

    _likeness: Mapping[str, object] = {}


def miniature(value: Any, depth: int = 3) -> object:
    """Something small that would be compiled for in the same way."""
    if type(value) in (list, tuple) and depth:
        return type(value)(miniature(item, depth - 1) for item in value[: _LONGEST_RECORD + 1])
    if isinstance(value, array | bytearray | str | bytes) or _rank(value):
        return value[:0].copy() if _rank(value) else value[:0]
    return value if isinstance(value, int | float) else object()


def sample_call(
    function: object,
    arguments: Sequence[object],
    keywords: Mapping[str, object],
    brought: Container[int],
) -> Call:
    """`brought` has the ids of the functions and classes that the tiles rebuild."""
    if isinstance(function, MethodType):
        arguments, function = [function.__self__, *arguments], function.__func__
    sampler = _Sampler(brought)
    _, *numbers = [sampler.number_of(each) for each in (function, *arguments, *keywords.values())]
    return Call(tuple(sampler.samples), tuple(numbers), tuple(keywords))


class _Sampler:
    def __init__(self, brought: Container[int]) -> None:
        self.samples: list[Sample] = []
        self._brought = brought
        self._numbers: dict[object, int] = {}

    def number_of(self, value: object, depth: int = 0, is_constant: bool = False) -> int:
        """Little but types is told, so that calls share their code."""
        is_too_far = depth > _DEEPEST or len(self.samples) > _MOST_SAMPLES
        sample = _UNKNOWN if is_too_far else self._outline(value, is_constant)
        has_parts = sample.kind in ("function", "class", "instance") or type(value) in _HOLDERS
        key = id(value) if has_parts and not is_too_far else sample
        if key not in self._numbers:
            number = self._numbers[key] = len(self.samples)
            self.samples.append(sample)
            parts = []
            for role, name, part in () if key is sample else _parts(value):
                is_capitals = role == "global" and name.isupper()
                parts.append(Part(role, name, self.number_of(part, depth + 1, is_capitals)))
            self.samples[number] = sample._replace(parts=tuple(dict.fromkeys(parts)))
        return self._numbers[key]

    def _outline(self, value: Any, is_constant: bool) -> Sample:
        if type(value) is int and (is_constant or value.bit_length() < 64):
            return Sample("int", value if is_constant and value.bit_length() < 66 else None)
        if type(value) in _SIMPLE:
            return Sample(_SIMPLE[type(value)])
        if type(value) in _HOLDERS:
            return Sample(type(value).__name__, len(value) if _is_record(value) else None)
        if isinstance(value, array | bytearray) or _rank(value):
            letter = memoryview(value).format[-1]
            code, rank = _ARRAY_CODES.get(letter, letter), _rank(value)
            return Sample("grid", (code, rank)) if rank > 1 else Sample("array", code)
        if type(value).__module__ == "numpy" and getattr(value, "ndim", None) == 0:
            return self._outline(value.item(), is_constant=False)
        if isinstance(value, ModuleType):
            return Sample("module", value.__name__.removeprefix("ipupyc."))
        if isinstance(value, BuiltinFunctionType) and value.__module__:
            return Sample("builtin", f"{value.__module__}.{value.__name__}")
        return self._of_own(value)

    def _of_own(self, value: Any) -> Sample:
        if isinstance(value, FunctionType) and id(value) in self._brought:
            if value.__globals__.get("__name__") in ("contextlib", "functools"):
                return _UNKNOWN  # A tile makes its own of these wrappers.
            name = compile_function(value).module.name
            return Sample("function", (name, value.__code__.co_qualname))
        if isinstance(value, type) and (id(value) in self._brought or issubclass(value, Described)):
            return Sample("class")
        if id(type(value)) in self._brought or isinstance(value, Described):
            return Sample("instance", self.number_of(type(value)))
        return _UNKNOWN


def _rank(value: Any) -> int:
    """Zero for anything but a NumPy array."""
    return getattr(value, "ndim", 0) if type(value).__module__ == "numpy" else 0


def _is_record(value: Any) -> bool:
    return type(value) is tuple and len(value) <= _LONGEST_RECORD


def _parts(value: Any) -> Iterator[tuple[str, Any, object]]:
    if _is_record(value):
        yield from (("item", index, item) for index, item in enumerate(value))
    elif type(value) in _HOLDERS:
        for item in islice(value, _ITEMS_LOOKED_AT):
            yield "item", None, item
            yield from [("value", None, value[item])] if type(value) is dict else []
    elif isinstance(value, FunctionType):
        yield from _used_by(value)
    elif isinstance(value, Described):
        yield from (("attribute", name, part) for name, part in value._likeness.items())
    elif not (isinstance(value, type) and issubclass(value, Described)):
        yield from _attributes(value)


def _attributes(value: Any) -> Iterator[tuple[str, Any, object]]:
    if isinstance(value, type):
        yield from (("bases", None, base) for base in value.__bases__)
    with suppress(TypeError):
        for name, member in vars(value).items():
            is_property = isinstance(member, property)
            yield ("property", name, member.fget) if is_property else ("attribute", name, member)


def _used_by(function: FunctionType) -> Iterator[tuple[str, Any, object]]:
    space, code = function.__globals__, function.__code__
    for name in filter(space.__contains__, compile_function(function).globals_used):
        yield "global", name, space[name]
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):
            yield "cell", name, cell.cell_contents
    if function.__defaults__:
        yield "defaults", None, function.__defaults__
