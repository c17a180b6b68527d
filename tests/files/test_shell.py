"""The shell, with piped input and through a pseudo-terminal."""

import os
import signal

import pytest
from disks import files_in_image, ipupyc, make_image
from repl.test_terminal import CTRL_C, TAB, UP, Terminal

from ipupyc import toolchain


def converse(transcript, *options, status=0):
    """Lines that begin with `$ ` are typed, those with `! ` are errors, and the rest is output."""
    lines = [line[4:] for line in transcript.splitlines()[1:-1]]
    typed = "".join(line[2:] + "\n" for line in lines if line.startswith("$ "))
    result = ipupyc("shell", *(options or ["--tiles", 4]), input=typed, status=status)
    assert result.stderr.splitlines() == [line[2:] for line in lines if line.startswith("! ")]
    assert result.stdout.splitlines() == [line for line in lines if line[:2] not in ("$ ", "! ")]


def test_files_and_directories(tmp_path):
    image = make_image(tmp_path / "disk.img", {"bytes": bytes(range(256)), ".hidden": b""})
    transcript = r"""
    $ mkdir -p a/b "two words"
    $ cd a
    $ echo one  'two  >' t\ hree > f.txt  # A comment.
    $ echo -n four>>f.txt
    $ echo >> f.txt
    $ cat nothing f.txt
    ! cat: nothing: No such file or directory
    one two  > t hree
    four
    $ cp f.txt b
    $ cp b c
    ! cp: b: is a directory; use -r
    $ cp -r b b/inside
    ! cp: b: cannot be copied into itself
    $ cp -r b c
    $ mv *.t?t c/g.txt
    $ ls */*
    b/f.txt
    c/f.txt
    c/g.txt
    $ rm c
    ! rm: c: Is a directory
    $ rmdir c
    ! rmdir: c: Directory not empty
    $ rm c -r
    $ cd ../two\ words
    $ pwd
    /two words
    $ cat /bytes /bytes > twice
    $ cd
    $ ls -l
                a/
           256  bytes
                two words/
    $ rm -f bytes nothing
    $ ls -a
    .hidden
    a
    two words
    $ df
        Size    Used    Free  Use%  Block  Mounted on
        128K    4.5K  123.5K    4%    512  /
    $ lshw > /dev/null
    $ lshw > /dev/other
    ! lshw: /dev/other: No such file or directory
    $ exit 3
    $ rm -r a
    """
    converse(transcript, image, status=3)
    assert files_in_image(image) == {
        ".hidden": b"",
        "a": None,
        "a/b": None,
        "a/b/f.txt": b"one two  > t hree\nfour\n",
        "two words": None,
        "two words/twice": bytes(range(256)) * 2,
    }


def test_mistakes_lose_nothing_and_reach_no_other_shell(tmp_path):
    converse(f"""
    $ echo kept > f
    $ mkfifo {tmp_path}/made > f
    ! mkfifo: command not found; try help
    $ !mkdir {tmp_path}/made
    ! !mkdir: command not found; try help
    $ echo $(pwd) `pwd`
    $(pwd) `pwd`
    $ cat f | wc
    ! shell: there is no '|' in this shell; quote it to mean itself
    $ cat f > f
    ! cat: f: is both input and output
    $ ls -z > f
    ! ls: no option -z; usage: ls [-a] [-l] [PATH...]
    $ mv f
    ! mv: usage: mv PATH... TARGET
    $ echo "open > f
    ! shell: the quote " is not closed
    $ echo >
    ! shell: > and >> need the name of a file
    $ rm -r /
    ! rm: /: will not be removed
    $ cat {__file__} f
    ! cat: {__file__}: No such file or directory
    kept
    """)
    assert os.listdir(tmp_path) == []


def test_a_tree_is_copied_and_removed_on_the_smallest_chip(tmp_path):
    tree = {"": None, "/inner": None, "/inner/note": b"hi", "/large": bytes(range(256)) * 100}
    image = make_image(tmp_path / "disk.img", {"a" + name: data for name, data in tree.items()})
    transcript = """
    $ cp -r a b
    $ cp b/large b/./large
    ! cp: b/large and b/./large: are the same file
    $ cp b/large /dev/null
    $ rm -r a
    """
    converse(transcript, image, "--target=gc2")
    assert files_in_image(image) == {"b" + name: data for name, data in tree.items()}


def test_a_copy_that_fills_the_disk_changes_nothing(tmp_path):
    image = make_image(tmp_path / "disk.img", files := {"large": bytes(80_000), "old": b"kept"})
    transcript = """
    $ cp large old
    ! cp: No space left on device
    $ cp large new
    ! cp: No space left on device
    """
    converse(transcript, image)
    assert files_in_image(image) == files


@pytest.mark.parametrize("error", ["MemoryError", "KeyboardInterrupt"])
def test_a_copy_that_is_cut_short_changes_nothing(tmp_path, error):
    failing = f"""
import os
class Failing(os.RamDisk):
    is_armed = False
    def readblocks(self, block, buffer, offset=0):
        super().readblocks(block, buffer, offset)
        if self.is_armed and b"fault" in buffer:
            raise {error}
os.VfsLfs2.mkfs(device := Failing(32_000))
os.mount(device, "/ram")
with open("/ram/source", "wb") as file:
    file.write(bytes(10_000) + b"fault" * 9)
device.is_armed = True
"""
    image = make_image(tmp_path / "disk.img", files := {"m.py": failing.encode(), "old": b"kept"})
    typed = "./m.py\ncp ram/source old\ncp ram/source new\n"
    report = "cp: the tile's memory is full" if error == "MemoryError" else f"\n{error}\n"
    assert ipupyc("shell", image, "--tiles=1", input=typed).stderr.count(report) == 2
    assert files_in_image(image) == files


def test_python():
    converse(r"""
    $ mkdir bin
    $ echo -e 'import sys, helper\nprint(sys.argv, helper.X, input())\n1 / 0' > bin/s.py
    $ echo X = 1 > bin/helper.py
    $ bin/s.py -a b
    $ typed
    ['bin/s.py', '-a', 'b'] 1 typed
    ! /bin/s.py:3: error: the command failed on tile 0
    ! Traceback (most recent call last):
    !   File "/bin/s.py", line 3, in <module>
    !     1 / 0
    ! ZeroDivisionError: division by zero
    $ echo 'X = 2; print("anew"); exit()' > bin/helper.py
    $ python bin/s.py > out
    $ cat out
    anew
    $ echo 'x = (' > bad.py
    $ run --all bad.py
    ! /bad.py:1:5: error: '(' was never closed
    $ echo 'import sys; from bin import near; print(sum(alltoall(__tileid)), *near.X)' > all.py
    $ echo 'from .helper import X' > bin/near.py
    $ echo 'import sys; X = sys.argv' > bin/helper.py
    $ run --all all.py word
    ---------- [4x] -------------
    6 all.py word
    $ echo 'X = "new"' > bin/helper.py
    $ ./all.py
    0 n e w
    $ python --all all.py
    ---------- [4x] -------------
    6 n e w
    $ python
    $ import os
    $ for x in 1, 2:
    $     x
    1
    2
    $ os.chdir("bin")
    $ exit()
    $ pwd
    /bin
    $ python --all
    $ __numtiles
    ---------- [4x] -------------
    4
    """)


def test_a_script_with_a_mark_and_any_line_ends():
    typed = "\ufeffecho a > f\r\n\r\n\tcat f\r\nlshw\rhelp\r\nhistory"
    lines = ipupyc("shell", input=typed).stdout.splitlines()
    assert lines[0] == "a" and lines[-2:] == ["    4  help", "    5  history"]
    assert lines[3] == "disk    temporary, 4 MiB, striped over 1,024 tiles (1-1024), 4 KiB each"
    listed = {line.split(" ")[0] for line in lines}
    assert listed >= set("ls cd pwd cat echo mkdir rmdir rm mv cp df lshw help python run".split())


@pytest.fixture
def terminal(tmp_path):
    toolchain.runtime_library()
    make_image(tmp_path / "disk.img", {"a folder": None, "spin.py": b"print('on')\nwhile 1: pass"})
    terminal = Terminal(tmp_path, "disk.img", "--tiles", "4", command="shell", prompt="tile0:/$")
    yield terminal
    terminal.process.close(force=True)


def test_at_a_terminal(terminal, tmp_path):
    terminal.type("ls\r", until="a folder  spin.py\ntile0:/$")
    terminal.type("./sp" + TAB, until="./spin.py")
    terminal.type("\r", until="on")
    terminal.type(CTRL_C, until="tile0:/$")
    assert "KeyboardInterrupt" in terminal.text
    terminal.type("cd a" + TAB, until="cd a\\ folder/")
    terminal.type("\r", until=(prompt := "\ntile0:/a folder$"))
    terminal.type("echo -n x >> f\r", until=">> f" + prompt)
    terminal.type(UP, until=">> f" + prompt + " echo -n x >> f")
    terminal.type("\r", until=">> f" + prompt)
    terminal.type("cat f\r", until="cat f\nxx" + prompt)
    terminal.type("cat > g\r", until="cat > g")
    terminal.type("typed\r", until="typed")
    terminal.type("\x04", until=prompt)
    terminal.type("cat >> g\r", until="cat >> g")
    terminal.type("again\r", until="again")
    terminal.type("\x04", until=prompt)
    terminal.type("cat g\r", until="cat g\ntyped\nagain" + prompt)
    terminal.type("python\r", until=">>>")
    terminal.type("open('f').read() * 2\r", until="'xxxx'\n>>>")
    terminal.type("\x04", until=prompt)
    assert terminal.leave() == 0
    assert files_in_image(tmp_path / "disk.img")["a folder/f"] == b"xx"


# A prompt reads 1 KiB at a time, which ends inside a character of the last.
@pytest.mark.parametrize(
    "text",
    ["rm spin.py\n", "rm spin.py\n" * 200, ("€" * 20 + "\n") * 40],
    ids=["short", "long", "wide"],
)
def test_text_typed_ahead_for_a_file_is_not_run(terminal, tmp_path, text):
    terminal.type("cat > g\r" + text.replace("\n", "\r") + "\x04pwd\r", until="pwd\n/\ntile0:/$")
    assert terminal.leave() == 0
    files = files_in_image(tmp_path / "disk.img")
    assert files["g"] == text.encode() and "spin.py" in files


def test_sync_and_a_hang_up_both_save(terminal, tmp_path):
    terminal.type("touch one\r", until="one\ntile0:/$")
    terminal.type("sync\r", until="sync\ntile0:/$")
    assert "one" in files_in_image(tmp_path / "disk.img")
    assert "in use" in ipupyc("shell", tmp_path / "disk.img", status=1).stderr
    terminal.type("touch two\r", until="two\ntile0:/$")
    terminal.process.kill(signal.SIGHUP)
    assert terminal.process.wait() == 129
    assert "two" in files_in_image(tmp_path / "disk.img")
