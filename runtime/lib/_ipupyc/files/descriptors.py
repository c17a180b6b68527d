"""Open files, by number."""

from __future__ import annotations

from _vm import hold_finalisers

from .errors import EBADF, EEXIST, EINVAL, EISDIR, ENODEV, Operation, failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .contents import Contents
    from .tree import Tree

O_RDONLY, O_WRONLY, O_RDWR, O_CREAT, O_EXCL, O_TRUNC, O_APPEND = 0, 1, 2, 64, 128, 512, 1024
_FIRST_NUMBER = 3  # The others are the standard streams'.

_open: dict[int, Descriptor] = {}


def descriptor(number: int) -> Descriptor:
    if number not in _open:
        raise failure(EBADF)
    return _open[number]


def open_path(tree: Tree, path: Any, flags: int) -> Descriptor:
    return _Nothing(flags) if path in ("/dev/null", b"/dev/null") else Descriptor(tree, path, flags)


class Descriptor:
    def __init__(self, tree: Tree, path: Any, flags: int) -> None:
        self._begin(flags)
        with Operation(path):
            place = tree.locate(path)
            if flags & O_CREAT and place.has_slash and place.last_word not in (b"", b".", b".."):
                raise failure(EISDIR)
            if not flags & O_CREAT:
                place.require()
            elif flags & O_EXCL and place.exists:
                raise failure(EEXIST)
            if place.is_directory:
                raise failure(EISDIR)
            if self._writes or not place.exists:
                place.prepare()
            self.contents: Contents = tree.open(place)
            self._loss = self.contents.loss
            if flags & O_TRUNC and self._writes:
                self.contents.truncate(0)
            self._take_number()

    def _begin(self, flags: int) -> None:
        self._reads, self._writes = flags & 3 != O_WRONLY, flags & 3 != O_RDONLY
        self._appends = bool(flags & O_APPEND)
        self.position = 0
        self._knows_of_loss = False

    def _take_number(self) -> None:
        self.number = _FIRST_NUMBER
        while self.number in _open:
            self.number += 1
        _open[self.number] = self

    def _change(self, method: Any, *arguments: object) -> None:
        was_holding = hold_finalisers(True)
        try:
            if self._loss[0]:
                raise failure(self._loss[0], "What was written since the last flush is lost.")
            method(*arguments)
        except BaseException:
            self._knows_of_loss = bool(self._loss[0])
            raise
        finally:
            hold_finalisers(was_holding)

    def read(self, size: int) -> bytes:
        if not self._reads or self._loss[0] == ENODEV:
            raise failure(ENODEV if self._reads else EBADF)
        with Operation(None):
            data = self.contents.read(self.position, size)
        self.position += len(data)
        return data

    def write(self, data: Any) -> int:
        if type(data) is not bytes:
            try:
                data = memoryview(data)
            except TypeError:
                found = type(data).__name__
                raise TypeError(f"a bytes-like object is required, not '{found}'") from None
            data = data.cast("B") if data.contiguous and data.nbytes else data.tobytes()
        if not self._writes:
            raise failure(EBADF)
        if data:
            if self._appends:
                self.position = self.contents.size
            self._change(self.contents.write, self.position, data)
            self.position += len(data)
        return len(data)

    def seek(self, position: int, whence: int) -> int:
        position = range(position).stop
        if not 0 <= whence <= 2:
            raise failure(EINVAL)
        if (position := position + (0, self.position, self.contents.size)[whence]) < 0:
            raise failure(EINVAL)
        self.position = position
        return position

    def truncate(self, size: int) -> None:
        if range(size).stop < 0 or not self._writes:
            raise failure(EINVAL)
        self._change(self.contents.truncate, range(size).stop)

    def flush(self) -> None:
        """A loss is reported once, so that leaving a `with` does not report it again."""
        may_commit = self._writes or not self.contents.is_stored and self.contents.users == 1
        if may_commit and self._loss[0] != ENODEV:
            if self._knows_of_loss or not self._writes:
                with Operation(None):
                    self.contents.commit()
            else:
                self._change(self.contents.commit)

    def discard(self) -> None:
        """Go back to the last flush. A file that has had none is not made."""
        self.contents.undo()
        self._knows_of_loss = True

    def close(self) -> None:
        contents = self.contents
        with Operation(None):
            try:
                self.flush()
            finally:
                del _open[self.number]
                contents.users -= 1
                if not contents.users and contents in contents.volume.open_files:
                    contents.volume.open_files.remove(contents)


class _Nothing(Descriptor):
    """`os.devnull`, which is on no disk."""

    def __init__(self, flags: int) -> None:
        self._begin(flags)
        self._take_number()

    def __getattr__(self, name: str) -> Any:
        raise failure(EINVAL)  # Whatever needs a file's contents.

    def read(self, size: int) -> bytes:
        return b""

    def write(self, data: Any) -> int:
        return memoryview(data).nbytes

    def seek(self, position: int, whence: int) -> int:
        return 0

    def flush(self) -> None:
        pass

    discard = flush

    def close(self) -> None:
        del _open[self.number]
