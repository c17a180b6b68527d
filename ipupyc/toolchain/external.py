"""Runs someone else's preprocessor: a program that is given a source's path, and prints C++."""

from __future__ import annotations

import os
from pathlib import Path

from ipupyc.diagnostics import CompileError
from ipupyc.toolchain.cxx import failure, find_command, run_tool
from ipupyc.toolchain.files import no_such_file, printable_path


def preprocess_externally(program: str, path: str) -> tuple[bytes, str]:
    """The C++, and whatever else the program had to say."""
    command = find_command(program)
    if command is None:
        cause = "is not executable" if os.path.exists(program) else "was not found"
        raise CompileError(f"the external preprocessor '{program}' {cause}")
    if not os.path.exists(path) or os.path.isdir(path):
        raise no_such_file(path)
    outcome = run_tool([*command, f"./{path}" if path.startswith("-") else path], Path())
    if not outcome.succeeded:
        raise failure(f"{printable_path(path)}: the external preprocessor failed", outcome.messages)
    if not outcome.output.strip():
        raise CompileError(f"{printable_path(path)}: the external preprocessor printed no C++")
    return outcome.output.encode("utf-8", "surrogateescape"), outcome.messages.strip()
