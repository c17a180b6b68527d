"""`ipupyc kernel`: the Jupyter kernel."""

from __future__ import annotations

import json
import os
import sys
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import click
from click.core import ParameterSource

from ipupyc import toolchain
from ipupyc.cli.array_options import array_options
from ipupyc.cli.build import include_option
from ipupyc.diagnostics import Error
from ipupyc.host.output import Style
from ipupyc.host.settings import RunSettings

_PATHS = ("data", "disk", "include_paths")


@click.group("kernel")
def command() -> None:
    """A Jupyter kernel that runs each cell on every tile."""


@command.command()
@click.option("--name", default="ipupyc", help="The kernel's name (default: ipupyc).")
@click.option("--prefix", metavar="DIR", help="Install under DIR, rather than for this user.")
@array_options
@include_option
def install(name: str, prefix: str | None, settings: RunSettings, **_: object) -> None:
    """Make the kernel known to Jupyter. It will start with the options that are given here."""
    _require_jupyter()
    from jupyter_client.kernelspec import KernelSpecManager

    toolchain.runtime_library()  # Jupyter would not wait for the first build.
    start = [sys.executable, "-m", "ipupyc", "kernel", "start", "{connection_file}"]
    count = settings.target.num_tiles
    specification = {
        "argv": [*start, *_given_options(click.get_current_context())],
        "display_name": f"{name} ({count:,} tile{'s' * (count > 1)})",
        "language": "python",
    }
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)  # The installed copy takes its mode.
        Path(folder, "kernel.json").write_text(json.dumps(specification, indent=1))
        try:
            place = KernelSpecManager().install_kernel_spec(folder, name, not prefix, prefix=prefix)
        except ValueError as error:
            raise click.BadParameter(str(error), param_hint="--name") from None
    click.echo(f"installed the kernel '{name}' in {place}")


@command.command(context_settings={"allow_extra_args": True})
@click.argument("connection_file")
@array_options
@include_option
def start(connection_file: str, settings: RunSettings, include_paths: tuple[str, ...]) -> None:
    """Run the kernel. Jupyter does this."""
    _require_jupyter()
    from ipupyc.notebook.kernel import serve

    output: Style = click.get_current_context().params["output"] or "grouped"
    serve(connection_file, settings._replace(output=output), include_paths)


def _require_jupyter() -> None:
    if find_spec("ipykernel") is None:
        raise Error("the Jupyter kernel needs ipykernel: pip install 'ipupyc[jupyter]'")


def _given_options(ctx: click.Context) -> Iterator[str]:
    """The options for `start`, spelled so that they hold in any folder."""
    for option in start.params:
        name = option.name or ""
        if ctx.get_parameter_source(name) != ParameterSource.COMMANDLINE:
            continue
        if isinstance(option, click.Option) and option.is_flag:
            yield option.opts[0]
            continue
        for value in ctx.params[name] if option.multiple else [ctx.params[name]]:
            yield from (option.opts[0], os.path.abspath(value) if name in _PATHS else str(value))
