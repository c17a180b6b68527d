"""What code that is safe for threads needs in order to run on a tile, which cannot start any."""

from __future__ import annotations

import _thread

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_threads: Any = _thread
Lock, RLock, get_ident = _threads.allocate_lock, _threads.RLock, _threads.get_ident


def __getattr__(name: str) -> Any:
    from _ipupyc.unavailable import Unavailable

    raise Unavailable(f"'threading.{name}' is not available on a tile, which has one thread")


class Thread:
    def __init__(self, *arguments: object, **keywords: object) -> None:
        """The arguments are of no use, since it can never run."""

    def start(self) -> None:
        _thread.start_new_thread(print, ())


class _MainThread(Thread):
    name, ident, daemon = "MainThread", get_ident(), False


_main_thread = _MainThread()


def current_thread() -> Thread:
    return _main_thread


main_thread = current_thread


class local:
    pass


class Condition:
    def __init__(self, lock: Any = None) -> None:
        self._lock = RLock() if lock is None else lock
        self.acquire, self.release = self._lock.acquire, self._lock.release

    def __enter__(self) -> Any:
        return self.acquire()

    def __exit__(self, *exception: object) -> None:
        self.release()

    def _check_held(self, action: str) -> None:
        if not self._lock._holds:
            raise RuntimeError(f"cannot {action} on un-acquired lock")

    def wait(self, timeout: float | None = None) -> Any:
        self._check_held("wait")
        return _threads._wait_in_vain(timeout)

    def wait_for(self, predicate: Any, timeout: float | None = None) -> Any:
        return predicate() or self.wait(timeout) or predicate()

    def notify(self, n: int = 1) -> None:
        self._check_held("notify")

    def notify_all(self) -> None:
        self.notify()


class Event:
    _is_set = False

    def is_set(self) -> bool:
        return self._is_set

    def set(self) -> None:
        self._is_set = True

    def clear(self) -> None:
        self._is_set = False

    def wait(self, timeout: float | None = None) -> Any:
        return self._is_set or _threads._wait_in_vain(timeout)


class Semaphore:
    def __init__(self, value: int = 1) -> None:
        if value < 0:
            raise ValueError("semaphore initial value must be >= 0")
        self._value = value

    def acquire(self, blocking: bool = True, timeout: float | None = None) -> Any:
        if self._value == 0:
            return bool(blocking) and _threads._wait_in_vain(timeout)
        self._value -= 1
        return True

    __enter__ = acquire

    def release(self, n: int = 1) -> None:
        if n < 1:
            raise ValueError("n must be one or more")
        self._value += n

    def __exit__(self, *exception: object) -> None:
        self.release()
