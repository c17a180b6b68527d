"""Runs the system's C++ compiler and other tools. No command goes through a shell."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ipupyc.diagnostics import CompileError
from ipupyc.toolchain.files import stamp

RUNTIME_NEEDS = ["-lm", "-ldl", "-pthread"]

_SHOWN_LINES = 20
_VARIABLES = ("CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH")


class Outcome(NamedTuple):
    """What one run of a tool gave."""

    succeeded: bool
    output: str
    messages: str


class Symbol(NamedTuple):
    """Something that an object file defines or needs, named as in C++."""

    name: str
    section: str


class LinkError(CompileError):
    """The linker refused. `report` is all that it said."""

    def __init__(self, report: str) -> None:
        super().__init__(failure("linking failed", report).message)
        self.args = (report,)
        self.report = report


class UndefinedSymbol(CompileError):
    """The linker lacked something, which another source may yet define."""


def compiler_command() -> list[str] | None:
    return find_command(os.environ.get("CXX", "").strip() or "c++")


def compiler_identity() -> str:
    """Changes when the same flags and files could give the compiler another result."""
    command = compiler_command() or []
    return repr([command, [stamp(word) for word in command], *map(os.getenv, _VARIABLES)])


def find_command(setting: str) -> list[str] | None:
    """The words of a setting, with the program as an absolute path; None if there is no such."""
    try:
        words = [setting] if os.path.isfile(setting) else shlex.split(setting)
    except ValueError:
        return None
    program = words and (shutil.which(words[0]) or shutil.which(os.path.abspath(words[0])))
    return [os.path.abspath(program), *words[1:]] if program else None


class Compiler:
    """A g++ or Clang."""

    def __init__(self, command: list[str]) -> None:
        self.command = command

    @classmethod
    def find(cls) -> Compiler:
        command = compiler_command()
        if command is None:
            raise CompileError(
                f"no C++ compiler: '{os.environ.get('CXX') or 'c++'}' was not found",
                hint="install g++ or Clang, or name one in the CXX environment variable",
            )
        return cls(command)

    @cached_property
    def _macros(self) -> str:
        return self.run(["-x", "c++", "-dM", "-E", os.devnull], Path()).output

    @property
    def is_clang(self) -> bool:
        return "#define __clang__ " in self._macros

    @property
    def plain_message_flags(self) -> list[str]:
        """The flags for one line to a message, with columns counted in bytes."""
        if self.is_clang:
            # Every step gets all the user's flags, whether it has a use for them or not.
            return ["-fno-caret-diagnostics", "-fno-color-diagnostics", "-Qunused-arguments"]
        flags = ["-fno-diagnostics-show-caret", "-fdiagnostics-color=never", "-fmessage-length=0"]
        # After a #line, g++ takes the source for a header, and warns of what only headers risk.
        flags.append("-Wno-subobject-linkage")
        version = re.search(r"#define __GNUC__ (\d+)", self._macros)
        has_units = version is not None and int(version[1]) >= 11
        return [*flags, "-fdiagnostics-column-unit=byte"] if has_units else flags

    def run(self, arguments: list[str], folder: Path) -> Outcome:
        return run_tool(self.command + arguments, folder)

    def link(self, objects: list[str], flags: list[str], folder: Path) -> bytes:
        """The shared object made of these files in the folder. Every symbol must be defined."""
        strict = ["-Wl,-z,now", "-Wl,-z,defs", "-Wl,-z,noexecstack", "-Wl,-Bsymbolic"]
        outcome = self.run(["-shared", *strict, *objects, *flags, "-o", "linked.so"], folder)
        if not outcome.succeeded:
            raise LinkError(outcome.messages)
        return (folder / "linked.so").read_bytes()


def run_tool(command: list[str], folder: Path) -> Outcome:
    try:
        process = subprocess.run(
            command,
            cwd=folder,
            # Messages are parsed, so they must not be translated.
            env={**os.environ, "LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
    except OSError as error:
        raise CompileError(f"cannot run {command[0]}: {error.strerror}") from None
    output = process.stdout.decode("utf-8", "surrogateescape")
    messages = process.stderr.decode("utf-8", "replace")
    if process.returncode and not messages.strip():
        messages = f"{command[0]} ended with status {process.returncode}"
    return Outcome(process.returncode == 0, output, messages)


def read_symbols(code: Path) -> list[Symbol]:
    """An object file's symbols. There are none to be had without binutils."""
    command = find_command("nm")
    if command is None:
        return []
    listing = run_tool([*command, "--demangle", "--format=sysv", code.name], code.parent).output
    rows = (line.rsplit("|", 6) for line in listing.split("\n"))
    return [Symbol(row[0].strip(), row[6].strip()) for row in rows if len(row) == 7]


def failure(what: str, messages: str) -> CompileError:
    """An error that passes on the start of a tool's own report."""
    return CompileError("\n".join([f"{what}:", *messages.strip().split("\n")[:_SHOWN_LINES]]))
