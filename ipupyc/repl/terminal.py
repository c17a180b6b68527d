"""Entries from a person at a terminal, with editing, history, highlighting and completion."""

from __future__ import annotations

import keyword
import os
from collections.abc import Iterator

import platformdirs
from prompt_toolkit import PromptSession
from prompt_toolkit.application import get_app
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.enums import DEFAULT_BUFFER
from prompt_toolkit.filters import Condition, has_focus
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.lexers import PygmentsLexer
from prompt_toolkit.output import Output, create_output
from prompt_toolkit.output.vt100 import Vt100_Output
from prompt_toolkit.shortcuts import CompleteStyle
from prompt_toolkit.styles import Style
from pygments.lexers.python import PythonLexer

from ipupyc.host.session import Session
from ipupyc.repl import syntax
from ipupyc.repl.loop import Entry
from ipupyc.repl.syntax import INDENT

# The terminal's own colours, which suit both dark and light backgrounds.
_STYLE = Style.from_dict(
    {
        "prompt": "bold",
        "pygments.keyword": "ansigreen bold",
        "pygments.operator.word": "ansigreen bold",
        "pygments.name.builtin": "ansicyan",
        "pygments.name.decorator": "ansimagenta",
        "pygments.literal.string": "ansiyellow",
        "pygments.literal.number": "ansimagenta",
        "pygments.comment": "ansibrightblack",
    }
)


def terminal_output() -> Output:
    output = create_output(always_prefer_tty=True)
    if isinstance(output, Vt100_Output):
        output.enable_cpr = False  # A terminal that does not reply would delay every entry.
    return output


class Prompt:
    """Indents each new line, until the person begins one with a space, as pasted text does."""

    def __init__(self, session: Session) -> None:
        self._printer = session.printer
        self._indents = True
        self._prompt: PromptSession[str] = PromptSession(
            ">>> ",
            multiline=True,
            prompt_continuation=[("class:prompt", "... ")],
            lexer=PygmentsLexer(PythonLexer),
            style=_STYLE,
            include_default_pygments_style=False,
            completer=_TileNames(session),
            complete_while_typing=False,
            complete_style=CompleteStyle.MULTI_COLUMN,
            history=_history(),
            key_bindings=self._keys(),
            enable_suspend=True,
            output=terminal_output(),
        )

    def __iter__(self) -> Iterator[Entry]:
        while True:
            self._indents = True
            try:
                self._printer.end_line()
                text = self._prompt.prompt()
            except KeyboardInterrupt:
                continue
            except EOFError:
                return
            if text.strip():
                yield Entry(syntax.without_margin(text) + "\n")

    def _keys(self) -> KeyBindings:
        keys, is_editing = KeyBindings(), has_focus(DEFAULT_BUFFER)
        is_in_margin = is_editing & Condition(lambda: not _before_cursor().strip())

        @keys.add("enter", filter=is_editing)
        def enter(event: KeyPressEvent) -> None:
            self._enter(event.current_buffer)

        @keys.add("tab", filter=is_in_margin)
        def indent(event: KeyPressEvent) -> None:
            event.current_buffer.insert_text(INDENT)

        @keys.add("backspace", filter=is_in_margin & Condition(lambda: INDENT in _before_cursor()))
        def dedent(event: KeyPressEvent) -> None:
            event.current_buffer.delete_before_cursor((len(_before_cursor()) - 1) % len(INDENT) + 1)

        @keys.add(" ", filter=is_in_margin & Condition(lambda: self._indents))
        def indent_by_hand(event: KeyPressEvent) -> None:
            buffer, self._indents = event.current_buffer, False
            if buffer.document.is_cursor_at_the_end:
                buffer.delete_before_cursor(len(_before_cursor()))
            buffer.insert_text(" ")

        return keys

    def _enter(self, buffer: Buffer) -> None:
        if buffer.complete_state and buffer.complete_state.current_completion:
            buffer.complete_state = None
            return
        document = buffer.document
        if document.on_last_line and syntax.is_ready(document.text):
            buffer.text = document.text.rstrip()
            buffer.validate_and_handle()
            return
        line = document.current_line_before_cursor
        if self._indents:
            above = document.lines[: document.cursor_position_row]
            buffer.delete_before_cursor(len(line))
            line = syntax.margin_for_clause(line, above) + line.lstrip(" \t")
            buffer.insert_text(line + "\n" + syntax.margin_after(line))
        else:
            buffer.insert_text("\n")


class _TileNames(Completer):
    def __init__(self, session: Session) -> None:
        self._session = session

    def get_completions(
        self, document: Document, complete_event: CompleteEvent
    ) -> Iterator[Completion]:
        if (name := syntax.name_before(document.text_before_cursor)) is None:
            return
        owner, stem = name
        keywords = [] if owner else [word for word in keyword.kwlist if word.startswith(stem)]
        for each in sorted({*self._session.names(owner, stem), *keywords}):
            yield Completion(each, -len(stem))


def _before_cursor() -> str:
    return get_app().current_buffer.document.current_line_before_cursor


def _history() -> History:
    path = platformdirs.user_state_path("ipupyc") / "history"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        os.close(os.open(path, os.O_RDWR | os.O_CREAT, 0o600))
    except OSError:
        return InMemoryHistory()
    return FileHistory(path)
