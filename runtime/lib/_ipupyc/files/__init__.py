"""Files on a tile. The format is littlefs 2, and each module stands on those listed after it.

    calls, text, streams    `os` and `io`
    importing               modules from files
    descriptors             open files, by number
    tree                    paths, mounts and the working directory
    contents, skip_lists    the bytes of a file
    directories             names
    volume                  metadata pairs as a whole: commits, free blocks, recovery
    metadata                one pair's log
    devices                 block devices

Imports lead here, so `importing` and all below it import only built-in modules and each other.
"""
