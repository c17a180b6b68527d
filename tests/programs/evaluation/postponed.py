# ipupyc-test: no-stress
"""Annotations that are kept as text, in a module and in what it compiles."""

from __future__ import annotations


def spelled(
    a: list[int, ...] | None,
    b: (1, 2) + (-x) ** -y,
    c: x[1:2, ::3, *z],
    d: f"{a!r:>{b}} {{}}",
    e: lambda p, /, q=1, *r, s, **t: (u if v else w),
    f: not a < b is not c and (d or e),
    g: {1: 2, **h}.get(*i, j=1e999, **k),
    *h: *Shapes,
    i: [p async for p, q in r if s] + {t for t in (u,)} - call(v for v in w) * (1).real,
) -> "quoted": ...


for name, text in spelled.__annotations__.items():
    print(name, text)
exec("def inherited(a: missing): ...")
print(inherited.__annotations__)
exec(compile("def separate(a: 1 + 1): ...", "", "exec", dont_inherit=True))
print(separate.__annotations__)
exec("exec('def nested(a: missing): ...'); print(nested.__annotations__)", {})
