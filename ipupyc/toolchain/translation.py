"""One C++ source with the user's headers that it can reach, each with its blocks compiled.

The C++ compiler never reads the user's folders. It is given a mirror of them, `tree/` followed by
each file's absolute path, that holds just these files with their blocks replaced. Includes then
resolve as they would have, what was compiled is exactly what the snapshot recorded, and a build
from an archive is no different from a build from the disk.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ipupyc.diagnostics import CompileError
from ipupyc.extract import scanner
from ipupyc.extract.blocks import Block, Fault, Kernel, read_regions
from ipupyc.extract.source import Source
from ipupyc.extract.writer import write_body
from ipupyc.toolchain.files import Snapshot, no_such_file, printable_path
from ipupyc.toolchain.parsers import load_parser
from ipupyc.toolchain.preprocessed import Records, read_records

MIRROR = "tree"

_NOT_CXX = (".s", ".ll", ".bc", ".o", ".a", ".so")
# popc's attribute for the thread that runs a function. Other compilers take it for a kind of CPU.
_THREAD_KIND = re.compile(
    r"((?:__attribute__ *\( *\(|\[\[)(?:[\w :]*,)* *)"
    r'((?:gnu::)?target *\( *"(?:supervisor|worker)" *\))'
)


@dataclass
class File:
    """A source or a header. `path` is as it was reached, and `source.path` as it is shown."""

    path: str
    source: Source
    parts: list[Block | Fault]
    includes: list[scanner.Include]
    records: Records

    @property
    def kernels(self) -> list[Kernel]:
        fresh = [part.kernel for part in self.parts if isinstance(part, Block)]
        return fresh + self.records.kernels


class Translation:
    """A source and its headers, whichever `#if` branch names them. `files` starts with `main`."""

    def __init__(self, path: str, include_paths: tuple[str, ...], snapshot: Snapshot) -> None:
        if path.lower().endswith(".py"):
            raise CompileError(f"{path}: not a C++ source", hint="'ipupyc run' takes it as it is")
        if path.lower().endswith(".gp"):
            raise CompileError(f"{path}: this is already built", hint="name its sources instead")
        if path.lower().endswith(_NOT_CXX):
            raise CompileError(f"{path}: not a C++ source", hint="a build takes C++ and .gp files")
        self.include_paths = include_paths
        self.files: list[File] = []
        self._snapshot = snapshot
        self._mirrored: set[str] = set()
        self._add(path)
        self.main = self.files[0]

    @property
    def kernels(self) -> list[Kernel]:
        return list({kernel.id: kernel for file in self.files for kernel in file.kernels}.values())

    def add_computed_include(self, name: str) -> bool:
        """Add a header that only the C++ preprocessor could name. False if that adds nothing."""
        count = len(self.files)
        folders = [os.path.dirname(file.path) for file in self.files] + list(self.include_paths)
        for path in list(self._matches(name, folders)):
            self._add(path)
        return len(self.files) > count

    def mirror_path(self, path: str) -> str:
        """Where a file or folder of the user's is, relative to the build folder."""
        return MIRROR + os.path.normpath(self._snapshot.absolute(path))

    def write_mirror(self, build_folder: Path) -> None:
        # A path such as a/../b.h needs its a/, though no file is there.
        for path, content in self._snapshot.files.items():
            if content is not None:
                for parent in Path(path).parents:
                    (build_folder / self.mirror_path(str(parent))).mkdir(
                        parents=True, exist_ok=True
                    )
        for file in self.files:
            write_text(build_folder / self.mirror_path(file.path), self.body(file, build_folder))

    def body(self, file: File, build_folder: Path) -> str:
        """The C++ of a file in the mirror."""
        text = _THREAD_KIND.sub(_blanked, write_body(file.source, file.parts))
        lines = text.split("\n")
        for include in file.includes:
            if os.path.isabs(include.name) and self._snapshot.read(include.name) is not None:
                mirrored = str(build_folder / self.mirror_path(include.name))
                lines[include.line] = lines[include.line].replace(include.name, mirrored, 1)
        return "\n".join(lines)

    def _add(self, first_path: str) -> None:
        waiting = [first_path]
        while waiting:
            path = waiting.pop()
            if self.mirror_path(path) in self._mirrored:
                continue
            self._mirrored.add(self.mirror_path(path))
            file = self._read(path)
            self.files.append(file)
            for include in reversed(file.includes):
                beside = [os.path.dirname(path)] if include.quoted else []
                found = next(self._matches(include.name, beside + list(self.include_paths)), None)
                if found is not None:
                    waiting.append(found)

    def _matches(self, name: str, folders: list[str]) -> Iterator[str]:
        paths = [name] if os.path.isabs(name) else [os.path.join(at, name) for at in folders]
        return (path for path in paths if self._snapshot.read(path) is not None)

    def _read(self, path: str) -> File:
        content = self._snapshot.read(path)
        if content is None:
            raise no_such_file(path)
        source = Source(printable_path(os.path.normpath(path)), content)
        found = scanner.scan(source, load_parser(scanner.GRAMMAR))
        # The line that includes a header may itself be in a dead branch.
        parts = read_regions(source, found.regions, certain=not self.files)
        return File(path, source, parts, found.includes, read_records(source))


def _blanked(attribute: re.Match[str]) -> str:
    return attribute[1] + " " * len(attribute[2])


def write_text(path: Path, text: str) -> None:
    """Write C++, giving back any bytes of the original that were not UTF-8."""
    path.write_bytes(text.encode("utf-8", "surrogateescape"))
