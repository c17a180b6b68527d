"""The binary form in which values travel, which docs/messages.md describes.

A value is a tag, a number, and whatever the tag says follows. The form is never stored: both ends
of a message are the same release.
"""

from enum import IntEnum


class Tag(IntEnum):
    CONSTANT = 0  # The number chooses among None, False, True and Ellipsis.
    INT = 1  # The number is a zigzag of up to 49 bits.
    FLOAT = 2  # Eight bytes.
    AGAIN = 3  # The number is the offset of an earlier value's tag.

    # Bytes follow.
    BIG = 4  # The number is twice the count of 64-bit digits, plus 1 if negative.
    COMPLEX = 5
    STR = 6  # The number is four times the length, plus the logarithm of a character's bytes.
    BYTES = 7
    BYTEARRAY = 8
    ARRAY = 9  # The number is 128 times the length, plus the type code.
    UNIT = 10  # A unit that a tile compiled. It stands for its top-level code.

    # So many values follow. These exist before their parts do, so a part may refer to them.
    LIST = 11
    SET = 12
    DICT = 13  # Keys and values in turn.
    INSTANCE = 14  # A class, then names and values in turn.

    # These are made from their parts.
    TUPLE = 15
    FROZENSET = 16
    NAME = 17  # A module's name, and a dotted name in it or "".
    CALL = 18  # A function and its arguments.
    FILLED = 19  # A CALL, then one more value: the (state, items, pairs, setter) of `__reduce__`.
    LAST = 20  # Parts to drop, then one more value. It replaces what turned up among its own parts.


SHARED = 0x80  # Added to the tag of a value that an AGAIN refers to.
CODE_BITS = 7
