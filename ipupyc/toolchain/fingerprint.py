"""Digests of the toolchain's own code and of the machine, for cache keys.

Every run computes some of these, so none imports what it describes. Each covers only what can
change its product: an edit to the tile library or the host side rebuilds nothing.
"""

from __future__ import annotations

import importlib.util
import os
import sys
from functools import cache
from pathlib import Path

from ipupyc import paths
from ipupyc.toolchain.cache import digest
from ipupyc.version import __version__

# The packages that the runtime's sources may import, besides `version`.
RUNTIME_BUILT_WITH = ("lower", "bytecode", "protocol")

_SOURCE_SUFFIXES = (".py", ".lark", ".h", ".hpp", "")
_CPU_FACTS = ("vendor_id", "model name", "flags", "CPU implementer", "CPU part", "Features")


@cache
def of_bytecode() -> str:
    """Changes when the same Python source could give another unit."""
    folders = (paths.PACKAGE / "compiler", paths.PACKAGE / "bytecode")
    return digest(sys.implementation.cache_tag, *map(_of_folder, folders))


@cache
def of_runtime() -> str:
    """Changes when the runtime library could. The host's Python computes some of its tables."""
    folders = [paths.PACKAGE / name for name in RUNTIME_BUILT_WITH]
    folders += [paths.RUNTIME / "vm", paths.RUNTIME / "array"]
    return digest(
        __version__, sys.implementation.cache_tag, _of_machine(), *map(_of_folder, folders)
    )


@cache
def of_specialiser() -> str:
    """Changes when, with the same VM, an interpreter that is specialised for a program could."""
    folders = paths.PACKAGE / "specialise", paths.RUNTIME / "small"
    files = [paths.PACKAGE / "metal/specialising.py"]
    files += [paths.LIBRARY / "parallel.py", paths.LIBRARY / "random.py"]
    return digest(of_bytecode(), *map(_of_folder, folders), *(f.read_bytes() for f in files))


@cache
def of_bare_metal() -> str:
    """Changes when an object file for a bare-metal image could."""
    recipe = (paths.PACKAGE / "metal" / "objects.py").read_bytes()
    return digest(of_runtime(), _of_folder(paths.RUNTIME / "metal"), recipe)


@cache
def of_codelets() -> str:
    """Changes when the same vertex sources and C++ compiler could give another archive."""
    folders = (paths.PACKAGE / "extract", paths.PACKAGE / "toolchain", paths.INCLUDE)
    return digest(_of_machine(), of_bytecode(), *map(_of_folder, folders))


@cache
def of_native_tier() -> str:
    """Changes when the same units and runtime could give other native code."""
    settings = paths.PACKAGE / "lower/machine.py", paths.PACKAGE / "toolchain/native_build.py"
    return digest(_of_folder(paths.PACKAGE / "native"), *(each.read_bytes() for each in settings))


def of_library() -> str:
    """Changes when the modules that are linked into standalone programs could."""
    diagnostics = (paths.PACKAGE / "diagnostics.py").read_bytes()
    return digest(sys.version, of_codelets(), _of_folder(paths.LIBRARY), diagnostics)


def cpu_has(feature: str) -> bool:
    return feature in _cpu_description().split()


def _of_folder(folder: Path) -> str:
    parts: list[str | bytes] = []
    for parent, children, names in os.walk(folder):
        children[:] = sorted(child for child in children if child != "__pycache__")
        for name in sorted(names):
            if os.path.splitext(name)[1] in _SOURCE_SUFFIXES and not name.startswith("."):
                with open(os.path.join(parent, name), "rb", buffering=0) as file:
                    parts += [parent.removeprefix(str(folder)), name, file.read()]
    return digest(*parts)


@cache
def _of_machine() -> str:
    system = os.uname()
    return digest(system.sysname, system.machine, _cpu_description(), _llvmlite_version_file())


def _cpu_description() -> str:
    facts = []
    try:
        with open("/proc/cpuinfo", encoding="utf-8", errors="replace") as file:
            for line in file:
                if not line.strip():
                    break
                if line.partition(":")[0].strip() in _CPU_FACTS:
                    facts.append(line)
    except OSError:
        # With nothing known of the CPU, assume that no other machine has the same one.
        return os.uname().nodename
    return "".join(facts)


def _llvmlite_version_file() -> bytes:
    spec = importlib.util.find_spec("llvmlite")
    if spec is None or spec.origin is None:
        return b""
    file = Path(spec.origin).with_name("_version.py")
    return file.read_bytes() if file.is_file() else spec.origin.encode()
