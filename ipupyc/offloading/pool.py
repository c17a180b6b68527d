"""Live tiles for offloaded functions, and the queue of calls that wait for them."""

from __future__ import annotations

import atexit
import operator
import re
import sys
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from numbers import Real
from typing import Any, NamedTuple, Self

from ipupyc.diagnostics import GraphError, TileError
from ipupyc.host.failures import with_notes
from ipupyc.host.host_peer import HostPeer, RunEndedError
from ipupyc.host.output import STYLES, Style, name_tiles
from ipupyc.host.packing import pack
from ipupyc.host.session import Outcome, Session, library_call
from ipupyc.host.settings import RunSettings
from ipupyc.host.unpacking import unpack
from ipupyc.offloading.identities import census
from ipupyc.offloading.shipment import Shipment, find_on_host
from ipupyc.targets import Target
from ipupyc.toolchain.modules import library_folders

Tiles = int | Iterable[int] | None

_SECONDS_BETWEEN_INTERRUPTS = 0.05
_RAN_OUT = re.compile("^MemoryError", re.MULTILINE)
_ADVICE_ON_MEMORY = (
    "note: tiles also hold what earlier calls imported and brought; for more room, close the "
    "function's pool, or use one whose Target has a larger tile_memory"
)

_open_pools: weakref.WeakSet[TilePool] = weakref.WeakSet()
_shared_pools: dict[int, TilePool] = {}  # By the number of chips.
_shared_lock = threading.Lock()


class Order(NamedTuple):
    """A shipment, and how to run it. Its jobs are dealt to the tiles, or its one goes to all."""

    shipment: Shipment
    name: str
    tiles: Sequence[int]
    is_dealt: bool
    timeout: float | None

    @property
    def busy_tiles(self) -> list[int]:
        return sorted(self.tiles)[: self.shipment.job_count if self.is_dealt else None]

    def results_from(self, outcome: Outcome) -> list[Any]:
        """One for each job, or for each tile, or else the error."""
        if isinstance(outcome.error, TileError) and _RAN_OUT.search(outcome.error.traceback):
            raise with_notes(outcome.error, [_ADVICE_ON_MEMORY])
        if outcome.error is not None:
            raise outcome.error
        if left := sorted(outcome.statuses):
            raise TileError(f"'{self.name}' called sys.exit on {name_tiles(left)}", left[0], "")
        tiles = self.busy_tiles if self.is_dealt else self.tiles
        count = self.shipment.job_count if self.is_dealt else len(tiles)
        if sum(map(len, outcome.results.values())) < count:
            raise TileError(f"'{self.name}' was interrupted", tiles[0], "")
        places = (divmod(index, len(tiles)) for index in range(count))
        return [unpack(outcome.results[tiles[rank]][turn], find_on_host) for turn, rank in places]


class TilePool:
    """Tiles that keep their state from one offloaded call to the next.

    Calls run one at a time, in the order that they were made. `virtual_cores` adds tiles with 1 GiB
    each, after the target's. `threads`, `output` and `native` are as for an `Engine`.
    """

    def __init__(
        self,
        target: Target | None = None,
        *,
        virtual_cores: int = 0,
        threads: int | None = None,
        output: Style = "plain",
        native: bool = True,
    ) -> None:
        if not isinstance(target, Target | None):
            raise GraphError(f"a pool takes a target, such as Target(num_tiles=16), not {target!r}")
        if output not in STYLES:
            raise GraphError(f"output is one of {', '.join(STYLES)}, not {output!r}")
        settings = RunSettings(target or Target(), threads, output, virtual_cores=virtual_cores)
        self._session = Session(settings._replace(native=native))
        self._running = threading.Lock()
        self._user: threading.Thread | None = None  # The thread that holds that lock.
        self._queueing = threading.Lock()  # Guards the next three.
        self._queue: deque[tuple[Future[Any], Order]] = deque()
        self._last: Future[Any] | None = None
        self._worker: threading.Thread | None = None
        self._is_closing = False
        _open_pools.add(self)

    @property
    def num_tiles(self) -> int:
        """With the virtual cores."""
        return len(self._session.tiles)

    def interrupt(self) -> None:
        """Cancel the calls that are waiting, and raise KeyboardInterrupt in the one that runs."""
        self._check_not_within_call()
        with self._queueing:
            waiting = [future for future, _ in self._queue]
        for running in [future for future in reversed(waiting) if not future.cancel()]:
            self._interrupt_until_done(running)
        while not self._running.acquire(blocking=False):
            self._session.interrupt()
            if self._running.acquire(timeout=_SECONDS_BETWEEN_INTERRUPTS):
                break
        self._running.release()

    def close(self) -> None:
        """Interrupt any calls, and free the tiles' memory and threads."""
        if self._session.array.is_open:
            self._check_not_within_call()
            self._is_closing = True
            self.interrupt()
            with self._running:
                self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        """As with an executor, submitted calls are finished first, unless the block has failed."""
        try:
            if kind is None and self._session.array.is_open and not self._is_closing:
                self._wait_for_queue()
        finally:
            self.close()

    def _choose(self, tiles: int | Sequence[int] | None) -> Sequence[int]:
        if tiles is None:
            return self._session.tiles
        if (needed := tiles_needed(tiles)) > self.num_tiles:
            raise GraphError(f"there is no tile {needed - 1}: the pool has {self.num_tiles:,}")
        return range(tiles) if isinstance(tiles, int) else tiles

    def _call(self, order: Order) -> list[Any]:
        """Run on this thread, so that Ctrl-C, input and a notebook's output work as usual."""
        self._wait_for_queue()
        with self._in_use():
            outcome = self._run(order)
        if outcome.was_interrupted and threading.current_thread() is threading.main_thread():
            raise _keyboard_interrupt(outcome)
        return order.results_from(outcome)

    def _call_alongside(self, order: Order, host_function: Callable[[HostPeer], Any]) -> list[Any]:
        self._wait_for_queue()
        with self._in_use(), ThreadPoolExecutor(1) as server:
            host = self._session.array.host_peer(order.shipment.place_of, find_on_host)
            run = server.submit(self._run, order)
            try:
                with host:
                    own_result = host_function(host)
                run.result()
            except RunEndedError:
                order.results_from(run.result())  # For the reason why it ended.
                raise
            except BaseException:
                self._interrupt_until_done(run)
                raise
        return [*order.results_from(run.result()), own_result]

    def _submit(self, order: Order) -> Future[list[Any]]:
        self._check_open()
        future: Future[list[Any]] = Future()
        with self._queueing:
            self._queue.append((future, order))
            self._last = future
            if self._worker is None:
                self._worker = threading.Thread(target=self._work, name="ipupyc", daemon=True)
                self._worker.start()
        return future

    def _work(self) -> None:
        while True:
            with self._queueing:
                if not self._queue:
                    self._worker = self._last = None
                    return
                future, order = self._queue[0]
            if future.set_running_or_notify_cancel():
                try:
                    with self._in_use():
                        outcome = self._run(order)
                    results = order.results_from(outcome)
                except BaseException as error:
                    future.set_exception(error)
                else:
                    future.set_result(results)
            with self._queueing:
                self._queue.popleft()

    def _interrupt_until_done(self, future: Future[Any]) -> None:
        """One interruption is lost if the run has yet to begin."""
        while not future.done():
            self._session.interrupt()
            wait([future], _SECONDS_BETWEEN_INTERRUPTS)

    def _wait_for_queue(self) -> None:
        self._check_open()
        if (last := self._last) is not None and threading.current_thread() is not self._worker:
            wait([last])

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        with self._running:
            self._check_open()
            try:
                self._user = threading.current_thread()
                yield
            finally:
                self._user = None

    def _run(self, order: Order) -> Outcome:
        shipment, tiles, session = order.shipment, order.busy_tiles, self._session
        if not tiles:
            return Outcome(None, {}, {}, was_interrupted=False)
        edition, numbers = census()
        header = pack((edition, shipment.job_count, len(tiles) if order.is_dealt else 0))
        libraries = set(library_folders())
        session.search_paths = [path for path in sys.path if path not in libraries]
        session.modules = shipment.modules
        return session.run_unit(
            library_call("offloading", "serve"),
            tiles=tiles,
            parcels=[header, pack(numbers), *shipment.parcels],
            timeout=order.timeout,
            subject=f"'{order.name}'",
            job=shipment.native_job if shipment.native_job.call else None,
        )

    def _check_open(self) -> None:
        if self._is_closing or not self._session.array.is_open:
            raise GraphError("the pool is closed, or belongs to another process")
        self._check_not_within_call()

    def _check_not_within_call(self) -> None:
        if self._user is threading.current_thread():
            raise GraphError("the pool is busy with the call that this code is a part of")


def _keyboard_interrupt(outcome: Outcome) -> KeyboardInterrupt:
    interrupt = KeyboardInterrupt()
    if outcome.error is not None:
        interrupt.add_note(str(outcome.error).removeprefix("KeyboardInterrupt; "))
    return interrupt


def check_tiles(tiles: Tiles) -> int | Sequence[int] | None:
    """A count, or distinct tile numbers."""
    try:
        if tiles is None:
            return None
        if not isinstance(tiles, Iterable):
            if operator.index(tiles) > 0 and tiles is not True:
                return operator.index(tiles)
        elif (listed := tuple(map(operator.index, tiles))) and min(listed) >= 0:
            if len(set(listed)) == len(listed):
                return listed
    except TypeError:
        pass
    raise GraphError(f"tiles is a positive count or a list of distinct tile numbers, not {tiles!r}")


def check_pool(pool: TilePool | None) -> TilePool | None:
    if not isinstance(pool, TilePool | None):
        raise GraphError(f"pool is a TilePool, not {pool!r}")
    return pool


def check_timeout(timeout: float | None) -> float | None:
    if timeout is not None and not (isinstance(timeout, Real) and timeout > 0):
        raise GraphError(f"a timeout is a positive number of seconds, not {timeout!r}")
    return timeout and float(timeout)


def tiles_needed(tiles: int | Sequence[int]) -> int:
    return tiles if isinstance(tiles, int) else max(tiles) + 1


def shared_pool(tiles: int | Sequence[int] | None) -> TilePool:
    """The process's own pool with as few chips as these tiles need."""
    chip_count = Target(num_tiles=tiles_needed(tiles or 1)).num_ipus
    with _shared_lock:
        pool = _shared_pools.get(chip_count)
        if pool is None or pool._is_closing or not pool._session.array.is_open:
            pool = _shared_pools[chip_count] = TilePool(Target(num_ipus=chip_count))
        return pool


@atexit.register
def _close_pools() -> None:
    is_failing = hasattr(sys, "last_value")  # The program is ending with a traceback.
    with ExitStack() as closing:
        for pool in list(_open_pools):
            if is_failing:
                closing.callback(pool.close)
            else:
                closing.enter_context(pool)
