"""The terminal's keys, which a prompt and the tiles read in turn.

A prompt has the terminal in raw mode until a moment after its Enter. Keys that arrive by then are
not echoed or made into lines, and the prompt keeps those that it has read for the next one. A tile
that reads input must get them first, or the text for `cat > file` would be run as a command.
"""

from __future__ import annotations

import codecs
import re
import signal
import sys
from collections import deque
from typing import cast

from prompt_toolkit.application import get_app_session
from prompt_toolkit.input.posix_utils import PosixStdinReader
from prompt_toolkit.input.typeahead import get_typeahead, store_typeahead
from prompt_toolkit.input.vt100 import Vt100Input
from prompt_toolkit.input.vt100_parser import Vt100Parser
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys

from ipupyc.host.standard_input import Descriptor

# Outside raw mode, the terminal would have acted on these.
_RAW_KEY = re.compile(r"[\r\x03\x04]")
_LINE_END = re.compile(r"\r\n?")


class _Characters(PosixStdinReader):
    """The prompts and the tiles share a decoder, since either's read may end inside a character."""

    def __init__(self) -> None:
        super().__init__(0, encoding="latin-1")  # This holds back no bytes.
        self.decoder = codecs.getincrementaldecoder(sys.stdin.encoding)("surrogateescape")

    def read(self, count: int = 1024) -> str:
        return self.decoder.decode(super().read(count).encode("latin-1"))


class Keyboard:
    def __init__(self) -> None:
        self._source, self._input = Descriptor(0), cast(Vt100Input, get_app_session().input)
        self._input.stdin_reader = self._characters = _Characters()

    def read(self) -> bytes | None:
        """Input for the tiles. What they do not ask for is left to the next prompt."""
        keys = deque(get_typeahead(self._input))
        if not keys:
            if not (chunk := self._source.read()):
                return chunk
            if not _RAW_KEY.search(text := self._characters.decoder.decode(chunk)):
                return text.encode(errors="surrogateescape") or None
            Vt100Parser(keys.append).feed_and_flush(text)
        try:
            return _take_line(keys)
        finally:
            store_typeahead(self._input, list(keys))


def _take_line(keys: deque[KeyPress]) -> bytes | None:
    """Edit and echo a line, as the terminal would have. Its end may be yet to come."""
    line, is_ended = "", False
    while keys and not is_ended:
        press = keys.popleft()
        if press.key == Keys.ControlC:
            keys.clear()
            signal.raise_signal(signal.SIGINT)
            return None
        if press.key == Keys.Backspace:
            line = line[:-1]
        elif press.key == Keys.ControlU:
            line = ""
        elif press.key != Keys.ControlD:
            line += _LINE_END.sub("\n", press.data)
        is_ended = press.key == Keys.ControlD or line.endswith("\n")
    print(line, end="", file=sys.stderr, flush=True)
    return line.encode(errors="surrogateescape") if line or is_ended else None
