"""What a unit holds, and the numbers that mark its parts. docs/bytecode.md gives the layout."""

from __future__ import annotations

MAGIC = b"IPYU"
VERSION = 2

# A code's kind is the low bits of its flags.
PLAIN = 0
CLASS_BODY = 1
GENERATOR = 2
COROUTINE = 3
ASYNC_GENERATOR = 4
KIND_NAMES = ("plain", "class body", "generator", "coroutine", "async generator")
KIND_MASK = 7
HAS_QUALIFIER = 8
HAS_DOCSTRING = 16
HAS_RANGES = 32
HAS_RARE_COUNTS = 64
HAS_STAR_ARGS = 128
HAS_STAR_KEYWORDS = 256
POSTPONES_ANNOTATIONS = 512

# The nibble that says a small number is at least this much, and that the excess follows.
NIBBLE_ESCAPE = 15

# The low two bits of a string that the unit has not had before. One that it has is even.
NEW_STRING = 1
KNOWN_STRING = 3

# A constant begins with one of these tags.
TAG_NONE = 0
TAG_FALSE = 1
TAG_TRUE = 2
TAG_ELLIPSIS = 3
TAG_INT = 4
TAG_FLOAT = 5
TAG_WHOLE_FLOAT = 6
TAG_COMPLEX = 7
TAG_BYTES = 8
TAG_TUPLE = 9
TAG_FROZENSET = 10
TAG_SHORT_INT = 11
TAG_STRING = 12
SHORT_NUMBER_LIMIT = 1 << 30
MAX_TUPLE_DEPTH = 32

# The low two bits of a line table entry: 0 to 2 step that many lines plus one.
LINE_STEP_FOLLOWS = 3


class SetMembers(tuple):  # type: ignore[type-arg]
    """A frozenset constant, in the order of the source, so that no hash affects a unit's bytes."""


class Code:
    """A function, a class body, or the top level of a unit."""

    def __init__(self, name: str, qualifier: str, first_line: int, kind: int) -> None:
        self.name = name
        self.qualifier = qualifier
        self.first_line = first_line
        self.kind = kind
        self.docstring: str | None = None
        self.positional_count = 0  # includes the positional-only parameters
        self.positional_only_count = 0
        self.keyword_only_count = 0
        self.has_star_args = False
        self.has_star_keywords = False
        self.postpones_annotations = False  # The top level says this for the whole unit.
        self.parameters: list[str] = []
        self.free_count = 0
        self.variable_count = 0  # the registers from here up are temporaries
        self.register_count = 0
        self.constants: list[object] = []
        self.sites: list[str] = []
        self.instructions = b""
        self.catch_ranges: list[tuple[int, int, int, int]] = []  # start, end, target, register
        self.handling_ranges: list[tuple[int, int, int]] = []  # start, end, register
        self.lines: list[tuple[int, int]] = []  # offset, and the line that begins there

    @property
    def qualified_name(self) -> str:
        return self.qualifier + self.name


class Unit:
    """The compiled form of one module or block. Its first code is the top level."""

    def __init__(self, path: str, bound_names: list[str], codes: list[Code]) -> None:
        self.path = path
        self.bound_names = bound_names
        self.codes = codes
