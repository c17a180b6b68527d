"""Files on a tile, against a real directory and against littlefs-python."""

import subprocess
from pathlib import Path

import numpy
import pytest
from disks import files_in_folder, files_in_image, ipupyc, make_folder, make_image, reference
from files.programs import workload
from littlefs import LFSStat
from tiles import CPYTHON, require_oracle, run_on_tile

PROGRAMS = Path(__file__).parent / "programs"
START = {
    "a": None,
    "a/ab": bytes(range(256)) * 40,
    "b": b"small",
    "many": None,
    **{f"many/{number}": b"%d " % number * number for number in range(0, 150, 2)},
}


def compare(program, arguments, folder, image, block_size, *options):
    require_oracle()
    command = [*CPYTHON, PROGRAMS / program, *map(str, arguments)]
    expected = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    options = "--tiles", 1, "--disk", image, "--no-native", *options
    actual = ipupyc("run", PROGRAMS / program, *options, "--", *arguments)
    assert actual.stdout.splitlines() == expected.stdout.splitlines()
    assert files_in_image(image, block_size) == files_in_folder(folder)


@pytest.mark.parametrize(("block_size", "seed"), [(512, 1), (4096, 2), (256, 3)])
def test_random_operations_agree_with_a_real_directory(tmp_path, block_size, seed):
    folder = make_folder(tmp_path / "real", START)
    image = make_image(tmp_path / "disk.img", START, block_size, 2**21 // block_size)
    compare("random_operations.py", [seed, 1500], folder, image, block_size)

    # littlefs-python goes on from where the tile left off, and then the tile again.
    system = reference(content := bytearray(image.read_bytes()), block_size, prog_size=16)
    system.mount()
    for number in range(0, 150, 3):
        if (folder / f"many/{number}").is_file():
            (folder / f"many/{number}").rename(folder / f"many/{number}+")
            system.rename(f"many/{number}", f"many/{number}+")
    image.write_bytes(content)
    compare("random_operations.py", [seed + 100, 500], folder, image, block_size)


def test_random_text_agrees_with_cpython(tmp_path):
    image = make_image(tmp_path / "disk.img", {})
    folder = make_folder(tmp_path / "real", {})
    compare("random_text.py", [1, 60], folder, image, 512, "--tile-memory", "2M")


def test_everyday_uses_agree_with_cpython(tmp_path):
    image = make_image(tmp_path / "disk.img", {}, 4096)
    folder = make_folder(tmp_path / "real", {})
    compare("everyday.py", [], folder, image, 4096, "--tile-memory", "4M")


class Reference:
    """littlefs-python, with the methods that the workload uses."""

    def __init__(self, image, block_size, **options):
        self.system = system = reference(image, block_size, prog_size=32, read_size=32, **options)
        self.mkdir, self.rename, self.open = system.mkdir, system.rename, system.open
        self.remove = self.rmdir = system.remove
        system.mount()
        system.fs_mkconsistent()  # Until then it lists wrongly around an unfinished move.

    def ilistdir(self, path):
        return [(each.name, self.kind(each)) for each in self.system.scandir(path)]

    def stat(self, path):
        return [self.kind(self.system.stat(path))]

    def statvfs(self, path):
        return 0, 0, 0, self.system.block_count - self.system.used_block_count

    def kind(self, status):
        return 0x4000 if status.type == LFSStat.TYPE_DIR else 0x8000


def cut_off(block_size, device, journal=""):
    options = "--tiles", 1, "--tile-memory", "16M", "--no-native", "--", block_size, device
    return ipupyc("run", PROGRAMS / "cut_off.py", *options, input=journal).stdout.splitlines()


@pytest.mark.parametrize(("block_size", "device"), [(512, "flash"), (4096, "flash"), (512, "ram")])
def test_a_cut_at_any_write_leaves_each_file_old_or_new(block_size, device):
    blank, *lines, count = cut_off(block_size, device)
    journal = [
        list(zip(map(int, words[::2]), map(bytes.fromhex, words[1::2]), strict=True))
        for words in map(str.split, lines)
    ]
    also = workload.check_every_cut(
        lambda image: Reference(image, block_size), bytes.fromhex(blank), journal, block_size
    )
    assert int(count) == also == 2 * sum(map(len, journal)) > 150


def test_a_tile_recovers_what_littlefs_python_left_at_any_cut():
    class Recording(bytearray):
        def __setitem__(self, place, data):
            lines[-1] += f"{place.start} {bytes(data).hex()} "
            super().__setitem__(place, data)

    image = bytearray(b"\xff" * 512 * workload.BLOCK_COUNT)
    reference(image, 512, prog_size=32, read_size=32).format()
    lines, system = (
        [image.hex()],
        Reference(Recording(image), 512, block_cycles=2),
    )  # It moves worn pairs.
    for step in workload.steps(512):
        lines.append("")
        workload.perform(system, step)
    assert int(cut_off(512, "input", "\n".join(lines))[0]) > 200


def test_a_mount_outlives_a_failed_write_and_damage_is_an_os_error():
    options = "--tiles", 1, "--tile-memory", "2M", "--no-native"
    result = ipupyc("run", PROGRAMS / "failing_device.py", *options)
    failures, refusals = map(int, result.stdout.split())
    assert failures > 100 and refusals > 0


def test_a_bound_tensor_holds_a_disk(tmp_path):
    (source := tmp_path / "append.cpp").write_text("""
    #include <poplar/Vertex.hpp>
    struct Append : poplar::Vertex {
      poplar::InOut<poplar::Vector<int>> disk;
      void compute() {
        #pragma IPUpy_start [disk]
        import os
        os.mount(os.RamDisk(disk), "/")
        import settings
        with open("log", "a") as file:
            print(settings.WORD, file=file)
        os.umount("/")
        #pragma IPUpy_end
      }
    };
    """)
    files = {"settings.py": b"WORD = 'again'", "log": b"once\n"}
    image = make_image(tmp_path / "disk.img", files, 512, 32)
    numpy.save(tmp_path / "disk.npy", numpy.fromfile(image, "int32"))
    ipupyc(
        "run",
        source,
        "--tiles",
        1,
        "-f",
        "disk=disk.npy",
        "--save",
        f"disk={tmp_path}/out.bin",
        cwd=tmp_path,
    )
    assert files_in_image(tmp_path / "out.bin") == {**files, "log": b"once\nagain\n"}


def test_a_program_without_files_loads_nothing_for_them():
    source = "import io, os.path, sys; print([name for name in sys.modules if 'files' in name])"
    assert run_on_tile(source) == "[]\n"
