"""The bytecode format: units of code, their encoding as bytes, and their disassembly.

This package also runs on tiles, so it is plain Python with few imports. A tile only encodes, so
each part is imported when it is first named.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ipupyc.bytecode.decoder import DamagedUnitError, decode
    from ipupyc.bytecode.disassembler import disassemble, imports
    from ipupyc.bytecode.encoder import encode, measure
    from ipupyc.bytecode.format import Code, Unit

__all__ = [
    "Code",
    "DamagedUnitError",
    "Unit",
    "decode",
    "disassemble",
    "encode",
    "imports",
    "measure",
]


def __getattr__(name: str) -> object:
    if name in __all__:
        for part in "format", "decoder", "disassembler", "encoder":
            module = __import__(f"{__name__}.{part}", fromlist=[name])
            if hasattr(module, name):
                return getattr(module, name)
    raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
