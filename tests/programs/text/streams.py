import copy
import io

from _show import show


class Shouting(io.StringIO):
    def write(self, text):
        self._text = self._pieces = "a subclass's own"
        return super().write(text.upper())


with Shouting("kept") as stream:
    stream.seek(0, io.SEEK_END)
    print("a", 1, file=stream, flush=True)
    stream.writelines(["b\n", "c"])
    print(repr(stream.getvalue()), isinstance(stream, io.TextIOBase), stream.seekable())

data, target = io.BytesIO(b"abcdef"), bytearray(4)
show(
    lambda: stream.closed,
    lambda: stream.read(),
    lambda: stream.write("a"),
    lambda: io.StringIO().write(b"a"),
    lambda: io.StringIO().seek(1, 1),
    lambda: io.StringIO(1),
    lambda: io.StringIO(newline="x"),
    lambda: data.write("a"),
    lambda: data.read("a"),
    lambda: data.fileno(),
    lambda: (copy.copy(data).write(b"x"), data.getvalue(), copy.copy(io.StringIO("a")).read()),
    lambda: (data.readinto(target), data.readinto(target), target, bytes(data.getbuffer())),
    lambda: (data.close(), data.getvalue()),
)
