"""Lifts the native tier's primitives out of the runtime's IR.

Each primitive, and all that it inlines, goes into a library of text, which the runtime carries as
data. Whatever else they refer to is exported, under a name that no other build has.
"""

from __future__ import annotations

import hashlib
import json
import re
import zlib

from ipupyc.protocol.native import PRIMITIVES_MARK

from .ir import quoted

_PREFIX = '@"ipupyc_primitive.'
_NAME = re.compile(r'@(?:"[^"]*"|[\w.]+)')
_HEAD = re.compile(rf"(?m)^(?:define|declare) (?:internal )?(.*?) ({_NAME.pattern})\((.*)\)(.*)$")
_FACT = re.compile(r' "ipupyc-(\w+)"="([^"]*)"')
_NOT_NEEDED = re.compile(r",? !dbg !\d+|, !prof !\d+| uwtable")


def lift_primitives(ir: str) -> str:
    """The same program, with its primitives as data instead of code."""
    heads = {head[2]: head for head in _HEAD.finditer(ir)}
    roots = [name for name in heads if name.startswith(_PREFIX)]
    texts: dict[str, str] = {}
    needs: dict[str, list[str]] = {}
    exported: dict[str, str] = {}
    build = hashlib.sha256(ir.encode()).hexdigest()[:12]
    waiting = roots.copy()
    while waiting:
        name = waiting.pop()
        if name in texts:
            continue
        head = heads.get(name)
        if head is not None and head[0].startswith("declare"):
            # LLVM would work out some of the C library's results in ways of its own.
            texts[name] = head[0] + ("" if "llvm." in name else " nobuiltin")
        elif head is not None and "alwaysinline" in head[4]:
            body = ir[head.end() : ir.index("\n}", head.end()) + 2]
            needs[name] = list(dict.fromkeys(_NAME.findall(body)))
            waiting += needs[name]
            text = f"define internal {head[1]} {name}({head[3]}){_FACT.sub('', head[4])}{body}"
            texts[name] = _NOT_NEEDED.sub("", text)
        else:
            exported[name] = f"@ipupyc.{build}.{len(exported)}"
            texts[name] = _declaration(name, head)

    library = {
        "primitives": {name[len(_PREFIX) : -1]: _describe(heads[name]) for name in roots},
        "texts": {
            name: _NAME.sub(lambda found: exported.get(found[0], found[0]), text)
            for name, text in texts.items()
        },
        "needs": needs,
    }
    data = PRIMITIVES_MARK + zlib.compress(json.dumps(library).encode())
    added = [f"@ipupyc.primitives = constant [{len(data)} x i8] c{quoted(data)}"]
    for name, alias in exported.items():
        added.append(f"{alias} = alias {'void ()' if name in heads else 'i8'}, ptr {name}")
    hidden = re.sub(rf"(?m)^define (?=[^@]*{_PREFIX})", "define internal ", ir)
    return "\n".join([hidden, *added, ""])


def _describe(head: re.Match[str]) -> dict[str, object]:
    _, *parameters = _parameter_types(head)
    facts = dict(_FACT.findall(head[4]))
    return {"symbol": head[2], "returns": head[1], "parameters": parameters, **facts}


def _parameter_types(head: re.Match[str]) -> list[str]:
    return re.findall(r"(?:^|, )([^%]+) %\w+", head[3])


def _declaration(name: str, head: re.Match[str] | None) -> str:
    if head is None:
        return f"{name} = external global i8"
    advice = " cold" * ("cold" in head[4].split())
    return f"declare {head[1]} {name}({', '.join(_parameter_types(head))}) nounwind{advice}"
