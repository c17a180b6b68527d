"""Printing or comparing 5,000-deep lists, or endless special methods, raises RecursionError."""


# ipupyc-test: no-stress
class Mirror:
    def __repr__(self):
        return repr([self])

    def __eq__(self, other):
        return [self] == [Mirror()]


def attempt(name, action):
    try:
        action()
        print(name, "finished")
    except RecursionError:
        print(name, "RecursionError")


deep = []
for _ in range(5000):
    deep = [deep]
attempt("list repr", lambda: repr(deep))
attempt("list eq", lambda: deep == deep[0])
attempt("list repr again", lambda: repr(deep))
deep = None
attempt("method repr", lambda: repr(Mirror()))
attempt("method eq", lambda: Mirror() == 0)
loop = [1]
loop.append(loop)
print(loop, [[[2]]] == [[[2]]])
