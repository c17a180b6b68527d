"""Writes programs of numeric loops from a seed, to compare native code with the interpreter.

Each loop is run once with arguments that the native tier can see, and so is compiled for. Others
then reach it unseen: extreme numbers, other types, and arrays that are one another.
"""

import random

PRELUDE = """\
import builtins, math, operator, sys
from array import array

main = sys.modules["__main__"]
LIMIT, MASK, SCALE, calls, log = 1000003, 0xFFFFFFFF, 0.5, 0, []
WORD = (1 << 64) - 1


class Box:
    step = 2

    def __init__(self, value):
        self.value = value

    def bump(self, amount):
        self.value += self.step
        return self.value + amount


def clamp(x, low=-50, high=50):
    if x < low:
        return low
    return high if x > high else x


def counted(items, index):
    global calls
    calls += 1
    return items[index]


def halve(x, times):
    return x if times <= 0 else halve(x // 2, times - 1) + 1


def meddle(turn):
    what = turn % 5
    if what == 0:
        setattr(main, "LIMIT", 7)
    elif what == 1:
        setattr(main, "SCALE", 3)
    elif what == 2:
        setattr(builtins, "abs", operator.neg)
    elif what == 3:
        setattr(main, "len", lambda items: 3)
    else:
        setattr(main, "clamp", lambda x: 11)


usual = {"LIMIT": LIMIT, "SCALE": SCALE, "clamp": clamp, "len": len}
usual_abs = abs


def show(*values):
    for value in values:
        text = repr(value)
        print(text if text.__len__() < 200 else int.from_bytes(text.encode(), "big") % (2**61 - 1))
    print(calls, log.__len__(), log[-2:])
    for name, value in usual.items():
        setattr(main, name, value)
    delattr(main, "len")
    setattr(builtins, "abs", usual_abs)


def report(error):
    lines, level = [], error.__traceback__
    while level:
        lines.append(level.tb_lineno)
        level = level.tb_next
    print(type(error).__name__, lines)


def hidden(value):
    return operator.itemgetter(0)([value])


def spoiled(items, index, value):
    operator.setitem(items, index % items.__len__(), value)
    return items
"""

EDGES = [2**31 - 1, -(2**31), 2**48 - 1, -(2**48), 2**48, 2**53 + 1, 2**62, 2**63 - 1, -(2**63)]
ODD_INTS = [0, -1, *EDGES, 2**63, 2**64 - 1, 2**64, True]
ODD_FLOATS = ["math.nan", "-0.0", "math.inf", "1e308", "5e-324", "0.0"]
MODULI = ["LIMIT", "(2**61 - 1)", "2**32", "2**64", "a"]
SHIFTS = ["1", "17", "(i & 63)", "64", "(a % 70)"]
CONTAINERS = {
    "int": ["list", "list", "i", "i", "B", "h", "q", "I", "bytearray"],
    "float": ["list", "f", "f", "d"],
}


class Case:
    """One loop. Its ints are a, s and w, and its floats b and t. u is 0 and becomes a float."""

    def __init__(self, rng):
        self.rng = rng
        self.element = rng.choice(["int", "float"])
        self.container = rng.choice(CONTAINERS[self.element])
        self.is_simple = rng.random() < 0.4  # Such loops are vectorised.
        self.indexes = ["i"]

    def pick(self, *choices):
        choice = self.rng.choice(choices)
        return choice() if callable(choice) else choice

    def index(self):
        i = self.rng.choice(self.indexes)
        if self.is_simple:
            return self.pick(i, i, i, f"{i} + 1", f"{i} - 1", f"n - 1 - {i}", "0")
        return self.pick(i, i, f"{i} - 1", f"-{i}", f"({i} + 1) % n", "-1", f"{i} // 2", "s & 3")

    def load(self):
        name = self.pick("xs", "ys")
        if not self.is_simple and self.rng.random() < 0.1:
            return f"counted({name}, {self.index()})"
        return f"{name}[{self.index()}]"

    def factor(self):
        """Not a variable that the loop changes, whose digits would then double in each lap."""
        return self.pick(
            "a", *self.indexes, "3", "-7", "65537", "0x9E3779B1", lambda: self.pick(*EDGES)
        )

    def whole(self, depth=2):
        if depth == 0:
            item = self.load if self.element == "int" else "i"
            return self.pick("a", "s", item, item, self.factor, *self.indexes)

        def x():
            return self.whole(self.rng.randrange(depth))

        if self.is_simple:
            return self.pick(
                lambda: f"({x()} {self.pick('+', '-', '&', '^')} {x()})",
                lambda: f"({x()} * {self.pick('2', 'a', 'i')})",
                lambda: f"{self.pick('min', 'max')}({x()}, {x()})",
                lambda: f"({x()} >> 1)",
                lambda: f"({x()} & 127)",
            )
        return self.pick(
            lambda: f"({x()} {self.pick('+', '-', '+', '&', '|', '^')} {x()})",
            lambda: f"({x()} * {self.factor()})",
            lambda: f"({x()} {self.pick('//', '%')} {self.pick(x, '7', '-3', '8', 'LIMIT', 'a')})",
            lambda: f"({x()} * {x()} % {self.pick(*MODULI)} % LIMIT)",
            lambda: f"({x()} * {x()} & {self.pick('MASK', '255', '(2**63 - 1)')})",
            lambda: f"({x()} {self.pick('<<', '>>')} {self.pick(*SHIFTS)})",
            lambda: f"{self.pick('-', '~', 'abs', 'clamp', '+')}({x()})",
            lambda: f"{self.pick('min', 'max')}({x()}, {x()})",
            lambda: f"{self.pick('int', 'round', 'math.floor')}({self.real(depth - 1)})",
            lambda: f"({x()} if {self.test(depth - 1)} else {x()})",
            lambda: f"({self.factor()} ** {self.pick('2', '3', '(i & 15)')})",
            lambda: f"halve({x()}, {self.pick('3', 'i & 7')})",
            lambda: f"({x()} + ({self.test(depth - 1)}))",
            lambda: f"{self.pick('sum', 'any', 'all')}({x()} - q for q in range(i & 3))",
            lambda: self.pick(
                "len(xs)", "(w >> 40)", "(w % 1000)", "box.bump(i)", "divmod(s, 5)[1]"
            ),
        )

    def real(self, depth=2):
        if depth == 0:
            item = self.load if self.element == "float" else "b"
            return self.pick("b", "t", item, item, "SCALE", "2.5", "-0.0")

        def x():
            return self.real(self.rng.randrange(depth))

        def any_number():
            return self.pick(x, x, "u", lambda: self.whole(depth - 1))

        if self.is_simple:
            return self.pick(
                lambda: f"({x()} {self.pick('+', '-', '*', '/')} {self.pick(x, x, 'i')})",
                lambda: f"{self.pick('abs', 'math.sqrt', '-')}({x()})",
                lambda: f"{self.pick('min', 'max')}({x()}, {x()})",
            )
        return self.pick(
            lambda: f"({x()} {self.pick('+', '-', '*', '*', '/', '%', '//')} {any_number()})",
            lambda: f"({any_number()} {self.pick('+', '-', '/')} {x()})",
            lambda: f"({self.whole(depth - 1)} / {self.pick('2**64', '3', 'a', 'i')})",
            lambda: f"{self.pick('abs', '-', 'float', 'math.sin', 'math.sqrt', 'math.exp')}({x()})",
            lambda: f"({x()} ** {self.pick('2', '3', '-1')})",
            lambda: f"(0.0 + sum({x()} * q for q in xs[:3] if q))",
            lambda: f"float({self.pick('min', 'max')}({x()}, {any_number()}))",
            lambda: f"({x()} if {self.test(depth - 1)} else {x()})",
        )

    def test(self, depth=1):
        kinds = [self.whole, self.real] if self.is_simple else [self.whole, self.whole, self.real]
        left, right = (self.rng.choice(kinds)(0) for _ in "lr")
        relation = f"{left} {self.pick('<', '<=', '==', '!=', '>', '>=')} {right}"
        if self.is_simple:
            return relation
        return self.pick(
            relation, relation, f"not {left}", f"0 <= {left} < {right}", "u > i", "i % 3"
        )

    def stored(self):
        if self.element == "float":
            return self.pick(self.real, self.real, self.real, lambda: self.whole(1))
        fits = {"list": "", "q": ""}.get(self.container, self.pick("", " & 127", " % 100"))
        return f"{self.whole()}{fits}"

    def statement(self, depth):
        simple = [
            lambda: [f"{self.pick('xs', 'ys', 'ys')}[{self.index()}] = {self.stored()}"],
            lambda: [f"ys[{self.index()}] {self.pick('+=', '-=')} {self.pick('1', self.load)}"],
            lambda: [f"s {self.pick('+=', '+=', '-=', '=', '^=')} {self.whole()}"],
            lambda: [f"v = {self.pick(self.whole, self.real)}"],
            lambda: [f"t {self.pick('+=', '=')} {self.real()}"],
        ]
        others = [
            lambda: [f"u {self.pick('+=', '-=', '%=', '//=')} {self.pick(self.real, self.factor)}"],
            lambda: [
                f"u = {self.pick('-u', 'u * -1', 'abs(u)', 'max(u, i)', 'u * 0', 'u * a % LIMIT')}"
            ],
            lambda: [
                f"w = (w {self.pick('*', '+', '^')} {self.pick(2**63 + 5, self.whole)}) & WORD"
            ],
            lambda: [f"w ^= {self.pick('w >> 12', '(w << 25) & WORD', 'w // 3', 'w & -w')}"],
            lambda: [f"s, v = {self.whole(1)}, s"],
            lambda: [f"pair = (s, {self.real(1)})", "log.append(pair)", "v, t = pair"],
            lambda: [f"box = Box({self.whole(1)})"],
            lambda: [f"box.value {self.pick('=', '+=')} {self.whole(1)}"],
            lambda: [f"if i == {self.rng.randrange(9)}:", "    meddle(n + len(log))"],
            lambda: [f"if i % {self.rng.randint(1, 9)} == 0:", '    log.append(f"{i} {t}")'],
            lambda: [
                f"if {self.test()}:",
                f"    {self.pick('break', 'continue', 'raise KeyError(s)')}",
            ],
            lambda: [f"if i == 5: s = {self.pick('t', 'True', 'v')}"],
        ]
        nested = [
            lambda: [f"if {self.test()}:", *self.body(depth - 1), "else:", *self.body(depth - 1)]
        ]
        if not self.is_simple:
            nested += [
                lambda: ["try:", *self.body(depth - 1), "except ArithmeticError:", "    s += 1"],
                lambda: self.inner_loop(depth - 1),
            ]
        return self.pick(*simple * 2, *others * (not self.is_simple), *nested * 2 * (depth > 0))

    def inner_loop(self, depth):
        name = "jkl"[len(self.indexes) - 1]
        self.indexes.append(name)
        body = self.body(depth)
        self.indexes.pop()
        if self.rng.random() < 0.3:
            return [f"{name} = i & 3", f"while {name} > 0:", f"    {name} -= 1", *body]
        return [f"for {name} in {self.pick('range(i & 3)', 'range(3, 0, -1)', '(1, 2)')}:", *body]

    def body(self, depth):
        count = self.rng.randint(1, 2 if self.is_simple else 3)
        return [f"    {line}" for _ in range(count) for line in self.statement(depth)]

    def loop(self):
        head = self.pick(
            *["for i in range(n):", "for i in range(1, n - 1):"] * 3,
            "for i in range(n - 1, -1, -1):",
            "for i in range(0, n, 1 + a % 3):",
            "for i in reversed(range(n)):",
            "for i, v in enumerate(xs):",
            "for i, (v, _) in enumerate(zip(reversed(xs), ys), 1):",
            "for v, i in zip(xs, range(n)):",
            "for i in [*range(n)]:",
        )
        start = ["s = 1", "t = 0.25", "u = 0", "w = 88172645463325252", "v = None", "box = Box(a)"]
        return [*start, head, *self.body(2)]

    def items(self, count):
        if self.element == "float":
            listed = f"[(k * 37 % 101 - {self.pick(0, 30)}) / 8 + 0.0625 for k in range({count})]"
        else:
            listed = f"[k * 37 % 101 + 1 for k in range({count})]"
        if self.container in ("list", "bytearray"):
            return f"{self.container}({listed})"
        return f"array('{self.container}', {listed})"

    def arguments(self, is_odd):
        """n, a, b, xs and ys."""
        count = self.pick(6, 12, 40, *[2100] * (2 * self.is_simple))
        a, b, xs, ys = self.pick(3, 7, 1000), "1.5", self.items(count), self.items(count)
        if is_odd:
            a = self.pick(a, a, lambda: self.pick(*ODD_INTS), "2.0")
            b = self.pick(b, b, lambda: self.pick(*ODD_FLOATS), "2")
            fitting = {"B": 255, "bytearray": 255, "h": 32767, "i": 2**31 - 1, "I": 2**32 - 1}
            odd = self.pick(*ODD_FLOATS) if self.element == "float" else self.pick(0, *EDGES)
            odd = fitting.get(self.container, odd)
            odd = self.pick(odd, odd, "2", "0.5", "None") if self.container == "list" else odd
            xs = self.pick(xs, f"spoiled({xs}, {self.rng.randrange(2100)}, {odd})")
            ys = self.pick(ys, ys, "xs", "xs", f"{ys}[:-2]", f"list({ys})")
        return [f"n, a, b = {count}, {a}, {b}", f"xs = {xs}", f"ys = {ys}"]


def _indented(lines):
    return [f"    {line}" for line in lines]


def _in_function(case, name):
    results = "s, t, u, w, v, box.value"
    lines = [f"def {name}(n, a, b, xs, ys):", "    try:", *_indented(_indented(case.loop()))]
    lines += [
        "    except Exception as error:",
        "        report(error)",
        f"    show({results}, xs, ys)",
    ]
    for turn in range(7):
        callee = f"hidden({name})" if turn else name
        lines += [*case.arguments(is_odd=turn > 0), f"{callee}(n, a, b, xs, ys)"]
    return lines


def _at_top_level(case):
    lines = ["others = []"]
    for _ in range(5):
        lines += [*case.arguments(is_odd=True), "others.append(hidden((n, a, b, xs, ys)))"]
    lines += [*case.arguments(is_odd=False), "for other in [*others, None]:", "    try:"]
    lines += _indented(_indented(case.loop()))
    return lines + [
        "    except Exception as error:",
        "        report(error)",
        "    show(s, t, u, w, v, box.value, xs, ys)",
        "    for name, value in zip(['n', 'a', 'b', 'xs', 'ys'], hidden(other) or ()):",
        "        setattr(main, name, value)",
    ]


def write_program(seed, case_count):
    rng, lines = random.Random(seed), []
    for number in range(case_count):
        case = Case(rng)
        lines.append(f"print('case', {number})")
        lines += _at_top_level(case) if number % 3 == 2 else _in_function(case, f"case_{number}")
    return PRELUDE + "\n".join([*lines, ""])
