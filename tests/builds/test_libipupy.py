"""libIPUpy's C functions, in an ordinary program and in vertices."""

from pathlib import Path

import numpy as np
import pytest

import ipupyc
from ipupyc import program

VERTICES = Path(__file__).with_name("libipupy.cpp")

SESSION = r"""
#include <cstdio>
#include <ipupyc/libipupy.h>

static int flag[1];
static void serve() {
  flag[0] *= 2;
  IPUpy_do_str("import gc; gc.collect(); served = [1] * 50", 0);
}

int main() {
  char log[12], first[] = {1, 2}, second[] = {3, -4};
  void **place;
  IPUpy_do_str("1", 1);
  IPUpy_init(nullptr);
  IPUpy_add_int("n", -5);
  IPUpy_add_memory_as_string("name", "caf\xc3\xa9s", 5);
  IPUpy_add_memory_as_array("flag", flag, 1, 'i');
  IPUpy_add_memory_as_array("odd", flag, 1, 'x');
  IPUpy_add_memory_as_relocatable_array("moving", &place, 2);
  IPUpy_do_str("n, name, list(moving)", 1);
  for (char *data : {first, second}) {
    *place = data;
    IPUpy_do_str("list(moving)", 1);
  }

  IPUpy_do_str("ipusyscall", 0);
  IPUpy_register_syscall_callback(serve);
  IPUpy_do_str("def ask(n):\n  flag[0] = n\n  ipusyscall\n  return flag[0]", 0);
  IPUpy_do_str("sorted(map(lambda n: str(ask(n)), [30, 10])), len(served)", 1);
  IPUpy_set_stdin("one\r\ntwo");
  IPUpy_do_str("print(input('? '), input())\ninput()", 0);

  IPUpy_set_stdout(log, sizeof log);
  IPUpy_do_str("print('first')", 0);
  IPUpy_do_str("print('and second')", 0);
  std::puts(log);
  IPUpy_do_str("import sys; sys.kept = flag", 0);
  IPUpy_deinit();
  IPUpy_init(nullptr);
  IPUpy_do_str("import sys; print('n' in globals()); sys.kept[0]", 0);
}
"""

REPL = """
#include <cstdio>
#include <ipupyc/libipupy.h>

int main() {
  IPUpy_init(nullptr);
  pyexec_event_repl_init();
  for (int byte; (byte = std::getchar()) != EOF;)
    if (pyexec_event_repl_process_char(byte))
      return 0;
  return 1;
}
"""

TRACEBACK = 'Traceback (most recent call last):\n  File "<{}>", line {}, in <module>\n'


def test_a_session(write, link, run):
    link(write("main.cpp", "#include <initializer_list>" + SESSION))
    result = run("./program")
    lines = [line for line in result.stdout.splitlines() if "<library>" not in line]
    assert lines == [
        "(-5, 'café', [0, 0])",
        "[1, 2]",
        "[3, -4]",
        *TRACEBACK.format("string", 1).splitlines(),
        "RuntimeError: ipusyscall needs a callback from IPUpy_register_syscall_callback",
        "(['20', '60'], 50)",
        "? one two",
        *TRACEBACK.format("string", 2).splitlines(),
        "EOFError: EOF when reading a line",
        "first",
        "and s",
        "False",
        *TRACEBACK.format("string", 1).splitlines(),
        "ValueError: this array's block has ended or is suspended; keep a copy instead",
    ]
    assert "RuntimeError: IPUpy_init has not been called" in result.stderr
    assert "ValueError: an array's type code is one of ?bBhHiIqQefd, not x" in result.stderr


def test_the_event_repl(write, link, run):
    link(write("main.cpp", REPL))
    erase = "\b \b"
    exchanges = [
        ("1 + 23\x7f\r\n", f"1 + 23{erase}\n3\n>>> "),
        ("\r# only (\n", "\n>>> # only (\n>>> "),
        ("length = len('é(')\r", "length = len('é(')\n>>> "),
        (
            "def f(x):\r\treturn [x,\r\r2]\r\r",
            "def f(x):\n...     return [x,\n... \n... 2]\n... \n>>> ",
        ),
        ("f(leng\t)\r", "f(length)\n[2, 2]\n>>> "),
        ("\x1b[A\x1b[C\r", "f(length)\n[2, 2]\n>>> "),
        ("len\t\x03", "len\nlen  length\n>>> len\nKeyboardInterrupt\n>>> "),
        ("'''a\r\rb'''\r", "'''a\n... \n... b'''\n'a\\n\\nb'\n>>> "),
        ("format(1)\r", "format(1)\n'1'\n>>> "),
        ("{}[0]\r", "{}[0]\n" + TRACEBACK.format("stdin", 1) + "KeyError: 0\n>>> "),
        ("\x04", "\n"),
    ]
    typed, shown = map("".join, zip(*exchanges, strict=True))
    assert run("./program", input=typed).stdout == ">>> " + shown
    assert "SyntaxError" in run("./program", input="1 +* 2\rexit()\r").stdout


def graph_of_vertices():
    graph = ipupyc.Graph(ipupyc.Target(num_tiles=3))
    graph.add_codelets(VERTICES)
    return graph


def test_a_session_lasts_from_one_vertex_to_the_next():
    graph = graph_of_vertices()
    values, log = graph.add_variable("int32", (3, 2)), graph.add_variable("int8", (3, 16))
    start, step = graph.add_compute_set("start"), graph.add_compute_set("step")
    for tile in range(3):
        first = graph.add_vertex(start, "Start", {"seed": values[tile, 1]})
        second = graph.add_vertex(step, "Step", {"values": values[tile], "log": log[tile]})
        for thing in (values[tile], log[tile], first, second):
            graph.set_tile_mapping(thing, tile)
    graph.create_host_write("values", values)
    graph.create_host_read("log", log)
    steps = program.Sequence(program.Execute(start), program.Repeat(2, program.Execute(step)))
    with ipupyc.Engine(graph, [steps]) as engine:
        engine.write_tensor("values", np.arange(6, dtype="int32").reshape(3, 2))
        engine.run(0)
        logs = [row.tobytes().partition(b"\0")[0] for row in engine.read_tensor("log")]
    assert logs == [b"(0, 5)\n", b"(1, 19)\n", b"(2, 33)\n"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["Unstarted"], "RuntimeError: IPUpy_init has not been called on this tile"),
        (["NoExcept", "-f", "in_python=1"], "    raise KeyError(\"lost\")\nKeyError: 'lost'"),
        (["NoExcept", "-f", "in_python=0"], "std::terminate was called: an exception may have"),
    ],
)
def test_failures_end_the_run_and_not_the_process(run, arguments, cause):
    result = run("ipupyc", "run", VERTICES, "--tiles", "40", "--vertex", *arguments, status=1)
    assert cause in result.stderr
