"""Operands, arguments and assignment targets are evaluated once each and in the defined order."""

log = []


def t(tag, value=None):
    log.append(tag)
    return tag if value is None else value


def show(*result):
    print(result, log)
    log.clear()


show(t(1) + t(2) * t(3) ** t(0), t(4) < t(5) < t(2) < t(9))
show(t(0) and t(1) or t(2), t("yes") if t(0) else t("no"))
show({t("k1"): t("v1"), t("k2"): t("v2")}, {t(k): t(k * 10) for k in (1, 2)})
show(t("f", lambda *a, **k: (a, k))(t(1), key=t(2), *t("star", [3])), f"{t('a'):>{t(3)}}{t('b')}")
cells = [10, 20, 30]
t("list", cells)[t(1)] = t(99)
t("list", cells)[t(2)] += t(5)
show(cells, t("list", cells)[t(0) : t(3) : t(2)])
i = 0
i, cells[i] = 2, -1
cells[i] = i = 1
show(i, cells)
n = 1


def bump():
    global n
    n += 10
    return n


n += bump()
show(n, bump(), n, n + (n := 0) + n)
