"""The multi-REPL as a person meets it: keys go into a pseudo-terminal, and a screen comes out."""

import os
import sys
import time

import pexpect
import pyte
import pytest

from ipupyc import paths, toolchain

UP, TAB, BACKSPACE, CTRL_C, CTRL_D = "\x1b[A", "\t", "\x7f", "\x03", "\x04"


class Terminal:
    def __init__(self, folder, *options, command="repl", prompt=">>>"):
        environment = {"TERM": "xterm", "XDG_STATE_HOME": str(folder), "NO_COLOR": ""}
        environment = {**os.environ, **environment, "PYTHONPATH": str(paths.PACKAGE.parent)}
        self.screen = pyte.Screen(100, 60)
        self._stream = pyte.ByteStream(self.screen)
        arguments = ["-m", "ipupyc", command, *options]
        self.process = pexpect.spawn(
            sys.executable, arguments, cwd=folder, env=environment, dimensions=(60, 100)
        )
        self.process.delaybeforesend = None
        self.type("", until=f"Ctrl-D leaves.\n{prompt}")

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.screen.display).rstrip()

    def type(self, keys, until):
        """Wait for the screen to end with some text."""
        self.process.send(keys)
        deadline = time.monotonic() + 60
        while not self.text.endswith(until):
            assert time.monotonic() < deadline, f"the screen shows:\n{self.text}"
            try:
                self._stream.feed(self.process.read_nonblocking(65536, timeout=0.1))
            except pexpect.TIMEOUT:
                pass

    def enter(self, keys, answer, count=4):
        self.type(keys + "\r", until=f"[{count}x] ".ljust(18, "-") + f"\n{answer}\n>>>")

    def leave(self):
        self.process.send(CTRL_D)
        self.process.expect(pexpect.EOF)
        return self.process.wait()


@pytest.fixture
def start(tmp_path):
    toolchain.runtime_library()
    terminals = []

    def start(*options):
        terminals.append(Terminal(tmp_path, *options))
        return terminals[-1]

    yield start
    for terminal in terminals:
        terminal.process.close(force=True)


def test_answers_are_grouped_and_coloured(start):
    terminal = start()
    terminal.enter("len('ab')", "2", count=1472)
    assert terminal.text.splitlines()[1:] == [
        ">>> len('ab')",
        "---------- [1472x] ----------",
        "2",
        ">>>",
    ]
    entry, header = terminal.screen.buffer[1], terminal.screen.buffer[2]
    assert (header[0].fg, header[0].bold) == ("blue", True)
    assert len({entry[column].fg for column in (4, 7, 9)}) == 3
    assert terminal.leave() == 0


@pytest.mark.parametrize(
    "keys",
    [
        "def f(x):\rif x:\rreturn 1\relse:\rreturn 2\r\r",
        "def f(x):\rif x:\rreturn 1\r" + BACKSPACE + "return 2\r\r",
        "def f(x):\r  if x:\r    return 1\r  else:\r    return 2\r\r",
        "\x1b[200~  def f(x):\r\r    return 1 if x else 2\r\x1b[201~\r",
        "f = (lambda x:\r2 - x)\r",
    ],
    ids=["automatic", "backspace", "by hand", "pasted", "brackets"],
)
def test_entries_of_several_lines(start, keys):
    start("--tiles=4").enter(keys + "f(1), f(0)", "(1, 2)")


def test_history_lasts_and_holds_whole_entries(start):
    first = start("--tiles=4")
    first.enter("for i in [5]:\rprint(i * 2)\r", "10")
    first.leave()
    second = start("--tiles=4")
    second.type(UP, until=">>> for i in [5]:\n...     print(i * 2)")
    second.enter("\r", "10")


def test_completion_asks_the_tiles(start):
    terminal = start("--tiles=4")
    terminal.enter("if __tileid == 3: import math as maths\r\r1", "1")
    terminal.type("mat" + TAB, until=">>> maths")
    terminal.type(".isq" + TAB, until=">>> maths.isqrt")
    terminal.type(CTRL_C, until="isqrt\n>>>")
    terminal.type("__numt" + TAB, until=">>> __numtiles")
    terminal.enter("", "4")


@pytest.mark.parametrize(
    "loop",
    ["while True: n += 1", "time.sleep(1000)", "input()", "while True: print('again' * 99)"],
)
def test_ctrl_c_keeps_the_state(start, loop):
    terminal = start("--tiles=4", "--threads=2")
    terminal.enter("import time; n = 1; print('ready')", "ready")
    terminal.process.send(f"if n:\rprint('beg' + 'un'); time.sleep(0)\r{loop}\r\r")
    terminal.process.expect("begun")
    terminal.process.send(CTRL_C)
    terminal.process.expect(r"KeyboardInterrupt; tile 0 was here:\s+File .<entry 2>.")
    terminal.process.expect(">>>")
    terminal.enter("n > 0", "True")


def test_tiles_read_the_terminal_in_turn(start):
    terminal = start("--tiles=2")
    terminal.type("name = input('who?')\r", until="\nwho?")
    terminal.type("ann\rbob\r", until="bob\n>>>")
    terminal.type("name\r", until="tile 0\n'ann'\n---------- [1x] ------------- tile 1\n'bob'\n>>>")


@pytest.mark.parametrize(
    ("keys", "name"),
    [
        ("zoë\r", "'zoë'"),
        ("zoë\n", "'zoë'"),
        ("no\x15anx" + BACKSPACE + "n\r", "'ann'"),
        ("\x1b[200~ann\x1b[201~\r", "'ann'"),
        ("ann" + CTRL_D + CTRL_D, "'ann'"),
    ],
    ids=["return", "line feed", "edited", "pasted", "ended"],
)
def test_an_entry_reads_the_keys_that_were_typed_ahead(start, keys, name):
    start("--tiles=1").enter(f"name = input()\r{keys}name", name, count=1)


def test_ctrl_c_typed_ahead_ends_the_wait_for_input(start):
    terminal = start("--tiles=1")
    terminal.type("input()\rlost" + CTRL_C, until="    input()\n>>>")
    assert "KeyboardInterrupt" in terminal.text and "lost" not in terminal.text


def test_an_open_line_is_not_written_over(start):
    start("--tiles=2", "--output=plain").type("print(7, end='')\r", until="\n77\n>>>")
