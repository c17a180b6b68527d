"""Cuts a program's IR in two, so that two processes can optimise and compile it at once.

Each function has a home, in the *main* part or in the *rest*. One that is short, or must be
inlined, is also copied wherever it is called, so the cut costs only the inlining of long functions.
Data is all in the main part. What one part needs of the other is a hidden symbol.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field

_MOST_COPIED_LINES = 60
_NAME = re.compile(r'@(?:"[^"]*"|[\w.]+)')
_ITEM = re.compile(r"(?m)^define .*\n(?:.*\n)*?\}$|^.+$")
_HEAD = re.compile(rf"define (?:internal )?(.*?) ({_NAME.pattern})\((.*)\)(.*) !dbg (!\d+) \{{")
_SCOPE = re.compile(r"(?m)^(!\d+) = distinct !DISubprogram\(name: \"[^\"]*\", scope: (!\d+)")
_FILE = re.compile(r'(?m)^(!\d+) = !DIFile\(filename: "([^"]*)", directory: "([^"]*)"')
_TEXT = re.compile(r' c"[^"]*"')
_PRIVATE = re.compile(r"\b(?:internal|private)\b")


@dataclass(eq=False)
class _Symbol:
    name: str
    text: str
    declaration: str
    is_in_main: bool
    is_public: bool
    is_copied: bool = False
    is_shared: bool = False  # The other part refers to it.
    needs: list[str] = field(default_factory=list)


def partition(ir: str, belongs_in_main: Callable[[str], bool]) -> list[str]:
    """Two modules. The function says, given a source file's path, where its code belongs."""
    files = {number: f"{folder}/{name}" for number, name, folder in _FILE.findall(ir)}
    homes = {number: belongs_in_main(files[file]) for number, file in _SCOPE.findall(ir)}
    symbols: dict[str, _Symbol] = {}
    common = []
    for text in _ITEM.findall(ir):
        if text.startswith(("define", "@")):
            symbol = _data(text) if text.startswith("@") else _function(text, homes)
            symbol.needs = list(dict.fromkeys(_NAME.findall(_TEXT.sub("", text))))
            symbols[symbol.name] = symbol
        else:
            common.append(text)
    for symbol in symbols.values():
        if " = alias " in symbol.text:
            symbol.is_in_main = symbols[symbol.needs[-1]].is_in_main
    contents = _contents(symbols)
    return ["\n".join([*common, *_texts(contents[side], side), ""]) for side in (True, False)]


def _function(text: str, homes: dict[str, bool]) -> _Symbol:
    head = _HEAD.match(text)
    assert head is not None
    result, name, parameters, advice, scope = head.groups()
    words = advice.split()
    is_rare, is_public = "cold" in words or "optnone" in words, "internal" not in text[:16]
    is_short = text.count("\n") <= _MOST_COPIED_LINES and "noinline" not in words
    visibility = "" if is_public else "hidden "
    return _Symbol(
        name,
        text,
        f"declare {visibility}{result} {name}({parameters}) nounwind{' cold' * ('cold' in words)}",
        is_in_main=homes[scope] and not is_rare,
        is_public=is_public,
        is_copied=not is_public and (is_short or "alwaysinline" in words),
    )


def _data(text: str) -> _Symbol:
    name = _NAME.findall(text[: text.index(" = ")])[0]
    words = text[len(name) :].split(maxsplit=4)[1:4]
    declaration = f"{name} = external hidden {'global' if 'global' in words else 'constant'} i8"
    return _Symbol(name, text, declaration, True, is_public=not _PRIVATE.match(words[0]))


def _contents(symbols: dict[str, _Symbol]) -> dict[bool, dict[_Symbol, bool]]:
    """For each part, the symbols that it has, and whether it defines each or only declares it."""
    contents: dict[bool, dict[_Symbol, bool]] = {True: {}, False: {}}
    waiting = [(symbol, symbol.is_in_main) for symbol in symbols.values() if symbol.is_public]
    while waiting:
        symbol, side = waiting.pop()
        if contents[side].get(symbol):
            continue
        contents[side][symbol] = True
        is_code = symbol.text.startswith("define")
        for needed in filter(None, map(symbols.get, symbol.needs)):
            if needed.is_in_main == side or (needed.is_copied and is_code):
                waiting.append((needed, side))
            else:
                needed.is_shared = True
                contents[side].setdefault(needed, False)
                waiting.append((needed, not side))
    return contents


def _texts(contents: dict[_Symbol, bool], side: bool) -> list[str]:
    texts = []
    for symbol, is_defined in contents.items():
        if not is_defined:
            texts.append(symbol.declaration)
        elif symbol.is_shared and symbol.is_in_main == side and not symbol.is_public:
            start = symbol.text.index(" = ") if symbol.text.startswith("@") else 0
            texts.append(symbol.text[:start] + _PRIVATE.sub("hidden", symbol.text[start:], 1))
        else:
            texts.append(symbol.text)
    return texts
