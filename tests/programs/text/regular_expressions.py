import copy
import re

from _show import show

date = re.compile(
    r"""(?P<year>\d{4}) - (?P<month>\d\d)  # A comment
        (?: - (?P<day>\d\d) )? [ ]?""",
    re.X | re.A,
)
found = date.search("on 2024-05 or so", 1)
show(
    lambda: (found, found[0], found.group(1, "month"), found.groups("?"), found.groupdict()),
    lambda: (found.span("day"), found.start(2), found.end(), found.lastgroup, found.lastindex),
    lambda: (found.pos, found.endpos, found.string, found.re is date, copy.copy(found) is found),
    lambda: (date.groups, date.groupindex, date.flags, found.expand(r"\g<month>/\1\3\n")),
    lambda: found.group(4),
    lambda: found["week"],
    lambda: date.match(b""),
    lambda: re.match(b"", ""),
    lambda: date.match(1),
    lambda: re.compile(1),
    lambda: re.compile(date, re.I),
    lambda: re.compile("a", re.L),
    lambda: re.compile("(?<=a+)"),
    lambda: re.compile("a\n(?P<a>.)(?P<a>.)"),
    lambda: re.compile("a(?i)"),
    lambda: re.compile("a{99999999999}"),
    lambda: (re.I | re.M, re.NOFLAG, re.I in re.I | re.S, re.compile(b"a", re.I | re.A | re.S)),
    lambda: (isinstance(date, re.Pattern), re.Match[str], re.compile("a") == re.compile("(?u)a")),
    lambda: re.sub(r"\d+", lambda found: str(int(found[0]) * 2), "1 22 333", count=2),
    lambda: re.sub(b"(a)", rb"\1\1", bytearray(b"ban")),
    lambda: (re.split(r"(\W)|x", "a bxc"), re.findall(r"(a)(b)?", "aab"), re.sub("x*", "-", "axb")),
    lambda: re.sub("b", lambda found: 1, "ab"),
    lambda: (
        re.sub("a", lambda found: None, "ab"),
        re.sub("a", "€", "aa", -1),
        re.sub("€", "", "a€"),
    ),
    lambda: (re.escape("a.b c_é"), re.escape(b"a+\xff")),
    lambda: re.findall("(?i)σ|[µ]|ß|i", "ΣςμΜẞİı"),
    lambda: re.findall(r"(?i)(\w)\1(?-i:x)", "aAx bBX éÉx"),
    lambda: re.match("(?x) a # A backslash carries a comment on: \\\n b \n c", "ac"),
    lambda: re.compile("(?x) a # \\"),
    lambda: re.sub("(?P<n>a)", r"\g<n\>", "a"),
    lambda: re.match("(" * 30 + "a" + ")" * 30, "a").regs,
)

try:
    re.compile("a\n[")
except re.error as error:
    print(error.msg, error.pos, error.lineno, error.colno, repr(error.pattern))
