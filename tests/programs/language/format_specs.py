"""Format specs, f-strings and percent formatting agree on fill, sign, grouping and precision."""

for spec in (
    "12,",
    "012,",
    "_",
    "+d",
    " d",
    "*^13",
    "=+10",
    "#012x",
    "#_b",
    "#o",
    "X",
    ".2f",
    ",g",
    ".1e",
):
    print(spec, [format(n, spec) for n in (0, 48213, -48213)])
for spec in (
    "",
    "10",
    ".3",
    ",.2f",
    "+011.3f",
    "#.0f",
    ".0f",
    ".1%",
    "g",
    "#g",
    ".2E",
    "<9.1f",
    "z.1f",
):
    print(spec, [format(x, spec) for x in (3.0, -0.04, 98765.4321, 1e16, float("inf"))])
width, places, name = 9, 3, "kiwi"
print(f"[{2 / 3:{width}.{places}f}] [{name!r:>{width}}] [{name:.2}] [{name:-^7}] {{{width}}}")
print(f"{width=} {name = } {width * 2=:03d} {True} {True:d} {True:>5} {None!s:>6} {10**22:,}")
print("{1}{0}{1} {k[0]} {k[1]:03} {z.imag}".format("a", "b", k=(4, 5), z=2))
print("%5d|%-5d|%05d|%+d|%#x|%5.2s|%r|%%|%c|%*d" % (7, 7, -7, 7, 255, name, name, 65, 4, 9))
print("%(n)s=%(v)06.2f" % {"n": name, "v": 1.005}, "%d" % 3.9, "%s" % ((1, 2),))
for value, spec in (
    (1.5, "d"),
    ("s", "d"),
    (3, ".2d"),
    ("s", "+"),
    (3, ",x"),
    (None, ">5"),
    ([], "5"),
):
    try:
        print(format(value, spec))
    except Exception as e:
        print(type(e).__name__)
