"""C++ as sequences of items, each a token or a bracketed group, and small questions about them."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from lark import Token, Tree

from ipupyc.toolchain.parsers import load_parser

MAX_DEPTH = 200

Item = Token | Tree[Token]

_GRAMMAR = Path(__file__).with_name("brackets.lark")
_ATTRIBUTE_WORDS = ("alignas", "__attribute__", "__attribute")
_DEPTH_CHANGES = {"LBRACE": 1, "LPAR": 1, "LSQB": 1, "RBRACE": -1, "RPAR": -1, "RSQB": -1}
_MARKS_AROUND = {"braces": "{}", "parentheses": "()", "brackets": "[]"}


class TokenError(Exception):
    """A mistake at a token of expanded text, which the caller can trace to the author's file."""

    def __init__(self, message: str, token: Token) -> None:
        super().__init__(message)
        self.message = message
        self.token = token


def parse_brackets(text: str) -> list[Item]:
    """Raises TokenError, or Lark's UnexpectedInput if the brackets do not balance."""
    parser = load_parser(_GRAMMAR).parse_interactive(text)
    depth = 0
    for token in parser.iter_parse():
        depth += _DEPTH_CHANGES.get(token.type, 0)
        if depth > MAX_DEPTH:
            raise TokenError(f"C++ brackets may be nested at most {MAX_DEPTH} deep", token)
        if token.type == "LEFTOVER_PRAGMA":
            message = "a block must be written out in the source, or in a header that -I reaches"
            raise TokenError(message, token)
    items: list[Item] = parser.feed_eof().children  # type: ignore[no-untyped-call]
    return items


def text_at(items: Sequence[Item], index: int) -> str:
    """The token there, or '' for a group or a place beyond either end."""
    item = items[index] if -len(items) <= index < len(items) else None
    return str(item) if isinstance(item, Token) else ""


def kind_at(items: Sequence[Item], index: int) -> str:
    """The grammar's name for the item there, or '' beyond the end."""
    if index >= len(items):
        return ""
    item = items[index]
    return item.type if isinstance(item, Token) else str(item.data)


def texts_of(items: Sequence[Item]) -> list[str]:
    return [text_at(items, index) for index in range(len(items))]


def words_of(items: Sequence[Item]) -> list[Token]:
    """The identifiers and keywords, at any depth."""
    return [token for token in _tokens(items) if token.type == "WORD"]


def spell(items: Sequence[Item], gap: str = "") -> str:
    """The items as text, with `gap` between tokens and always a space between two words."""
    pieces = []
    after_word = False
    for token in _tokens(items):
        is_word = token.type in ("WORD", "LITERAL")
        pieces += [" " if is_word and after_word else gap, str(token)]
        after_word = is_word
    return "".join(pieces[1:])


def without_attributes(items: list[Item]) -> list[Item]:
    kept: list[Item] = []
    for index, item in enumerate(items):
        kind = kind_at(items, index)
        if kind == "parentheses" and text_at(kept, -1) in _ATTRIBUTE_WORDS:
            kept.pop()
        elif not (isinstance(item, Tree) and kind == kind_at(item.children, 0) == "brackets"):
            kept.append(item)
    return kept


def split_template(items: list[Item]) -> tuple[list[Item], list[Item]]:
    """The parameters of any leading `template <...>`, and what follows."""
    parameters: list[Item] = []
    start = 0
    while text_at(items, start) == "template" and text_at(items, start + 1) == "<":
        end = _angles_end(items, start + 1)
        parameters += items[start + 2 : end - 1]
        start = end
    return parameters, items[start:]


def name_end(items: list[Item], start: int) -> int:
    """The index after the name that starts there, with its scopes and template arguments."""
    end = start
    index = start + (text_at(items, start) == "::")
    while kind_at(items, index) == "WORD":
        end = _angles_end(items, index + 1) if text_at(items, index + 1) == "<" else index + 1
        if text_at(items, end) != "::":
            break
        index = end + 1
    return end


def own_word(name: list[Item]) -> Token:
    """The `Scale` of `space::Scale<float>`."""
    words, index = [], 0
    while index < len(name):
        words += words_of([name[index]])
        index = _angles_end(name, index) if text_at(name, index) == "<" else index + 1
    return words[-1]


def _angles_end(items: list[Item], start: int) -> int:
    depth = 0
    for index in range(start, len(items)):
        depth += {"<": 1, ">": -1}.get(text_at(items, index), 0)
        if depth == 0:
            return index + 1
    return len(items)


def _tokens(items: Sequence[Item]) -> list[Token]:
    """Every token in order, brackets too."""
    tokens = []
    waiting = list(reversed(items))
    while waiting:
        item = waiting.pop()
        if isinstance(item, Token):
            tokens.append(item)
        else:
            opening, closing = (Token("MARK", mark) for mark in _MARKS_AROUND[item.data])
            waiting += [closing, *reversed(item.children), opening]
    return tokens
