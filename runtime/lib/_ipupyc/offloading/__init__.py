"""A tile's half of `ipupyc/offloading`: it rebuilds what a function uses, and calls the function.

The parcels are a header, the numbers still in use, a manifest, its steps, a function and its jobs.
A step is a packed call of one of this package's functions, so to unpack it is to take it. What not
every call needs is in the submodules, since a tile may have only 32 KiB.
"""

from __future__ import annotations

import sys

import _host
from _tile import unpack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_HEADER, _NUMBERS, _MANIFEST = range(3)

# Its attributes are the counterparts of the host's objects, named by their numbers.
objects: Any = type(sys)("objects")
_stamps: dict[tuple[int, str], int] = {}
_shared: list[object] = []
share, shared = _shared.extend, _shared.__getitem__
_edition = 0


def serve(namespace: dict[str, Any]) -> None:
    global _edition
    edition, job_count, stride = unpack(_host.parcel(_HEADER))
    if edition != _edition:
        _forget_all_but(set(unpack(_host.parcel(_NUMBERS))))
        _edition = edition
    index = _take_steps()
    function = unpack(_host.parcel(index))
    for job in range(_host.rank(), job_count, stride) if stride else (0,):
        try:
            _run_job(function, index + 1 + job)
        except Exception as error:
            if stride:
                error.add_note(f"This was item {job}.")
            raise


def _run_job(function: Any, index: int) -> None:
    try:
        arguments, keywords = _unpack_large(index)
    except MemoryError:
        size = len(_host.parcel(index))
        raise MemoryError(f"the arguments, of {size:,} bytes, do not fit on the tile") from None
    _host.answer_packed(function(*arguments, **keywords))


def _take_steps() -> int:
    """Returns the index of the parcel after them."""
    steps, sharers = unpack(_host.parcel(_MANIFEST))
    if any(_stamps.get(key) != stamp for key, stamp in sharers):
        _shared.clear()
        for key, _ in sharers:
            _stamps.pop(key, None)
    index = _MANIFEST + 1
    for key, stamp in steps + sharers:
        if _stamps.get(key) != stamp:
            _stamps.pop(key, None)
            _take_step(index, *key)
            _stamps[key] = stamp
        index += 1
    return index


def _take_step(index: int, number: int, part: str) -> None:
    try:
        made = _unpack_large(index)
    except Exception as error:
        if part.isidentifier():
            error.add_note(f"This was while bringing '{part}' from the host.")
        raise
    if not part:
        setattr(objects, str(number), made)


def _unpack_large(index: int) -> Any:
    """A stale word of the stack may keep the value that this one replaces, until it unwinds."""
    try:
        return unpack(_host.parcel(index))
    except MemoryError:
        pass
    return unpack(_host.parcel(index))


def _forget_all_but(numbers: set[int]) -> None:
    for key in [key for key in _stamps if key[0] and key[0] not in numbers]:
        del _stamps[key]
        if not key[1]:
            gone = vars(objects).pop(str(key[0]))
            if type(gone).__module__ == "_ipupyc.offloading.resident":
                gone.emptied()  # A global may still name it.


def without(home: Any, name: str) -> Any:
    space = _globals_of(home)
    space.pop(name, None)
    return space


def bind(space: dict[str, Any], name: str, value: object, binding_number: int) -> None:
    """The number is only for the step's stamp."""
    space[name] = value


def same(value: object) -> object:
    return value


def function(module_name: str, home: Any, cells: list[Any], class_index: int) -> Any:
    """`ipupyc/offloading/sources.py` describes the specimen. `__class__` holds no index."""
    specimen = getattr(__import__(module_name), ".specimen")
    del sys.modules[module_name]
    indexes = [each.cell_contents for each in specimen.__closure__ or ()]
    closure = [cells[index if type(index) is int else class_index] for index in indexes]
    return type(specimen)(specimen.__code__, _globals_of(home), None, None, tuple(closure) or None)


def set_members(owner: Any, members: dict[str, Any]) -> None:
    for name, value in members.items():
        (type.__setattr__ if isinstance(owner, type) else setattr)(owner, name, value)


def _globals_of(home: Any) -> Any:
    return home if type(home) is dict else vars(home)
