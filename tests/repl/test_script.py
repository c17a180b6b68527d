"""The multi-REPL with a script on standard input."""

import doctest
import re
import signal
import subprocess
import textwrap
from pathlib import Path

import pytest
from tiles import IPUPYC
from timeouts import with_a_timeout

from ipupyc import toolchain

PIPE = subprocess.PIPE


@pytest.fixture
def repl(tmp_path):
    toolchain.runtime_library()

    def run(script, *options, status=0):
        data = script if isinstance(script, bytes) else textwrap.dedent(script).lstrip().encode()
        result = subprocess.run(
            [*IPUPYC, "repl", "-I", tmp_path, *options], input=data, capture_output=True, timeout=99
        )
        assert result.returncode == status, result.stderr
        return result.stdout.decode(), result.stderr.decode()

    return run


def one_tile(repl, script, *options, **more):
    return repl(script, "--tiles=1", "--output=plain", *options, **more)


def test_the_manuals_example(repl):
    page = Path(__file__).parents[2].joinpath("docs/repl.md").read_text()
    examples = doctest.DocTestParser().get_examples(re.search(r"(?s)pycon\n(.*?)```", page)[1])
    script, shown = ("".join(getattr(e, part) for e in examples) for part in ("source", "want"))
    assert repl(script) == (shown, "")


@pytest.mark.parametrize("end", [b"\r", b"\r\n"])
def test_other_line_ends(repl, end):
    script = b"if 1:\n  x = 1\n\n  x\ninput()\ntyped\n1 / 0\nx + 1\n".replace(b"\n", end)
    output, errors = one_tile(repl, script)
    assert output == "1\n'typed'\n2\n" and errors.startswith("<stdin>:7:")


def test_the_largest_groups_are_kept(repl):
    output, _ = repl("min(__tileid, 5)", "--tiles=40", "--max-groups=2")
    assert output.splitlines() == [
        "---------- [1x] ------------- tile 0",
        "0",
        "---------- [35x] ------------",
        "5",
        "... and 4 more answers, from 4 tiles (1-4)",
    ]
    assert repl("__tileid", "--tiles=40", "--max-groups=0")[0].count("[1x]") == 40


SCRIPT = '''\
# é
def f(x):
    """One

two"""

# A comment in the margin.
    if x:
\t    pass
    return [x,
2]
@(lambda f: f(1))
def g(x): return f(x)
try: 1 / 0
except ZeroDivisionError:
    "caught"

else:
    pass
g; None; _ + \\
  [3]
match g:
    case [a, b]: a + b
for i in range(2): i'''.replace("\t    ", " " * 8)


@pytest.mark.parametrize("start, end", [("", "\n"), ("\ufeff", "\r\n")])
def test_a_script_is_split_into_its_statements(repl, start, end):
    script = (start + SCRIPT.replace("\n", end)).encode()
    assert one_tile(repl, script) == ("'caught'\n[1, 2]\n[1, 2, 3]\n3\n0\n1\n", "")


@pytest.mark.parametrize(
    "mistake",
    [b"1 +", b"def f(:", b"def f(:\n  print(1)", b"  x", b")", b"'open", b"return", b"\xff", b"\0"],
)
def test_a_mistake_costs_only_its_entry(repl, mistake):
    output, errors = one_tile(repl, b"x = 5\n" + mistake + b"\nx\n")
    assert output == "5\n"
    assert errors.startswith("<stdin>:2:") and errors.count("error:") == 1


def test_tracebacks_show_earlier_entries_and_every_tile_lives_on(repl):
    script = """
        def f(n):
            return 1 // n

        x = 7; x += f(__tileid)
        x
        """
    output, errors = repl(script, "--tiles=3", "--output=plain")
    assert output == "7\n8\n7\n"
    assert errors.splitlines() == [
        "<stdin>:2: error: the entry failed on tile 0",
        "Traceback (most recent call last):",
        '  File "<stdin>", line 4, in <module>',
        "    x = 7; x += f(__tileid)",
        '  File "<stdin>", line 2, in f',
        "    return 1 // n",
        "ZeroDivisionError: integer division or modulo by zero",
    ]


def test_an_exception_may_print_while_it_is_described(repl):
    script = """
        class Loud(Exception):
            def __str__(self):
                print("x" * 70_000)
                return f"from {__tileid}"
        raise Loud
        """
    errors = repl(script, "--tiles=2")[1]
    assert errors.endswith("Loud: from 0\n  on tile 1: Loud: from 1\n")


def test_input_takes_the_scripts_next_lines(repl):
    script = "if True:\n  word = input()\n\nfirst\nsecond\nword\ninput()"
    output, errors = repl(script, "--tiles=2", "--output=plain")
    assert output == "'first'\n'second'\n"
    assert errors.startswith("<stdin>:7: error") and "EOFError" in errors


@pytest.mark.parametrize(
    "loop",
    [
        "while True: pass",
        "while True:\n  try:\n    while True: pass\n  except BaseException: pass",
        "sum(range(10**15))",
        "import time; time.sleep(999)",
    ],
)
@with_a_timeout
def test_a_timeout_ends_only_the_entry(repl, loop, seconds):
    output, errors = repl(f"x = 3\n{loop}\nx\n", f"--timeout={seconds}", "--tiles=200")
    assert errors.startswith(f"error: timed out after {seconds} s; tile 0 was here:")
    assert output == "---------- [200x] -----------\n3\n"


@with_a_timeout
def test_a_tile_that_cannot_be_interrupted_starts_afresh(repl, seconds):
    script = "def f():\n  try: f()\n  finally: f()\nif __tileid: f()\n'f' in globals()"
    output, errors = repl(script, f"--timeout={seconds}", "--tiles=2", "--output=plain")
    assert errors.endswith("note: tile 1 would not stop, and will start afresh\n")
    assert output == "True\nFalse\n"


def test_a_full_tile_can_be_emptied(repl):
    script = "x = []\nwhile True: x = [x]\ndel x\nlen([0] * 1000)"
    output, errors = one_tile(repl, script, "--tile-memory=32K")
    assert (output, errors.splitlines()[-1]) == ("1000\n", "MemoryError")


def test_exit(repl):
    output, errors = repl("if __tileid: exit(4)\nexit(3)\n1", "--tiles=2", status=3)
    assert (output, errors) == ("", "note: sys.exit ended only the entry, on tile 1\n")


def test_a_file_becomes_tile_data(repl, tmp_path):
    (tmp_path / "words").write_bytes("\ufeffone\r\ntwo\r\nthrée".encode())
    output, _ = repl("__tiledata", tmp_path / "words", "--tiles=3", "--output=plain")
    assert output == "'one\\n'\n'two\\n'\n'thrée'\n"


def test_a_program_can_converse(tmp_path):
    command = [*IPUPYC, "repl", "--tiles=1", "--output=plain", "-I", tmp_path]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=subprocess.STDOUT) as process:

        def say(text, until):
            process.stdin.write(text)
            process.stdin.flush()
            assert any(line.startswith(until) for line in process.stdout)

        say(b"import late\n", b"ModuleNotFoundError")
        (tmp_path / "late.py").write_text("word = 'here'")
        say(b"import late; late.word\n", b"'here'")
        say(b"if late:\n  print('begun')\n  while True: pass\n\n", b"begun")
        process.send_signal(signal.SIGINT)
        say(b"late.word\n", b"'here'")
    assert process.returncode == 0


def test_a_closed_pipe_ends_endless_printing():
    with subprocess.Popen([*IPUPYC, "repl", "--tiles=9"], stdin=PIPE, stdout=PIPE) as process:
        process.stdin.write(b"while True: print(1)\n\n")
        process.stdin.flush()
        process.stdout.readline()
        process.stdout.close()
        assert process.wait(timeout=60) == 1
