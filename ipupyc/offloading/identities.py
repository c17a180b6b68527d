"""Numbers for the functions, classes and other objects that have a counterpart on tiles.

A number is never used again, and lasts as long as its object. Tiles then forget the counterpart.
"""

from __future__ import annotations

import itertools
import threading
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

TILE_MODULE = "_ipupyc.offloading"
_IMMUTABLE = (int, float, complex, str, bytes, tuple, frozenset, range, type(None))


class OnTile:
    """Stands for what a tile finds under a dotted name."""

    def __init__(self, name: str, module: str = TILE_MODULE) -> None:
        self.place = module, name


def in_submodule(module: str, name: str) -> OnTile:
    return OnTile(name, f"{TILE_MODULE}.{module}")


class Call:
    """Travels as the result of a call, which the tile makes."""

    def __init__(self, function: object, *arguments: object) -> None:
        self._reduction = function, arguments

    def __reduce__(self) -> Any:
        return self._reduction


class Identity(OnTile):
    def __init__(self, number: int, address: int) -> None:
        super().__init__(f"objects.{number}")
        self.number = number
        self.address = address
        self.holder_count = 0
        self.target: Callable[[], Any] = lambda: None
        self.parts: set[Identity] = set()
        self.names_sent: set[str] = set()  # Globals or members that have had a step of their own.
        self.members_seen: set[str] = set()  # All that a class has had in any call.
        self._bindings: dict[str, tuple[Callable[[], object], int]] = {}

    def binding_number(self, name: str, value: object) -> int:
        """Changes when a global is bound to another mutable object, even an equal one."""
        last, number = self._bindings.get(name, (object, 0))
        if last() is not value:
            number = 0 if isinstance(value, _IMMUTABLE) else next(_numbers)
            self._bindings[name] = _reference_to(value) if number else object, number
        return number


class Census(NamedTuple):
    """The numbers in use. The edition changes whenever one has gone out of use."""

    edition: int
    numbers: list[int]


_lock = threading.RLock()  # The collector may release an identity while another is being made.
_by_address: dict[int, Identity] = {}
_by_number: dict[int, Identity] = {}
_numbers = itertools.count(1)
_released_count = 0


def identity_of(value: object) -> Identity:
    """An object that takes no weak reference is kept for ever."""
    with _lock:
        identity = _identity_at(id(value))
        if identity.holder_count == 0:
            identity.holder_count = 1
            identity.target = _reference_to(value)
            if isinstance(identity.target, weakref.ref):
                weakref.finalize(value, _release, identity).atexit = False
        return identity


def identity_of_part(part: object, owner: Identity) -> Identity:
    """For a function's cell or globals, which last as long as any function that has them."""
    with _lock:
        identity = _identity_at(id(part))
        if identity not in owner.parts:
            identity.holder_count += 1
            owner.parts.add(identity)
        return identity


def object_numbered(number: int) -> Any:
    identity = _by_number.get(number)
    return identity and identity.target()


def census() -> Census:
    with _lock:
        return Census(_released_count, list(_by_number))


def _reference_to(value: object) -> Callable[[], Any]:
    try:
        return weakref.ref(value)
    except TypeError:
        return lambda: value


def _identity_at(address: int) -> Identity:
    if address not in _by_address:
        identity = Identity(next(_numbers), address)
        _by_address[address] = _by_number[identity.number] = identity
    return _by_address[address]


def _release(identity: Identity) -> None:
    global _released_count
    with _lock:
        identity.holder_count -= 1
        if identity.holder_count == 0:
            del _by_address[identity.address], _by_number[identity.number]
            _released_count += 1
            for part in identity.parts:
                _release(part)
