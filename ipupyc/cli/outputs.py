"""Writing what `build` and `preprocess` make: the output itself, and its depfile."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import click

from ipupyc.diagnostics import Error
from ipupyc.toolchain.files import write_atomically

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Output:
    """Where a command's result goes. With no `path`, that is standard output."""

    path: str | None
    depfile: str | None
    targets: tuple[str, ...]
    has_phony_rules: bool
    lists_system_headers: bool

    def refuse_to_overwrite(self, inputs: Iterable[str]) -> None:
        outputs = [path for path in (self.path, self.depfile) if path and os.path.isfile(path)]
        for path in filter(os.path.isfile, inputs):
            if any(os.path.samefile(path, output) for output in outputs):
                raise click.UsageError(f"the output would overwrite the input {path}")

    def write(
        self,
        content: bytes,
        sources: Sequence[str],
        files_read: Sequence[str],
        system_headers: Sequence[str] = (),
    ) -> None:
        """The depfile comes first, so that no new output is ever left with an old one."""
        self.refuse_to_overwrite([*sources, *files_read])
        if self.path is not None and not os.path.isdir(os.path.dirname(self.path) or "."):
            raise Error(f"{self.path}: cannot be written: there is no such folder")
        if self.depfile is not None:
            from ipupyc.toolchain.depfiles import depfile, escape

            others = [*files_read, *(system_headers if self.lists_system_headers else ())]
            targets = self.targets or (escape(self.path or ""),)
            _write_file(self.depfile, depfile(targets, sources, others, self.has_phony_rules))
        if self.path is None:
            click.echo(content, nl=False)
        else:
            _write_file(self.path, content)


def output_options(command: Callable[..., _Result]) -> Callable[..., _Result]:
    """Give a command -o and the depfile options, which it receives together as `output`."""

    @click.option("-o", "--outfile", "path", metavar="OUT", help="The file to write.")
    @click.option("-MD", "lists_all", is_flag=True, help="Write a depfile of headers and modules.")
    @click.option("-MMD", "lists_own", is_flag=True, help="The same, without system headers.")
    @click.option("-MF", "depfile", metavar="FILE", help="The depfile (default: OUT, as .d).")
    @click.option("-MT", "targets", metavar="TARGET", multiple=True, help="The depfile's target.")
    @click.option("-MP", "has_phony_rules", is_flag=True, help="Add a rule for each dependency.")
    @functools.wraps(command)
    def gather(
        path: str | None,
        lists_all: bool,
        lists_own: bool,
        depfile: str | None,
        targets: tuple[str, ...],
        has_phony_rules: bool,
        **others: Any,
    ) -> _Result:
        if "" in (path, depfile):
            raise click.UsageError("an output's name cannot be empty")
        path = None if path == "-" else path
        if not (lists_all or lists_own):
            if depfile or targets or has_phony_rules:
                raise click.UsageError("-MF, -MT and -MP need -MD or -MMD")
        elif path is not None:
            depfile = depfile or f"{os.path.splitext(path)[0]}.d"
            if os.path.realpath(depfile) == os.path.realpath(path):
                raise click.UsageError(f"the depfile and the output are both {path}")
        elif not (depfile and targets):
            raise click.UsageError("a depfile needs -o, or both -MF and -MT")
        return command(output=Output(path, depfile, targets, has_phony_rules, lists_all), **others)

    return gather


def _write_file(path: str, content: bytes) -> None:
    """Write all of a file or none of it. A device or a pipe is written to, not replaced."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            Path(path).write_bytes(content)
        else:
            write_atomically(Path(os.path.realpath(path)), content)
    except OSError as error:
        raise Error(f"{path}: cannot be written: {error.strerror}") from None
