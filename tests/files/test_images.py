"""`--disk` and `ipupyc disk`: what is saved, what is refused, and where the disk lies."""

import os
import random
import signal
import struct
import subprocess
import sys
import zlib
from contextlib import contextmanager

import pytest
from disks import files_in_folder, files_in_image, ipupyc, make_folder, make_image
from tiles import IPUPYC

from ipupyc import Error, Target
from ipupyc.host.disks import images
from ipupyc.host.disks.mounting import place

FILES = {
    "empty": b"",
    "folder": None,
    "folder/hollow": None,
    "folder/naïve résumé.txt": b"one\r\ntwo\r\n",
    "folder/\udcff": random.Random(1).randbytes(20_000),
}
KIB, MIB = 2**10, 2**20


@pytest.fixture
def image(tmp_path):
    return make_image(tmp_path / "disk.img", FILES)


def command(image, source, *options):
    program = image.with_name("program.py")
    program.write_text(source)
    return ["run", program, "--disk", image, "--no-native", *(options or ["--tiles", "1"])]


def run(image, source, *options, status=0):
    return ipupyc(*command(image, source, *options), status=status)


@contextmanager
def running(image, source):
    """The program has come as far as its `input`."""
    arguments = [*IPUPYC, *command(image, f"{source}\nprint('ready', flush=True)\ninput()")]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(arguments, text=True, **pipes) as process:
        assert process.stdout.readline() == "ready\n"
        yield process


# Packing


@pytest.mark.parametrize("block_size", [512, 4096])
def test_a_folder_is_packed_listed_and_unpacked(tmp_path, block_size):
    folder, image = make_folder(tmp_path / "in", FILES), tmp_path / "in/disk.img"
    os.utime(folder / "empty", (0, 1_000_000))
    (folder / "link").symlink_to(sys.executable)
    for _ in range(2):  # The image does not go into itself.
        result = ipupyc("disk", "pack", folder, image, "--block-size", block_size)
    assert "link: warning: left out" in result.stderr
    assert files_in_image(image, block_size) == FILES and image.stat().st_size == 4 * MIB
    assert ipupyc("disk", "ls", image).stdout.splitlines() == [
        "         0  empty",
        "            folder/",
        "            folder/hollow/",
        "        10  folder/naïve résumé.txt",
        "     20000  folder/\\xff",
    ]
    ipupyc("disk", "unpack", image, tmp_path / "out")
    assert files_in_folder(tmp_path / "out") == FILES
    assert (tmp_path / "out/empty").stat().st_mtime == 1_000_000


def test_pack_refuses_too_small_a_size_and_keeps_the_old_image(tmp_path, image):
    folder, before = make_folder(tmp_path / "in", FILES), image.read_bytes()
    error = ipupyc("disk", "pack", folder, image, "--size", "24K", status=1).stderr
    assert "does not fit in a disk of 24 KiB" in error and image.read_bytes() == before


def handmade(name, kind=1, layout=0x201, data=b"text"):
    """An image with one entry, which no driver would have accepted."""
    fields = struct.pack("<6I", 0x20000, 512, 8, 255, 2**31 - 1, 1022)
    tags = [(0xFF, 0, b"littlefs"), (0x201, 0, fields), (kind, 1, name), (layout, 1, data)]
    log, last = struct.pack("<I", 1), 0xFFFFFFFF
    for type, id, content in [*tags, (0x500, 0x3FF, b"????")]:
        tag = type << 20 | id << 10 | len(content)
        log, last = log + struct.pack(">I", tag ^ last) + content, tag
    return (log[:-4] + struct.pack("<I", zlib.crc32(log[:-4]) ^ 0xFFFFFFFF)).ljust(4096, b"\xff")


@pytest.mark.parametrize("name", ["../escaped", "..", "{}/escaped", "a/b", ""])
def test_unpack_refuses_names_that_are_paths(tmp_path, name):
    (image := tmp_path / "disk.img").write_bytes(handmade(name.format(tmp_path).encode()))
    assert (
        "cannot be the name" in ipupyc("disk", "unpack", image, tmp_path / "out", status=1).stderr
    )
    assert os.listdir(tmp_path) == ["disk.img"]


def test_unpack_follows_no_link_out_of_its_folder(tmp_path, image):
    outside, folder = make_folder(tmp_path / "outside", {}), make_folder(tmp_path / "out", {})
    (folder / "folder").symlink_to(outside)
    assert "is a link" in ipupyc("disk", "unpack", image, folder, status=1).stderr
    assert os.listdir(outside) == [] and os.listdir(folder) == ["folder"]


# Refusing


def test_each_kind_of_damage_is_named(image):
    good = image.read_bytes()
    assert images.checked(bytearray(handmade(b"fine")), "x").items() == [(b"fine", False, 4)]
    for content, words in [
        (b"", "is not a littlefs 2 image"),
        (b"\xff" * len(good), "is not a littlefs 2 image"),
        (good[:-1], "it has 131,071 of its 131,072 bytes"),
        (good[:1024].ljust(len(good), b"\0"), "damaged"),
        (handmade(b"loop", 2, 0x200, struct.pack("<II", 0, 1)), "form a loop"),
        (handmade(b"wild", 1, 0x202, struct.pack("<II", 99, 2000)), "damaged"),
        (handmade(b"huge", 1, 0x202, struct.pack("<II", 2, 2**30)), "larger than the disk"),
        (good.replace(b"\1\0\2\0\0\2\0\0", b"\0\0\3\0\0\2\0\0"), "is littlefs 3.0"),
    ]:
        with pytest.raises(Error, match=words):
            images.checked(bytearray(content), "x")


def test_no_command_touches_a_foreign_file(tmp_path):
    (image := tmp_path / "notes.txt").write_text(text := "about littlefs\n" * 1000)
    folder = make_folder(tmp_path / "folder", {})
    for arguments in command(image, "1"), ["shell", image], ["disk", "pack", folder, image]:
        assert ipupyc(*arguments, status=1).stderr.startswith(f"{image}: is not a littlefs 2 image")
    assert image.read_text() == text


def test_the_geometry_is_found_when_a_cut_has_left_block_0_erased(tmp_path):
    image = make_image(tmp_path / "disk.img", {}, 4096, 16)
    image.write_bytes(b"\xff" * 4096 + image.read_bytes()[4096:])
    assert run(image, "import os; print(os.statvfs('/')[1:3])").stdout == "(4096, 16)\n"


# Saving


def test_a_missing_image_is_made_and_an_unchanged_one_is_left_alone(tmp_path):
    result = run(image := tmp_path / "new.img", "open('a', 'w').write('b')")
    assert result.stderr == f"{image}: made an empty disk of 4 MiB\n"
    before = image.stat()
    assert run(image, "print(open('a').read())").stdout == "b\n"
    assert (image.stat().st_ino, image.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


HALF_DONE = "open('closed', 'w').close()\nfile = open('empty', 'w')\nfile.write('new')\n"


def test_a_failed_run_saves_what_cpython_would_have(image):
    image.chmod(0o640)
    (link := image.with_name("link")).symlink_to(image)
    run(link, HALF_DONE + "1 / 0", status=1)
    assert files_in_image(image) == {**FILES, "closed": b"", "empty": b"new"}
    assert link.is_symlink() and image.stat().st_mode & 0o777 == 0o640


def test_an_interrupted_run_saves_what_was_flushed(image):
    with running(image, HALF_DONE) as process:
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    assert files_in_image(image) == {**FILES, "closed": b""}


def test_a_repl_saves_the_files_that_it_left_open(image):
    ipupyc("repl", "--tiles", 1, "--disk", image, input=HALF_DONE)
    assert files_in_image(image) == {**FILES, "closed": b"", "empty": b"new"}


def test_a_repl_saves_when_its_terminal_is_closed(image):
    arguments, pipe = [*IPUPYC, "repl", "--tiles=1", "--disk", image], subprocess.PIPE
    with subprocess.Popen(arguments, stdin=pipe, stdout=pipe, text=True) as process:
        print("(file := open('empty', 'w')).write('new')", file=process.stdin, flush=True)
        assert process.stdout.readline()
        process.send_signal(signal.SIGHUP)
        assert process.wait(timeout=60) == 129
    assert files_in_image(image) == {**FILES, "empty": b"new"}


def test_an_image_that_cannot_be_written_is_mounted_read_only(image):
    arguments = command(image, "print(len(open('empty').read())); open('empty', 'w')")
    script = "import os, ipupyc.cli; os.access = lambda *_: False; ipupyc.cli.main()"  # For root.
    result = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True)
    assert result.stdout == b"0\n" and b"Read-only file system: 'empty'" in result.stderr


def test_a_second_run_is_refused(image, tmp_path):
    with running(image, "open('first', 'w').close()") as process:
        for arguments in command(image, "1"), ["disk", "pack", tmp_path, image]:
            assert "in use by another run" in ipupyc(*arguments, status=1).stderr
        process.communicate("\n")
    assert files_in_image(image) == {**FILES, "first": b""}


def test_another_programs_change_is_not_overwritten(image, tmp_path):
    with running(image, "open('mine', 'w').close()") as process:
        make_image(tmp_path / "other", {"theirs": b""}).replace(image)
        error = process.communicate("\n")[1]
    (aside,) = tmp_path.glob("disk.img.*")
    assert process.returncode == 1 and f"this disk is saved as {aside}" in error
    assert files_in_image(image) == {"theirs": b""} and "mine" in files_in_image(aside)


@pytest.mark.parametrize("moment", ["fchmod", "fsync", "replace"])
def test_a_kill_during_the_save_leaves_the_old_image(image, moment):
    before, arguments = image.read_bytes(), command(image, "open('new', 'w').close()")
    run(image, "open('new', 'w').close()")  # So that nothing else remains to be cached.
    image.write_bytes(before)
    kill = f"os.{moment} = lambda *_: os.kill(os.getpid(), 9)"
    script = f"import os, ipupyc.cli; {kill}; ipupyc.cli.main()"
    assert subprocess.run([sys.executable, "-c", script, *arguments]).returncode == -9
    assert image.read_bytes() == before
    run(image, "open('next', 'w').close()")
    assert sorted(os.listdir(image.parent)) == ["disk.img", "program.py"]


# Where it lies


def test_a_disk_goes_where_it_fits():
    assert place(156 * KIB, Target()) == (0, 1, 156 * KIB)
    assert place(157 * KIB, Target()) == (1, 40, 4 * KIB)
    assert place(MIB, Target(num_tiles=4)) == (4, 2, 512 * KIB)
    assert place(1471 * 312 * KIB, Target()) == (1, 1471, 312 * KIB)
    assert place(1471 * 312 * KIB + 1, Target()) is None


def test_sixteen_mebibytes_go_to_other_tiles_and_back(tmp_path):
    source = """if __tileid == 0:
        def piece(index):
            return index.to_bytes(2) * 8192
        with open("large", "wb") as file:
            for index in range(1024):
                file.write(piece(index))
        with open("large", "rb") as file:
            print(all(file.read(16384) == piece(index) for index in range(1024)), file.read())
    """
    image = make_image(tmp_path / "disk.img", {}, 4096, 4200)
    assert run(image, source, "--ipus", "1").stdout == "True b''\n"
    expected = b"".join(index.to_bytes(2) * 8192 for index in range(1024))
    assert files_in_image(image, 4096) == {"large": expected}


def test_disk_traffic_is_apart_from_messages_and_the_holders_heaps(tmp_path):
    source = """if True:
        import tile
        mine = bytearray([tile.id]) * 150_000
        for turn in range(3):
            if tile.id == 0:
                with open("log", "a") as file:
                    file.write("".join(sorted(tile.recv() for _ in range(15))) * 1000)
            else:
                tile.send(f"{tile.id:x}", 0)
            tile.sync()
        intact = tile.allreduce(mine.count(tile.id))
        if tile.id == 0:
            print(intact, open("log").read() == "123456789abcdef" * 3000)
        elif tile.id == 1:
            try:
                open("log")
            except FileNotFoundError as error:
                tile.state["note"] = error.__notes__[0]
            assert "tile 0" in tile.state["note"]
    """
    image = make_image(tmp_path / "disk.img", {}, 512, 2048)
    options = "--target", "epiphany3", "--tile-memory", "624K"
    assert run(image, source, *options).stdout == "2400000 True\n"
    error = run(image, source, "--target", "epiphany3", status=1).stderr
    assert "a disk of 1 MiB does not fit beside a program on 16 tiles of 32 KiB" in error


def test_a_vertex_has_the_disk_if_tiles_are_idle(image):
    (source := image.with_name("size.cpp")).write_text("""
    #include <poplar/Vertex.hpp>
    struct Size : poplar::Vertex {
      poplar::Output<int> size;
      void compute() {
        #pragma IPUpy_start [size]
        with open("empty", "w") as file:
            size[0] = file.write("filled")
        #pragma IPUpy_end
      }
    };
    """)
    assert ipupyc("run", source, "--tiles", 1, "--disk", image).stdout == "size = [6]\n"
    assert files_in_image(image)["empty"] == b"filled"
    assert "leave some idle" in ipupyc("run", source, "--ipus", 1, "--disk", image, status=1).stderr
