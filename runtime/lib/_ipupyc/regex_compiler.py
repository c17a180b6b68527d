"""Turns a regular expression into the native matcher's instructions, in one pass.

Jumps are relative, so the code for a part of a pattern can be put anywhere, and no syntax tree is
needed. The instructions are described in `runtime/vm/modules/regex/matcher.py`.
"""

from __future__ import annotations

import _regex as op

from _ipupyc.regex_reader import (
    ASCII,
    CONTROL_LETTERS,
    DIGITS,
    DOTALL,
    IGNORECASE,
    LOCALE,
    MULTILINE,
    OCTAL_DIGITS,
    UNICODE,
    VERBOSE,
    Reader,
    error,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FIELDS = 4  # An operation, a register and two operands.
_UNBOUNDED = 2**31 - 1
_NO_CHARACTER = 0x110000
_NAMED_CLASS = -1
_FLAG_LETTERS = "iLmsux?a"  # By bit, from IGNORECASE up.
_CHARSET_FLAGS = ASCII | LOCALE | UNICODE


def _instruction(operation: int, first: int = 0, second: int = 0, register: int = 0) -> list[int]:
    return [operation, register, min(first, _UNBOUNDED), min(second, _UNBOUNDED)]


def _jump_over(operation: int, code: list[int], more: int = 0, register: int = 0) -> list[int]:
    return _instruction(operation, 1 + len(code) // _FIELDS + more, 0, register) + code


def _jump_back(operation: int, code: list[int]) -> list[int]:
    return code + _instruction(operation, -len(code) // _FIELDS)


class _Part:
    """The code for part of a pattern, and the fewest and most characters that it takes."""

    def __init__(self, code: list[int], least: int, most: int, objection: str = "") -> None:
        self.code, self.least, self.most = code, least, most
        self.objection = objection  # Why a quantifier may not follow it.


class _Compiler(Reader):
    at: int

    def __init__(self, source: Any, flags: int) -> None:
        super().__init__(source)
        self.flags = flags
        self.groups: list[Any] = [None]  # The _Part of each, once it is closed.
        self.names: dict[str, int] = {}
        self.sets: dict[tuple[Any, ...], int] = {}
        self.scratch = 0
        self.conditions: dict[int, int] = {}  # Where each group was first tested.
        self.groups_before_lookbehind: int | None = None
        self.may_set_flags = True

    def new_registers(self) -> int:
        self.scratch += 2
        return -self.scratch

    @property
    def is_unicode(self) -> bool:
        return self.is_text and not self.flags & ASCII

    @property
    def folding(self) -> Any:
        if not self.flags & IGNORECASE:
            return op.NO_FOLDING
        return op.UNICODE_FOLDING if self.is_unicode else op.ASCII_FOLDING

    # Alternatives and sequences

    def alternatives(self) -> _Part:
        branches = [self.sequence()]
        while self.take("|"):
            self.may_set_flags = False
            branches.append(self.sequence())
        total = sum(len(branch.code) // _FIELDS + 2 for branch in branches) - 2
        code: list[int] = []
        for branch in branches[:-1]:
            code += _jump_over(op.PREFER_NEXT, branch.code, 1)
            code += _instruction(op.JUMP, total - len(code) // _FIELDS)
        code += branches[-1].code
        return _Part(
            code, min(each.least for each in branches), max(each.most for each in branches)
        )

    def sequence(self) -> _Part:
        whole, last = _Part([], 0, 0), _Part([], 0, 0, "nothing to repeat")
        while True:
            start = self.at
            is_end = self.peek() in "|)"
            if not is_end and (counts := self.quantifier()):
                if last.objection:
                    self.fail(last.objection, start)
                last = self.repeated(last, *counts)
            elif (part := last if is_end else self.item()) is not None:
                whole.code += last.code
                whole.least += last.least
                whole.most += last.most
                if is_end:
                    return whole
                last, self.may_set_flags = part, False

    def item(self) -> _Part | None:
        """None for what matches nothing and cannot be repeated, such as a comment."""
        character = self.next("unexpected end of pattern")
        if self.flags & VERBOSE and character in " \t\n\r\v\f#":
            if character == "#":
                self.skip_past("\n")
            return None
        if character == "(":
            return self.parenthesised(self.at - 1)
        if character == "[":
            return self.bracketed(self.at - 1)
        if character == "\\":
            return self.escape(self.at - 1)
        if character == ".":
            return _Part(
                _instruction(op.EXCEPT, _NO_CHARACTER if self.flags & DOTALL else 10), 1, 1
            )
        if character in "^$":
            return self.anchor(character if self.flags & MULTILINE else "Az"[character == "$"])
        return self.one_of([ord(character)] * 2)

    def anchor(self, kind: str) -> _Part:
        return _Part(_instruction(op.ANCHOR, ord(kind), self.is_unicode), 0, 0, "nothing to repeat")

    # Repetition

    def quantifier(self) -> tuple[int, int] | None:
        start = self.at
        symbol = self.take("*+?{")
        if symbol != "{":
            return (int(symbol == "+"), 1 if symbol == "?" else _UNBOUNDED) if symbol else None
        low = self.take_run(DIGITS)
        high = self.take_run(DIGITS) if self.take(",") else low
        if self.at == start + 1 or not self.take("}"):
            self.at = start
            return None
        if max(int(low or 0), int(high or 0)) >= 2**32 - 1:
            raise OverflowError("the repetition number is too large")
        if high and int(high) < int(low or 0):
            self.fail("min repeat greater than max repeat", start + 1)
        return int(low or 0), int(high or _UNBOUNDED)

    def repeated(self, part: _Part, least: int, most: int) -> _Part:
        manner, body = self.take("?+"), part.code
        is_lazy = manner == "?"
        enter, skip = op.PREFER_NEXT, op.PREFER_JUMP
        if is_lazy:
            enter, skip = skip, enter
        if len(body) == _FIELDS and body[0] in (op.CHARACTER, op.EXCEPT, op.MEMBER):
            code = _instruction(op.LAZY_RUN if is_lazy else op.RUN, least, most) + body
        elif (least, most) == (0, 1):
            code = _jump_over(enter, body)
        elif part.least and least <= 1 and most >= _UNBOUNDED:
            code = _jump_back(skip, body) if least else _jump_over(enter, _jump_back(skip, body))
        else:  # Only this kind counts its turns, and stops after one that took nothing.
            register = self.new_registers()
            code = _instruction(op.LAZY_LOOP if is_lazy else op.LOOP, least, most, register)
            code += _jump_over(op.JUMP, _instruction(op.TURN, register=register) + body, 1)
            code = _instruction(op.BEGIN_LOOP, register=register) + _jump_back(op.JUMP, code)
        if manner == "+":
            code = self.atomic(code)
        return _Part(code, part.least * least, part.most * most, "multiple repeat")

    def atomic(self, code: list[int]) -> list[int]:
        register = self.new_registers()
        return _instruction(op.ENTER, 0, 0, register) + code + _instruction(op.CUT, 0, 0, register)

    # Characters

    def one_of(self, bounds: list[int], is_negated: bool = False) -> _Part:
        if len(bounds) == 2 and bounds[0] == bounds[1]:
            letter = chr(bounds[0])
            if not self.folding or letter.lower() == letter.upper():
                return _Part(
                    _instruction(op.EXCEPT if is_negated else op.CHARACTER, bounds[0]), 1, 1
                )
        description = tuple(bounds), is_negated, self.is_unicode, self.folding
        return _Part(
            _instruction(op.MEMBER, self.sets.setdefault(description, len(self.sets))), 1, 1
        )

    def bracketed(self, start: int) -> _Part:
        is_negated = bool(self.take("^"))
        bounds: list[int] = []
        while not (bounds and self.take("]")):
            range_start = self.at
            low = high = self.member(start)
            if self.peek() == "-" and self.text[self.at + 1 : self.at + 2] != "]":
                self.at += 1
                high = self.member(start)
                if _NAMED_CLASS in (low[0], high[0]) or high < low:
                    self.fail(
                        f"bad character range {self.text[range_start : self.at]}", range_start
                    )
            bounds += low[0], high[1]
        return self.one_of(bounds, is_negated)

    def member(self, set_start: int) -> list[int]:
        character = self.next("unterminated character set", set_start)
        if character != "\\":
            return [ord(character)] * 2
        letter = self.escaped()
        if letter in OCTAL_DIGITS:
            return [self.octal(letter + self.take_run(OCTAL_DIGITS, 2))] * 2
        return self.escaped_bounds(letter)

    def escaped_bounds(self, letter: str) -> list[int]:
        if letter in "dDsSwW":
            return [_NAMED_CLASS, ord(letter)]
        start, number = self.at - 2, ord(letter)
        if letter in CONTROL_LETTERS:
            number = 7 + CONTROL_LETTERS.index(letter)
        elif letter in ("xuU" if self.is_text else "x"):
            count = 2 << "xuU".index(letter)
            digits = self.take_run("0123456789abcdefABCDEF", count)
            if len(digits) < count:
                self.fail(f"incomplete escape \\{letter}{digits}", start)
            if (number := int(digits, 16)) >= _NO_CHARACTER:
                self.fail(f"bad escape \\{letter}{digits}", start)
        elif letter == "N" and self.is_text:
            self.fail("a tile has no table of character names; write \\u and the number", start)
        elif letter.isascii() and letter.isalnum():
            self.fail(f"bad escape \\{letter}", start)
        return [number, number]

    def escape(self, start: int) -> _Part:
        letter = self.escaped()
        if letter in "AZbB":
            return self.anchor(letter)
        if letter not in DIGITS:
            return self.one_of(self.escaped_bounds(letter))
        is_group, number = self.numbered_escape(letter)
        if not is_group:
            return self.one_of([number, number])
        if number >= len(self.groups):
            self.fail(f"invalid group reference {number}", start + 1)
        return self.reference(number, start)

    # Groups

    def reference(self, number: int, start: int) -> _Part:
        if (group := self.groups[number]) is None:
            self.fail("cannot refer to an open group", start)
        self.check_for_lookbehind(number)
        return _Part(
            _instruction(op.REFERENCE, self.folding, 0, 2 * number), group.least, group.most
        )

    def check_for_lookbehind(self, number: int) -> None:
        if self.groups_before_lookbehind is None:
            return
        if number >= len(self.groups) or self.groups[number] is None:
            self.fail("cannot refer to an open group", self.at)
        if number >= self.groups_before_lookbehind:
            self.fail("cannot refer to group defined in the same lookbehind subpattern", self.at)

    def number_named(self, name: str) -> int:
        self.check_name(name)
        if name not in self.names:
            self.fail(f"unknown group name {name!r}", self.at - len(name) - 1)
        return self.names[name]

    def close(self, start: int) -> None:
        if not self.take(")"):
            self.fail("missing ), unterminated subpattern", start)

    def enclosed(self, start: int) -> _Part:
        self.may_set_flags = False
        part = self.alternatives()
        self.close(start)
        return part

    def parenthesised(self, start: int) -> _Part | None:
        if not self.take("?"):
            return self.capture(start)
        kind = self.next("unexpected end of pattern")
        if kind in "P<":
            kind += self.next("unexpected end of pattern")
        if kind in (":", ">"):
            part = self.enclosed(start)
            return _Part(self.atomic(part.code), part.least, part.most) if kind == ">" else part
        if kind == "P<":
            self.name_group(self.name(">"))
            return self.capture(start)
        if kind == "P=":
            return self.reference(self.number_named(self.name(")")), start + 4)
        if kind in ("=", "!", "<=", "<!"):
            return self.lookaround(kind, start)
        if kind == "(":
            return self.conditional(start)
        if kind == "#":
            if not self.skip_past(")"):
                self.fail("missing ), unterminated comment", start)
            return None
        if kind not in "aiLmsux-":
            kind += self.escaped() if kind[-1] == "\\" else ""
            self.fail(f"unknown extension ?{kind}", start + 1)
        self.at -= 1
        return self.flagged(start)

    def name_group(self, name: str) -> None:
        self.check_name(name)
        number = len(self.groups)
        if self.names.setdefault(name, number) != number:
            message = f"redefinition of group name {name!r} as group {number}"
            self.fail(f"{message}; was group {self.names[name]}", self.at - len(name) - 1)

    def capture(self, start: int) -> _Part:
        number = len(self.groups)
        self.groups.append(None)
        part = self.enclosed(start)
        self.groups[number] = _Part([], part.least, part.most)
        part.code[:0] = _instruction(op.SAVE, register=2 * number)
        part.code += _instruction(op.CLOSE, number, register=2 * number + 1)
        return part

    def lookaround(self, kind: str, start: int) -> _Part:
        outer = self.groups_before_lookbehind
        if kind[0] == "<" and outer is None:
            self.groups_before_lookbehind = len(self.groups)
        part = self.enclosed(start)
        self.groups_before_lookbehind = outer
        code, register = part.code, self.new_registers()
        if kind[0] == "<":
            if part.least != part.most:
                raise error("look-behind requires fixed-width pattern")
            code[:0] = _instruction(op.BACK, part.least)
        code += _instruction(op.CUT, register=register)
        if kind[-1] == "!":
            code = _jump_over(op.PREFER_NEXT, code + _instruction(op.FAIL))
        else:
            code[:0] = _instruction(op.SAVE, register=register + 1)
            code += _instruction(op.RESTORE, register=register + 1)
        return _Part(_instruction(op.ENTER, register=register) + code, 0, 0)

    def conditional(self, start: int) -> _Part:
        name = self.name(")")
        number = int(name) if name.isdecimal() else self.number_named(name)
        if number == 0:
            self.fail("bad group number", start + 3)
        self.conditions.setdefault(number, start + 3)
        self.check_for_lookbehind(number)
        self.may_set_flags = False
        yes = self.sequence()
        no = self.sequence() if self.take("|") else _Part([], 0, 0)
        if self.peek() == "|":
            self.fail("conditional backref with more than two branches", self.at)
        self.close(start)
        code = _jump_over(op.JUMP_IF_UNSET, yes.code, 1, 2 * number) + _jump_over(op.JUMP, no.code)
        return _Part(code, min(yes.least, no.least), max(yes.most, no.most))

    # Inline flags

    def flag_letters(self, is_removal: bool, ends: str, complaint: str) -> int:
        flags = 0
        while letter := self.take("aiLmsux"):
            flag = 2 << _FLAG_LETTERS.index(letter)
            if is_removal and flag & _CHARSET_FLAGS:
                self.fail("bad inline flags: cannot turn off flags 'a', 'u' and 'L'", self.at)
            if letter == ("L" if self.is_text else "u"):
                kind = "str" if self.is_text else "bytes"
                message = f"cannot use '{letter}' flag with a {kind} pattern"
                self.fail(f"bad inline flags: {message}", self.at)
            if flag & _CHARSET_FLAGS and flags & _CHARSET_FLAGS & ~flag:
                self.fail("bad inline flags: flags 'a', 'u' and 'L' are incompatible", self.at)
            flags |= flag
        if is_removal and not flags:
            ends, complaint = "", "missing flag"
        if not self.peek() or self.peek() not in ends:
            self.fail("unknown flag" if self.peek().isalpha() else complaint, self.at)
        return flags

    def flagged(self, start: int) -> _Part | None:
        added = self.flag_letters(False, "-:)", "missing -, : or )")
        if self.take(")"):
            if not self.may_set_flags:
                self.fail("global flags not at the start of the expression", start)
            self.flags |= added
            return None
        removed = self.flag_letters(True, ":", "missing :") if self.take("-") else 0
        if added & removed:
            self.fail("bad inline flags: flag turned on and off", self.at)
        self.at += 1
        outer = self.flags
        kept = outer & ~_CHARSET_FLAGS if added & _CHARSET_FLAGS else outer
        self.flags = (kept | added) & ~removed
        part = self.enclosed(start)
        self.flags = outer
        return part


def _checked_flags(flags: int, is_text: bool) -> int:
    if is_text and flags & LOCALE:
        raise ValueError("cannot use LOCALE flag with a str pattern")
    if not is_text and flags & UNICODE:
        raise ValueError("cannot use UNICODE flag with a bytes pattern")
    if flags & ASCII and flags & (UNICODE | LOCALE):
        raise ValueError(f"ASCII and {'UNICODE' if is_text else 'LOCALE'} flags are incompatible")
    return flags | UNICODE if is_text and not flags & ASCII else flags


def compile_pattern(source: str | bytes, flags: int) -> Any:
    compiler = _Compiler(source, flags)
    code = compiler.alternatives().code
    flags = _checked_flags(compiler.flags, compiler.is_text)
    if compiler.peek():
        compiler.fail("unbalanced parenthesis", compiler.at)
    groups = len(compiler.groups) - 1
    for number, at in compiler.conditions.items():
        if number > groups:
            compiler.fail(f"invalid group reference {number}", at)
    code += _instruction(op.SUCCEED)
    sets = tuple(op.CharacterSet(*description) for description in compiler.sets)
    return op.assemble(source, flags, code, sets, compiler.names, groups, compiler.scratch)
