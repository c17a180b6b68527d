"""Locks for a tile's one thread. A wait that only another thread could end is an error."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

error = RuntimeError
TIMEOUT_MAX = 9223372036.0


def get_ident() -> int:
    return 1


def start_new_thread(function: Any, arguments: Any, keywords: Any = None, /) -> int:
    raise RuntimeError("can't start new thread: a tile has only one")


def _wait_in_vain(timeout: float | None) -> bool:
    if timeout is None:
        raise RuntimeError("this would wait for ever: a tile has only one thread")
    if timeout > 0:
        import time

        time.sleep(timeout)
    return False


class _Lock:
    _holds = 0

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        if self._holds and not isinstance(self, RLock):
            return bool(blocking) and _wait_in_vain(None if timeout == -1 else timeout)
        self._holds += 1
        return True

    __enter__ = acquire

    def release(self) -> None:
        if not self._holds:
            state = "cannot release un-acquired" if isinstance(self, RLock) else "release unlocked"
            raise RuntimeError(f"{state} lock")
        self._holds -= 1

    def __exit__(self, *exception: object) -> None:
        self.release()


class LockType(_Lock):
    def locked(self) -> bool:
        return self._holds > 0


class RLock(_Lock):
    pass


allocate_lock = LockType
