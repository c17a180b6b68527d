"""Subclasses of list, dict, int, str, tuple and Exception keep both their own and inherited behaviour."""


class Recent(list):
    def __init__(self, items, keep):
        super().__init__(items[-keep:])
        self.keep = keep

    def __getitem__(self, i):
        return ("got", super().__getitem__(i))


class Folded(dict):
    def __setitem__(self, k, v):
        super().__setitem__(k.lower(), v)

    def __missing__(self, k):
        return k * 2


class Metres(int):
    def __new__(cls, km):
        return super().__new__(cls, km * 1000)

    def __repr__(self):
        return f"{int(self)}m"


class Word(str):
    def shout(self):
        return self.upper() + "!"


class Pair(tuple):
    def __new__(cls, a, b):
        return super().__new__(cls, (a, b))


class Refused(ValueError):
    def __init__(self, code):
        super().__init__(f"code {code}")
        self.code = code


r = Recent([1, 2, 3, 4], 3)
r += [5]
print(r, r[0], list(r), len(r), r.keep, type(r).__name__, type(r + [6]).__name__, r == [2, 3, 4, 5])
f = Folded(Raw=0)
f["KEY"] = 1
f.update(Other=2)
print(f, f["ab"], f.get("ab"), "ab" in f, type(f.copy()).__name__)
m, w = Metres(2), Word("hey")
print(m, [m], m + 1, -m, type(m * 1).__name__, {2000: "hit"}[m], range(5000)[m])
print(
    w.shout(),
    type(w[:2]).__name__,
    {"hey": 1}[w],
    "-".join([w, w]),
    Pair(1, 2) + (3,),
    "%d/%d" % Pair(1, 2),
)
try:
    raise Refused(7)
except ValueError as e:
    print(repr(e), e, e.args, e.code)
