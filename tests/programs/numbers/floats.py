"""Floats: text, rounding, division and powers."""


def show(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(type(error).__name__, error)


inf, nan = float("inf"), float("nan")
print(5e-324, 2.2250738585072014e-308, 1.7976931348623157e308, 2.0**-44, 1e23, 9007199254740992.0)
print(1e16, 9999999999999998.0, 0.0001, 0.00001, -0.0, 100.0, inf, -inf, nan)
for text in (
    " 1_0.5e-1_0 ",
    "-InFinity",
    "+nan",
    ".5",
    "5.",
    ".",
    "1e",
    "1_.0",
    "infi",
    "1e999",
    b"1",
):
    show(float, text)
print(
    float("2.4703282292062327e-324"),
    float("2.4703282292062328e-324"),
    float("0." + "0" * 400 + "1e401"),
)
tie = "9007199254740993." + "0" * 900
print(float(tie), float(tie + "1"), float("1e-" + "9" * 30), float("0e" + "9" * 30))
show(float, None)

print(
    [round(x) for x in (0.5, 1.5, 2.5, -0.5, 1e22)],
    round(2.675, 2),
    round(-0.4, 0),
    round(25.0, -1),
)
print(round(1e300, -400), round(0.1, 400), round(nan, 1), round(5e-324, 323))
show(round, 1.7e308, -308)
show(round, inf)
for left, right in (7.5, -2), (-0.0, 3), (-1e-30, 1), (3, inf), (-3, inf), (inf, 3), (1.0, 0):
    show(divmod, left, right)
    show(lambda: left // right)
    show(lambda: left % right)
for base, exponent in (
    (0.0, -1),
    (0.0, -inf),
    (-8.0, 0.5),
    (10.0, 400),
    (nan, 0),
    (-2.0, 3),
    (2.0, 10**400),
):
    show(pow, base, exponent)

for spec in "", "010,", ".0f", "#.0e", ".3", "#g", "z.1f", "+.1%", "G", "_.2f", "d":
    for number in -0.04, 1234567.0, inf:
        show(format, number, spec)
print(format(5e-324, ".1100f")[-60:], format(1e308, ".0f"), format(0.5, ".0f"), format(123.0, ".3"))

for number in 0.0, -0.1, 5e-324, 1e300, inf:
    print(number.hex(), float.fromhex(number.hex()), number.is_integer(), hash(number))
    show(lambda: number.as_integer_ratio()[0] % 10**20)
for text in " -0X1.8P1 ", "a.", ".8", "0x", "1p", "1p1024", "1p-1075", "3p-1076", "1_0":
    show(float.fromhex, text)
