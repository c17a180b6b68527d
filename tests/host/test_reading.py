"""What tiles read from the host: `--data`, and standard input."""

import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ipupyc import Target
from ipupyc.host.tile_data import TileData

SHOW = "print(ascii(__tiledata))"


@given(st.lists(st.text("aé€", max_size=30)), st.integers(1, 12))
def test_shares_are_whole_lines_and_even(lines, count):
    text = "\n".join(lines).encode()
    spans = TileData("", text, "lines").shares(Target(num_tiles=count))
    shares = [text[start:end] for start, end in spans]
    assert len(shares) == count and b"".join(shares) == text
    assert all(end == len(text) or text[end - 1 : end] == b"\n" for _, end in spans)
    longest = max(map(len, text.splitlines(keepends=True)), default=0)
    assert max(map(len, shares)) <= len(text) / count + 2 * longest


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_text_as_people_save_it(ipupyc_command, encoding, end):
    (ipupyc_command.folder / "data").write_bytes(f"é€{end}two{end}".encode(encoding))
    output, _ = ipupyc_command.program(SHOW, "--data=data", "--tiles=3")
    assert output.split() == [r"'\xe9\u20ac\n'", r"'two\n'", "''"]


@pytest.mark.parametrize(
    "mode, shares",
    [
        ("bytes", [b"a\r\n", b"bc"]),
        ("broadcast", ["a\nbc"] * 2),
        ("broadcast-bytes", [b"a\r\nbc"] * 2),
    ],
)
def test_data_modes(ipupyc_command, mode, shares):
    (ipupyc_command.folder / "data").write_bytes(b"a\r\nbc")
    output, _ = ipupyc_command.program(SHOW, "--data=data", "--data-mode", mode, "--tiles=2")
    assert output.split() == list(map(ascii, shares))


@pytest.mark.parametrize(
    "content, message",
    [
        (
            b"a\n" + b"b" * 9000,
            "data:2: tile 1's share of 8.8 KiB does not fit in its 8 KiB; it",
        ),
        (b"a\n" * 9000, "data: tile 0's share of 8.8 KiB does not fit in its 8 KiB; use more"),
        (b"a\n" * 90000, "data: it is larger than the 16 KiB that the tiles can take"),
        (b"a\0", "data: this is not text; use --data-mode bytes"),
    ],
    ids=["line", "share", "file", "binary"],
)
def test_data_that_is_refused(ipupyc_command, content, message):
    (ipupyc_command.folder / "data").write_bytes(content)
    options = ["--data=data", "--tiles=2", "--tile-memory=8K"]
    assert ipupyc_command.program(SHOW, *options, status=1)[1].startswith(message)


def test_a_share_may_nearly_fill_its_tile(ipupyc_command):
    ipupyc_command.write("data", "é" * 550_000)
    output, _ = ipupyc_command.program("print(len(__tiledata))", "--data=data", "--tiles=1")
    assert output == "550000\n"


def test_a_vertex_reads_data_and_input(ipupyc_command):
    source = """
        #include <poplar/Vertex.hpp>
        struct Reader : poplar::Vertex {
          void compute() {
            #pragma IPUpy_start
            print(__tiledata.strip(), input())
            #pragma IPUpy_end
          }
        };
        """
    files = ipupyc_command.write("v.cpp", source), "--data", ipupyc_command.write("d", "a\nb\n")
    with open(ipupyc_command.folder / ipupyc_command.write("input", "1\n2\n")) as file:
        assert ipupyc_command("run", *files, "--tiles=2", stdin=file)[0] == "a 1\nb 2\n"


def read(ipupyc_command, program, text, *options):
    (ipupyc_command.folder / "input").write_text(text, encoding="utf-8")
    with open(ipupyc_command.folder / "input") as file:
        return ipupyc_command.program("import sys\n" + program, *options, stdin=file)[0]


@pytest.mark.parametrize("threads", ["1", "3"])
def test_readers_are_served_in_tile_order(ipupyc_command, threads):
    text = "".join(f"{number}\n" for number in range(50_000))
    program = "print(sum(map(int, sys.stdin)))"
    output = read(ipupyc_command, program, text, "--tiles=100", "--threads", threads)
    assert output.split() == [str(sum(range(tile, 50_000, 100))) for tile in range(100)]


def test_sleeping_and_flushing_end_a_superstep(ipupyc_command):
    program = "import time\nprint(1, flush=True)\nprint(2)\ntime.sleep(0.01)\nprint(3)"
    assert ipupyc_command.program(program, "--tiles=2")[0].split() == list("112233")


def test_ways_of_reading(ipupyc_command):
    program = """
s = sys.stdin
print([input("? "), s.read(2), s.readline(1), s.readline(), s.buffer.read(1), s.readlines(1)])
print([s.read(), s.read()])
try: input()
except EOFError as error: print(error)
"""
    assert read(ipupyc_command, program, "one\né€😀x\nabc\nd\ne", "--tiles=1").splitlines() == [
        r"? ['one', 'é€', '😀', 'x\n', b'a', ['bc\n']]",
        r"['d\ne', '']",
        "EOF when reading a line",
    ]


def test_endless_input_is_a_memory_error(ipupyc_command):
    with open("/dev/zero") as zeros:
        _, errors = ipupyc_command.program("input()", "--tiles=4", stdin=zeros, status=1)
    assert errors.endswith("    input()\nMemoryError\n")


def test_a_timeout_ends_the_wait_for_input(ipupyc_command):
    arguments = "run", ipupyc_command.write("p.py", "input()"), "--timeout=0.2"
    with ipupyc_command.start(*arguments, stdin=subprocess.PIPE) as process:
        assert process.wait(timeout=60) == 1
        assert process.stderr.read().startswith("error: timed out after 0.2 s")
