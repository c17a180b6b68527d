"""The library of primitives that the runtime carries. runtime/vm/native has their source."""

from __future__ import annotations

import json
import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass

from ipupyc.protocol.native import PRIMITIVES_MARK

from .ssa import I64, VOID, Node


@dataclass(frozen=True, eq=False)
class Primitive:
    name: str
    symbol: str
    parameters: list[str]
    returns: str  # LLVM's type, which may hold flags beside the result.
    result: str
    fails_if_flagged: bool
    fails_if_null: bool
    reads: tuple[str, ...]
    writes: tuple[str, ...]
    is_unique: bool

    @property
    def can_fail(self) -> bool:
        return self.fails_if_flagged or self.fails_if_null

    def node(self, *operands: Node) -> Node:
        assert len(operands) == len(self.parameters), self.name
        return Node(
            "primitive",
            self.result,
            [*operands],
            self,
            None,
            self.reads,
            self.writes,
            self.is_unique,
        )


class Primitives:
    def __init__(self, runtime_library: bytes) -> None:
        start = runtime_library.index(PRIMITIVES_MARK) + len(PRIMITIVES_MARK)
        library = json.loads(zlib.decompressobj().decompress(runtime_library[start:]))
        self._texts: dict[str, str] = library["texts"]
        self._needs: dict[str, list[str]] = library["needs"]
        self._primitives = {
            name: _read(name, **facts) for name, facts in library["primitives"].items()
        }

    def __getitem__(self, name: str) -> Primitive:
        return self._primitives[name]

    def __contains__(self, name: str) -> bool:
        return name in self._primitives

    def definitions(self, used: Iterable[Primitive]) -> list[str]:
        """The IR of these primitives and of all that they need."""
        symbols = dict.fromkeys(primitive.symbol for primitive in used)
        waiting = list(symbols)
        for symbol in waiting:
            waiting += [each for each in self._needs.get(symbol, []) if each not in symbols]
            symbols.update(dict.fromkeys(self._needs.get(symbol, [])))
        return [self._texts[symbol] for symbol in symbols]


def _read(
    name: str,
    *,
    symbol: str,
    returns: str,
    parameters: list[str],
    result: str,
    reads: str,
    writes: str,
    unique: str,
) -> Primitive:
    pair = re.fullmatch(r"\{(\w+), i1\}", returns)
    assert pair or "{" not in returns, f"the primitive {name} both raises and gives a flag"
    value = VOID if result == "nothing" else pair[1] if pair else returns
    value = I64 if value == "ptr" else value
    is_flagged = returns != VOID if result == "nothing" else pair is not None
    effects = tuple(reads.split()), tuple(writes.split())
    is_optional = result == "optional"
    return Primitive(
        name, symbol, parameters, returns, value, is_flagged, is_optional, *effects, bool(unique)
    )
