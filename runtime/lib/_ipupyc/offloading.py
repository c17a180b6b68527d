"""A tile's half of `ipupyc/offloading`: it rebuilds what a function uses, and calls the function.

The parcels are a header, the numbers still in use, a manifest, its steps, a function and its jobs.
A step is a packed call of one of the functions below, so to unpack it is to take it.
"""

from __future__ import annotations

import sys

import _host
from _tile import unpack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_HEADER, _NUMBERS, _MANIFEST = range(3)


class _Objects:
    """Its attributes are the counterparts of the host's objects, named by their numbers."""

    def __getattr__(self, name: str) -> Any:
        raise AttributeError("a message needs a class that no call has brought to this tile")


objects = _Objects()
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
        arguments, keywords = unpack(_host.parcel(index))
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
        made = unpack(_host.parcel(index))
    except Exception as error:
        if part.isidentifier():
            error.add_note(f"This was while bringing '{part}' from the host.")
        raise
    if not part:
        setattr(objects, str(number), made)


def _forget_all_but(numbers: set[int]) -> None:
    for key in [key for key in _stamps if key[0] and key[0] not in numbers]:
        del _stamps[key]
        if not key[1] and type(gone := vars(objects).pop(str(key[0]))) is Resident:
            gone.emptied()  # A global may still name it.


class Resident:
    __slots__ = ("value",)

    def __getattr__(self, name: str) -> Any:
        if name == "value":
            raise AttributeError("this Resident has been given no value on this tile")
        raise AttributeError(f"'Resident' object has no attribute '{name}'")

    def __reduce__(self) -> Any:
        raise TypeError("a Resident cannot leave its tile; send its value")

    def read(self) -> Any:
        return self.value

    def write(self, value: object) -> None:
        self.value = value

    def emptied(self) -> Resident:
        self.value = None
        del self.value
        return self


def own_module(name: str, is_package: bool, parent: object) -> Any:
    """A module of the user's that has not run here. It runs only if a name is missing from it."""
    if name in sys.modules:
        return sys.modules[name]

    def run_for(wanted: str) -> Any:
        if not wanted.startswith("__") or wanted == "__all__":
            del space["__getattr__"], sys.modules[name]
            try:
                __import__(name)
                for key, value in vars(sys.modules[name]).items():
                    space.setdefault(key, value)
            except BaseException:
                space["__getattr__"] = run_for
                raise
            finally:
                publish()
            return getattr(module, wanted)
        raise AttributeError(f"module '{name}' has no attribute '{wanted}'")

    def publish() -> None:
        sys.modules[name] = module
        if parent is not None:
            setattr(parent, last, module)

    module, (package, _, last) = type(sys)(name), name.rpartition(".")
    space = vars(module)
    space.update(__getattr__=run_for, __package__=name if is_package else package)
    if is_package:
        space["__path__"] = []
    publish()
    return module


def without(home: Any, name: str) -> Any:
    space = _globals_of(home)
    space.pop(name, None)
    return space


def bind(space: dict[str, Any], name: str, value: object) -> None:
    space[name] = value


def same(value: object) -> object:
    return value


def cell() -> Any:
    from _vm import CellType

    return CellType()


def function(module_name: str, home: Any, cells: list[Any], class_index: int) -> Any:
    """`ipupyc/offloading/sources.py` describes the specimen. `__class__` holds no index."""
    specimen = getattr(__import__(module_name), ".specimen")
    del sys.modules[module_name]
    indexes = [each.cell_contents for each in specimen.__closure__ or ()]
    closure = [cells[index if type(index) is int else class_index] for index in indexes]
    return type(specimen)(specimen.__code__, _globals_of(home), None, None, tuple(closure) or None)


def dispatcher(registry: dict[type, Any]) -> Any:
    from functools import singledispatch

    made = singledispatch(registry[object])
    for cls, implementation in registry.items():
        made.register(cls, implementation)
    return made


def set_members(owner: Any, members: dict[str, Any], is_totally_ordered: bool = False) -> None:
    assign = type.__setattr__ if isinstance(owner, type) else setattr
    for name, value in members.items():
        assign(owner, name, value)
    if is_totally_ordered:
        from functools import total_ordering

        total_ordering(owner)


def numbered_class(cls: type, number: int) -> type:
    """Its instances travel by its number, as its name may be local, or taken by a newer class."""
    type.__setattr__(cls, "__found_at__", (__name__, f"objects.{number}"))
    return cls


def _globals_of(home: Any) -> Any:
    return home if type(home) is dict else vars(home)
