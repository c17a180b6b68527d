"""The numbers that native code and the runtime share. docs/native.md explains them."""

from enum import IntEnum

# In the runtime library, this comes before the primitives.
PRIMITIVES_MARK = b"\x7fipupyc:primitives\0"

# Native code that goes round its loop fewer times than this has not paid for entering it.
WORTHWHILE_LAPS = 8


class Arithmetic(IntEnum):
    """The kinds of native code, a bit for each. A process may hold both for one loop."""

    EXACT = 1
    LOOSE = 2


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
    BACKWARDS = 9  # The same for `reversed`: the length at first, and how many it has given.
    ENUMERATE = 10  # Wrap an iterator: the first count, and how many it has given.
    ADVANCE = 11  # Move an iterator that the frame still has: it, where it stood, and how far.
    LAPS = 12  # [what each counts for] How many laps were run.
    IF_SET = 13  # [numbers, words] If the word is zero, pass over so much.

    EMPTY = 14
    TUPLE = 15  # [length]
    ZIP = 16  # [length]
    KEEP = 17  # [slot] Remember the top value, which several variables hold.
    AGAIN = 18  # [slot]
    TO_REGISTER = 19  # [register]
    TO_GLOBAL = 20  # [site]
    BEGIN = 21  # Push a frame for the function on the stack, if the last frame is calling.
    AT = 22  # [offset] Of a byte of the frame's instruction: a call's last, or else the first.
    CALLING = 23  # [register for the result] Another frame follows.
    RESUME = 24  # Go on with that instruction.
    RAISE = 25  # That instruction has raised.
    END = 26


# The most values that a recipe stacks up, and the most that it keeps.
RECIPE_ROOM = 32
