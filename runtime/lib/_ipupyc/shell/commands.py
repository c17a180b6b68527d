"""The shell's commands. Each takes its options as a string of letters, and its other words."""

from __future__ import annotations

import os
import sys

import _host
import _vm

from ..files import importing
from . import ShellError, scripts
from .copying import copy_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Command = Callable[[str, list[str]], None]

_CHUNK_BYTES = 8192
_MANY = sys.maxsize

# Each name's function, usage, summary, options, and fewest and most words.
COMMANDS: dict[str, tuple[Command, str, str, str, int, int]] = {}
history: list[tuple[int, str]] = []


def _command(
    usage: str, summary: str, letters: str = "", fewest: int = 0, most: int = _MANY
) -> Callable[[Command], Command]:
    def declare(function: Command) -> Command:
        COMMANDS[usage.split()[0]] = function, usage, summary, letters, fewest, most
        return function

    return declare


def tell_host(request: str, *details: bytes) -> None:
    """The host acts on these when the line has ended."""
    _host.answer(b"\0".join([request.encode(), *details]))


def shown(text: str) -> str:
    """Names on a disk may hold anything, and a terminal must not obey them."""
    return "".join([each if each.isprintable() else ascii(each)[1:-1] for each in text])


def complain(command: str, error: Exception) -> None:
    parts = [command, str(error)]
    if isinstance(error, OSError) and error.strerror:
        paths = [
            os.fsdecode(path) for path in (error.filename, error.filename2) if path is not None
        ]
        parts[1:] = *[" -> ".join(paths)] * bool(paths), error.strerror
    print(shown(": ".join(parts)), file=sys.stderr)


def _each(command: str, action: Callable[[str], object], paths: list[str]) -> None:
    """One path's failure does not stop the others."""
    for path in paths:
        try:
            action(path)
        except (OSError, ShellError) as error:
            complain(command, error)


def _name(path: str) -> str:
    return os.path.basename(path.rstrip("/"))


def are_same(one: str, other: str) -> bool:
    return os.path.exists(one) and os.path.exists(other) and os.path.samefile(one, other)


def _is_redirected() -> bool:
    return sys.stdout is not sys.__stdout__


def _size(count: float) -> str:
    for unit in "", "K", "M":
        if count < 1024:
            return f"{count:.1f}".removesuffix(".0") + unit
        count /= 1024
    return f"{count:.1f}G"


# Directories


@_command("ls [-a] [-l] [PATH...]", "List files; -a with hidden ones, -l with sizes", "al1")
def _ls(options: str, paths: list[str]) -> None:
    def show(directory: str, names: list[str]) -> None:
        if "l" in options:
            for name in names:
                is_directory = os.path.isdir(path := os.path.join(directory, name))
                size = "" if is_directory else os.path.getsize(path)
                print(f"{size:>10}  {shown(name)}{'/' * is_directory}")
            return
        width = 0 if "1" in options or _is_redirected() else int(_host.ask("width", b""))
        column = max(map(len, map(shown, names)), default=0) + 2
        rows = -(-len(names) // max(width // column, 1))
        for row in range(rows):
            print("".join([shown(name).ljust(column) for name in names[row::rows]]).rstrip(" "))

    def show_directory(path: str) -> None:
        if len(paths) > 1:
            print(f"{shown(path)}:")
        show(path, [name for name in os.listdir(path) if "a" in options or name[0] != "."])

    _each("ls", os.stat, paths)
    show("", list(filter(os.path.isfile, paths)))
    _each("ls", show_directory, list(filter(os.path.isdir, paths)) if paths else ["."])


@_command("cd [DIRECTORY]", "Change the working directory", most=1)
def _cd(options: str, paths: list[str]) -> None:
    os.chdir("/" if paths in ([], ["~"]) else paths[0])


@_command("pwd", "Show the working directory", most=0)
def _pwd(options: str, words: list[str]) -> None:
    print(shown(os.getcwd()))


@_command("mkdir [-p] DIRECTORY...", "Make directories; -p with their parents", "p", 1)
def _mkdir(options: str, paths: list[str]) -> None:
    _each("mkdir", (lambda path: os.makedirs(path, exist_ok=True)) if options else os.mkdir, paths)


@_command("rmdir DIRECTORY...", "Remove empty directories", fewest=1)
def _rmdir(options: str, paths: list[str]) -> None:
    _each("rmdir", os.rmdir, paths)


# Files


@_command("cat [FILE...]", "Show files, or standard input")
def _cat(options: str, paths: list[str]) -> None:
    def show(path: str) -> None:
        source: Any = (
            open(path, "rb") if _is_redirected() else open(path, errors="replace", newline="")
        )
        target: Any = sys.stdout.buffer if _is_redirected() else sys.stdout
        with source:
            while data := source.read(_CHUNK_BYTES):
                target.write(data)

    _each("cat", show, paths)
    if not paths:
        sys.stdout.writelines(sys.stdin)


@_command("echo [-n] [-e] [WORD...]", r"Print; -n with no newline, -e obeying \n and \t", "ne")
def _echo(options: str, words: list[str]) -> None:
    text = " ".join(words)
    if "e" in options:
        parts = text.split("\\\\")
        text = "\\".join([part.replace("\\n", "\n").replace("\\t", "\t") for part in parts])
    print(text, end="" if "n" in options else "\n")


@_command("touch FILE...", "Make empty files, or renew their times", fewest=1)
def _touch(options: str, paths: list[str]) -> None:
    _each(
        "touch",
        lambda path: os.utime(path) if os.path.exists(path) else open(path, "x").close(),
        paths,
    )


@_command("rm [-r] [-f] PATH...", "Remove files; -r directories too, -f even if missing", "rRf", 1)
def _rm(options: str, paths: list[str]) -> None:
    def remove(path: str) -> None:
        if "r" in options.lower() and os.path.isdir(path):
            if _name(path) in ("", ".", ".."):
                raise ShellError(f"{path}: will not be removed")
            for name in os.listdir(path):
                remove(os.path.join(path, name))
            os.rmdir(path)
        elif "f" not in options or os.path.exists(path):
            os.remove(path)

    _each("rm", remove, paths)


def _each_pair(command: str, action: Callable[[str, str], object], paths: list[str]) -> None:
    """The last path is a directory to put the others in, or the one other's new name."""
    *sources, last = paths
    if os.path.isdir(last):
        _each(command, lambda path: action(path, os.path.join(last, _name(path))), sources)
    elif len(sources) > 1:
        raise ShellError(f"{last}: is not a directory")
    else:
        action(sources[0], last)


@_command("mv PATH... TARGET", "Move or rename", fewest=2)
def _mv(options: str, paths: list[str]) -> None:
    _each_pair("mv", os.rename, paths)


@_command("cp [-r] PATH... TARGET", "Copy files; -r directories too", "rR", 2)
def _cp(options: str, paths: list[str]) -> None:
    def copy(source: str, target: str) -> None:
        if not os.path.isdir(source):
            if are_same(source, target):
                raise ShellError(f"{source} and {target}: are the same file")
            return copy_file(source, target)
        if not options:
            raise ShellError(f"{source}: is a directory; use -r")
        if f"{os.path.abspath(target)}/".startswith(os.path.abspath(source).rstrip("/") + "/"):
            raise ShellError(f"{source}: cannot be copied into itself")
        if not os.path.isdir(target):
            os.mkdir(target)
        for name in os.listdir(source):
            copy(os.path.join(source, name), os.path.join(target, name))

    _each_pair("cp", copy, paths)


# Python


@_command("python [--all] [FILE [ARG...]]", "Run a script, or open a prompt; --all on every tile")
def _python(options: str, words: list[str]) -> None:
    is_on_all = words[:1] == ["--all"]
    words = words[is_on_all:]
    if words and words[0].startswith("-"):
        raise ShellError(f"no option {words[0]}")
    if _is_redirected() and (is_on_all or not words):
        raise ShellError("only a script on this tile can be redirected")
    if not words:
        return tell_host("python", b"all" * is_on_all)
    os.stat(words[0])
    try:
        code = importing.compile_file(path := os.path.abspath(words[0]))
    except SyntaxError as error:
        place = f"{error.filename}:{error.lineno}:{error.offset}"
        return print(shown(f"{place}: error: {error.msg}"), file=sys.stderr)
    if is_on_all:
        arguments = b"\0".join(map(os.fsencode, words))
        tell_host("arguments", arguments)
        return tell_host("script", os.fsencode(path), importing.source_of(path))
    here = os.getcwd()
    try:
        scripts.run(code, words, [os.path.dirname(path)])
    except Exception as error:
        raise ScriptError from error
    finally:
        os.chdir(here if os.path.isdir(here) else "/")


class ScriptError(Exception):
    """Carries a script's own exception, as its cause, past the shell's handlers."""


@_command(
    "run [--all] FILE [ARG...]", "Run a script, as ./FILE does; --all on every tile", fewest=1
)
def _run(options: str, words: list[str]) -> None:
    if words == ["--all"]:
        raise ShellError("which file?")
    _python(options, words)


# The machine and the shell


@_command("df", "Show the room on each disk", "h", most=0)
def _df(options: str, words: list[str]) -> None:
    from ..files.tree import TREE

    print(f"{'Size':>8}{'Used':>8}{'Free':>8}{'Use%':>6}{'Block':>7}  Mounted on")
    for parts in TREE.mounts:
        size, _, count, free = os.statvfs(path := b"/" + b"/".join(parts))[:4]
        sizes = "".join([f"{_size(size * blocks):>8}" for blocks in (count, count - free, free)])
        print(f"{sizes}{100 - 100 * free // count:>5}%{size:>7}  {shown(os.fsdecode(path))}")


@_command("sync", "Save the disk to its image now, rather than at the end", most=0)
def _sync(options: str, words: list[str]) -> None:
    tell_host("save")


@_command("lshw", "Describe the tiles, and where the disk lies", most=0)
def _lshw(options: str, words: list[str]) -> None:
    print(_host.ask("hardware", b"").decode(errors="replace"))
    _vm.collect()
    print(f"shell   on tile 0, with {_vm.mem_free() // 1024:,} KiB free")


@_command("history", "Show the latest commands", most=0)
def _history(options: str, words: list[str]) -> None:
    for number, line in history:
        print(f"{number:>5}  {shown(line)}")


@_command("help [COMMAND...]", "Show this")
def _help(options: str, names: list[str]) -> None:
    for name in names or sorted(COMMANDS):
        if name not in COMMANDS:
            raise ShellError(f"{name}: no such command")
        print(f"{COMMANDS[name][1]:<32}{COMMANDS[name][2]}")
    if not names:
        print("\nCOMMAND > FILE writes its output to a file, and >> adds to one.")


@_command("exit [STATUS]", "Save the disk and leave, as Ctrl-D does", most=1)
def _exit(options: str, words: list[str]) -> None:
    if words and not (words[0].isascii() and words[0].isdigit()):
        raise ShellError(f"{words[0]}: is not a number")
    tell_host("exit", b"%d" % (int(words[0][-8:]) % 256 if words else 0))
