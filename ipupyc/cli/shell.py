"""`ipupyc shell`: a shell that runs on a tile, over a disk in the memory of others."""

from __future__ import annotations

import os
import sys

import click

from ipupyc.cli.array_options import array_options
from ipupyc.cli.build import include_option
from ipupyc.host.output import Printer, Style
from ipupyc.host.settings import RunSettings
from ipupyc.host.standard_input import Descriptor
from ipupyc.version import __version__

_MOST_GROUPS = 20


@click.command("shell")
@click.argument("image", metavar="[DISK]", required=False)
@array_options
@include_option
def command(image: str | None, settings: RunSettings, include_paths: tuple[str, ...]) -> None:
    """Run a shell on tile 0. Its files are those of DISK, which is saved at the end.

    With no DISK, the files last only as long as the shell. Commands come from a prompt, or from
    standard input; `help` lists them.
    """
    from ipupyc.host.session import Session
    from ipupyc.repl.loop import exit_on_hang_up
    from ipupyc.repl.script import Script
    from ipupyc.repl.shell import Shell

    if image is not None and settings.disk is not None:
        raise click.UsageError("DISK and --disk mean the same, so give only one")
    if sys.stdin is None:  # It was closed, and the next file opened would take its number.
        return
    exit_on_hang_up()
    path = settings.disk if image is None else image
    style: Style = click.get_current_context().params["output"] or "grouped"
    printer = Printer("plain", _MOST_GROUPS)
    script = None if os.isatty(0) else Script(Descriptor(0))
    if script:
        read_input = script.read_input
    else:
        from ipupyc.repl.keyboard import Keyboard

        read_input = Keyboard().read
    with Session(settings._replace(disk=None), include_paths, printer, read_input) as session:
        shell = Shell(session, disk := session.mount(path), settings, style)
        if script:
            sys.exit(shell.run(iter(script.take_line, ""), lambda: script))

        from ipupyc.repl.shell_terminal import typed_lines
        from ipupyc.repl.terminal import Prompt

        click.echo(f"ipupyc {__version__} shell. Disk: {disk}. Try help; Ctrl-D leaves.", err=True)
        sys.exit(shell.run(typed_lines(shell, printer), lambda: Prompt(session)))
