"""Splits a command line as a POSIX shell does, as far as quotes, wildcards, `>` and `>>` go."""

from __future__ import annotations

import os

from . import ShellError

# Wildcards outside quotes are kept as these, which no line can hold.
_ANY_TEXT, _ANY_CHARACTER = "\ud800", "\ud801"
_WILDCARDS = {"*": _ANY_TEXT, "?": _ANY_CHARACTER}


def parse(line: str) -> tuple[list[str], str | None, str]:
    """The words; the file that output goes to, if any; and the mode to open it in."""
    words: list[str] = []
    target, mode, at = None, "", 0
    while (at := _after_spaces(line, at)) < len(line) and line[at] != "#":
        if line[at] != ">":
            word, at = _word(line, at)
            words += _matches(word) or [_literal(word)]
            continue
        if mode:
            raise ShellError("output can go to only one file")
        mode = "a" if line.startswith(">>", at) else "w"
        word, at = _word(line, _after_spaces(line, at + 1 + (mode == "a")))
        if not (target := _literal(word)):
            raise ShellError("> and >> need the name of a file")
    return words, target, mode


def _after_spaces(line: str, at: int) -> int:
    while line[at : at + 1] in (" ", "\t"):
        at += 1
    return at


def _word(line: str, at: int) -> tuple[str, int]:
    characters, quote, start = [], "", at
    while at < len(line) and (quote or line[at] not in " \t>"):
        character, following = line[at], line[at + 1 : at + 2]
        at += 1
        if character == quote or (not quote and character in "'\""):
            quote = "" if quote else character
        elif character == "\\" and following and (not quote or quote == '"' and following in '"\\'):
            characters.append(following)
            at += 1
        elif quote:
            characters.append(character)
        elif character in "|&;<":
            raise ShellError(f"there is no '{character}' in this shell; quote it to mean itself")
        else:
            characters.append(_WILDCARDS.get(character, character))
    if quote:
        raise ShellError(f"the quote {quote} is not closed")
    if line[start : at + 1] == "2>":
        raise ShellError("errors cannot be redirected")
    return "".join(characters), at


def _literal(word: str) -> str:
    return word.replace(_ANY_TEXT, "*").replace(_ANY_CHARACTER, "?")


def _matches(word: str) -> list[str]:
    """The paths that a word's wildcards match."""
    if word == _literal(word):
        return []
    found = [""]
    for part in word.split("/"):
        if part == _literal(part):
            found = [f"{start}{part}/" for start in found]
            continue
        found = [
            f"{start}{name}/"
            for start in found
            if os.path.isdir(start or ".")
            for name in os.listdir(start or ".")
            if (name[0] != "." or part[0] == ".") and _fits(name, part)
        ]
    return [path[:-1] for path in found if os.path.exists(path[:-1])]


def _fits(name: str, pattern: str) -> bool:
    ends = {0}  # How much of the name the pattern so far can account for.
    for symbol in pattern:
        if symbol == _ANY_TEXT:
            ends = set(range(min(ends, default=len(name) + 1), len(name) + 1))
        else:
            ends = {n + 1 for n in ends if n < len(name) and symbol in (name[n], _ANY_CHARACTER)}
    return len(name) in ends


def escaped(word: str) -> str:
    return "".join(["\\" * (each in " \t'\"\\>|&;<*?#") + each for each in word])
