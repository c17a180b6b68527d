"""What the host calls, with a line as its parcel."""

from __future__ import annotations

import os
import sys

import _host

from ..files import importing
from . import ShellError
from .commands import COMMANDS, ScriptError, are_same, complain, history, shown, tell_host
from .words import escaped, parse

_LINES_REMEMBERED = 100
_TAKING_SCRIPTS = "python", "run"  # Their options are the script's.


def _line() -> str:
    return os.fsdecode(bytes(_host.parcel(0)))


def execute(namespace: object) -> None:
    line, failure = _line().strip(), None
    if line:
        history.append((history[-1][0] + 1 if history else 1, line[:200]))
        del history[:-_LINES_REMEMBERED]
    name = "shell"
    try:
        words, target, mode = parse(line)
        if words and "/" in words[0]:
            words.insert(0, "run")
        name = words[0] if words else name
        _dispatch(words, target, mode)
        os.sync()
    except ScriptError as error:
        failure = error.__cause__
    except (ShellError, OSError, ValueError) as error:
        complain(name, error)
    except MemoryError:
        complain(name, ShellError("the tile's memory is full; --tile-memory gives it more"))
    finally:
        tell_host("directory", shown(os.getcwd()).encode())
    if failure is not None:
        raise failure


def _dispatch(words: list[str], target: str | None, mode: str) -> None:
    """A line that is wrong in itself leaves its target alone."""
    name, *words = words or ["echo", "-n"]
    if name not in COMMANDS:
        hint = f"run it as ./{name}" if os.path.isfile(name) else "try help"
        raise ShellError(f"command not found; {hint}")
    function, usage, summary, letters, fewest, most = COMMANDS[name]
    if words == ["--help"] and name != "echo":
        return print(f"{usage}\n{summary}")
    options, words = _options(name, letters, words)
    if not fewest <= len(words) <= most:
        raise ShellError(f"usage: {usage}")
    if target is None:
        return function(options, words)
    for source in filter(os.path.isfile, words if name in ("cat", *_TAKING_SCRIPTS) else ()):
        if are_same(source, target):
            raise ShellError(f"{target}: is both input and output")
    with open(target, mode, errors="surrogateescape") as sys.stdout:
        try:
            function(options, words)
        finally:
            sys.stdout = sys.__stdout__


def _options(name: str, letters: str, words: list[str]) -> tuple[str, list[str]]:
    """The letters of the options, which may stand anywhere before `--`, and the other words."""
    options = ""
    others: list[str] = []
    for index, word in enumerate(words):
        is_option = len(word) > 1 and word[0] == "-"
        is_known = is_option and not word[1:].strip(letters)
        if name in _TAKING_SCRIPTS or (name == "echo" and not is_known):
            return options, words[index:]
        if word == "--":
            return options, others + words[index + 1 :]
        if is_known:
            options += word[1:]
        elif is_option:
            raise ShellError(f"no option {word}; usage: {COMMANDS[name][1]}")
        else:
            others.append(word)
    return options, others


def find_module(namespace: object) -> None:
    """Answer with the file of a module that lies beside a script, so that all tiles can have it."""
    script, name = _line().split("\0")
    path, folders, parts = None, [os.path.dirname(script)], name.split(".")
    for count in range(len(parts)):
        path, folders = importing.locate(".".join(parts[: count + 1]), folders)
    if path:
        _host.answer(os.fsencode(path))
        _host.answer(importing.source_of(path))


def complete(namespace: object) -> None:
    """Answer with each text that could be added to the line."""
    line = _line().replace(">", " ")
    try:
        words = parse(line + "\0")[0]
        directory, slash, stem = words[-1].removesuffix("\0").rpartition("/")
        is_command = len(words) == 1 and not slash
        for name in COMMANDS if is_command else os.listdir(directory + slash or "."):
            if name.startswith(stem) and name.isprintable() and (stem or name[0] != "."):
                end = "/" if not is_command and os.path.isdir(directory + slash + name) else " "
                _host.answer(f"{name}{end}\0{escaped(name[len(stem) :])}{end}".encode())
    except (ShellError, OSError, ValueError, IndexError):
        pass  # There is nothing to offer.
