"""The state of one interpreter, and the services that whoever embeds it must supply."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

from ipupyc.lower.subset import (
    Embedded,
    Inline,
    Ptr,
    Struct,
    address,
    ambient,
    cold,
    inline,
    stack_pointer,
    u8,
    unlikely,
    volatile_load,
)

from .blocks import Workspace
from .interpreter.caches import SharedSite, Sites
from .interpreter.frames import Frame
from .memory.heap import Heap
from .memory.mortality import WeakReference, Will
from .native.entries import RECORD_COUNT, Record
from .native.exits import Stranded
from .objects.code import Unit
from .objects.dict import Dict
from .objects.exception import ExceptionObject
from .objects.list import List
from .objects.str import Str
from .values import Object, Value

STDOUT, STDERR = 1, 2


class FoundModule(Struct):
    """The answer to `Services.find_module`."""

    unit: Unit | None  # None if the module cannot be had, or is a package that is only a folder.
    is_package: bool
    reason: Str | None  # The message of an ImportError, for a module that exists but is unusable.


class Services(Struct):
    """Each is called with the tile as the ambient one, and may raise."""

    write: Callable[[int, Ptr[u8], int], None]  # STDOUT or STDERR, UTF-8, its length (0: flush).
    find_module: Callable[[Str, FoundModule], None]  # Takes a full dotted name.
    arguments: Callable[[], List]  # For sys.argv.
    data: Callable[[], Value]  # For `__tiledata`.
    give_way: Callable[[], None]  # The tile is about to sleep.
    on_interrupt: Callable[[], None]  # Called soon after `Tile.interrupted` is set.


class Tile(Struct):
    """The collector treats every word here as a root, except those before `root_frame`."""

    heap: Embedded[Heap]
    warm_sites: Sites | None  # A weak chain of the inline caches that hold anything.
    shared_sites: Ptr[Embedded[SharedSite]] | None
    weak_references: WeakReference | None  # A weak chain too.
    idle_workspaces: Workspace | None  # Of blocks that may run again. Collecting forgets them.
    stop_value: Value | None  # For the StopIteration of the iterator that has just run out.
    unwanted: Value  # Where a result goes that nobody reads.

    root_frame: Embedded[Frame]
    frame: Frame  # The innermost one.
    first_segment: Ptr[u8] | None
    awaited_frame: Frame | None  # The innermost one that native code is running.
    stranded: Stranded | None
    raised: ExceptionObject | None  # The exception in flight.
    spare_memory_error: ExceptionObject
    modules: Dict | None  # sys.modules, made on first use.
    compiler_modules: Dict | None  # Takes the place of `modules` while the tile compiles.
    builtins: Dict | None  # A private copy of the image's, made if the program asks for it.
    being_shown: List | None  # The containers whose repr is being worked out.
    sys: Dict | None  # That module's namespace, once it is imported.
    parked: Object | None  # The embedder's record of the activations that it has set aside.
    wills: Will | None
    wills_due: Will | None
    boxed_id: Value  # What `__tileid` and `__numtiles` find.
    boxed_count: Value
    data: Value | None  # `__tiledata`, once it has been used.
    last_result: Value | None  # A prompt's `_`.

    id: int
    count: int
    services: Services
    embedder: Ptr[u8] | None  # For the services' own use.
    stack_base: Ptr[u8]  # The collector scans the native stack from here down.
    stack_limit: Ptr[u8]  # Going below this is a RecursionError.
    recursion_limit: int
    extra_int_digits: int  # How far the limit on an int as text is from its default.
    native_depth: int
    cache_misses: int
    cache_flushes: int
    badge_count: int
    class_count: int
    interrupted: bool  # Set from any thread.
    has_chores: bool  # Pause at a jump. This follows `interrupted`, so one load tests both.
    has_waited: bool  # For other tiles, since the last collection.
    is_executing_wills: bool
    has_files: bool  # A disk is or was mounted, so imports look there.
    is_raising_again: bool  # The exception in flight already has this frame in its traceback.
    stress: bool  # Collect before every allocation, and poison what is freed.
    refused_arithmetic: u8  # Native code of these kinds is passed over.
    forbids_python: bool  # Native code has called an operation that it expects to run none.
    has_lost_stranded: bool
    records: Annotated[Ptr[Embedded[Record]], Inline(RECORD_COUNT)]


tile = ambient(Tile)


@inline
def poll() -> None:
    """Give the embedder its chance to stop the tile. Every loop that may not end calls this."""
    if unlikely(volatile_load(address(tile.interrupted))):
        _interrupt()


@cold
def _interrupt() -> None:
    tile.services.on_interrupt()


@inline
def check_native_stack() -> None:
    if unlikely(stack_pointer() < tile.stack_limit):
        raise RecursionError("maximum recursion depth exceeded")


@contextmanager
def nested(activity: bytes) -> Iterator[None]:
    """Count one level of recursion through native code, such as the repr of a list in a list."""
    check_native_stack()
    if unlikely(tile.native_depth + tile.frame.depth >= tile.recursion_limit):
        raise RecursionError(f"maximum recursion depth exceeded {activity!s}")
    tile.native_depth += 1
    try:
        yield
    finally:
        tile.native_depth -= 1
