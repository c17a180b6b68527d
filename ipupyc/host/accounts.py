"""Reads a tile's account of its failure, as `runtime/array/failures.py` writes it."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable
from functools import lru_cache

from ipupyc.host import failures
from ipupyc.host.failures import Frame, Raised
from ipupyc.host.protocol import Record, read_records
from ipupyc.protocol import Link, RecordKind

_SENTENCES = {Link.NONE: "", Link.CAUSE: failures.CAUSE, Link.CONTEXT: failures.CONTEXT}


@lru_cache(maxsize=16)  # Thousands of tiles often fail alike.
def read_raised(records: bytes) -> tuple[Raised, ...]:
    return read_chain(read_records(records), is_innermost_first=False)


def read_chain(records: Iterable[Record], is_innermost_first: bool) -> tuple[Raised, ...]:
    """Tiles report the latest exception first, and a traceback shows it last."""
    chain: list[Raised] = []
    for kind, _, number, text in records:
        if kind == RecordKind.EXCEPTION:
            chain.append(Raised(_decode(text), link=_SENTENCES[Link(number)]))
        elif kind == RecordKind.MESSAGE:
            chain[-1] = chain[-1]._replace(message=_decode(text))
        elif kind == RecordKind.NOTE:
            chain[-1] = chain[-1]._replace(notes=(*chain[-1].notes, _decode(text)))
        else:
            frames = read_frames(text)
            chain[-1] = chain[-1]._replace(frames=frames[::-1] if is_innermost_first else frames)
    return tuple(reversed(chain))


@lru_cache(maxsize=16)  # Thousands of tiles often report the same deep traceback.
def read_frames(text: bytes) -> tuple[Frame, ...]:
    frames = (
        Frame(_decode(path), int.from_bytes(line, sys.byteorder), _decode(function))
        for line, path, function in re.findall(rb"(?s)(.{8})(.*?)\0(.*?)\0", text)
    )
    return tuple(frame for frame in frames if not frame.path.startswith(failures.HIDDEN_PATHS))


def _decode(text: bytes) -> str:
    return text.decode(errors="backslashreplace")
