"""Makes and reads disk images with littlefs-python alone, and runs programs that use them."""

import os
import subprocess
from pathlib import Path

from littlefs import LittleFS, UserContext
from tiles import IPUPYC


def ipupyc(*arguments, status=0, **options):
    options = {"input": "", "capture_output": True, "text": True, "timeout": 300, **options}
    result = subprocess.run([*IPUPYC, *map(str, arguments)], **options)
    assert result.returncode == status, result.stderr
    return result


class Bytes(UserContext):
    """Several times faster than its base."""

    def read(self, cfg, block, off, size):
        return self.buffer[(start := block * cfg.block_size + off) : start + size]

    def prog(self, cfg, block, off, data):
        self.buffer[(start := block * cfg.block_size + off) : start + len(data)] = data
        return 0

    def erase(self, cfg, block):
        return self.prog(cfg, block, 0, b"\xff" * cfg.block_size)


def reference(content, block_size, **options):
    """Names are in Latin-1, so that any bytes pass."""
    count = len(content) // block_size
    options = {"block_size": block_size, "block_count": count, "mount": False, **options}
    return LittleFS(Bytes(buffer=content), filename_encoding="latin-1", **options)


def make_image(path, files, block_size=512, block_count=256):
    """`files` has each path's bytes, or None for a directory."""
    content = bytearray(b"\xff" * block_size * block_count)
    system = reference(content, block_size)
    system.format()
    system.mount()
    for name, data in files.items():
        name = os.fsencode(name).decode("latin-1")
        if data is None:
            system.mkdir(name)
        else:
            with system.open(name, "wb") as file:
                file.write(data)
    path.write_bytes(content)
    return path


def files_in_image(path, block_size=512):
    system, found = reference(bytearray(path.read_bytes()), block_size), {}
    system.mount()
    for top, directories, files in system.walk("/"):
        for name in directories + files:
            inner = f"{top}/{name}".lstrip("/")
            found[key := os.fsdecode(inner.encode("latin-1"))] = None
            if name in files:
                with system.open(inner, "rb") as file:
                    found[key] = file.read()
    return found


def make_folder(folder, files):
    folder.mkdir(exist_ok=True)
    for name, data in files.items():
        Path(folder, name).mkdir() if data is None else Path(folder, name).write_bytes(data)
    return folder


def files_in_folder(folder):
    paths = sorted(folder.rglob("*"))
    return {str(p.relative_to(folder)): None if p.is_dir() else p.read_bytes() for p in paths}
