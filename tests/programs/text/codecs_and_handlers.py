# ipupyc-test: no-stress
import codecs

from _show import show

codecs.register_error("bracket", lambda error: (f"[{error.end - error.start}]", error.end))
codecs.register_error("lost", lambda error: ("", 99))
codecs.register_error("wrong", lambda error: None)
codecs.register(lambda name: codecs.CodecInfo(lambda *_: (1, 0), None) if name == "odd" else None)
decoder = codecs.getincrementaldecoder("utf-8")()
show(
    lambda: ("a€€b".encode("ascii", "bracket"), b"a\xe2\x82b".decode(errors="bracket")),
    lambda: "€".encode("ascii", "lost"),
    lambda: "€".encode("ascii", "wrong"),
    lambda: "€".encode("ascii", "missing"),
    lambda: "a".encode("missing"),
    lambda: "a".encode("rot13"),
    lambda: "a".encode("odd"),
    lambda: "\udc80😀".encode("cp1252", "surrogateescape"),
    lambda: "\udc80😀".encode("latin-1", "surrogateescape"),
    lambda: ("é€".encode("ascii", "xmlcharrefreplace"), "я".encode("koi8-r")),
    lambda: (b"\xef\xbb\xbfa".decode("utf-8-sig"), b"\xfe\xff\0a".decode("utf-16"), codecs.BOM_LE),
    lambda: (codecs.lookup("Latin 1").name, codecs.encode("abc", "rot13"), codecs.decode(b"a")),
    lambda: [decoder.decode(bytes([byte])) for byte in "a€😀".encode()],
    lambda: b"\\u20ac\\n".decode("raw_unicode_escape"),
)

try:
    bytearray(b"ab\xf0\x9fc").decode()
except UnicodeDecodeError as error:
    print(error.encoding, error.object, error.start, error.end, error.reason)
