"""`ipupyc build`, which takes popc's and IPUpyc's spellings, and the options that others share."""

from __future__ import annotations

import dataclasses
import functools
import os
import re
from collections.abc import Callable
from typing import Any, TypeVar

import click

from ipupyc.cli import bare_metal, parameters
from ipupyc.cli.outputs import Output, output_options
from ipupyc.diagnostics import did_you_mean
from ipupyc.targets import BARE_METAL, TARGET_NAMES
from ipupyc.toolchain import BuildOptions
from ipupyc.toolchain.files import Snapshot

_Result = TypeVar("_Result")

_SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".py")

include_option = click.option(
    "-I",
    "include_paths",
    metavar="DIR",
    multiple=True,
    help="Search this folder for headers and Python modules.",
)
fast_math_option = click.option(
    "--fast-math",
    is_flag=True,
    help="Let Python's native loops work in float32 on float32 arrays, and reorder sums.",
)


def build_options(command: Callable[..., _Result]) -> Callable[..., _Result]:
    """Give a command the options for C++, which it receives together as `options`."""

    @include_option
    @click.option("-D", "defines", metavar="NAME[=VALUE]", multiple=True, help="Define a macro.")
    @click.option(
        "-O",
        "optimisation",
        type=click.Choice(["0", "1", "2", "3", "s"]),
        default="2",
        help="How much to optimise the C++ (default: 2).",
    )
    @click.option("--checked", is_flag=True, help="Check each index into a C++ vector field.")
    @click.option("--as-ipu", is_flag=True, help="Define __IPU__, to try code meant for hardware.")
    @fast_math_option
    @functools.wraps(command)
    def gather(**given: Any) -> _Result:
        names = ("include_paths", "defines", "optimisation", "checked", "as_ipu", "fast_math")
        options = BuildOptions(**{name: given.pop(name) for name in names})
        return command(options=options, **given)

    return gather


def _list_targets(ctx: click.Context, parameter: click.Parameter, is_given: bool) -> None:
    if is_given:
        click.echo("\n".join(TARGET_NAMES))
        ctx.exit()


def _is_bare_metal(ctx: click.Context, parameter: click.Parameter, lists: tuple[str, ...]) -> bool:
    """Every other target's tiles run the host's code, so one build serves them all."""
    chosen = [name.strip() for names in lists for name in names.split(",")]
    for name in chosen:
        if name not in TARGET_NAMES:
            hint = did_you_mean(name, list(TARGET_NAMES)) or "see --list-targets"
            raise click.BadParameter(f"there is no target '{name}'; {hint}")
    if BARE_METAL in chosen and len(set(chosen)) > 1:
        raise click.BadParameter(f"{BARE_METAL} needs a build of its own")
    return BARE_METAL in chosen


class _Driver(click.Command):
    """Click would take a C++ compiler's `-std=c++20` for `-s -t ...`, and blame one letter."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        has_value = {name: not option.is_flag for option in options for name in option.opts}
        words, waiting = [], args[::-1]
        while waiting and waiting[-1] != "--":
            word = waiting.pop()
            if word in has_value:
                words += [word, waiting.pop()] if has_value[word] and waiting else [word]
            elif word[:3] in ("-MF", "-MT"):
                words += [word[:3], word[3:]]
            elif re.match(r"-[^-oIDOWX]", word):
                ctx.fail(f"no such option: {word}; write '-X {word}' if it is the C++ compiler's")
            else:
                words.append(word)
        return super().parse_args(ctx, words + waiting[::-1])


@click.command("build", cls=_Driver)
@click.argument("operands", metavar="SRC|IN.gp...", nargs=-1)
@click.option("-i", "--infile", "infiles", metavar="SRC", multiple=True, help="Another input.")
@output_options
@build_options
@click.option("-g", "debugs", is_flag=True, help="Add debugging information.")
@click.option("-W", "warnings", metavar="WARNING", multiple=True, help="As for the C++ compiler.")
@click.option("-X", "extras", metavar="ARG", multiple=True, help="Pass ARG to the C++ compiler.")
@click.option("-c", "defers_linking", is_flag=True, help="Write a .gp to be linked with others.")
@click.option("-S", "as_assembly", is_flag=True, help="Write the C++ and kernels as assembly.")
@click.option("--emit-llvm", "as_llvm", is_flag=True, help="Write them as LLVM IR.")
@click.option("--preprocess_only", "--preprocess-only", is_flag=True, help="Write plain C++.")
@click.option("--compile_only", "--compile-only", is_flag=True, help="SRC is already plain C++.")
@click.option(
    "--external_preprocessor",
    "--external-preprocessor",
    metavar="EXE",
    help="Preprocess with this program, which is given a path and prints C++.",
)
@click.option(
    "--target",
    "is_bare_metal",
    metavar="NAME[,NAME...]",
    multiple=True,
    callback=_is_bare_metal,
    help="The targets that the output is for. With riscv32, SRC is a Python program.",
)
@click.option(
    "--tile-memory",
    callback=parameters.memory_size,
    metavar="SIZE",
    help="With riscv32, the memory that the image must fit (default: 624K).",
)
@parameters.whole_interpreter
@parameters.self_contained
@click.option(
    "--size-report",
    is_flag=True,
    help="With riscv32, say what is in the image, and which line pulled it in.",
)
@click.option("--no-native", is_flag=True, help="Leave Python's loops to be compiled when loaded.")
@click.option("--list-vertices", is_flag=True, help="Name the vertices and their fields.")
@click.option(
    "--list-targets",
    is_flag=True,
    is_eager=True,
    callback=_list_targets,
    expose_value=False,
    help="Name the targets and exit.",
)
def command(
    operands: tuple[str, ...],
    infiles: tuple[str, ...],
    output: Output,
    options: BuildOptions,
    debugs: bool,
    warnings: tuple[str, ...],
    extras: tuple[str, ...],
    defers_linking: bool,
    as_assembly: bool,
    as_llvm: bool,
    preprocess_only: bool,
    compile_only: bool,
    external_preprocessor: str | None,
    no_native: bool,
    list_vertices: bool,
    is_bare_metal: bool,
    tile_memory: int | None,
    whole_interpreter: bool,
    self_contained: bool,
    size_report: bool,
) -> None:
    """Compile C++ vertices and their inline Python, and link them into a .gp file."""
    inputs = [*infiles, *operands]
    if not inputs:
        raise click.UsageError("there is no source to build")
    output.refuse_to_overwrite(inputs)
    if is_bare_metal and not preprocess_only:
        if as_assembly or defers_linking or compile_only or list_vertices:
            raise click.UsageError(
                f"a build for {BARE_METAL} gives an image, or with --emit-llvm IR"
            )
        if as_llvm:
            bare_metal.write_ir(inputs, output, options.include_paths)
        else:
            choices = whole_interpreter, self_contained, size_report
            bare_metal.build(inputs, output, options.include_paths, tile_memory, *choices)
        return
    if tile_memory is not None:
        raise click.UsageError(f"only a build for {BARE_METAL} depends on --tile-memory")
    for option, is_given in (
        ("--size-report", size_report),
        ("--whole-interpreter", whole_interpreter),
        ("--self-contained", self_contained),
    ):
        if is_given:
            raise click.UsageError(f"{option} is for bare metal: add --target {BARE_METAL}")
    external = None if compile_only else external_preprocessor
    if list_vertices and (preprocess_only or as_assembly or as_llvm):
        raise click.UsageError("--list-vertices needs a build that makes a .gp file")
    if preprocess_only:
        if compile_only or defers_linking or as_assembly or as_llvm or len(inputs) > 1:
            raise click.UsageError("--preprocess_only takes one source, and compiles nothing")
        _preprocess(inputs[0], output, options, external)
        return

    from ipupyc.toolchain.codelets import build_archive, gather_recipes, with_native_code

    if output.path is None and not (as_assembly or as_llvm or list_vertices):
        raise click.UsageError("name the file to write, with -o OUT.gp")
    if output.path is not None and output.path.lower().endswith(_SOURCE_SUFFIXES):
        raise click.UsageError(f"the output would be named like a source: {output.path}")
    flags = (*["-g"] * debugs, *(f"-W{warning}" for warning in warnings), *extras)
    recipes = gather_recipes(inputs, dataclasses.replace(options, compiler_flags=flags))
    fresh = [recipe for recipe in recipes if not recipe.snapshot.sealed]
    if external is not None:
        for recipe in fresh:
            recipe.snapshot.files |= {
                path: _run_external(external, path) for path in recipe.sources
            }
    if as_assembly or as_llvm:
        from ipupyc.toolchain.build import build_listing

        built = build_listing(recipes, as_llvm)
    else:
        built = build_archive(recipes, links=not defers_linking)
        if output.path is not None and not defers_linking and not no_native:
            built = built._replace(content=with_native_code(built.content, inputs[0]))
    for warning in built.warnings:
        click.echo(warning, err=True)
    files_read = [path for recipe in fresh for path in recipe.snapshot.found()]
    if output.path is not None or not list_vertices:
        output.write(built.content, inputs, files_read, built.system_headers)
    if list_vertices:
        _list_vertices(built.content, inputs[0])


def _list_vertices(archive: bytes, path: str) -> None:
    from ipupyc.toolchain.archive import unpack

    _, product = unpack(archive, path)
    assert product is not None
    for vertex in product.vertices.values():
        click.echo(vertex.name + (f"  ({vertex.workers} workers)" if vertex.workers > 1 else ""))
        width = max((len(field.name) for field in vertex.fields), default=0)
        for field in vertex.fields:
            shape = {"scalar": "", "vector": "[]", "rows": "[][]"}[field.form]
            aligned = f", aligned to {field.alignment}" if field.alignment > 1 else ""
            click.echo(f"  {field.name:{width}}  {field.direction} {field.dtype}{shape}{aligned}")


def _preprocess(source: str, output: Output, options: BuildOptions, external: str | None) -> None:
    from ipupyc.extract.source import Source
    from ipupyc.toolchain.preprocess import preprocess
    from ipupyc.toolchain.preprocessed import read_records

    if external is None:
        snapshot = Snapshot(os.getcwd())
        output.write(preprocess(source, options, snapshot), [source], list(snapshot.found()))
    else:
        content = _run_external(external, source)
        modules = read_records(Source(source, content)).modules
        output.write(content, [source], [module.path for module in modules])


def _run_external(program: str, source: str) -> bytes:
    from ipupyc.toolchain.external import preprocess_externally

    content, messages = preprocess_externally(program, source)
    if messages:
        click.echo(messages, err=True)
    return content
