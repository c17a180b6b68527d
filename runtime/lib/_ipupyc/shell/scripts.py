"""Runs a Python file as if in a process of its own: afterwards, the tile forgets it."""

from __future__ import annotations

import sys

import _disk
import _host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The library's private modules stay loaded, and remember these.
_KEPT = "atexit", "codecs", "encodings", "io"


def run(code: Any, arguments: list[str], folders: list[str]) -> None:
    before, known = (sys.argv, sys.path, sys.stdout, sys.stderr), dict(sys.modules)
    main = sys.modules["__main__"] = type(sys)("__main__")
    main.__file__ = code.co_filename
    sys.argv, sys.path = arguments, folders
    try:
        exec(code, vars(main))
    except SystemExit as request:
        if not isinstance(request.code, (int, type(None))):
            print(request.code, file=sys.stderr)
    finally:
        if "atexit" in sys.modules:
            sys.modules["atexit"]._run_exitfuncs()
        sys.argv, sys.path, sys.stdout, sys.stderr = before
        files = sys.modules.get("_ipupyc.files.importing")
        for name, module in list(sys.modules.items()):
            package = name.partition(".")[0]
            is_from_disk = files and files.is_from_file(module)
            if package not in known and (
                is_from_disk or package[0] != "_" and package not in _KEPT
            ):
                del sys.modules[name]
        sys.modules.update(known)


def run_parcels(namespace: object) -> None:
    """On every tile. The parcels are the file, as the host's compiler takes it, and `sys.argv`."""
    arguments = bytes(_host.parcel(1)).decode("utf-8", "surrogateescape").split("\0")
    run(_disk.compile_on_host(_host.parcel(0)), arguments, [])  # The host has its modules.
