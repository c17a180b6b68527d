"""`ipupyc disk`: makes, lists and unpacks littlefs images."""

from __future__ import annotations

from functools import partial

import click

from ipupyc.cli import parameters
from ipupyc.targets import format_size


@click.group("disk")
def command() -> None:
    """Make, list and unpack the disk images that --disk and shell take."""


@command.command()
@click.argument("folder", metavar="DIR")
@click.argument("disk")
@click.option(
    "--size",
    callback=parameters.memory_size,
    metavar="SIZE",
    help="Such as 128K or 32M. The default is 4M, or at least twice what the files need.",
)
@click.option(
    "--block-size",
    default="4096",
    callback=parameters.memory_size,
    metavar="SIZE",
    help="A multiple of 128. The default is 4096.",
)
def pack(folder: str, disk: str, size: int | None, block_size: int) -> None:
    """Make an image of what a folder holds."""
    from ipupyc.host.disks import folders, images

    smallest, largest = images.SMALLEST_BLOCK_BYTES, images.LARGEST_BLOCK_BYTES
    if not smallest <= block_size <= largest or block_size % smallest:
        raise click.UsageError(f"a block is a multiple of {smallest}, up to {format_size(largest)}")
    folders.pack(folder, disk, size, block_size, partial(click.echo, err=True))


@command.command()
@click.argument("disk")
@click.argument("folder", metavar="DIR")
def unpack(disk: str, folder: str) -> None:
    """Write an image's files into a folder."""
    from ipupyc.host.disks import folders

    folders.unpack(disk, folder)


@command.command()
@click.argument("disk")
def ls(disk: str) -> None:
    """List an image's directories, and its files with their sizes."""
    from ipupyc.host.disks.images import shown
    from ipupyc.host.disks.storage import read_image

    for path, is_directory, size_bytes in read_image(disk).items():
        click.echo(f"{'' if is_directory else size_bytes:>10}  {shown(path)}{'/' * is_directory}")
