"""The numbers that native code and the runtime share. docs/native.md explains them."""

from enum import IntEnum

# In the runtime library, this comes before the primitives.
PRIMITIVES_MARK = b"\x7fipupyc:primitives\0"

# Native code that goes round its loop fewer times than this has not paid for entering it.
WORTHWHILE_LAPS = 8


class Action(IntEnum):
    """A step of a recipe, which rebuilds the interpreter's frames from machine words.

    Steps work on a stack of values. Those in the first group take the next words, and the
    numbers in brackets follow their step in the recipe.
    """

    INT = 0
    WORD = 1
    FLOAT = 2
    BOOL = 3
    OBJECT = 4
    MIXED = 5  # A float, and whether it stands for an int.
    RANGE = 6  # Start, stop and step.
    COUNTER = 7  # A range's iterator: start, step, count, and how many it has given.
    WALKER = 8  # Replace a sequence with its iterator, which has given so many items.
    BACKWARDS = 9  # The same for `reversed`, with so many left.
    ENUMERATE = 10  # Wrap an iterator, and count on from here.
    ADVANCE = 11  # Take an iterator that the frame still has, and move it to this position.
    LAPS = 12  # How much work was done.
    IF_SET = 13  # [n] If the word is zero, let the next n steps change nothing.

    EMPTY = 14
    TUPLE = 15  # [length]
    ZIP = 16  # [length]
    KEEP = 17  # [slot] Remember the top value, which several variables hold.
    AGAIN = 18  # [slot]
    TO_REGISTER = 19  # [register]
    TO_GLOBAL = 20  # [site]
    BEGIN = 21  # Push a frame for the function on the stack.
    CALLING = 22  # [end of the call, register for the result] Another frame follows.
    RESUME = 23  # [offset] The last step: go on here.
    RAISE = 24  # [offset] The last step: the instruction here has raised.
    END = 25  # The last step, where a callee's recipe follows.


# The most values that a recipe stacks up, and the most that it keeps.
RECIPE_ROOM = 32
