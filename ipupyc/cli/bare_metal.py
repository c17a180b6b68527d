"""What `build` and `run` do for the target riscv32."""

from __future__ import annotations

import os
from collections.abc import Sequence

import click

from ipupyc.cli.outputs import Output
from ipupyc.diagnostics import GraphError
from ipupyc.host.settings import RunSettings
from ipupyc.targets import BARE_METAL, Target
from ipupyc.toolchain.files import Snapshot


def build(
    inputs: Sequence[str],
    output: Output,
    include_paths: Sequence[str],
    tile_memory: int | None,
    is_whole: bool,
    is_self_contained: bool,
    reports_size: bool,
) -> None:
    from ipupyc.metal.linking import build_image
    from ipupyc.metal.sizes import size_report

    if len(inputs) > 1 or not inputs[0].lower().endswith(".py"):
        raise click.UsageError(f"an image for {BARE_METAL} is built from one Python program")
    if output.path is None:
        raise click.UsageError("name the file to write, with -o OUT.elf")
    try:
        target = Target(BARE_METAL, tile_memory=tile_memory)
    except GraphError as error:
        raise click.UsageError(str(error)) from None
    image = build_image(inputs[0], include_paths, is_whole, is_self_contained)
    if reports_size:
        click.echo(size_report(image))
    image.lay_out(target.tile_memory)
    modules = [module.path for name, module in image.modules.items() if name != "__main__"]
    output.write(image.elf.content, inputs, modules)


def write_ir(inputs: Sequence[str], output: Output, include_paths: Sequence[str]) -> None:
    from ipupyc.metal.listing import kernels_as_ir, program_as_ir

    files = Snapshot(os.getcwd())
    if not any(path.lower().endswith(".py") for path in inputs):
        text = kernels_as_ir(inputs, include_paths, files)
    elif len(inputs) == 1:
        text = program_as_ir(inputs[0])
    else:
        raise click.UsageError("give one Python program, or else only C++ sources")
    output.write(text.encode(), inputs, list(files.found()))


def run(
    path: str, arguments: Sequence[str], include_paths: Sequence[str], settings: RunSettings
) -> int:
    from ipupyc.metal.running import run_on_metal

    hosted_only = {
        "--disk": settings.disk,
        "--profile": settings.profile,
        "--virtual-cores": settings.virtual_cores,
        "--overflow": settings.shared_memory.overflows,
        "--shared-memory": settings.shared_memory.size_bytes,
    }
    for option, value in hosted_only.items():
        if value:
            raise click.UsageError(f"{option} needs the tile array, so not --target {BARE_METAL}")
    if settings.shares_bytecode and settings.is_self_contained:
        raise click.UsageError("give --shared-bytecode or --self-contained, not both")
    return run_on_metal(path, arguments, include_paths, settings)
