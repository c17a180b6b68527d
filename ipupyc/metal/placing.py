"""Chooses what of the whole interpreter lies in shared memory, once, instead of in every tile.

The language stays in the tile: every opcode, type and builtin. What only the library needs goes.
"""

from __future__ import annotations

import re

SHARED_CODE, SHARED_DATA = ".shared.text", ".shared.data"

# What only these lead to is shared: the other built-in modules, Unicode's tables beyond Latin-1,
# the strings by which shared bytecode is interned, and the steps for functions of unusual size.
_OWN_MODULES = ("builtins", "sys", "tile", "_vm")
_TABLES = re.compile(r'@"data\.(unicode \w+|irregular cases|image strings|wide steps)"')

_NAME = re.compile(r'@(?:"[^"]*"|[\w.]+)')
_DEFINITION = re.compile(r"(?m)^(?:define (?s:.*?)\n\}|@.*)$")
_BYTES = re.compile(r'\] c"[^"]*"')


def share_library(ir: str, modules: list[str]) -> str:
    """The same program, with sections on the definitions that are to be shared."""
    needs = {}
    for definition in _DEFINITION.findall(ir):
        name, *others = _NAME.findall(_BYTES.sub("", definition))
        needs[name] = others
    gates = {f'@"data.{module}"' for module in modules if module not in _OWN_MODULES}
    gates.update(filter(_TABLES.fullmatch, needs))
    kept, waiting = set(), ['@"start"']
    while waiting:
        if (name := waiting.pop()) not in kept and name not in gates:
            kept.add(name)
            waiting += needs.get(name, ())

    def place(found: re.Match[str]) -> str:
        text = found[0]
        if next(_NAME.finditer(text))[0] in kept:
            return text
        if text.startswith("define"):
            return text.replace(" !dbg ", f' section "{SHARED_CODE}" !dbg ', 1)
        return f'{text}, section "{SHARED_DATA}"'

    return _DEFINITION.sub(place, ir)
