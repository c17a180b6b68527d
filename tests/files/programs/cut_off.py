"""Checks every cut of the workload, as this tile does it or as the journal on its input says."""

import os
import sys

import workload

BLOCK_SIZE, DEVICE = int(sys.argv[1]), sys.argv[2]


class Flash(os.RamDisk):
    def writeblocks(self, block, data, offset):
        old = bytearray(len(data))
        self.readblocks(block, old, offset)
        assert old.count(255) == len(old) and offset % 32 == len(data) % 32 == 0
        self.put(block, data, offset)

    def put(self, block, data, offset):
        writes.append((block * BLOCK_SIZE + offset, bytes(data)))
        super().writeblocks(block, data, offset)

    def ioctl(self, operation, argument):
        if operation != 6:
            return super().ioctl(operation, argument)
        self.put(argument, b"\xff" * BLOCK_SIZE, 0)


class NeverErased(Flash):
    writeblocks = Flash.put

    def ioctl(self, operation, argument):
        return 0 if operation == 6 else super().ioctl(operation, argument)


def mount(image, kind=os.RamDisk):
    return os.VfsLfs2(kind(image, BLOCK_SIZE))


if DEVICE == "input":
    blank, journal = bytes.fromhex(input()), []
    for line in sys.stdin:
        words = line.split()
        journal.append(
            list(zip(map(int, words[::2]), map(bytes.fromhex, words[1::2]), strict=True))
        )
else:
    image, journal = bytearray(workload.BLOCK_COUNT * BLOCK_SIZE), []
    os.VfsLfs2.mkfs(os.RamDisk(image, BLOCK_SIZE))
    blank, system = bytes(image), mount(image, Flash if DEVICE == "flash" else NeverErased)
    print(blank.hex())
    for step in workload.steps(BLOCK_SIZE):
        journal.append(writes := [])
        workload.perform(system, step)
        print(*[f"{position} {data.hex()}" for position, data in writes])
print(workload.check_every_cut(mount, blank, journal, BLOCK_SIZE, DEVICE == "input"))
