"""What a build takes and what it gives, as plain data.

`runtime/include/ipupyc/abi.h` says how each kind of field lies in memory.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from ipupyc.native.jobs import Job

Direction = Literal["input", "output", "inout", "state"]
Form = Literal["scalar", "vector", "rows"]

# The words of the warnings that matter to whoever runs the code, and not just to whoever built it.
SHARED_BY_TILES = "is one variable for all tiles and threads, where each tile of an IPU has its own"
NEVER_RETURNS = "this function returns no value, so the tile fails if it gets to the end"
HAZARDS = (SHARED_BY_TILES, NEVER_RETURNS)


@dataclass(frozen=True)
class BuildOptions:
    """The flags of a build. Include paths are searched for headers and for Python modules.

    `compiler_flags` go as they are to the C++ compiler, both to compile and to link. `checked`
    makes C++ check each index into a field. `as_ipu` defines `__IPU__`, as popc does for hardware.
    `fast_math` lets Python's native loops round to float32 and reorder.
    """

    include_paths: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()
    optimisation: str = "2"
    compiler_flags: tuple[str, ...] = ()
    checked: bool = False
    as_ipu: bool = False
    fast_math: bool = False


class Built(NamedTuple):
    """An output file's content, the C++ compiler's warnings, and the system's headers it read."""

    content: bytes
    warnings: list[str]
    system_headers: list[str]


@dataclass(frozen=True)
class Field:
    """A member of a vertex that the host connects or fills.

    `dtype` is NumPy's name for the element type. `default` is the value of a scalar state field's
    initialiser in the class, if it has one. `is_text` tells plain `char` from `signed char`.
    The elements, or those of each row, must start at a multiple of `alignment` bytes.
    """

    name: str
    direction: Direction
    form: Form
    dtype: str
    offset: int
    default: int | float | None = None
    is_text: bool = False
    alignment: int = 1


@dataclass(frozen=True)
class VertexType:
    """A vertex class, with its template arguments as the source has them: `space::Scale<real,2>`.

    `full_name` is the linker's spelling, with aliases and defaults written out. `entry` is
    the symbol of its `ipupyc_vertex_entry`. Fields are in the order of their offsets. `origin` is
    the same for a header's vertex in all the sources in which that header expands alike.
    """

    name: str
    size: int
    alignment: int
    entry: str
    fields: tuple[Field, ...]
    workers: int = 1
    full_name: str = ""
    origin: str = ""


@dataclass(frozen=True)
class Module:
    """A compiled Python module. A namespace package has an empty source."""

    name: str
    unit: bytes
    is_package: bool
    path: str
    source: str

    @property
    def package(self) -> str:
        """Where its relative imports start."""
        return self.name if self.is_package else self.name.rpartition(".")[0]


@dataclass(frozen=True)
class Unavailable:
    """Why a module cannot be had, as the message of the tile's exception.

    `missing` tells a ModuleNotFoundError from the ImportError of one that is there but unusable.
    """

    reason: str
    missing: bool


@dataclass(frozen=True)
class Codelets:
    """Built vertices, ready to load.

    `library` is a shared object. It takes `ipupyc_run_block_v1` from the runtime library, which
    must be loaded first, with RTLD_GLOBAL. `modules` and `search_paths` are for a `ModuleFinder`.
    `sources` gives the text of each path that a traceback can name; lines end in a bare newline.
    `job` stands for its blocks' native code, and `archive` is all of this as a `.gp` file.
    `hazards` are the build's warnings about what may go wrong in a run.
    """

    library: Path
    vertices: Mapping[str, VertexType]
    modules: Mapping[str, Module]
    search_paths: tuple[str, ...]
    sources: Mapping[str, str]
    job: Job
    archive: bytes = field(compare=False, repr=False)
    is_checked: bool
    hazards: tuple[str, ...] = ()
