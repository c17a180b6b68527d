"""The errors of files, with Linux's numbers and words."""

from __future__ import annotations

from _vm import hold_finalisers

EPERM, ENOENT, EIO, EBADF, EBUSY, EEXIST, EXDEV, ENODEV = 1, 2, 5, 9, 16, 17, 18, 19
ENOTDIR, EISDIR, EINVAL, EFBIG, ENOSPC, EROFS = 20, 21, 22, 27, 28, 30
ENAMETOOLONG, ENOTEMPTY = 36, 39

_WORDS = """\
Success
Operation not permitted
No such file or directory
No such process
Interrupted system call
Input/output error
No such device or address
Argument list too long
Exec format error
Bad file descriptor
No child processes
Resource temporarily unavailable
Cannot allocate memory
Permission denied
Bad address
Block device required
Device or resource busy
File exists
Invalid cross-device link
No such device
Not a directory
Is a directory
Invalid argument
Too many open files in system
Too many open files
Inappropriate ioctl for device
Text file busy
File too large
No space left on device
Illegal seek
Read-only file system
Too many links
Broken pipe
Numerical argument out of domain
Numerical result out of range
Resource deadlock avoided
File name too long
No locks available
Function not implemented
Directory not empty
Too many levels of symbolic links"""


def strerror(code: int, /) -> str:
    words = _WORDS.split("\n")
    return words[code] if 0 <= code < len(words) else f"Unknown error {code}"


def failure(code: int, note: str = "") -> OSError:
    """The error as CPython words it. The note appears only in a traceback."""
    error = OSError(code, strerror(code))
    if note:
        error.add_note(note)
    return error


def damage(what: str) -> OSError:
    return OSError(EIO, f"The disk is damaged: {what}")


class Operation:
    """Surrounds each use of a disk, and puts its paths into any OSError.

    Finalisers wait meanwhile, since one that closes a file would find the disk half changed.
    """

    def __init__(self, path: object, second: object = None) -> None:
        self._paths = path, second

    def __enter__(self) -> None:
        self._was_holding = hold_finalisers(True)

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        hold_finalisers(self._was_holding)
        if isinstance(error, OSError) and error.strerror is not None and error.filename is None:
            error.filename, error.filename2 = self._paths
