class Noisy:
    def __init__(self, name, truth):
        self.name, self.truth = name, truth

    def __bool__(self):
        print("test", self.name)
        return self.truth

    def __repr__(self):
        return self.name

    def __lt__(self, other):
        return Noisy(f"({self}<{other})", self.truth)


def logic(a, b, c):
    print((a and b) or c, (a or b) and c, a and (b or c), not a)
    if a and not b or c:
        print("yes")
    if not (a if b else c):
        print("no")
    print(a < b < c)
    if a < b < c:
        print("ordered")
    if not a < b < c:
        print("unordered")


for bits in range(8):
    logic(Noisy("a", bits & 4 > 0), Noisy("b", bits & 2 > 0), Noisy("c", bits & 1 > 0))


def relations(x, y):
    seen = [x < y, x <= y, x == y, x != y, x > y, x >= y, x is None, x in [1, 2], x not in (y,)]
    for value in (x, y):
        if not value < 1:
            seen.append("not less")
        if value >= 1:
            seen.append("at least")
        if value is not None and value not in {0.5, 2}:
            seen.append("other")
    return seen


nan = float("nan")
print(relations(1, 2), relations(2, 0.5), relations(nan, 1.0), sep="\n")


def grade(score):
    if score > 90:
        letter = "A"
    elif score > 80:
        letter = "B"
    elif 0 <= score <= 80:
        letter = "C"
    else:
        return None if score < -5 else "?"
    return letter


print([grade(score) for score in (95, 85, 5, -1, -9)])

for check in (1, 0):
    try:
        assert check, print("message") or "failed"
        assert not check
    except AssertionError as error:
        print(error.args)
