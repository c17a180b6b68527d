"""Primitives for `arrays.Array`. Its elements are reached as those of its flat array."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import i64, u32

from ..objects.elements import TypedArray
from ..objects.grid import Grid
from ..objects.tuple import Tuple
from ..values import Value, is_exactly
from .primitives import primitive


@primitive()
def as_grid(value: Value, code: i64, rank: i64) -> tuple[Grid, bool]:
    grid = cast(Grid, value)
    return grid, not is_exactly(
        value, Grid
    ) or grid.flat.code != code or grid.lengths.length != rank


@primitive()
def grid_flat(grid: Grid) -> TypedArray:
    return grid.flat


@primitive()
def grid_shape(grid: Grid) -> Tuple:
    return grid.lengths


@primitive()
def grid_length(grid: Grid, axis: i64) -> i64:
    return i64(u32(grid.length(int(axis))))


@primitive(is_unique=True)
def grid_part(grid: Grid, number: i64, depth: i64) -> Value:
    return grid.part(int(number), int(depth))
