"""Copies a file whole, or not at all.

It uses descriptors, since `open` and `shutil` would take more memory than a `gc2` tile has left.
"""

from __future__ import annotations

from ..files.descriptors import O_CREAT, O_RDONLY, O_TRUNC, O_WRONLY, Descriptor, open_path
from ..files.tree import TREE

_CHUNK_BYTES = 2048


def copy_file(source: str, target: str) -> None:
    reader = open_path(TREE, source, O_RDONLY)
    try:
        _fill(open_path(TREE, target, O_WRONLY | O_CREAT | O_TRUNC), reader)
    finally:
        reader.close()


def _fill(writer: Descriptor, reader: Descriptor) -> None:
    try:
        while data := reader.read(_CHUNK_BYTES):
            writer.write(data)
        writer.flush()
    except BaseException:
        writer.discard()
        raise
    finally:
        writer.close()
