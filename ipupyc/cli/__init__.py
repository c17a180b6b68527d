"""The `ipupyc` command.

Each subcommand is the `command` of the module named after it, which is imported only when it is
used. Exit status is 0, 1 for a compile or run failure, 2 for wrong usage, or what `sys.exit` gave.
"""

import atexit
import gc
import io
import os
import signal
import sys
from importlib import import_module
from typing import Any

import click

from ipupyc.diagnostics import Error, did_you_mean
from ipupyc.version import __version__

_COMMANDS = (
    "build",
    "preprocess",
    "run",
    "repl",
    "shell",
    "kernel",
    "disk",
    "dis",
    "explain",
    "native",
    "info",
    "config",
)
_OWN_OPTIONS = ("-h", "--help", "--version")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"ipupyc.cli.{cmd_name}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in _COMMANDS + _OWN_OPTIONS:
            if args[0].isalpha() and not os.path.exists(args[0]):
                hint = did_you_mean(args[0], list(_COMMANDS))
                ctx.fail(f"no command or file '{args[0]}'" + (f"; {hint}" if hint else ""))
            args = ["build", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Error as error:
            click.echo(error, err=True)
            ctx.exit(1)
        except KeyboardInterrupt as interrupt:
            click.echo("\n".join(["interrupted", *getattr(interrupt, "__notes__", [])]), err=True)
            ctx.exit(128 + signal.SIGINT)
        except BrokenPipeError:
            raise  # Click ends quietly on a closed pipe.
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            click.echo(f"{place}{error.strerror or error}", err=True)
            ctx.exit(1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="ipupyc %(version)s")
def _ipupyc() -> None:
    """Compile Python inside C++ vertices, and run it on thousands of tiles.

    With no command, ipupyc builds: `ipupyc vertex.cpp -o vertex.gp`.
    """


def _prepare_output() -> None:
    if sys.stdout is None:  # The process was started with it closed.
        sys.stdout = open(os.devnull, "w")
    elif (raw := sys.__stdout__) and raw is sys.stdout and isinstance(raw.buffer, io.FileIO):
        # Unbuffered, Python drops the rest of a write that a signal such as Ctrl-Z cuts short.
        sys.stdout = open(raw.fileno(), "w", 1, raw.encoding, raw.errors, closefd=False)


def main() -> None:
    """Run the command that the process's arguments name, and exit."""
    _prepare_output()
    # Python's last collection would take a tenth of a short run, to free what the system frees too.
    atexit.register(gc.freeze)
    gc.set_threshold(20_000)  # Importing makes many objects, and no garbage.
    _ipupyc(sys.argv[1:], prog_name="ipupyc")


def self_hosted_main() -> None:
    """`ipupyc-self-hosted`: one word that `--external_preprocessor` can name."""
    _prepare_output()
    _ipupyc(["preprocess", "--self-hosted", *sys.argv[1:]], prog_name="ipupyc")
