"""Decides each tile's share of every field, for a vertex that runs with no host program."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ipupyc.graph.spreading import even_shares
from ipupyc.host.data import read_characters, read_numbers
from ipupyc.host.text_files import DataError
from ipupyc.targets import Target
from ipupyc.toolchain import Field

TEXT_BYTES = 4096


class Given(NamedTuple):
    """A field's values, and the indexes along their first axis at which they may be split."""

    values: NDArray[Any]
    cuts: range | list[int]
    broadcast: bool

    @property
    def row_count(self) -> int:
        return len(self.cuts) - 1


class Spread(NamedTuple):
    """A field over all tiles: tile t has `shares[t]` of an array of this shape."""

    shape: tuple[int, ...]
    shares: Sequence[slice | int]
    values: NDArray[Any] | None = None


def read_given(field: Field, value: str, broadcast: bool) -> Given:
    dtype = np.dtype(field.dtype)
    if field.is_text and field.form == "vector":
        text = read_characters(value, dtype, field.name)
        cuts = list(accumulate(map(len, text.splitlines(keepends=True)), initial=0))
        return Given(np.frombuffer(text, dtype), cuts, broadcast)
    values = read_numbers(value, dtype, field.name)
    if field.form == "rows" and values.ndim != 2:
        raise DataError(f"field '{field.name}' takes a table with several rows and columns")
    if field.form == "scalar":
        values, broadcast = values.reshape(-1), broadcast or values.size == 1
    return Given(values, range(len(values) + 1), broadcast)


def spread_given(field: Field, given: Given, tile_count: int) -> Spread:
    values = given.values
    if field.form == "scalar":
        if values.size != (1 if given.broadcast else tile_count):
            raise DataError(
                f"field '{field.name}' takes one number, or with --field one for each of the "
                f"{tile_count:,} tiles, but {values.size:,} were given"
            )
        return Spread((tile_count,), range(tile_count), values)
    if given.broadcast:
        return Spread((tile_count, *values.shape), range(tile_count), values)
    rows = even_shares(given.row_count, tile_count)
    edges = [given.cuts[0]] + [given.cuts[share.stop] for share in rows]
    return Spread(values.shape, [slice(*pair) for pair in pairwise(edges)], values)


def spread_output(
    field: Field, size: tuple[int, ...] | None, inputs: Mapping[Field, Spread], target: Target
) -> Spread:
    """An output has the size asked for, or else the shape and shares of the largest input."""
    tiles = range(target.num_tiles)
    if size is not None:
        if len(size) != {"scalar": 0, "vector": 1, "rows": 2}[field.form]:
            takes = {"scalar": "no size", "vector": "one number", "rows": "a size such as 4x16"}
            raise DataError(f"field '{field.name}' takes {takes[field.form]} for --size")
        return Spread((len(tiles), *size), tiles)
    if field.form == "scalar":
        return Spread((len(tiles),), tiles)
    if field.is_text and field.form == "vector":
        texts = [_longest_share(spread) for each, spread in inputs.items() if each.is_text]
        room = min(TEXT_BYTES, target.tile_memory // 16) + max(texts, default=0)
        return Spread((len(tiles), room), tiles)
    models = [spread for each, spread in inputs.items() if each.form in (field.form, "rows")]
    if models:
        model = max(models, key=lambda each: (isinstance(each.shares, list), math.prod(each.shape)))
        return Spread(model.shape, model.shares)
    if field.form == "rows":
        raise DataError(f"field '{field.name}' needs a size, such as --size {field.name}=4x16")
    return Spread((len(tiles),), tiles)


def _longest_share(spread: Spread) -> int:
    rows = (share.stop - share.start if isinstance(share, slice) else 1 for share in spread.shares)
    return int(max(rows)) * math.prod(spread.shape[1:])
