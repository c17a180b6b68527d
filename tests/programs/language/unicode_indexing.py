"""Strings are indexed, searched, padded and encoded by code point rather than by byte."""

s = "añ€😀zé"
print(len(s), [ord(c) for c in s], s[3], s[-1], s[1:4], s[::-1], s[::2])
print(
    s.find("z"), s.rfind("€"), s.index("é", 2), s.find("ñ", 2), s.count(""), s.startswith("😀", 3)
)
print(
    "[" + s.center(10, "·") + "]",
    "[" + s.rjust(8) + "]",
    f"[{s:→<8}] [{s:.3}]",
    "[%7s] %c" % (s, 0x3A9),
)
print(s.encode(), len(s.encode()), s.encode().decode() == s, ascii(s), repr("é\n\x00\x7f\xa0"))
print(
    s.upper(), "ÉÑΩЖ".lower(), "straße".upper(), "élan vital".title(), "é".isalpha(), "€".isalpha()
)
print(s.replace("€", "EUR"), s.split("😀"), s.strip("aéñ"), s.partition("€"))
print(sorted("z\uff5eé😀A") == ["A", "z", "é", "\uff5e", "😀"], "é" == "e\u0301", len("e\u0301"))
print(
    s.encode("ascii", "replace"), "é".encode("latin-1"), ascii(b"a\xffb".decode("utf-8", "replace"))
)
checks = (
    lambda: s[6],
    lambda: s[-7],
    lambda: ord("ab"),
    lambda: chr(0x110000),
    lambda: s.encode("ascii"),
    lambda: b"\xe2\x82".decode(),
)
for check in checks:
    try:
        print(check())
    except Exception as e:
        print(type(e).__name__)
