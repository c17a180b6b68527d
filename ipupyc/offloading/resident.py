"""Data that stays on the tiles between offloaded calls."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from ipupyc.diagnostics import GraphError
from ipupyc.offloading.identities import Call, in_submodule
from ipupyc.offloading.pool import Order, TilePool, Tiles, check_pool, check_tiles, shared_pool
from ipupyc.offloading.sampling import Described, miniature
from ipupyc.offloading.shipment import Shipment, Traveller

_NOTHING: Any = object()


class Resident(Traveller, Described):
    """A variable of which each tile has its own. Offloaded functions use it as `.value`.

    `tiles` and `pool` are as for `offload`, and each method may be given other tiles of the pool.
    The tiles free their values when the host has dropped this object.
    """

    value: Any

    def __init__(
        self, value: object = _NOTHING, *, tiles: Tiles = None, pool: TilePool | None = None
    ) -> None:
        self._tiles = check_tiles(tiles)
        self._pool = check_pool(pool) or shared_pool(self._tiles)
        if value is not _NOTHING:
            self.write(value)

    def read(self, tiles: Tiles = None) -> list[Any]:
        """A copy of each tile's value."""
        return self._run("read", [(self,)], self._choose(tiles))

    def write(self, value: object, tiles: Tiles = None) -> None:
        """Give each tile a copy of one value."""
        self._run("write", [self._replacement(value)], self._choose(tiles))

    def scatter(self, values: Iterable[object], tiles: Tiles = None) -> None:
        """Give each tile one of the values."""
        if isinstance(values, dict):
            raise GraphError("scatter() takes a value for each tile in order, not a dict")
        chosen, values = self._choose(tiles), list(values)
        if len(values) != len(chosen):
            raise GraphError(f"{len(chosen):,} tiles need as many values, not {len(values):,}")
        order = sorted(range(len(chosen)), key=chosen.__getitem__)
        jobs = [self._replacement(values[index]) for index in order]
        self._run("write", jobs, chosen, is_dealt=True)

    def __getattr__(self, name: str) -> Any:
        advice = "; only a tile has that, so use read()" if name == "value" else ""
        raise AttributeError(f"'Resident' object has no attribute '{name}'{advice}")

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_"):
            raise AttributeError(f"'{name}' of a Resident cannot be set on the host; use write()")
        super().__setattr__(name, value)

    def _choose(self, tiles: Tiles) -> Sequence[int]:
        return self._pool._choose(check_tiles(tiles) or self._tiles)

    def _replacement(self, value: object) -> tuple[object, ...]:
        """The old value goes before the new one is unpacked, as a tile may lack room for both."""
        self._likeness = {"value": miniature(value)}
        return Call(in_submodule("resident", "Resident.emptied"), self), value

    def _run(
        self, method: str, jobs: list[Any], tiles: Sequence[int], is_dealt: bool = False
    ) -> list[Any]:
        name = f"Resident.{method}"
        shipment = Shipment(in_submodule("resident", name), [(job, {}) for job in jobs], self._pool)
        return self._pool._call(Order(shipment, name, tiles, is_dealt, None))

    def _counterpart(self, pool: object) -> Call:
        if pool is not self._pool:
            raise ValueError("a Resident cannot leave its own pool")
        return Call(in_submodule("resident", "Resident"))
