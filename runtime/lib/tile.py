"""The tile that this code runs on: its number, the count of tiles, its chip, and its state."""

from _tile import count, id, ipu

__all__ = ["count", "id", "ipu", "state", "worker"]

worker = 0  # A tile's vertices run one after another, all on its first worker.
state = {}  # type: dict[object, object]
