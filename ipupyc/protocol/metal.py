"""The addresses and numbers by which the host and a bare-metal tile understand each other."""

from enum import IntEnum

# Every tile sees its own memory, and its own part of the window, at the same addresses.
DOORBELL = 0x1000
DESK = 0x2000
LOG_BYTES = 0xD000
CODE = 0x10_0000  # The stack ends here.
SCRATCH = 0x5000_0000
HOST_DATA = 0x4000_0000  # No tile can reach it.
HOST_SECTION = ".ipupyc.host"  # It lies there, and only in the image's file.
SHARED_CONSTANTS = 0x6800_0000  # One copy serves every tile.
SHARED_BYTECODE = 0x7000_0000
SHARED_BYTECODE_BYTES = 4 << 20


class Request(IntEnum):
    """What a record in a tile's log means. It has two words, and then some bytes."""

    WRITE = 0  # To a stream. With no bytes, it is a flush.
    SEND = 1  # A packed value, to a tile.
    ITEM = 2  # A packed value for the next collective, and whether it is a reduction's exception.
    GIVE_WAY = 3

    # After these the tile sleeps until it has an answer: a word, and perhaps some items.
    END = 16  # With a status. There is no answer.
    WAIT = 17  # A Wait with an Op at OP_POSITION, and a peer.
    PROBE = 18  # Is there a letter from this peer?
    RECEIPT = 19  # Has this peer taken all its letters? The second word says whether to wait.
    IMPORT = 20  # A Str. The answer is a ModuleKind, with the unit's name and bytes, or a reason.
    UNIT = 21  # The bytes are a unit's name. The answer is as for an import.
    ARGUMENTS = 22
    DATA = 23
    INPUT = 24  # How much at most, and flags. The answer is whether it fits in a tile.
    CLOCK = 25  # The item is seconds and nanoseconds.
    PAUSE = 26  # For some nanoseconds.
    FAIL = 27  # An exception, or 0 after each description. The answer is the next to describe.
    DESCRIBE = 28  # A Detail, and its Str.
    GIVE_UP = 29  # A Limit. There is no answer.
    CONVERT = 30  # A Conversion, and any keywords. The bytes are two values; the answer is packed.
    RAISE = 31  # A Type and a template; the bytes are the address of its words. There is no answer.
    FETCH = 32  # An address in the part of the image that the host keeps, and a size up to a word.


FIRST_QUESTION = Request.END
OP_POSITION = 4
IS_TEXT, IS_LINE = 1, 2
IS_SHARED = 8  # Added to a ModuleKind: load the unit into shared memory.


class Detail(IntEnum):
    MODULE = 0
    MESSAGE = 1
    NOTE = 2


class Conversion(IntEnum):
    FORMAT = 0  # A number, by a format.
    ROUND = 1  # A float that is not negative, to some decimal places.
    INT = 2  # A text, in a base.
    FLOAT = 3  # A text.
    QUOTE = 4  # A text.
    PERCENT = 5  # A template, and a tuple.
    BRACES = 6  # The same, for `str.format`.


class Limit(IntEnum):
    ARENA = 0
    SCRATCH = 1


class Folding(IntEnum):
    """The answer to a reduction."""

    BY_ANOTHER = 0  # Wait for a second round, which brings the first tile's result.
    FOR_ALL = 1  # Fold the items, and give that to a second round.
    FOR_ITSELF = 2  # They are plain numbers, so there is no second round.
    NOT_WANTED = 3
