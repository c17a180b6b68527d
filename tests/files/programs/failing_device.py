"""A device fails at each access in turn, and then works again. The same mount must carry on."""

import os
import random

import workload


class Failing(os.RamDisk):
    countdown = -1

    def writeblocks(self, block, data, offset=0):
        self.countdown -= 1
        super().writeblocks(block, data[: len(data) // 2] if self.countdown == 0 else data, offset)
        if self.countdown == 0:
            raise OSError(5, "worn out")


image, count = bytearray(512 * workload.BLOCK_COUNT), 0
os.VfsLfs2.mkfs(Failing(image))
for step in workload.steps(512):
    start, before = bytes(image), workload.snapshot(os.VfsLfs2(Failing(image)))
    workload.perform(os.VfsLfs2(Failing(image)), step)
    after = workload.snapshot(os.VfsLfs2(Failing(image)))
    for countdown in range(1, 100):
        system = os.VfsLfs2(device := Failing(bytearray(start)))
        device.countdown = countdown
        try:
            workload.perform(system, step)
            break
        except OSError as error:
            assert error.strerror == "worn out"
        found = workload.snapshot(system)
        system.mkdir("/more")
        assert found in (before, after), step[:3]
        assert workload.snapshot(os.VfsLfs2(device)) == {**found, "/more": None}, step[:3]
        count += 1
print(count)

# Whatever is wrong with a disk, using it ends, with a result or an OSError.
generator, refusals = random.Random(1), 0
for _ in range(200):
    damaged = bytearray(start)
    target, source = [512 * generator.randrange(30) for _ in range(2)]
    damaged[target : target + 512] = generator.choice([start[source : source + 512], bytes(512)])
    try:
        workload.perform(system := os.VfsLfs2(Failing(damaged)), step)
        workload.snapshot(system)
    except OSError:
        refusals += 1
print(refusals)
