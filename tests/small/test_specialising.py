"""Interpreters that are cut down to one program: their size, their meaning and their limits."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from boards import ipupyc, require_board

from ipupyc.metal.elf import Elf
from ipupyc.metal.linking import read_program
from ipupyc.metal.specialising import specialised_interpreter
from ipupyc.specialise.gathering import gather
from ipupyc.specialise.linked import BeyondAnalysisError, Linked

HERE = Path(__file__).parent
SAMPLES = [HERE.parents[1] / f"samples/small_cores/{name}.py" for name in ("jacobi", "pi", "ring")]
PLAIN = sorted(HERE.glob("plain/*.py"))
RISCV32 = "--target", "riscv32"
MOST_BYTES = 24_576


@pytest.mark.parametrize("program", [*SAMPLES, HERE / "epython_pi.py"], ids=lambda path: path.stem)
def test_a_program_fits_24_kib_and_runs_on_16_cores_of_32(program, tmp_path):
    require_board()
    image = tmp_path / "image.elf"
    built = ipupyc("build", program, *RISCV32, "--no-native", "--size-report", "-o", image)
    loaded = [each for each in Elf(image.read_bytes()).sections.values() if each.is_loaded]
    size_bytes = sum(len(each.content) for each in loaded)
    assert size_bytes <= MOST_BYTES
    if shutil.which("size"):
        row = subprocess.check_output(["size", image], text=True).splitlines()[1]
        assert sum(map(int, row.split()[:2])) == size_bytes

    rows = re.findall(r"^ +([\d,]+)  [ \d]{4}  (.*)", built.stdout, re.MULTILINE)
    assert sum(int(size.replace(",", "")) for size, _ in rows) >= size_bytes
    assert any(text.startswith("print(") and size != "0" for size, text in rows)

    hosted = ipupyc("run", program, "--tiles", 16, "--no-native").stdout
    on_cores = ipupyc("run", image, *RISCV32, "--tiles", 16, "--tile-memory", "32K")
    assert on_cores.stdout == hosted != ""


@pytest.mark.parametrize("program", PLAIN, ids=lambda path: path.stem)
def test_plain_programs_print_what_cpython_does(program):
    """Under stress, whatever was left out is a trap, and so cannot go unnoticed."""
    require_board()
    own = str(HERE / "plain/own")
    command, settings = [sys.executable, "-P", "-Xutf8", program, "é"], {"PYTHONPATH": own}
    expected = subprocess.check_output(command, text=True, env=os.environ | settings)
    assert specialised_interpreter(read_program(str(program), [own]), True).content
    options = "--tiles", 1, "--gc-stress", "-I", own, "--", "é"
    assert ipupyc("run", program, *RISCV32, *options).stdout == expected


def test_longyield_is_a_sync_that_fits_a_small_core(tmp_path):
    require_board()
    (program := tmp_path / "program.py").write_text(
        "def step(n):\n    print(n)\n    longyield\n\nstep(1)\nlongyield\nstep(2)\n"
    )
    options = "--tiles", 2, "--tile-memory", "32K"
    assert ipupyc("run", program, *RISCV32, *options).stdout == "1\n1\n2\n2\n"


FAULTS = {
    "print(items[value + 2])": "IndexError: list index out of range",
    "print(1 // (value - 1))": "ZeroDivisionError: integer division or modulo by zero",
    "print(items + value)": 'TypeError: can only concatenate list (not "int") to list',
    "print(missing)": "NameError: name 'missing' is not defined",
    "deeper(value)": "TypeError: deeper() missing 1 required positional argument: 'second'",
    'print(f"{value:q}")': "ValueError: Unknown format code 'q' for object of type 'int'",
    'raise ValueError("too " + "large")': "ValueError: too large",
    'print("%*d" % (10**12, value))': "MemoryError",
    "print((value - 9.0) ** 0.5)": "NotImplementedError: this power is complex",
    "while True: items = [items, value]": "MemoryError",
    "deeper(0, 0)": "MemoryError",
    "next(nested())": "RecursionError",
    "next(next(n for n in ()) for _ in items)": "RuntimeError: generator raised StopIteration",
}
FAULTY = """
import sys
def deeper(first, second):
    return deeper(first, second)
def nested():
    yield next(nested())
items, value = [1, 2], int(sys.argv[1])
"""


def test_errors_are_worded_by_the_host(tmp_path):
    require_board()
    cases = "".join(f"if value == {n}:\n    {line}\n" for n, line in enumerate(FAULTS))
    (program := tmp_path / "faulty.py").write_text(FAULTY + cases)
    ipupyc("build", program, *RISCV32, "--tile-memory", "40K", "-o", image := tmp_path / "f.elf")
    for number, (line, message) in enumerate(FAULTS.items()):
        options = "--tiles", 1, "--tile-memory", "40K", "--", number
        errors = ipupyc("run", image, *RISCV32, *options, status=1).stderr
        assert f"    {line}\n" in errors
        assert errors.splitlines()[-1].startswith(message)


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("try: print()\nexcept TypeError: pass", "may catch an exception"),
        ("class A: print()", "defines a class"),
        ("print(lambda: (yield from ()))", "yield from"),
        ("x = 1; del x", "deletes a global"),
        ("print(__tiledata)", "uses `__tiledata`"),
        ("from os import *", "known only when it runs"),
        ("print('{0.real}'.format(1))", "may look inside a value"),
    ],
)
def test_what_the_bytecode_rules_out(source, reason, tmp_path):
    (program := tmp_path / "program.py").write_text(source)
    linked = Linked(gather(read_program(str(program), []), {}), is_checked=False)
    with pytest.raises(BeyondAnalysisError, match=reason):
        for listing in linked.listings:
            for instruction in listing.values():
                linked.check(instruction)


def test_an_obstacle_is_placed_in_the_users_own_module(tmp_path):
    (tmp_path / "helper.py").write_text("\ndef make():\n    return eval('1')\n")
    (program := tmp_path / "program.py").write_text("import helper\nhelper.make()\n")
    made = specialised_interpreter(read_program(str(program), []), is_checked=False)
    assert not made.content
    assert tuple(made.facts.obstacle[:2]) == (str(tmp_path / "helper.py"), 3)


def test_a_function_that_may_end_a_map_is_an_obstacle(tmp_path):
    (program := tmp_path / "program.py").write_text(
        "print(list(map(lambda n: next(n), [iter(())])))"
    )
    made = specialised_interpreter(read_program(str(program), []), is_checked=False)
    assert "may have to catch StopIteration" in made.facts.obstacle[2]
