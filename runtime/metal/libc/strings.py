"""Runs of bytes. A small core may trap on a word that is not aligned, so these take care."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Ptr, export, i32, u8, u32


@export
def memcpy(target: Ptr[u8], source: Ptr[u8], count: int) -> Ptr[u8]:
    if (cast(int, target) | cast(int, source) | count) & 3:
        for index in range(count):
            target[index] = source[index]
    else:
        for index in range(count >> 2):
            cast(Ptr[u32], target)[index] = cast(Ptr[u32], source)[index]
    return target


@export
def memmove(target: Ptr[u8], source: Ptr[u8], count: int) -> Ptr[u8]:
    if target <= source:
        return memcpy(target, source, count)
    for index in range(count - 1, -1, -1):
        target[index] = source[index]
    return target


@export
def memset(target: Ptr[u8], byte: i32, count: int) -> Ptr[u8]:
    if (cast(int, target) | count) & 3 or byte:
        for index in range(count):
            target[index] = byte
    else:
        for index in range(count >> 2):
            cast(Ptr[u32], target)[index] = 0
    return target


@export
def memcmp(left: Ptr[u8], right: Ptr[u8], count: int) -> i32:
    for index in range(count):
        if left[index] != right[index]:
            return left[index] - right[index]
    return 0


@export
def memchr(start: Ptr[u8], byte: i32, count: int) -> Ptr[u8] | None:
    for index in range(count):
        if start[index] == byte & 0xFF:
            return start + index
    return None


@export
def strlen(start: Ptr[u8]) -> int:
    length = 0
    while start[length]:
        length += 1
    return length
