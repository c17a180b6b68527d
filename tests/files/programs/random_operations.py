"""Seeded operations on the working directory. Each prints its result, or its error in full."""

import os
import random
import sys
from binascii import crc32

generator = random.Random(int(sys.argv[1]))
choice, below = generator.choice, generator.randrange
NAMES = ["a", "ab", "abc", "b", "a.txt", "é", "\udcff", "long" * 30]
SIZES = [0, 1, 30, 64, 65, 504, 512, 513, 1020, 1021, 4096, 4097, 9000, 20000]
handles = []


def path():
    if below(3) == 0:
        return f"many/{below(150)}"
    parts = [choice(NAMES[: 3 + 5 * below(2)]) for _ in range(choice([1, 1, 1, 2, 2, 3]))]
    if below(12) == 0:
        parts += choice([[""], ["."], ["..", "b"], ["", "a"]])
    return "/".join(parts)


def data():
    return generator.randbytes(choice(SIZES[: 4 + 10 * below(2)]))


def digest(content):
    return len(content), crc32(content)


def write():
    with open(path(), choice(["wb", "wb", "ab", "xb", "r+b", "w+b", "a+b"])) as file:
        return file.write(data()), file.tell()


def read():
    with open(path(), "rb") as file:
        return digest(file.read())


def edit():
    with open(path(), "r+b") as file:
        return [use(file) for _ in range(6)]


def use(file):
    action, place, size = below(8), choice(SIZES) + below(3), choice(SIZES)
    if action < 2:
        return file.write(data())
    if action < 4:
        return digest(file.read(size))
    if action == 4:
        return file.truncate(place)
    if action == 5:
        return file.flush(), os.fstat(file.fileno()).st_size
    return file.seek(place) if action == 6 else file.seek(0, 2)


def hold():
    if len(handles) == 4:
        handles.pop(below(4)).close()
    handles.append(open(path(), choice(["w+b", "r+b", "a+b", "rb"]), buffering=0))


def use_held():
    return handles and use(choice(handles))


def describe():
    name = path()
    return "directory" if os.path.isdir(name) else os.stat(name).st_size


def walk():
    return digest(ascii(sorted((top, sorted(a), sorted(b)) for top, a, b in os.walk("."))).encode())


ACTIONS = [write, write, write, read, edit, hold, use_held, use_held, use_held, describe] + [
    lambda: os.mkdir(path()),
    lambda: os.makedirs(path(), exist_ok=below(2)),
    lambda: os.rmdir(path()),
    lambda: os.remove(path()),
    lambda: os.rename(path(), path()),
    lambda: os.replace(path(), path()),
    lambda: os.truncate(path(), choice(SIZES)),
    lambda: sorted(os.listdir(path())),
]
os.makedirs("many", exist_ok=True)
for step in range(int(sys.argv[2])):
    try:
        print(step, ascii(choice(ACTIONS)() if step % 200 else walk()))
    except OSError as error:
        print(step, type(error).__name__, ascii(str(error)))
print(walk())
