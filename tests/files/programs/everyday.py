"""What programs do with files, and the mistakes that they make."""

import contextlib
import csv
import gc
import glob
import importlib
import io
import json
import os
import pickle
import shutil
import sys
import tempfile
from array import array
from pathlib import Path


def attempt(action, *arguments, **options):
    try:
        print(repr(action(*arguments, **options)))
    except Exception as error:
        print(type(error).__name__, error)


open("dropped", "w").write("never closed\n")
print(open("dropped").read(), os.path.getsize("dropped"))

with open("table.csv", "w", newline="") as file:
    csv.writer(file).writerows([["name", "note"], ["Ada", "two\nlines"]])
print(list(csv.DictReader(open("table.csv", newline=""))), open("table.csv", "rb").read())
with open("data.json", "w") as file, contextlib.redirect_stdout(file):
    print(json.dumps({"é": [1, 2.5]}, ensure_ascii=False), flush=True)
with open("data.json") as file, open("data.pickle", "wb") as other:
    pickle.dump(json.load(file), other)
print(pickle.loads(Path("data.pickle").read_bytes()))

with open("numbers", "w+b") as file:
    array("h", [1, -2, 3]).tofile(file)
    file.write(memoryview(b"abcdef")[::1][2:])
    file.seek(-10, os.SEEK_END)
    numbers, rest = array("h"), bytearray(6)
    numbers.fromfile(file, 3)
    print(numbers, file.peek()[:1], file.readinto(rest), rest, file.read(), file, file.raw)

for mode in "r", "w", "a", "r+", "w+", "a+", "rb", "wb", "ab+", "wb+", "rt":
    with open("modes" if "r" not in mode else "dropped", mode) as file:
        print(type(file), file.mode, file.readable(), file.writable(), file.seekable())
        print(isinstance(file, io.TextIOBase), isinstance(file, io.BufferedIOBase), file.isatty())
        attempt(file.read, 0)
        attempt(file.write, b"" if "b" in mode else "")
        attempt(file.write, 5 if file.writable() else b"" if "b" in mode else "")
        attempt(file.seek, -1)
        attempt(file.seek, 1, 1)
    for method in file.read, file.readline, file.flush, file.tell, file.__enter__, file.close:
        try:
            method()
        except ValueError:
            print("closed", end=" ")

for mode in "", "rw", "q", "rr", "rbt", "+", None:
    attempt(open, "dropped", mode)
attempt(open, "dropped", "rb", encoding="ascii")
attempt(open, "dropped", buffering=0)
attempt(open, "dropped", newline="x")
attempt(open, "dropped", encoding="no-such")
attempt(open, "dropped", "x")
for path in "", "a\0b", None, 1.5, 99, ".", "dropped/x", "n" * 256, b"missing", Path("missing"):
    attempt(open, path)
attempt(open("numbers").read)
attempt(open("modes", "w", encoding="ascii").write, "é")

wrapped = io.TextIOWrapper(io.BytesIO("é\r\nb".encode("utf-16")), encoding="utf-16")
print(list(wrapped), wrapped.detach().tell(), io.BufferedReader(io.BytesIO(b"a\nb")).readlines())

number = os.open("low", os.O_RDWR | os.O_CREAT | os.O_EXCL)
print(os.write(number, b"level"), os.lseek(number, 1, 0), os.read(number, 3), os.fsync(number))
with os.fdopen(number, "r") as file:
    print(file.read())
attempt(os.close, number)

Path("tree/inner").mkdir(parents=True)
Path("tree/inner/leaf.txt").write_text("green")
Path("tree/empty").touch()
os.utime("tree/empty", (5, 1_000_000.5))
shutil.copytree("tree", "copy")
print(shutil.move("dropped", "copy"), shutil.copy("low", "copy/inner"))
print(os.path.getmtime("copy/empty"), sorted(map(str, Path("copy").rglob("*"))))
print(sorted(glob.glob("*/**/*.txt", recursive=True)), os.path.samefile("low", "copy/../low"))
print(sorted((each.name, each.is_dir()) for each in os.scandir(b"tree")), os.access("low", os.W_OK))
attempt(shutil.copy, "low", ".")
attempt(shutil.move, "tree", "tree/inner")
top = os.getcwd()
with contextlib.chdir("tree/inner"):
    os.rename("../../tree", "../../moved")
    print(os.path.relpath(os.getcwd(), top), Path("leaf.txt").resolve().read_text())
shutil.rmtree("copy")
os.renames("moved/inner/leaf.txt", "new/place/leaf.txt")
print(sorted(os.listdir()), os.listdir("moved"), os.strerror(28))

os.makedirs("package/inner")
os.mkdir("json_files")
os.mkdir("string")  # A bare directory hides no module.
Path("package/__init__.py").write_text("from .inner import leaf\nprint(__name__, __package__)")
Path("package/inner/leaf.py").write_bytes(b"# coding: latin-1\r\nWORD = '\xe9'\r\n")
Path("colorsys.py").write_text("\ufeffMINE = True")
Path("faulty.py").write_text("x = 1\ny = (\n")
Path("failing.py").write_text("1 / 0")
sys.path.insert(0, "")
for name in "package", "colorsys", "string", "json_files", "faulty", "failing", "package.no":
    try:
        __import__(name)
    except Exception as error:
        print(type(error).__name__, error, name in sys.modules)
print(sys.modules["package"].leaf.WORD, sys.modules["colorsys"].MINE, sys.modules["string"].digits)
Path("colorsys.py").write_text("MINE = 'edited'")
importlib.invalidate_caches()
print(importlib.reload(importlib.import_module("colorsys")).MINE)
print(importlib.import_module(".inner.leaf", "package").__name__)
with tempfile.TemporaryDirectory(dir=".") as place, tempfile.TemporaryFile(dir=place) as file:
    print(file.write(b"brief"), file.seek(1), file.read())


class Logger:
    def __del__(self):
        with open("log", "a") as file:
            file.write("x" * 100)


for index in range(60):  # Finalisers that use the disk come due in the midst of other uses.
    Logger()
    Path(f"new/{index}").write_bytes(bytes(3000))
for _ in range(3):
    gc.collect()
print(len(os.listdir("new")), os.path.getsize("log") >= 5900)
with open(os.devnull, "w+") as file:
    print(file.write("lost" * 5000), file.seek(0), repr(file.read()), file.tell())
open("left open", "w").write("saved at the end")
