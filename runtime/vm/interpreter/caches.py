"""Inline caches. Code is shared by all tiles, so each tile keeps its caches apart from it.

An instruction that names a global or an attribute has a *site*, which remembers where that was
found. A site that sees several shapes falls back on one small table for the whole tile. Caches
point at dict entries rather than copying them, so assigning a variable disturbs nothing. Any change
that could mislead a cache flushes them all.
"""

from __future__ import annotations

from enum import IntEnum
from typing import cast

from ipupyc.lower.subset import (
    Embedded,
    Ptr,
    Struct,
    Tail,
    i16,
    i32,
    inline,
    likely,
    local,
    noinline,
    offset_of,
    size_of,
    table,
    u8,
    u32,
    uint,
)

from ..image.types import shape_of
from ..memory.collector import Marker, is_marked
from ..memory.heap import RawBytes, allocate, is_in_arena, try_allocate
from ..objects.shape import Shape
from ..objects.str import Str
from ..objects.type import Type
from ..port import fill_bytes
from ..tile import tile
from ..values import Object, Value
from .frames import Frame
from .variables import builtin_place

_SHARED_BITS = 8
_MISSES_BEFORE_SHARING = 64  # A short program never pays for the shared table,
_GRANULES_FOR_SHARING = 8192  # and nor does a small tile.
_MOST_SITES_WITHOUT_CACHES = 256
_MOST_BADGES = 31


class Access(IntEnum):
    GET = 1
    SET = 2
    SUPER = 3
    LOOKUP = 4


class Mode(IntEnum):
    NOTHING = 0
    SLOT = 1  # `offset` is that of a slot in the instance.
    CLASS_VALUE = 2  # `target` is where a class keeps a plain value,
    METHOD = 3  # or a function,
    PROPERTY = 4  # or a property.
    OVERFLOW = 5  # `offset` is an index among the slots that did not fit in the instance.
    NEW_SLOT = 6  # As SLOT, and `target` is the instance's next shape.
    CLASS_METHOD = 7  # `target` is where a class method keeps what it wraps.


class Site(Struct):
    shape: Shape | None
    target: Ptr[Value]
    sharers: u32  # A bit for the badge of each other shape that native code found this to suit.
    offset: i16
    mode: u8
    access: u8

    @inline
    def copy(self, other: Site) -> None:
        self.shape, self.target, self.offset = other.shape, other.target, other.offset
        self.mode, self.access, self.sharers = other.mode, other.access, 0

    @inline
    def suits(self, shape: Shape) -> bool:
        return likely(self.shape is shape) or self.sharers >> shape.badge & 1 != 0

    @inline
    def admit(self, shape: Shape, found: Site) -> None:
        """Serve another shape too, if it has the same slot or the same method, as siblings do."""
        is_same_slot = self.mode == Mode.SLOT and self.offset == found.offset
        is_same_method = self.mode == Mode.METHOD and self.target == found.target
        if self.mode != found.mode or not (is_same_slot or is_same_method):
            return
        if shape.badge == 0 and tile.badge_count < _MOST_BADGES and is_in_arena(shape):
            shape.badge = tile.badge_count = tile.badge_count + 1
        if shape.badge:
            self.sharers |= u32(1) << shape.badge


class SharedSite(Site):
    name: Str


class Sites(Object):
    """One tile's caches for one code."""

    next_warm: uint  # A reference that the collector does not follow.
    length: i32
    is_warm: bool
    sites: Tail[Embedded[Site]]


_NO_SITES: Ptr[Site] = table(Embedded[Site], [{}] * _MOST_SITES_WITHOUT_CACHES, "no sites")


def new_sites(count: int) -> Ptr[Embedded[Site]]:
    """Empty caches. If memory is short they are read-only, and stay empty."""
    if count == 0:
        return _NO_SITES
    size = size_of(Sites) + count * size_of(Embedded[Site])
    block = try_allocate(shape_of(Sites), size)
    if block is None and count <= _MOST_SITES_WITHOUT_CACHES:
        return _NO_SITES
    made = cast(Sites, allocate(shape_of(Sites), size) if block is None else block)
    made.length = count
    return made.sites


def writable_site(frame: Frame, index: int) -> Site | None:
    """A site that is about to be filled, and that a flush will now find."""
    sites = cast(Sites, cast(Ptr[u8], frame.sites) - offset_of(Sites, "sites"))
    if not is_in_arena(sites):
        return None
    if not sites.is_warm:
        sites.is_warm, sites.next_warm = True, cast(uint, tile.warm_sites)
        tile.warm_sites = sites
    return frame.sites[index]


@inline
def _shared_index(shape: Shape, name: Str, access: Access) -> int:
    mixed = u32(cast(uint, shape) * 31 + cast(uint, name) + uint(access)) * 0x9E37_79B1
    return int(mixed >> 32 - _SHARED_BITS)


@inline
def find_shared(shape: Shape, name: Str, access: Access) -> Site | None:
    shared = tile.shared_sites
    if shared is not None:
        index = _shared_index(shape, name, access)
        for way in (0, 1):
            site = shared[index ^ way]
            if site.shape is shape and site.name is name and site.access == access:
                return site
    return None


@inline
def find_site(frame: Frame, index: int, shape: Shape, access: Access) -> Site | None:
    site = frame.sites[index]
    if likely(site.shape is shape):
        return site
    return find_shared(shape, frame.site_name(index), access)


def remember(frame: Frame, index: int, found: Site) -> None:
    if (site := writable_site(frame, index)) is not None:
        if site.shape is not None:
            _share(site, frame.site_name(index))
        site.copy(found)


def _share(found: Site, name: Str) -> None:
    shared = tile.shared_sites
    if shared is None:
        tile.cache_misses += 1
        if (
            tile.cache_misses == _MISSES_BEFORE_SHARING
            and tile.heap.granules >= _GRANULES_FOR_SHARING
        ):
            block = try_allocate(shape_of(RawBytes), size_of(RawBytes) + _shared_bytes())
            if block is not None:
                tile.shared_sites = cast(Ptr[Embedded[SharedSite]], cast(RawBytes, block).first)
        return
    index = _shared_index(cast(Shape, found.shape), name, cast(Access, found.access))
    if shared[index].shape is not None:
        shared[index ^ 1].copy(shared[index])
        shared[index ^ 1].name = shared[index].name
    shared[index].copy(found)
    shared[index].name = name


def _shared_bytes() -> int:
    return size_of(Embedded[SharedSite]) << _SHARED_BITS


def rely_on(type: Type) -> None:
    """Note that changing this class, or any of its bases, must now flush the caches."""
    for ancestor in type.mro:
        if not cast(Type, ancestor).is_builtin:
            cast(Type, ancestor).is_cached = True


def lookup_cached(type: Type, name: Str) -> Value | None:
    site = find_shared(type, name, Access.LOOKUP)
    place = _look_up(type, name) if site is None else cast("Ptr[Value] | None", site.target)
    return None if place is None else place[0]


@noinline
def _look_up(type: Type, name: Str) -> Ptr[Value] | None:
    place, found = type.locate(name), local(Site)
    rely_on(type)
    found.shape, found.target, found.access = type, cast(Ptr[Value], place), Access.LOOKUP
    _share(found, name)
    return place


def flush_caches() -> None:
    tile.cache_flushes += 1
    while (sites := tile.warm_sites) is not None:
        tile.warm_sites, sites.is_warm = cast("Sites | None", sites.next_warm), False
        fill_bytes(cast(Ptr[u8], sites.sites), 0, sites.length * size_of(Embedded[Site]))
    _clear_shared()


def _clear_shared() -> None:
    if tile.shared_sites is not None:
        fill_bytes(cast(Ptr[u8], tile.shared_sites), 0, _shared_bytes())


def note_new_name(key: Value) -> None:
    """A new global may hide a builtin that a site has already found."""
    if isinstance(key, Str) and builtin_place(key) is not None:
        flush_caches()


def forget_dead_sites(marker: Marker) -> None:
    """Between marking and sweeping: let no cache that will be freed stay on the warm chain."""
    _clear_shared()
    marker.mark(cast(uint, tile.shared_sites))
    sites, tile.warm_sites = tile.warm_sites, None
    while sites is not None:
        following = cast("Sites | None", sites.next_warm)
        if is_marked(sites):
            sites.next_warm, tile.warm_sites = cast(uint, tile.warm_sites), sites
        sites = following
