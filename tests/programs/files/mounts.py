# ipupyc-test: no-stress
import errno

import uos as os


def attempt(action, *arguments):
    try:
        print(action(*arguments))
    except OSError as error:
        print(type(error).__name__, error)


class Device:
    """As MicroPython's programs write one: it never erases, and ignores most operations."""

    def __init__(self, count):
        self.data = bytearray(256 * count)

    def readblocks(self, block, buffer, offset=0):
        start = block * 256 + offset
        for index in range(len(buffer)):
            buffer[index] = self.data[start + index]

    def writeblocks(self, block, buffer, offset=None):
        start = block * 256 + offset
        self.data[start : start + len(buffer)] = buffer

    def ioctl(self, operation, argument):
        return {4: len(self.data) // 256, 5: 256, 6: 0}.get(operation)


print("With nothing mounted:", os.listdir("/"), os.getcwd(), os.path.exists(__file__))
attempt(open, "/etc/passwd")
attempt(open, "new", "w")

device = Device(40)
attempt(os.mount, device, "/")
os.VfsLfs2.mkfs(device)
os.mount(device, "/")
attempt(os.mount, device, "/")
with open("f.txt", "w") as file:
    file.write("Some data")

ram = os.RamDisk(16 * 1024)
os.VfsLfs2.mkfs(ram, progsize=64)
disk = os.VfsLfs2(ram, readsize=16, progsize=64, lookahead=32, mtime=False)
disk.mkdir("inner")
disk.chdir("inner")
with disk.open("module.py", "w") as file:
    file.write("WORD = 'imported'")
os.mount(disk, "/ram", readonly=True)
print(list(os.ilistdir()), disk.getcwd(), os.getcwd(), os.stat("ram/inner/module.py")[6:])
attempt(os.remove, "/ram/inner/module.py")
attempt(os.rename, "f.txt", "/ram/f.txt")
attempt(os.rmdir, "/ram")
os.chdir("/ram/inner")
import module

print(module.WORD, module.__file__, os.listdir("../.."))
os.umount(disk)
attempt(os.umount, "/ram")

print("A full disk:")
for name, mode in ("f.txt", "w"), ("f.txt", "a"), ("new", "w"):
    with open(name, mode) as file:
        attempt(file.write, "x" * 20_000)
        attempt(file.write, "x")
    print(repr(open(name).read()))
for make in os.mkdir, lambda name: open(name, "w").close():
    try:
        for count in range(1000):
            make(f"{make.__name__}{count}")
    except OSError as error:
        print(error.errno == errno.ENOSPC, count > 1, os.statvfs("/").f_bfree < 2)
for name in os.listdir():
    (os.rmdir if os.path.isdir(name) else os.remove)(name)
print(os.listdir(), os.statvfs("/")[:4])

file = open("left open", "w")
file.write("kept")
os.umount("/")
attempt(file.write, "late")
print(os.VfsLfs2(device).open("left open").read())
device.data[:512] = device.data[:512].replace(b"left open", b"left shut").replace(b"\xfe\x03", b"..")
attempt(os.mount, device, "/")
