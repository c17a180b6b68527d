"""CPython refuses the resizing. A tile cannot know that a view is still in use, so it allows it."""

from _show import show

data = bytearray(b"abcd")
view = memoryview(data)[1:]
data += bytes(100)
view[0] = ord("X")
show(lambda: data[:4], lambda: view.tobytes())
del data[2:]
show(lambda: view[0], lambda: bytes(view), lambda: view.__setitem__(2, 0))
