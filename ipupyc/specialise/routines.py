"""Reads one function of the IR that the lowering writes: a small and regular part of LLVM's."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from .atoms import ANYTHING, NOTHING, ONE, ZERO, Atoms, Known, only

Operand = str | Atoms  # A local name, or a constant.

_SYMBOL = re.compile(r'@"[^"]*"|@[\w.]+')
_CALL = re.compile(r'(?:zeroext )?(.*?) (?:\([^@%]*\) )?(@"[^"]*"|[@%][\w.]+)\((.*)\)$')
_TOKEN = re.compile(r'"[^"]*"|[{}(),]')
_BITS = {"ptr": 32, "double": 64, "float": 32}
_ARITHMETIC = "add sub mul and or xor shl lshr ashr sdiv udiv srem urem".split()
_CONVERSIONS = "zext sext trunc ptrtoint inttoptr".split()
_ON_FLOATS = "fadd fsub fmul fdiv fneg fpext fptrunc fptosi fptoui sitofp uitofp bitcast".split()


@dataclass(eq=False, slots=True)
class Statement:
    text: str
    action: str
    result: str = ""
    type: str = ""
    operands: tuple[Operand, ...] = ()
    detail: Known = None

    # What the analysis has found.
    is_made: bool = False  # For a call, which need not return.
    is_passed: bool = False
    outcome: Known = NOTHING
    regions_read: set[object] = field(default_factory=set)


@dataclass(eq=False)
class Stretch:
    """A basic block."""

    statements: list[Statement] = field(default_factory=list)
    live: tuple[str, ...] = ()  # The names that are read before they are assigned.
    is_reached: bool = False
    taken: set[str] = field(default_factory=set)  # Of the labels that it may go to.


def bits_of(type: str) -> int:
    return _BITS.get(type) or int(type[1:])


class Routine:
    def __init__(self, name: str, text: str, symbol: Callable[[str], Atoms]) -> None:
        self.name = name
        self._symbol = symbol
        self.header, *lines, _ = text.split("\n")
        self.parameters = re.findall(r"(\w+|})(?: zeroext)? (%a\d+|%ambient)[,)]", self.header)
        self.stretches = {"": Stretch()}
        self.allocas: dict[str, str] = {}
        self.allocates = False
        self._read(lines)
        self._find_variables()
        self._find_live_names()

    def _read(self, lines: list[str]) -> None:
        stretch = self.stretches[""]
        catches: tuple[str, ...] = ()
        for line in lines:
            if not line.startswith(" "):
                stretch = self.stretches[line[:-1]] = Stretch()
            elif line.startswith("  ; catches"):
                catches = tuple(line.partition(",")[0].split()[2:])
            elif " = alloca " in line:
                self.allocas[line.split()[0]] = line
            else:
                stretch.statements.append(statement := self._statement(line))
                if statement.action == "call":
                    statement.detail, catches = catches, ()

    def _statement(self, line: str) -> Statement:
        result, _, text = line.strip().partition(", !")[0].rpartition(" = ")
        word, _, rest = text.partition(" ")
        rest = re.sub(r"^(volatile|atomic|exact) | seq_cst|, align \d+$", "", rest)
        parts = _split(rest)

        def made(action: str, type: str, listed: list[str], detail: Known = None) -> Statement:
            return Statement(line, action, result, type, tuple(map(self._operand, listed)), detail)

        if word == "call" and (found := _CALL.match(rest)):
            return made("call", found[1], [found[2], *_split(found[3])])
        if word == "load":
            return made(word, parts[0], parts[1:])
        if word == "store":
            return made(word, _type_of(parts[0]), parts)
        if word == "getelementptr":
            return made("index", "ptr", parts[1:], 1 if parts[0] == "i8" else int(parts[0][1:-6]))
        if word in _ARITHMETIC:
            return made("calculate", "", parts, (word, bits_of(parts[0].split()[0])))
        if word == "icmp":
            how, type = rest.split()[:2]
            return made("compare", "i1", parts, (how, bits_of(type)))
        if word in _CONVERSIONS:
            value, _, type = rest.rpartition(" to ")
            return made("convert", type, [value], (word, bits_of(_type_of(value)), bits_of(type)))
        if word in _ON_FLOATS or word == "fcmp":
            return made("unknown", "i1" if word == "fcmp" else "double", [])
        if word == "select":
            return made(word, _type_of(parts[1]), parts)
        if word == "extractvalue":
            return made("extract", "", parts[:1], int(parts[1]))
        if word == "insertvalue":
            width = len(_split(parts[0][1 : parts[0].rindex("}")]))
            return made("insert", "", parts[:2], (int(parts[2]), width))
        if word == "br":
            labels = re.findall(r"label %(\w+)", rest)
            return made("branch", "", parts[:1] if len(labels) == 2 else [], labels[::-1])
        if word == "ret":
            return made("return", "", [] if rest == "void" else parts)
        return made("stop" if word == "unreachable" else "foreign", "", [])

    def _operand(self, text: str) -> Operand:
        if symbol := _SYMBOL.search(text):
            return self._symbol(symbol[0])
        last = text.rpartition(" ")[2]
        if last.startswith("%"):
            return last
        if text.startswith("{} "):  # An empty tuple.
            return ONE
        if last.lstrip("-").isdigit():
            return only(int(last) % 2**64)  # Each instruction cuts it to its own width.
        return {"null": ZERO, "false": ZERO, "true": ONE, "poison": NOTHING}.get(last, ANYTHING)

    def _find_variables(self) -> None:
        """A stack slot whose address goes nowhere is a variable, and is followed step by step."""
        everything = [each for stretch in self.stretches.values() for each in stretch.statements]
        self.in_memory: dict[str, bool] = {}  # For each of the others, whether it is a struct.
        for each in everything:
            each.operands = _cut_to_width(each)
            for operand in each.operands[: -1 if each.action in ("load", "store") else None]:
                if isinstance(operand, str) and operand in self.allocas:
                    self.in_memory[operand] = self.in_memory.get(operand) or "memset" in each.text
        loaded: dict[Operand, str] = {}  # The variable that each of these was read from,
        stepped: dict[Operand, str] = {}  # or worked out from.
        counters: set[str] = set()
        for each in everything:
            place = each.operands[-1] if each.action in ("load", "store") else None
            if isinstance(place, str) and place in self.allocas and place not in self.in_memory:
                if each.action == "load":
                    each.action, loaded[each.result] = "get", place
                else:
                    each.action, each.result, each.operands = "set", place, each.operands[:1]
                    counters |= {place} if stepped.get(each.operands[0]) == place else set()
            elif each.action == "calculate" and each.operands[0] in loaded:
                stepped[each.result] = loaded[each.operands[0]]
        for each in everything:
            if each.action == "compare":
                tested = [name for name in each.operands if loaded.get(name, "") in counters]
                each.detail += ([*tested, *(loaded[name] for name in tested)],)

    def _find_live_names(self) -> None:
        live: dict[str, set[str]] = {label: set() for label in self.stretches}
        has_grown = True
        while has_grown:
            has_grown = False
            for label, stretch in reversed(self.stretches.items()):
                last = stretch.statements[-1]
                following = last.detail if last.action == "branch" else []
                names = set().union(*(live[each] for each in following))
                for statement in reversed(stretch.statements):
                    names.discard(statement.result)
                    names.update(each for each in statement.operands if isinstance(each, str))
                has_grown |= names != live[label]
                live[label] = names
        for label, stretch in self.stretches.items():
            stretch.live = tuple(sorted(live[label]))


def _cut_to_width(statement: Statement) -> tuple[Operand, ...]:
    """Negative literals, as the unsigned numbers that they stand for."""
    types = re.findall(r"\bi(\d+) -\d", statement.text)
    if statement.action in ("calculate", "compare"):
        types = [statement.detail[1]] * 2
    widths = iter(types)

    def cut(operand: Operand) -> Operand:
        if isinstance(operand, str) or len(operand) != 1:
            return operand
        (atom,) = operand
        if not isinstance(atom, int) or atom < 2**63:
            return operand
        return only(atom % (1 << int(next(widths, 64))))

    return tuple(map(cut, statement.operands))


def _type_of(typed: str) -> str:
    return typed[: typed.rindex("}") + 1] if typed[0] == "{" else typed.partition(" ")[0]


def _split(text: str) -> list[str]:
    """At the commas that are within no brackets or quotes."""
    parts, depth, start = [], 0, 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in ("{", "(")) - (token[0] in ("}", ")"))
        if token[0] == "," and depth == 0:
            parts.append(text[start : token.start()].strip())
            start = token.end()
    return [*parts, text[start:].strip()] if text else []
