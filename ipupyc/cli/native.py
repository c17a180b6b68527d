"""`ipupyc native`."""

from __future__ import annotations

import click

from ipupyc.cli.build import fast_math_option
from ipupyc.diagnostics import CompileError


@click.command("native")
@click.argument("inputs", metavar="PREPROCESSED.cpp... OBJECT.o...", nargs=-1, required=True)
@click.option("-o", "output", metavar="OUT.o", required=True, help="The object file to write.")
@fast_math_option
def command(inputs: tuple[str, ...], output: str, fast_math: bool) -> None:
    """Compile the Python loops of preprocessed sources, for a program to link.

    The object files are those compiled from the sources. They tell the types of the bindings.
    """
    from pathlib import Path

    from ipupyc.toolchain.files import write_atomically
    from ipupyc.toolchain.standalone import native_object

    if Path(output).resolve() in [Path(each).resolve() for each in inputs]:
        raise click.UsageError(f"the output would overwrite an input: {output}")
    content = native_object(inputs, fast_math)
    try:
        write_atomically(Path(output), content)
    except OSError as error:
        raise CompileError(f"cannot write {output}: {error.strerror}") from None
