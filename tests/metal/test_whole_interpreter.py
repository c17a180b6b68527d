"""The whole VM on one core of 624 KiB."""

from pathlib import Path

import pytest
from tiles import CPYTHON, output_of, require_oracle

PROGRAMS = Path(__file__).parents[1] / "programs"


@pytest.mark.parametrize(
    "program", sorted(PROGRAMS.glob("language/[!_]*.py")), ids=lambda p: p.stem
)
def test_the_language_is_cpythons(on_metal, program):
    require_oracle()
    assert on_metal(program).stdout == output_of(CPYTHON, program)


def test_a_core_compiles_text_and_starts_with_250_kib_of_heap(on_metal, write):
    source = """
        import gc
        print(gc.mem_free() >= 250 * 1024)
        exec("def squares(n):\\n    return [i * i for i in range(n)]")
        print(eval("squares(4)"))
        gc.collect()
        print(eval("squares(2)"))
    """
    result = on_metal(write(source), "--tile-memory", "624K")
    assert result.stdout == "True\n[0, 1, 4, 9]\n[0, 1]\n"


def test_the_collector_sees_every_register(on_metal):
    program = PROGRAMS / "language/generator_protocol.py"
    assert on_metal(program, "--gc-stress").stdout == on_metal(program).stdout


def test_arguments_input_data_and_time_come_from_the_host(on_metal, write):
    source = """
        import sys, time
        start = time.monotonic()
        time.sleep(0.05)
        print(sys.argv[1:], input(), sys.stdin.read(2), repr(__tiledata), time.time() > 1e9)
        assert time.monotonic() - start >= 0.05
    """
    options = "--data", write("a\nb\n", "data.txt"), "--", "x", "é"
    result = on_metal(write(source), *options, tiles=2, input="one\ntwo\né€ab")
    assert result.stdout == "['x', 'é'] one é€ 'a\\n' True\n['x', 'é'] two ab 'b\\n' True\n"


def test_the_programs_bytecode_can_lie_in_shared_memory(on_metal, write):
    lines = "".join(f"def f{n}(x):\n    return x + {n}\n" for n in range(200))
    program = write(lines + "import gc\ngc.collect()\nprint(gc.mem_alloc())\n")
    own, shared = on_metal(program), on_metal(program, "--shared-bytecode")
    assert int(shared.stdout) < int(own.stdout) - 200 * 100
    assert "KiB of a tile's bytecode lay in shared memory" in shared.stderr
