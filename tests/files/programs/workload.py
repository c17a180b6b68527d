"""A mixed workload, and the disks that cutting it off would leave. It runs on tiles and the host.

`system` has the methods of `os.VfsLfs2`. A journal lists, for each step, its writes to the device.
"""

BLOCK_COUNT = 96


def steps(block_size):
    def data(blocks, seed):
        return bytes(seed + 7 * at & 255 for at in range(int(blocks * block_size)))

    crowd = [f"/crowd/{'n' * (block_size // 24)}{number:02}" for number in range(14)]
    return [
        ("write", "/small", "wb", 0, b"first"),
        ("write", "/large", "wb", 0, data(3.5, 1)),
        ("mkdir", "/crowd"),
        *[("write", name, "wb", 0, data(0.05, 2)) for name in crowd],
        ("mkdir", "/crowd/a"),  # Its name is not in the pair that links to it.
        ("mkdir", "/crowd/z"),
        ("write", "/large", "ab", 0, data(1.2, 3)),
        ("write", "/large", "r+b", block_size + 9, b"in the middle"),
        ("write", "/small", "wb", 0, data(2, 4)),
        ("rename", "/small", "/renamed"),
        ("rename", "/large", "/crowd/a/large"),
        ("rename", "/renamed", "/crowd/a/large"),
        ("rename", crowd[0], crowd[13]),
        ("mkdir", "/empty"),
        ("rename", "/crowd/a", "/empty"),
        ("rmdir", "/crowd/z"),
        *[("rename", name, "/last") for name in crowd[7:]],
        *[("remove", name) for name in crowd[1:7]],
        ("rmdir", "/crowd"),
        ("write", "/empty/large", "wb", 0, b"short"),
    ]


def perform(system, step):
    if step[0] != "write":
        return getattr(system, step[0])(*step[1:])
    with system.open(step[1], step[2]) as file:
        if step[3]:
            file.seek(step[3])
        file.write(step[4])


def snapshot(system, directory=""):
    """Each path's bytes, or None for a directory."""
    found = {}
    for name, kind, *_ in list(system.ilistdir(directory or "/")):
        path = f"{directory}/{name}"
        if kind == 0x4000:
            found |= {path: None, **snapshot(system, path)}
        else:
            with system.open(path, "rb") as file:
                found[path] = file.read()
    return found


def check_every_cut(mount, blank, journal, block_size, new_files_start_empty=False):
    """Cut after each write, and half-way through it. Gives the number of cuts."""
    image, count, after = bytearray(blank), 0, {}
    for step, writes in zip(steps(block_size), journal, strict=True):
        cuts, before = [], after
        for position, data in writes:
            for part in data[: len(data) // 2], data:
                image[position : position + len(part)] = part
                cuts.append(check_recovery(mount, bytearray(image)))
        after = cuts[-1]
        allowed = [before, after] + [{step[1]: b"", **before}] * new_files_start_empty
        assert before != after and all(cut in allowed for cut in cuts), step[:3]
        count += len(cuts)
    assert after.keys() == {"/empty", "/empty/large", "/last"}
    return count


def check_recovery(mount, image):
    """What a disk holds. It must keep that through more work, and have lost no blocks."""
    system = mount(image)
    found = snapshot(system)
    perform(system, ("mkdir", "/more"))
    perform(system, ("write", "/more/file", "wb", 0, b"x" * 600))
    system = mount(image)
    assert snapshot(system) == {**found, "/more": None, "/more/file": b"x" * 600}
    for path in ["/more/file", "/more", *sorted(found, reverse=True)]:
        (system.rmdir if system.stat(path)[0] & 0x4000 else system.remove)(path)
    assert system.statvfs("/")[3] >= BLOCK_COUNT - 4  # Wear may add a superblock pair.
    return found
