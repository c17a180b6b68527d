from array import array

from _show import show

data = bytearray(b"abcdefgh")
view = memoryview(data)
view[1:4] = view[:3]
view[::-2] = view[:4]
view[1:].cast("B")[2:6].cast("i")[0] = -2
floats = memoryview(array("f", [1.5, 2]))
show(
    lambda: data,
    lambda: (view.obj is data, view.readonly, view.nbytes, view.ndim, view[::-2].strides),
    lambda: (floats.format, floats.itemsize, floats.shape, floats.hex(" ", 4), list(floats)),
    lambda: (view[::2].contiguous, view[::2].tobytes(), bytearray(view[::3]), view[2,]),
    lambda: (floats == array("d", [1.5, 2]), view != b"", {memoryview(b"ab"): 1}[b"ab"]),
    lambda: view.cast("H", [4]).tolist(),
    lambda: view.cast("H", [3]),
    lambda: floats.cast("i"),
    lambda: view.toreadonly().__setitem__(0, 1),
    lambda: view.__delitem__(0),
    lambda: view < view,
    lambda: hash(view),
    lambda: memoryview("a"),
    lambda: str(view[:1], "ascii"),
)

with memoryview(b"abc") as whole:
    part, items = whole[1:], iter(whole)
show(lambda: part.tobytes(), lambda: whole[0], lambda: len(whole), lambda: next(items))
print(whole == whole, whole == b"abc", repr(whole).startswith("<released memory at 0x"))
