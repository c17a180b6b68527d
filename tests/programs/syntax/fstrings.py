def show(name, width, value):
    print(f"", f"plain", f"{name}", f"{name!r} {name!s} {name!a}", f"{{{value}}}")
    print(f"{value:.2f}|{value:{width}.{width - 7}f}|{name!r:>{width}}|{name:}|")
    print(f"{value=} {width = :03} {f'{width}' * 2} joined")
    name = f"<{name}{name}>"
    print(name)


show("caf\xe9", 8, 3.14159)


class Loud:
    def __format__(self, spec):
        print("format", repr(spec))
        return spec


print(f"{Loud():a}{print('between')}{Loud()}")
