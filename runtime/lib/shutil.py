"""All that `argparse` needs of `shutil`, the rest of which is about files."""

from __future__ import annotations

from collections import namedtuple

from _ipupyc.unavailable import Unavailable

_Size = namedtuple("_Size", "columns lines")


def get_terminal_size(fallback: tuple[int, int] = (80, 24)) -> tuple[int, int]:
    return _Size(*fallback)


def __getattr__(name: str) -> object:
    raise Unavailable(f"'shutil.{name}' is not available on a tile, which has no files")
