"""The decorator `offload`."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from types import MethodType
from typing import Any, Generic, ParamSpec, TypeVar, overload

from ipupyc.diagnostics import GraphError
from ipupyc.host.host_peer import HostPeer
from ipupyc.offloading.identities import Call, OnTile
from ipupyc.offloading.pool import (
    Order,
    TilePool,
    Tiles,
    check_pool,
    check_tiles,
    check_timeout,
    shared_pool,
)
from ipupyc.offloading.shipment import Shipment, Traveller
from ipupyc.offloading.sources import remember_source

_P = ParamSpec("_P")
_R = TypeVar("_R")


class Offloaded(Traveller, Generic[_P, _R]):
    """A function that runs on tiles. Called from a tile, it is the plain function."""

    __wrapped__: Callable[_P, _R]

    def __init__(
        self, function: Callable[_P, _R], tiles: Tiles, pool: TilePool | None, timeout: float | None
    ) -> None:
        if isinstance(function, Offloaded):
            function = function.__wrapped__
        if not callable(function):
            raise GraphError(f"offload takes a function, not {function!r}; write offload(tiles=N)")
        functools.update_wrapper(self, function, updated=())
        remember_source(function)
        self._tiles = check_tiles(tiles)
        self._pool = check_pool(pool)
        self._timeout = check_timeout(timeout)

    def __call__(self, /, *args: _P.args, **kwargs: _P.kwargs) -> list[_R]:
        """Call the function on each tile, and return their results in the tiles' order."""
        return self.pool._call(self._order([(args, kwargs)]))

    def submit(self, /, *args: _P.args, **kwargs: _P.kwargs) -> Future[list[_R]]:
        """Start the same call, and return at once. The arguments are copied now."""
        return self.pool._submit(self._order([(args, kwargs)]))

    def map(self, iterable: Iterable[Any], /, *more: Iterable[Any]) -> list[_R]:
        """Call the function once for each item, dealing them to the tiles in turn."""
        jobs: Any = ((arguments, {}) for arguments in zip(iterable, *more, strict=False))
        return self.pool._call(self._order(jobs, is_dealt=True))

    def alongside(
        self, host_function: Callable[[HostPeer], Any], /, *args: _P.args, **kwargs: _P.kwargs
    ) -> list[Any]:
        """Make a call in which the host is one more peer, whose result comes last.

        `host_function` runs here, and is given an object with the calls of the module `tile`.
        """
        if not callable(host_function):
            raise GraphError(f"alongside takes the host's function first, not {host_function!r}")
        return self.pool._call_alongside(self._order([(args, kwargs)]), host_function)

    def on(
        self, tiles: Tiles = None, *, pool: TilePool | None = None, timeout: float | None = None
    ) -> Offloaded[_P, _R]:
        """The same function, with the options that are given in place of its own."""
        return Offloaded(
            self.__wrapped__,
            self._tiles if tiles is None else tiles,
            pool or self._pool,
            self._timeout if timeout is None else timeout,
        )

    @property
    def pool(self) -> TilePool:
        return self._pool or shared_pool(self._tiles)

    def __get__(self, instance: object, owner: type | None = None) -> Offloaded[..., _R]:
        if instance is None:
            return self
        method = MethodType(self.__wrapped__, instance)
        return Offloaded(method, self._tiles, self._pool, self._timeout)

    def __repr__(self) -> str:
        return f"<offloaded function {self._name}>"

    @property
    def _name(self) -> str:
        return getattr(self, "__name__", type(self.__wrapped__).__name__)

    def _order(
        self, jobs: Iterable[tuple[object, Mapping[str, object]]], is_dealt: bool = False
    ) -> Order:
        pool = self.pool
        tiles = pool._choose(self._tiles)
        shipment = Shipment(self.__wrapped__, jobs, pool)
        return Order(shipment, self._name, tiles, is_dealt, self._timeout)

    def _counterpart(self, pool: object) -> Call:
        return Call(OnTile("same"), self.__wrapped__)


@overload
def offload(
    function: Callable[_P, _R],
    /,
    *,
    tiles: Tiles = None,
    pool: TilePool | None = None,
    timeout: float | None = None,
) -> Offloaded[_P, _R]: ...


@overload
def offload(
    *, tiles: Tiles = None, pool: TilePool | None = None, timeout: float | None = None
) -> Callable[[Callable[_P, _R]], Offloaded[_P, _R]]: ...


def offload(
    function: Callable[..., Any] | None = None,
    /,
    *,
    tiles: Tiles = None,
    pool: TilePool | None = None,
    timeout: float | None = None,
) -> object:
    """Make a function run on tiles: all of a pool's, the first so many, or those in a list.

    The default pool has 1,472 tiles, or more if `tiles` needs them. A call that takes longer than
    `timeout` seconds, or that raises on any tile, raises TileError.
    """
    if function is None:
        return functools.partial(Offloaded, tiles=check_tiles(tiles), pool=pool, timeout=timeout)
    return Offloaded(function, tiles, pool, timeout)
