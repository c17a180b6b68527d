"""Seeded reading and writing of text, in many encodings and with every kind of line end."""

import random
import sys
from binascii import crc32

generator = random.Random(int(sys.argv[1]))
choice, below = generator.choice, generator.randrange
NEWLINES = [None, None, "", "\n", "\r", "\r\n"]
ENCODINGS = ["utf-8", "utf-8", "utf-8", "latin-1", "ascii", "utf-8-sig", "utf-16", "cp1252"]


def text(count):
    pieces = ["a", "word ", "\n", "\n", *choice([[], ["\r", "\r\n"]]), *choice(["", "é", "€😀"])]
    return "".join(generator.choices(pieces, k=count))


def digest(result):
    return len(result), crc32(ascii(result).encode())


for _ in range(int(sys.argv[2])):
    encoding, errors = choice(ENCODINGS), choice(["replace", "backslashreplace", "ignore"])
    for mode in "w", choice(["a", "a+", "r+"]):
        with open("text", mode, choice([-1, 1, 100]), encoding, errors, choice(NEWLINES)) as file:
            if mode == "r+":
                file.seek(0, 2)
            if mode == "w" and below(2):  # So that something lies across the first chunk's end.
                file.write("x" * (8190 - below(3)) + choice(["\r\n\r\n\r\n", "😀😀", "\r\r\r\r"]))
            print(file.write(text(choice([0, 3, 40, 400]))), file.tell(), file)
    with open("text", "rb") as file:
        print(digest(file.readline()), digest(file.read(5)), file.tell(), digest(list(file)))

    encoding = choice([encoding, encoding, "utf-8"])
    with open("text", encoding=encoding, errors=errors, newline=choice(NEWLINES)) as file:
        places = [0]
        for _ in range(12):
            action, size = below(6), choice([0, 1, 2, 7, 300, 8188, 8191, 8192])
            if action < 2:
                print(digest(file.read(size)))
            elif action < 4:
                print(digest(file.readline(size if action == 2 else -1)))
            elif action == 4:
                places.append(file.tell())
            else:
                file.seek(choice(places))
        print(digest(file.read() if below(2) else file.readlines()), file.tell())
    with open("text", encoding=encoding, errors=errors) as file:
        print(digest(list(file)), ascii(file.newlines))
