"""Resizing a dict while iterating raises RuntimeError and leaves the dict usable."""


def attempt(name, view, change):
    d = {n: n * n for n in range(5)}
    turns = 0
    try:
        for _ in view(d):
            turns += 1
            change(d)
        print(name, "finished", turns, len(d))
    except RuntimeError:
        print(name, "RuntimeError", turns, len(d))
    d["after"] = 1
    print(list(d)[-2:])


attempt("add", iter, lambda d: d.setdefault(len(d), 0))
attempt("grow a lot", dict.items, lambda d: d.update({n: 0 for n in range(500)}))
attempt("delete", dict.values, lambda d: d.pop(4))
attempt("clear", dict.keys, dict.clear)
attempt("overwrite", dict.items, lambda d: d.update({2: -1}))
attempt("copy first", list, dict.popitem)
