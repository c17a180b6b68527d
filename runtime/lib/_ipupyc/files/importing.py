"""Modules from a disk. The VM asks here first, once a tile has one."""

from __future__ import annotations

import sys

import _disk

from .descriptors import O_RDONLY, Descriptor
from .errors import Operation
from .tree import TREE, decoded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .tree import Place

# No file hides these in CPython either, which has loaded them before any program starts.
_PRELOADED = "abc", "codecs", "encodings", "errno", "genericpath", "io", "os", "posixpath", "stat"

_passed_on: set[str] = set()


def load(name: str) -> Any:
    """The module, or None to have it looked for elsewhere."""
    package = name.rpartition(".")[0]
    folders = getattr(sys.modules.get(package), "__path__", ()) if package else sys.path
    path, portions = locate(name, folders)
    if path:
        return _run(name, path, portions)
    return _namespace_package(name, portions) if portions else None


def locate(name: str, folders: Any) -> tuple[str | None, list[str]]:
    """A module's file, and the folders of its submodules, given those of its package."""
    last, portions = name.rpartition(".")[2], []
    is_elsewhere = name in _PRELOADED or name in _passed_on or "/" in last or "\0" in last
    for folder in () if is_elsewhere else folders:
        stem = f"{folder or '.'}/{last}"
        if (place := _found(stem)) and place.is_directory:
            portions.append(_absolute(place))
            if (place := _found(f"{stem}/__init__.py")) and not place.is_directory:
                return _absolute(place), portions[-1:]
        if (place := _found(f"{stem}.py")) and not place.is_directory:
            return _absolute(place), []
    return None, portions


def is_from_file(module: object) -> bool:
    return getattr(module, "__dict__", {}).get("__loader__") is load


def _found(path: str) -> Place | None:
    try:
        with Operation(path):
            place = TREE.locate(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return place if place.exists else None


def _absolute(place: Place) -> str:
    return "/" + decoded(b"/".join(place.parts))


def _namespace_package(name: str, portions: list[str]) -> Any:
    """A bare directory is a package only if no module anywhere has its name."""
    _passed_on.add(name)
    try:
        __import__(name)
    except ModuleNotFoundError as error:
        if error.name != name:
            raise
        _begin(name, None, portions)
    finally:
        _passed_on.remove(name)
    return sys.modules[name]


def _begin(name: str, path: str | None, folders: list[str]) -> Any:
    module: Any = type(sys)(name)
    sys.modules[name] = module
    module.__package__ = name if folders else name.rpartition(".")[0]
    module.__file__, module.__loader__ = path, load
    if folders:
        module.__path__ = folders
    return module


def _run(name: str, path: str, folders: list[str]) -> Any:
    code = compile_file(path)
    module = _begin(name, path, folders)
    try:
        exec(code, vars(module))
    except BaseException:
        sys.modules.pop(name, None)
        raise
    return sys.modules.get(name, module)


def source_of(path: str) -> bytes:
    file = Descriptor(TREE, path, O_RDONLY)
    try:
        return file.read(file.contents.size)
    finally:
        file.close()


def compile_file(path: str) -> Any:
    """The host compiles, as for any import. Without one, the compiler takes much of this tile."""
    request = path.encode("utf-8", "surrogateescape") + b"\0" + source_of(path)
    try:
        code = _disk.compile_on_host(request)
    except OSError:
        code = None
    if code is None:
        return compile(request.partition(b"\0")[2], path, "exec", dont_inherit=True)
    if not isinstance(code, bytes):
        return code
    _, line, column, message, text = code.decode().split("\0", 4)
    raise SyntaxError(message, (path, int(line), int(column), text or None))
