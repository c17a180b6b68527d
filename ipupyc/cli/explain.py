"""`ipupyc explain`."""

from __future__ import annotations

import os
from collections import defaultdict

import click

from ipupyc.cli.build import build_options
from ipupyc.native.jobs import Job, Verdict
from ipupyc.targets import Target
from ipupyc.toolchain import BuildOptions

_COLOURS = {"vectorised": "cyan", "native": "green", "interpreted": "yellow"}


@click.command("explain")
@click.argument("source", metavar="SRC")
@build_options
@click.option("--tiles", type=click.IntRange(1), metavar="N", help="For a program: as for `run`.")
@click.option("--brief", is_flag=True, help="Print one line for each loop, without the source.")
@click.option("-S", "listing", flag_value="assembly", help="Print the native code instead.")
@click.option("--emit-llvm", "listing", flag_value="ir", help="Print it as LLVM IR.")
def command(
    source: str, options: BuildOptions, tiles: int | None, brief: bool, listing: str | None
) -> None:
    """Show how each loop of a Python, C++ or .gp file will run, and why."""
    from ipupyc.toolchain.native_build import build_listing, explain

    job, texts = _gather(source, options, tiles or Target("gc200").num_tiles)
    if listing:
        click.echo(build_listing(job, listing), nl=False)
        return
    files: dict[str, list[Verdict]] = defaultdict(list)
    for verdict in sorted(dict.fromkeys(explain(job) if job.starts else []), key=lambda v: v.line):
        files[verdict.path].append(verdict)
    if not files:
        click.echo(f"{source}: there are no Python loops", err=True)
    for index, (path, verdicts) in enumerate(files.items()):
        if brief or not texts.get(path):
            for verdict in verdicts:
                click.echo(f"{path}:{verdict.line}: {_remark(verdict)}")
        else:
            click.echo("\n" * bool(index) + click.style(path, bold=True))
            _list(texts[path], verdicts)


def _gather(path: str, options: BuildOptions, tiles: int) -> tuple[Job, dict[str, str]]:
    """The job, and the text of each of its files."""
    from ipupyc import toolchain
    from ipupyc.toolchain.files import printable_path
    from ipupyc.toolchain.native import program_job, users_modules
    from ipupyc.toolchain.units import compile_unit

    if not path.lower().endswith(".py"):
        codelets = toolchain.load_codelets(path, options)
        return codelets.job, dict(codelets.sources)
    text = toolchain.read_python_source(path)
    unit = compile_unit(text, path)
    folders = [os.path.dirname(os.path.realpath(path)), *options.include_paths]
    texts = {printable_path(each.path): each.source for each in users_modules([unit], folders)}
    return program_job(unit, folders, tiles, options.fast_math), texts | {
        printable_path(path): text
    }


def _list(text: str, verdicts: list[Verdict]) -> None:
    lines = text.removesuffix("\n").split("\n")
    remarks = defaultdict(list)
    for verdict in verdicts:
        remarks[verdict.line].append(_remark(verdict))
    width = len(str(len(lines)))
    for number, line in enumerate(lines, 1):
        shown = "".join(c if c.isprintable() or c == "\t" else repr(c)[1:-1] for c in line)
        click.echo(f"{number:{width}} | {shown}".rstrip())
        for remark in remarks[number]:
            click.echo(
                f"{'':{width}} | {line[: len(line) - len(line.lstrip(chr(9) + ' '))]}^ {remark}"
            )


def _remark(verdict: Verdict) -> str:
    tier = click.style(verdict.tier, fg=_COLOURS[verdict.tier], bold=True)
    return f"{tier}: {verdict.reason}" if verdict.reason else tier
