"""A program that looks at its globals finds them in the order in which it made them."""

for index in range(30):
    if index == 20:
        late = index
    if index == 2:
        early = index
print([name for name in globals() if name in ("index", "late", "early")])
