"""The bytecode format: units of code, their encoding as bytes, and their disassembly.

This package also runs on tiles, so it is plain Python with few imports.
"""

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
