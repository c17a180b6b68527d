"""The strings that a unit names by number, since every runtime has them already.

The numbers are part of the unit format. The first 32 take one byte, and the others two.
"""

# fmt: off
KNOWN_NAMES = (
    # What the compiler itself adds, and the commonest builtins
    "", "<module>", "<lambda>", "<genexpr>", ".0", "__build_class__", "__classcell__", "__doc__",
    "__init__", "__module__", "__name__", "__qualname__", "self", "ValueError", "append", "dict",
    "enumerate", "get", "int", "isinstance", "items", "join", "len", "list", "max", "min", "print",
    "range", "str", "sum", "super", "zip",
    # Other builtins
    "ArithmeticError", "AssertionError", "AttributeError", "BaseException", "BaseExceptionGroup",
    "BufferError", "EOFError", "Ellipsis", "Exception", "ExceptionGroup", "FloatingPointError",
    "GeneratorExit", "ImportError", "IndentationError", "IndexError", "KeyError",
    "KeyboardInterrupt", "LookupError", "MemoryError", "ModuleNotFoundError", "NameError",
    "NotImplemented", "NotImplementedError", "OSError", "OverflowError", "RecursionError",
    "ReferenceError", "RuntimeError", "StopAsyncIteration", "StopIteration", "SyntaxError",
    "SystemError", "SystemExit", "TabError", "TypeError", "UnboundLocalError", "UnicodeDecodeError",
    "UnicodeEncodeError", "UnicodeError", "UnicodeTranslateError", "ZeroDivisionError", "abs",
    "aiter", "all", "anext", "any", "ascii", "bin", "bool", "bytearray", "bytes", "callable", "chr",
    "classmethod", "compile", "complex", "delattr", "dir", "divmod", "eval", "exec", "filter",
    "float", "format", "frozenset", "getattr", "globals", "hasattr", "hash", "hex", "id", "input",
    "issubclass", "iter", "locals", "map", "memoryview", "next", "object", "oct", "open", "ord",
    "pow", "property", "repr", "reversed", "round", "set", "setattr", "slice", "sorted",
    "staticmethod", "tuple", "type", "vars",
    # Attributes of the built-in types
    "add", "add_note", "args", "as_integer_ratio", "bit_count", "bit_length", "capitalize",
    "casefold", "center", "clear", "conjugate", "copy", "count", "decode", "denominator",
    "difference", "difference_update", "discard", "encode", "endswith", "expandtabs", "extend",
    "find", "format_map", "from_bytes", "fromhex", "fromkeys", "imag", "index", "indices", "insert",
    "intersection", "intersection_update", "is_integer", "isalnum", "isalpha", "isascii",
    "isdecimal", "isdigit", "isdisjoint", "isidentifier", "islower", "isnumeric", "isprintable",
    "isspace", "issubset", "issuperset", "istitle", "isupper", "keys", "ljust", "lower", "lstrip",
    "maketrans", "numerator", "partition", "pop", "popitem", "real", "remove", "removeprefix",
    "removesuffix", "replace", "reverse", "rfind", "rindex", "rjust", "rpartition", "rsplit",
    "rstrip", "setdefault", "sort", "split", "splitlines", "start", "startswith", "step", "stop",
    "strip", "swapcase", "symmetric_difference", "symmetric_difference_update", "title", "to_bytes",
    "translate", "union", "update", "upper", "values", "with_traceback", "zfill",
    # Special and conventional names
    "__add__", "__all__", "__and__", "__annotations__", "__bool__", "__call__", "__class__",
    "__contains__", "__delitem__", "__dict__", "__enter__", "__eq__", "__exit__", "__floordiv__",
    "__ge__", "__getattr__", "__getitem__", "__gt__", "__hash__", "__iter__", "__le__", "__len__",
    "__lshift__", "__lt__", "__main__", "__mod__", "__mul__", "__ne__", "__neg__", "__new__",
    "__next__", "__numtiles", "__or__", "__pow__", "__repr__", "__rshift__", "__setattr__",
    "__setitem__", "__slots__", "__str__", "__sub__", "__tiledata", "__tileid", "__truediv__",
    "__xor__", "cls", "kwargs", "return",
)
