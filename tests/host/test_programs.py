"""`ipupyc run PROGRAM.py`: output, exit status, failures, and stopping."""

import os
import pty
import signal

import pytest
from timeouts import with_a_timeout

import ipupyc

PARITY = 'print("odd" if __tileid % 2 else "even")\nprint("of", __numtiles, end="")'


def test_version(ipupyc_command):
    assert ipupyc_command("--version") == (f"ipupyc {ipupyc.__version__}\n", "")


def test_every_tile_runs_the_program_in_order(ipupyc_command):
    output, _ = ipupyc_command.program("print(__name__, __tileid, __numtiles)")
    assert output == "".join(f"__main__ {tile} 1472\n" for tile in range(1472))


def test_a_warm_run_imports_nothing_heavy(ipupyc_command):
    ipupyc_command.program("pass")
    _, report = ipupyc_command.program("pass", python=["-X", "importtime"])
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "rich", "lark", "llvmlite", "ipupyc.compiler"}


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        ("plain", "even\nof 3odd\nof 3even\nof 3"),
        ("tagged", "[0] even\n[0] of 3\n[1] odd\n[1] of 3\n[2] even\n[2] of 3\n"),
        (
            "grouped",
            "---------- [2x] -------------\neven\nof 3\n---------- [1x] -------------\nodd\nof 3\n",
        ),
    ],
)
def test_output_styles(ipupyc_command, style, expected):
    assert ipupyc_command.program(PARITY, "--tiles", "3", "--output", style) == (expected, "")


def test_a_terminal_gets_groups_in_colour(ipupyc_command):
    screen, terminal = pty.openpty()
    ipupyc_command.program("print('same')", stdout=terminal)
    os.close(terminal)
    assert os.read(screen, 1000) == b"\x1b[1;34m---------- [1472x] ----------\x1b[0m\r\nsame\r\n"
    os.close(screen)


def test_arguments_standard_error_and_imports(ipupyc_command):
    (ipupyc_command.folder / "more é").mkdir()
    ipupyc_command.write("beside.py", "WORD = 'near'")
    ipupyc_command.write("more é/afar.py", "WORD = 'far'")
    program = """
        import sys, beside, afar
        print(sys.argv)
        try:
            import absent
        except ModuleNotFoundError as error:
            print(beside.WORD, afar.WORD, error, file=sys.stderr)
    """
    output, errors = ipupyc_command.program(program, "--tiles=2", "-I", "more é", "--", "-x", "ü v")
    assert output == "['program.py', '-x', 'ü v']\n" * 2
    assert errors == "near far No module named 'absent'\n" * 2


def test_long_output_suspends_tiles_and_does_not_depend_on_threads(ipupyc_command):
    program = """
        def lines():
            for number in range(300):
                print(__tileid, number, "é" * 300)
                yield number

        print(__tileid, sorted([2, 1], key=lambda n: n * sum(lines())))
    """
    runs = [ipupyc_command.program(program, "--tiles=40", f"--threads={n}") for n in (1, 2, 3)]
    assert runs[0] == runs[1] == runs[2]
    lines = runs[0][0].splitlines()
    assert lines[0].startswith("0 ") and lines[150].startswith("1 ")
    for tile in (0, 17, 39):
        expected = [f"{tile} {number} {'é' * 300}" for number in range(300)] * 2
        own = [line for line in lines if line.startswith(f"{tile} ")]
        assert own == [*expected, f"{tile} [1, 2]"]


@pytest.mark.parametrize("tiles", [1, 2])
def test_an_enormous_line_is_never_cut_inside_a_character(ipupyc_command, tiles):
    program = "print('x' + '€' * 100_000)"
    output, _ = ipupyc_command.program(program, f"--tiles={tiles}", "--tile-memory=4M")
    assert output.count("€") == 100_000 * tiles


@pytest.mark.parametrize(
    ("argument", "status", "errors"),
    [("", 0, ""), ("0", 0, ""), ("[0, 7, 9][__tileid]", 7, ""), ("'no'", 1, "no\n" * 3)],
)
def test_exit_status(ipupyc_command, argument, status, errors):
    program = f"import sys\nprint('a')\nsys.exit({argument})\nprint('b')"
    assert ipupyc_command.program(program, "--tiles=3", status=status) == ("a\n" * 3, errors)


def test_a_traceback_is_shown_once_for_the_tiles_that_failed_alike(ipupyc_command):
    program = """
        def look_up(key):
            try:
                return {}[key]
            except KeyError as error:
                raise ValueError("no such key") from error

        print("before")
        if __tileid in (1, 2, 4):
            look_up("k")
    """
    output, errors = ipupyc_command.program(program, "--tiles=5", status=1)
    assert output == "before\n" * 5
    assert errors.splitlines() == [
        "program.py:5: error: the program failed on 3 tiles (1-2, 4)",
        "Traceback (most recent call last):",
        '  File "program.py", line 3, in look_up',
        "    return {}[key]",
        "KeyError: 'k'",
        "",
        "The above exception was the direct cause of the following exception:",
        "",
        "Traceback (most recent call last):",
        '  File "program.py", line 9, in <module>',
        '    look_up("k")',
        '  File "program.py", line 5, in look_up',
        '    raise ValueError("no such key") from error',
        "ValueError: no such key",
    ]


def test_differing_messages_are_listed_briefly(ipupyc_command):
    _, errors = ipupyc_command.program("raise KeyError(__tileid)", status=1)
    assert errors.count("Traceback") == 1
    assert errors.endswith("  on tile 3: KeyError: 3\n  and 1,468 more messages\n")


@pytest.mark.parametrize(
    ("program", "ending"),
    [
        ("def f(): f()\nf()", "more times]\nRecursionError: maximum recursion depth exceeded\n"),
        ("import json\njson.loads('{')", "program.py:2: error:"),
        ("raise ExceptionGroup('g', [OSError(1)])", "1 ----------------\n    | OSError: 1\n"),
        ("e = OSError()\ne.add_note('mind')\nraise e", "OSError\nmind\n"),
        ("def f(): g()\ndef g(): f()\nf()", "[Previous 2 lines repeated"),
        ("x = None\nwhile True: x = [x]", "while True: x = [x]\nMemoryError"),
        ("class E(Exception):\n def __str__(self): 1/0\nraise E", "E: <exception str() failed>\n"),
        (
            "try: 1/0\nexcept Exception: raise OSError from None",
            "raise OSError from None\nOSError\n",
        ),
        ("a, b = OSError(1), OSError(2)\na.__cause__, b.__cause__ = b, a\nraise a", "OSError: 1\n"),
    ],
)
def test_awkward_failures_get_a_short_report(ipupyc_command, program, ending):
    _, errors = ipupyc_command.program(program, "--tiles=2", status=1)
    assert ending in errors
    assert errors.startswith("program.py:") and len(errors.splitlines()) < 25


@with_a_timeout
def test_a_timeout_stops_a_loop_that_catches_everything(ipupyc_command, seconds):
    program = """
        print("started")
        while True:
            try:
                while True: pass
            except BaseException:
                pass
    """
    output, errors = ipupyc_command.program(
        program, "--threads=1", f"--timeout={seconds}", status=1
    )
    assert output == "started\n"
    assert errors.startswith(f"error: timed out after {seconds} s; tile 0 was here:\n")
    assert "line 4" in errors


@pytest.mark.parametrize("program", ["while True: print('y')", "print('y' * 100_000)"])
@with_a_timeout
def test_a_timeout_holds_when_nothing_reads_the_output(ipupyc_command, program, seconds):
    ipupyc_command.write("yes.py", program)
    with ipupyc_command.start("run", "yes.py", "--tiles=1", f"--timeout={seconds}") as process:
        assert process.wait(timeout=60) == 1
        assert f"after {seconds} s, as nothing was reading the output" in process.stderr.read()


def test_ctrl_c_holds_when_nothing_reads_the_output(ipupyc_command):
    ipupyc_command.write("yes.py", "while True: print('y' * 100)")
    with ipupyc_command.start("run", "yes.py", "--tiles=8") as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == 130


def test_standard_output_may_be_closed(ipupyc_command):
    assert ipupyc_command.program("print(1)", preexec_fn=lambda: os.close(1)) == ("", "")


def test_the_tile_module_shares_tiles_among_chips(ipupyc_command):
    program = "import tile\nprint(tile.id, tile.count, tile.ipu, tile.worker, tile.state)"
    output, _ = ipupyc_command.program(program, "--tiles=6", "--ipus=3", "--tile-memory=8K")
    assert output.splitlines() == [f"{tile} 6 {tile // 2} 0 {{}}" for tile in range(6)]


def test_one_tiles_failure_stops_another_that_never_ends(ipupyc_command):
    _, errors = ipupyc_command.program("while __tileid: pass\n1 / 0", "--tiles=2", status=1)
    assert "failed on tile 0" in errors and "still running were stopped" in errors


def test_ctrl_c_stops_a_loop_and_says_where(ipupyc_command):
    ipupyc_command.write("spin.py", "print('ready')\nwhile True: pass")
    with ipupyc_command.start("run", "--tiles=1", "spin.py") as process:
        assert process.stdout.readline() == "ready\n"
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == 130
        assert 'File "spin.py", line 2' in process.stderr.read()


@pytest.mark.parametrize("tiles", [1, 8])
def test_endless_printing_ends_quietly_when_the_pipe_closes(ipupyc_command, tiles):
    ipupyc_command.write("yes.py", "while True: print('y')")
    with ipupyc_command.start("run", "yes.py", f"--tiles={tiles}") as process:
        assert process.stdout.readline() == "y\n"
        process.stdout.close()
        assert process.wait(timeout=60) == 1
        assert process.stderr.read() == ""


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["run", "absent.py"], 1, "absent.py: no such file"),
        (["run", "broken.py"], 1, "broken.py:1:"),
        (["run", "fine.py", "--ipus=1000000"], 1, "but this machine has"),
        (["run", "fine.py", "--tile-memory=2G"], 2, "from 8 KiB to 1 GiB"),
        (["run", "fine.py", "--tile-memory=lots"], 2, "not a size such as 32K"),
        (["run", "fine.py", "--target=gc20"], 2, "did you mean 'gc200'?"),
        (["run", "fine.py", "--timeout=nan"], 2, "positive number of seconds"),
        (["run", "fine.py", "-f", "x=1"], 2, "has no vertex or fields"),
        (["rnu", "fine.py"], 2, "did you mean 'run'?"),
    ],
)
def test_bad_requests(ipupyc_command, arguments, status, message):
    ipupyc_command.write("fine.py", "print('ran')")
    ipupyc_command.write("broken.py", "def (")
    output, errors = ipupyc_command(*arguments, status=status)
    assert output == "" and message in errors and "Traceback" not in errors
