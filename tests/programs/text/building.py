"""Strings that grow piece by piece share their start, and must each keep their own text."""


def prefixes(piece, count):
    text, kept = "", []
    for number in range(count):
        text += piece + str(number)
        if number % 7 == 0:
            kept.append(text)
    return kept


for piece in "ab", "é", "€x", "😀":
    kept = prefixes(piece, 90)
    print([len(text) for text in kept], kept[-1][-9:], kept[9][120:135])
    copies = ["".join(list(text)) for text in kept]
    print(kept == copies, list(map(hash, kept)) == list(map(hash, copies)), sorted(kept) == kept)
    print({text: len(text) for text in kept}[copies[-2]], kept[-2].count("1"), kept[-3].find("88"))

# One start is given several ends, some of them wider.
trunk = "t" * 200 + "a" + "b"
branches = [trunk + end for end in ("c", "d", "€", "", "e" * 300)]
twigs = [branch + end for branch in branches for end in ("😀", "f")]
print(trunk[-3:], [text[199:204] for text in branches + twigs], [len(text) for text in twigs])
doubled = trunk + "x"
doubled += doubled
print(len(doubled), doubled.split("x") == [trunk, trunk, ""], doubled.encode()[-4:], int("0" * 150 + "4" + "2"))


class Log:
    def __init__(self):
        self.text = ""


log, table = Log(), {"text": ""}
for number in range(300):
    log.text += f"{number},"
    table["text"] += f"{number},"
print(log.text == table["text"] == "".join(f"{number}," for number in range(300)))

# Short strings are compared, searched and copied by the word, so try every length around that.
letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKL"
for length in range(len(letters)):
    part = letters[:length]
    other = (part + "!")[:-1]
    assert part == other and hash(part) == hash(other) and part < part + "\0"
    assert part.find(letters[length]) == -1 and letters[length] not in part
    assert (part + " \x1f\xa0x\x01y").split() == [part, "x\x01y"][not part :]
    assert "-".join([part, "", part]) == part + "--" + part and part.count("a") == (length > 0)
    print(part.rjust(20, ".")[-22:], part.replace("c", "€")[:4], (part * 3)[length - 2 : length + 2])
    family = [part + end for end in ("b", "", "\xff", "\0", "a\0", "a", "ab" * 9, "ab" * 8 + "a")]
    print([family.index(member) for member in sorted(family)], family[6] > family[7])
