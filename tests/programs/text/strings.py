from _show import show


class Name(str):
    def __radd__(self, other):
        return "took over"


class Loud(str):
    def __str__(self):
        return "LOUD"


name = Name("wörld €")
name.extra = [1]
show(
    lambda: (name, name.extra, len(name), hash(name) == hash("wörld €"), {name: 1}["wörld €"]),
    lambda: [type(each) for each in (name[:], name * 1, name + "", name.strip(), str(name))],
    lambda: [type(each) for each in ("".join([name]), name.replace("q", ""), name.center(1))],
    lambda: ("a" + name, b"a" + name, f"{Loud('a')} {Loud('a'):>3}", "%s" % Loud("a")),
    lambda: (str(), str(object=1), str(b"a"), str(b"\xc3\xa9", "utf-8"), str(b"a", errors="x")),
    lambda: str("a", "utf-8"),
    lambda: str(1, "utf-8"),
)

for method, stranger in (str.upper, b"a"), (bytes.upper, bytearray(b"a")), (bytes.upper, "a"):
    try:
        print(method(stranger))
    except TypeError:
        print("not its own type")

# A result is as narrow as its characters allow, or it would not equal the same text.
for made in "a€b".replace("€", ""), "a😀b"[::2], "€ab".lstrip("€"), "€".join(["ab"]):
    print(made == "ab", made in {"ab"})

show(
    lambda: "abcé".translate(str.maketrans("ab", "€x", "c")),
    lambda: "abc".translate(str.maketrans({"a": "AA", 98: None})),
    lambda: "abc".translate(["x"] * 98),
    lambda: "a".translate({97: 1.5}),
    lambda: "a".translate({97: -1}),
    lambda: str.maketrans("ab", "c"),
    lambda: str.maketrans({"ab": 1}),
    lambda: (chr(0x10FFFF), ord("😀"), ord(b"a"), ascii("é€😀"), format("ab", "*^5"), format(3)),
    lambda: chr(0x110000),
    lambda: chr(2**40),
    lambda: ord("ab"),
    lambda: ord(1),
    lambda: ("ΟΔΟΣ ΟΔΟΣ.Α Σ".lower(), "ǆx ßa".title(), "-12".zfill(6), "a\tb\n\tc".expandtabs(4)),
    lambda: "%(a)s %(b(c))r %%" % {"a": 1, "b(c)": "x"},
    lambda: "%.99999999999999999999s" % "a",
    lambda: "%.*s" % (-(2**31) - 1, "a"),
    lambda: "%.*f" % (2**64, 1),
    lambda: "%*d" % (2**64, 1),
    lambda: "%d %x" % (2.9, True),
    lambda: "{0[1]}{0[a]}{1.imag:{2}.{3}f}{self}".format({1: 2, "a": 3}, 2j, 7, 2, self=0),
    lambda: "{:{:{}}}".format(1, 2, 3),
    lambda: "{99999999999999999999}".format(),
)

letters = iter("a€")
print(next(letters), letters.__length_hint__(), list(letters), list(letters), *reversed("a€"))
