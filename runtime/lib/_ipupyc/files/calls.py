"""The functions of `os` that concern files, with MicroPython's for disks."""

from __future__ import annotations

from time import time_ns

from _vm import crc32

from .descriptors import O_WRONLY, Descriptor, descriptor, open_path
from .devices import Medium
from .errors import EINVAL, Operation, failure
from .tree import TREE, Place, Tree, decoded, encoded
from .volume import Volume, format_medium

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_IS_DIRECTORY, _IS_FILE = 0o040000, 0o100000


class _Record(tuple):  # type: ignore[type-arg]
    """A tuple whose items also have names."""

    _names = ""

    def __getattr__(self, name: str) -> Any:
        if name not in (names := self._names.split()):
            raise AttributeError(f"'os.{type(self).__name__}' object has no attribute '{name}'")
        return self[names.index(name)]

    def __repr__(self) -> str:
        fields = [f"{name}={item}" for name, item in zip(self._names.split(), self, strict=False)]
        return f"os.{type(self).__name__}({', '.join(fields)})"


class stat_result(_Record):
    __module__ = "os"
    _names = "st_mode st_ino st_dev st_nlink st_uid st_gid st_size st_atime st_mtime st_ctime"


class statvfs_result(_Record):
    __module__ = "os"
    _names = "f_bsize f_frsize f_blocks f_bfree f_bavail f_files f_ffree f_favail f_flag f_namemax"


def _status(thing: Any, directory: Any, name: bytes, mode: int, size: int, time: int) -> Any:
    """A file has no number, so its place stands for one. It has one time."""
    number = (directory[0] if directory else 0) << 32 | crc32(name)
    made: Any = stat_result((mode, number, id(thing.volume), 1, 0, 0, size, *[time // 10**9] * 3))
    made.st_blksize = thing.volume.medium.block_size if thing.volume else 512
    made.st_blocks = -(-size // 512)
    made.st_atime = made.st_mtime = made.st_ctime = time / 1e9
    made.st_atime_ns = made.st_mtime_ns = made.st_ctime_ns = time
    return made


def _plain(path: Any) -> Any:
    return path.__fspath__() if hasattr(type(path), "__fspath__") else path


class _Calls:
    """What `os` does in the tile's tree, and a `VfsLfs2` in one of its own."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def _at(self, path: Any, action: Any, *arguments: object) -> Any:
        with Operation(_plain(path)):
            return action(self._tree.locate(path), *arguments)

    def getcwd(self) -> str:
        return "/" + decoded(b"/".join(self._tree.working_directory))

    def chdir(self, path: Any) -> None:
        self._tree.working_directory = self._at(path, Place.require, True).parts

    def listdir(self, path: Any = None) -> list[Any]:
        names: list[Any] = self._at("." if path is None else path, self._tree.names)
        if not isinstance(_plain(path), bytes):
            for index, name in enumerate(names):  # In place, as there may be thousands.
                names[index] = decoded(name)
        return names

    def ilistdir(self, path: Any = "") -> Iterator[tuple[Any, int, int, int]]:
        """Each entry's name, type, 0 and size."""

        def describe(name: Any) -> tuple[Any, int, int, int]:
            status = self.stat(encoded(path or ".") + b"/" + encoded(name))
            return name, status[0] & ~0o777, 0, status[6]

        return map(describe, self.listdir(path or "."))

    def stat(self, path: Any, *, follow_symlinks: bool = True) -> Any:
        if isinstance(path, int):
            file = descriptor(path).contents
            mode = _IS_FILE | 0o644
            return _status(file, file.directory, file.name, mode, file.size, file.modified)
        place = self._at(path, Place.require)
        mode = _IS_DIRECTORY | 0o755 if place.is_directory else _IS_FILE | 0o644
        name = place.name if place.parent else b""
        return _status(place, place.parent, name, mode, place.size(), place.modified())

    def statvfs(self, path: Any) -> Any:
        def measure(place: Place) -> Any:
            if (volume := place.require().volume) is None:
                return statvfs_result([0] * 10)
            size, count = volume.medium.block_size, volume.medium.block_count
            free, flag = volume.free_count(), int(volume.is_read_only)
            return statvfs_result(
                (size, size, count, free, free, 0, 0, 0, flag, volume.longest_name)
            )

        return self._at(path, measure)

    def mkdir(self, path: Any, mode: int = 0o777) -> None:
        self._at(path, self._tree.make_directory)

    def rmdir(self, path: Any) -> None:
        self._at(path, self._tree.remove_directory)

    def remove(self, path: Any) -> None:
        self._at(path, self._tree.remove_file)

    def rename(self, src: Any, dst: Any) -> None:
        with Operation(_plain(src), _plain(dst)):
            self._tree.rename(self._tree.locate(src), self._tree.locate(dst))


class VfsLfs2(_Calls):
    """A littlefs disk on a block device. It has a working directory of its own."""

    __module__ = "os"

    def __init__(
        self,
        device: Any,
        readsize: int = 32,
        progsize: int = 32,
        lookahead: int = 32,
        mtime: bool = True,
    ) -> None:
        super().__init__(Tree())
        self._volume = self._tree.mounts[()] = Volume(Medium(device, readsize, progsize), mtime)

    @staticmethod
    def mkfs(device: Any, readsize: int = 32, progsize: int = 32, lookahead: int = 32) -> None:
        format_medium(Medium(device, readsize, progsize))

    def open(self, path: Any, mode: str = "r", **options: Any) -> Any:
        from .streams import open

        return open(
            path, mode, opener=lambda _, flags: Descriptor(self._tree, path, flags), **options
        )


_calls = _Calls(TREE)
getcwd, chdir, listdir, ilistdir = _calls.getcwd, _calls.chdir, _calls.listdir, _calls.ilistdir
mkdir, rmdir, statvfs = _calls.mkdir, _calls.rmdir, _calls.statvfs
stat = lstat = fstat = _calls.stat
remove = unlink = _calls.remove
rename = replace = _calls.rename


def mount(disk: Any, mount_point: Any, *, readonly: bool = False) -> None:
    """The disk is a `VfsLfs2`, or a block device that holds one."""
    with Operation(mount_point):
        volume = (disk if isinstance(disk, VfsLfs2) else VfsLfs2(disk))._volume
        if isinstance(disk, VfsLfs2) and not volume.open_files:
            volume.survey()  # Its device may have changed since it was last used.
        TREE.mount(volume, mount_point)
        volume.is_read_only = readonly


def umount(mount_point: Any) -> None:
    """Given a path, or what was mounted."""
    is_path = isinstance(_plain(mount_point), (str, bytes))
    with Operation(_plain(mount_point) if is_path else None):
        wanted = (
            TREE.locate(mount_point).parts if is_path else getattr(mount_point, "_volume", None)
        )
        for parts, volume in TREE.mounts.items():
            if wanted in (parts, volume) or volume.medium.device is mount_point:
                return TREE.unmount(parts)
        raise failure(EINVAL, "No disk is mounted there.")


def sync() -> None:
    with Operation(None):
        for volume in TREE.mounts.values():
            for contents in volume.open_files:
                contents.commit()


def getcwdb() -> bytes:
    return encoded(getcwd())


def access(path: Any, mode: int, **options: object) -> bool:
    try:
        place = _calls._at(path, Place.require)
    except OSError:
        return False
    is_writable = place.volume is not None and not place.volume.is_read_only
    return (is_writable or not mode & 2) and (place.is_directory or not mode & 1)


def utime(path: Any, times: Any = None, *, ns: Any = None) -> None:
    nanoseconds = ns[1] if ns else round(times[1] * 10**9) if times else time_ns()
    _calls._at(path, TREE.set_time, nanoseconds)


def truncate(path: Any, length: int) -> None:
    if isinstance(path, int):
        return descriptor(path).truncate(length)
    file = Descriptor(TREE, _plain(path), O_WRONLY)
    try:
        with Operation(_plain(path)):
            file.truncate(length)
    finally:
        file.close()


ftruncate = truncate


def open(path: Any, flags: int, mode: int = 0o777) -> int:
    return open_path(TREE, _plain(path), flags).number


def close(fd: int) -> None:
    descriptor(fd).close()


def read(fd: int, length: int, /) -> bytes:
    return descriptor(fd).read(length)


def write(fd: int, data: Any, /) -> int:
    if fd in (1, 2):
        import sys

        stream: Any = sys.__stdout__ if fd == 1 else sys.__stderr__
        return int(stream.buffer.write(data))
    return descriptor(fd).write(data)


def lseek(fd: int, position: int, whence: int, /) -> int:
    return descriptor(fd).seek(position, whence)


def fsync(fd: Any) -> None:
    descriptor(fd if isinstance(fd, int) else fd.fileno()).flush()
