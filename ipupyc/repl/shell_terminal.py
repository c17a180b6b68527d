"""The shell's lines from a person at a terminal, with editing, history and completion."""

from __future__ import annotations

from collections.abc import Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.shortcuts import CompleteStyle

from ipupyc.host.output import Printer
from ipupyc.repl.shell import Shell
from ipupyc.repl.terminal import terminal_output


def typed_lines(shell: Shell, printer: Printer) -> Iterator[str]:
    prompt: PromptSession[str] = PromptSession(
        completer=_Names(shell),
        complete_style=CompleteStyle.READLINE_LIKE,
        enable_suspend=True,
        output=terminal_output(),
    )
    while True:
        printer.end_line()
        try:
            place = [("ansigreen bold", "tile0"), ("", ":"), ("ansiblue bold", shell.directory)]
            yield from prompt.prompt([*place, ("", "$ ")]).splitlines()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return


class _Names(Completer):
    def __init__(self, shell: Shell) -> None:
        self._shell = shell

    def get_completions(
        self, document: Document, complete_event: CompleteEvent
    ) -> Iterator[Completion]:
        for name, addition in self._shell.completions(document.text_before_cursor):
            yield Completion(addition, display=name)
