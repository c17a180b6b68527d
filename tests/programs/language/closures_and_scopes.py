"""Closures share variables, bind late, and unbound names raise instead of holding stale values."""


def account(opening):
    def deposit(n):
        nonlocal balance
        if n > 0:
            balance += n
        return lambda: balance

    if opening:
        balance = opening
    return deposit


first, second = account(10), account(500)
peek = first(1)
print(peek(), second(5)(), first(2)(), peek())
print(
    [f() for f in [lambda: i for i in range(3)]], [f() for f in [lambda i=i: i for i in range(3)]]
)
level = "global"


def shadowed():
    seen = level
    level = "local"
    return seen


def deleted():
    value = 1
    del value
    return value


def caller():
    hidden = 3
    return callee()


callee = lambda: hidden
for check in (shadowed, deleted, caller, lambda: account(0)(1)):
    try:
        print(check())
    except Exception as e:
        print(type(e).__name__)
