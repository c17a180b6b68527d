"""Guesses, from the text alone, which classes may be vertices and which names may be their fields.

A wrong guess is harmless, since the probe puts each one to the C++ compiler, so the rules here lean
towards guessing too much. Names are related by their last word only, whatever their scope.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from ctypes import c_float
from dataclasses import dataclass, replace

from lark import Token, Tree

from ipupyc.toolchain.reflection.brackets import (
    Item,
    kind_at,
    name_end,
    own_word,
    parse_brackets,
    spell,
    split_template,
    text_at,
    texts_of,
    without_attributes,
    words_of,
)

_VERTEX_BASES = frozenset({"Vertex", "MultiVertex", "SupervisorVertex", "SupervisorVertexIf"})
_CLASS_KEYS = ("class", "struct")
_ACCESS = ("public", "protected", "private")
_BRACES = ("braces", "FLAT_BRACES")
# The reserved words that can stand where a member's name could. The probe must not name them.
_RESERVED = frozenset(
    """
    alignas and asm auto bitand bitor bool char char8_t char16_t char32_t class compl const
    consteval constexpr constinit default delete double enum explicit extern false float inline int
    long mutable new noexcept not nullptr or private protected public requires short signed sizeof
    struct this true try typename union unsigned void volatile wchar_t xor _Bool _Complex _Float16
    """.split()
)
_PLAIN_NUMBER = re.compile(
    r"""[={]+ \s* (?: (?P<truth>true|false)
                    | (?P<integer>-?(?:0[xX][0-9a-fA-F]+|[1-9]\d*|0)) [uUlL]*
                    | (?P<real>-?(?:\d+\.\d*|\.\d+|\d+(?=[eE]))(?:[eE][-+]?\d+)?) (?P<single>[fF])?
                  ) \s* \}? (?:,|$)""",
    re.VERBOSE,
)
_NOT_DATA = frozenset({"using", "typedef", "static", "friend", "template", "operator"})


@dataclass(frozen=True)
class Member:
    """A name in a class. It `starts_at_zero` if it has no initialiser, or one such as `{}`.

    `literal` is the value of an initialiser that is a plain number.
    """

    word: Token
    has_initialiser: bool
    starts_at_zero: bool
    literal: int | float | None = None


@dataclass(frozen=True)
class Candidate:
    """A class that may be a vertex.

    `spelling` names it from within `namespaces`, each given as the words that open it. `name` is
    what the host calls it.
    """

    name: str
    spelling: str
    namespaces: tuple[str, ...]
    word: Token
    members: tuple[Member, ...]
    is_a_base: bool


def find_candidates(text: str) -> list[Candidate]:
    """The candidates in expanded text. Raises as `parse_brackets` does."""
    reader = _Reader()
    reader.scope(parse_brackets(text), _Scope())
    return list(reader.candidates())


@dataclass(frozen=True)
class _Scope:
    namespaces: tuple[str, ...] = ()
    public_prefix: str = ""
    class_prefix: str = ""
    class_word: str | None = None
    in_template: bool = False


class _Reader:
    def __init__(self) -> None:
        self._classes: dict[str, tuple[list[Item], _Scope]] = {}
        # By a class's last word: the members of each class so named, by the prefix of its scope;
        # and the words of its bases, or of what it is an alias of.
        self._members: defaultdict[str, dict[str, list[Member]]] = defaultdict(dict)
        self._mentions: defaultdict[str, list[Token]] = defaultdict(list)

    def candidates(self) -> Iterator[Candidate]:
        bases = {word for words in self._mentions.values() for word in words}
        for name, (items, scope) in self._classes.items():
            related = self._related(words_of(items))
            if _VERTEX_BASES.isdisjoint(related):
                continue
            word = own_word(items)
            spelling = scope.class_prefix + spell(items, " ")
            members = self._members_of(name, related)
            yield Candidate(name, spelling, scope.namespaces, word, members, word in bases)

    def _members_of(self, name: str, related: list[Token]) -> tuple[Member, ...]:
        """Where namesakes declare the same member, the one nearest in scope is believed."""
        members: dict[str, Member] = {}
        for word in related:
            namesakes = self._members.get(word, {})
            for prefix in sorted(namesakes, key=lambda at: -len(at) if name.startswith(at) else 1):
                for member in namesakes[prefix]:
                    members.setdefault(member.word, member)
        return tuple(members.values())

    def _related(self, words: list[Token]) -> list[Token]:
        """The words, then all that their bases and aliases lead to, nearest first."""
        related, seen = list(words), set(words)
        for word in related:
            for other in self._mentions.get(word, ()):
                if other not in seen:
                    seen.add(other)
                    related.append(other)
        return related

    def scope(self, items: Sequence[Item], scope: _Scope) -> None:
        head: list[Item] = []
        for index, item in enumerate(items):
            if text_at(items, index) == ";":
                self._declaration(head, scope)
                head = []
            elif text_at(items, index) == ":" and text_at(head, -1) in _ACCESS:
                head = []
            elif kind_at(items, index) in _BRACES and text_at(head, -1) != "=":
                self._definition(head, item, scope)
                head = []
            else:
                head.append(item)

    def _definition(self, head: list[Item], braces: Item, scope: _Scope) -> None:
        body = braces.children if isinstance(braces, Tree) else []
        head = without_attributes(head)
        texts = texts_of(head)
        if "namespace" in texts[:2]:
            self.scope(body, _enter_namespace(head, scope))
        elif texts in (["extern", '"C"'], ["extern", '"C++"']):
            self.scope(body, scope)
        elif not self._class_definition(head, body, scope):
            self._declaration([*head, braces], scope)

    def _class_definition(self, head: list[Item], body: Sequence[Item], scope: _Scope) -> bool:
        parameters, head = split_template(head)
        texts = texts_of(head)
        start = next((at + 1 for at, text in enumerate(texts) if text in _CLASS_KEYS), 0)
        if not start or "enum" in texts[:start]:
            return False
        end = name_end(head, start)
        name = head[start:end]
        if not name or [text for text in texts[end:] if text != "final"][:1] not in ([], [":"]):
            return False
        word = own_word(name)
        self._mentions[word] += words_of(parameters + head[end:])
        in_template = scope.in_template or bool(parameters)
        if not in_template:
            self._add_class(name, scope)
        inner = replace(
            scope,
            class_prefix=f"{scope.class_prefix}{spell(name)}::",
            class_word=word,
            in_template=in_template,
        )
        self.scope(body, inner)
        return True

    def _declaration(self, items: list[Item], scope: _Scope) -> None:
        items = without_attributes(items)
        texts = texts_of(items)
        if texts[:1] == ["template"] and text_at(items, 1) in _CLASS_KEYS:
            if words_of(items[2:]) and name_end(items, 2) == len(items):
                self._add_class(items[2:], scope)
            return
        after_template = split_template(items)[1]
        if text_at(after_template, 0) == "using" and text_at(after_template, 2) == "=":
            self._mentions[text_at(after_template, 1)] += words_of(after_template[3:])
        elif "typedef" in texts:
            self._mentions[texts[-1]] += words_of(items[:-1])
        elif scope.class_word is not None and _NOT_DATA.isdisjoint(texts[:3]):
            prefix = scope.public_prefix + scope.class_prefix.rpartition(scope.class_word)[0]
            self._members[scope.class_word].setdefault(prefix, []).extend(_declared_members(items))

    def _add_class(self, name: list[Item], scope: _Scope) -> None:
        spelled = spell(name)
        if spelled.startswith("::"):
            full_name = spelled[2:]
        else:
            full_name = scope.public_prefix + scope.class_prefix + spelled
        self._classes.setdefault(full_name, (name, scope))


def _enter_namespace(head: list[Item], scope: _Scope) -> _Scope:
    is_named = text_at(head, 0) == "namespace" and len(head) > 1
    return _Scope(
        namespaces=(*scope.namespaces, spell(head)),
        public_prefix=scope.public_prefix + (f"{spell(head[1:])}::" if is_named else ""),
    )


def _declared_members(items: list[Item]) -> Iterator[Member]:
    """Each word that is followed as a declarator's name is: by `,`, `=`, `{`, `[` or nothing."""
    for index, item in enumerate(items):
        if not isinstance(item, Token) or item.type != "WORD":
            continue
        if item in _RESERVED or item.startswith("__"):
            continue
        after = index + 1
        while kind_at(items, after) == "brackets":
            after += 1
        if after == len(items) or text_at(items, after) == ",":
            yield Member(item, has_initialiser=False, starts_at_zero=True)
        elif text_at(items, after) == "=" or kind_at(items, after) in _BRACES:
            value = text_at(items, after + (text_at(items, after) == "="))
            is_zero = re.fullmatch(r"\{\s*0?\s*\}|nullptr", value)
            yield Member(item, True, bool(is_zero), _literal(spell(items[after:])))


def _literal(initialiser: str) -> int | float | None:
    found = _PLAIN_NUMBER.match(initialiser)
    if found is None:
        return None
    if found["truth"]:
        return int(found["truth"] == "true")
    if found["integer"]:
        return int(found["integer"], 0)
    value = float(found["real"])
    return c_float(value).value if found["single"] else value
