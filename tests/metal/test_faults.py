"""What does not fit, does not end, or breaks, on bare metal."""

import re
import signal
import subprocess
from pathlib import Path

import pytest
from boards import ON_METAL, WHOLE, ipupyc, require_board
from tiles import IPUPYC
from timeouts import with_a_timeout

from ipupyc.metal.elf import Elf

SPINNING = 'def spin():\n    while True:\n        pass\nprint("ready")\nspin()\n'


def build(program, *options, **settings):
    require_board()
    return ipupyc("build", program, *WHOLE, "-o", "out.elf", *options, **settings)


def test_an_image_carries_its_modules_and_sources(on_metal, write):
    module = write("def fail():\n    raise KeyError('lost')\n", "helper.py")
    build(program := write("import helper\nhelper.fail()\n"))
    Path(module).unlink()
    Path(program).unlink()
    assert "    raise KeyError('lost')\nKeyError: 'lost'" in on_metal("out.elf", status=1).stderr


def test_an_image_that_does_not_fit_is_refused(write):
    message = build(write("exec('1')"), "--tile-memory", "64K", status=1).stderr
    assert re.search(
        r"program.py:1: error: the image takes [\d,]+ bytes, but the limit is", message
    )
    assert re.search(r"largest parts are:\n +[\d,]+  \w", message)
    assert not Path("out.elf").exists()


def test_a_damaged_image_is_refused(on_metal, write):
    build(write("print(1)"))
    Path("out.elf").write_bytes(Path("out.elf").read_bytes()[:5000])
    assert "out.elf: error: this is not an image" in on_metal("out.elf", status=1).stderr


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("items = []\nwhile True:\n    items.append([items])\n", "MemoryError"),
        ("def f(n):\n    return f(n + 1)\nf(0)\n", "RecursionError"),
        ("def key(n):\n    return sorted([1, 2], key=key)\nkey(0)\n", "RecursionError"),
        ("x = []\nfor _ in range(900):\n    x = [x]\nrepr(x)\n", "RecursionError"),
    ],
)
def test_running_out_is_an_exception(on_metal, write, source, error):
    lines = on_metal(write(source), status=1).stderr.splitlines()
    assert "Traceback (most recent call last):" in lines
    assert lines[-1].startswith(error)


def test_a_trap_is_reported_with_its_place(on_metal, write):
    build(write("def f():\n    return divmod(7.0, 2.0)\nf()\n"))
    image = Elf(Path("out.elf").read_bytes())
    text, fmod = image.sections[".text"], image.symbols["fmod"]
    at = image.content.index(text.content) + fmod.address - text.address
    Path("out.elf").write_bytes(image.content[:at] + bytes(4) + image.content[at + 4 :])
    message = on_metal("out.elf", status=1).stderr
    assert "line 2, in f" in message
    assert f"the core trapped: illegal instruction (0x0) at {fmod.address:#x}, in fmod" in message


@with_a_timeout
def test_a_timeout_says_where_the_tile_was(on_metal, write, seconds):
    result = on_metal(write(SPINNING), f"--timeout={seconds}", tiles=2, status=1)
    assert f"timed out after {seconds} s" in result.stderr
    assert "in spin" in result.stderr
    assert result.stdout == "ready\nready\n"


def test_ctrl_c_stops_the_emulator(write):
    require_board()
    command = [*IPUPYC, "run", *WHOLE, "--tiles", "1", write(SPINNING)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        assert run.stdout.readline() == "ready\n"
        (emulator,) = Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()
        run.send_signal(signal.SIGINT)
        assert "the run was stopped; tile 0 was here" in run.stderr.read()
    assert run.returncode == 130
    assert not Path("/proc", emulator).exists()


@pytest.mark.parametrize(("command", "package"), [("run", "qemu-system-misc"), ("build", "lld-19")])
def test_a_missing_tool_gives_the_install_command(write, monkeypatch, command, package):
    monkeypatch.setenv("PATH", "")
    output = ["-o", "out.elf"] * (command == "build")
    result = ipupyc(command, write("print(1)"), *ON_METAL, *output, status=1)
    assert f"sudo apt install {package}" in result.stderr


def test_a_core_has_no_files(on_metal, write):
    message = on_metal(write("open('notes.txt')"), status=1).stderr
    assert message.endswith("a bare-metal core has no files\n")


def test_only_whole_programs_run_there():
    result = ipupyc("repl", *ON_METAL, status=1)
    assert "riscv32 runs only whole Python programs" in result.stderr
