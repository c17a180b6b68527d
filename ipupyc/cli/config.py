"""`ipupyc config`."""

from __future__ import annotations

import os
import shlex

import click

from ipupyc import paths


@click.command("config")
@click.option("--cflags", is_flag=True, help="Flags for compiling preprocessed source.")
@click.option("--libs", is_flag=True, help="Flags for linking it, to follow the sources.")
@click.option("--cmakedir", is_flag=True, help="The folder of the CMake package.")
def command(cflags: bool, libs: bool, cmakedir: bool) -> None:
    """Print what another build system needs to know.

    Flags are quoted for a shell or a Makefile, where they need it. The folder never is.
    """
    from ipupyc.toolchain.standalone import compiler_flags, linker_flags

    if cmakedir == (cflags or libs):
        raise click.UsageError("give --cflags, --libs or both, or else --cmakedir")
    flags = (compiler_flags() if cflags else []) + (linker_flags() if libs else [])
    click.echo(os.fsencode(paths.CMAKE if cmakedir else " ".join(map(_quoted, flags))))


def _quoted(flag: str) -> str:
    """`$(ipupyc config ...)` keeps any quotes, so letters beyond ASCII must not bring them."""
    ascii_part = "".join(character for character in flag if character.isascii())
    return flag if shlex.quote(ascii_part) == ascii_part else shlex.quote(flag)
