"""Generates tile kernels with llvmlite, and reads what C++ says of their bindings.

A kernel is a block's entry point with its bytecode as read-only data. The structs are those of
`runtime/include/ipupyc/abi.h`.
"""

from __future__ import annotations

import re
import struct
import sys

from llvmlite import ir

from ipupyc.extract.blocks import Kernel
from ipupyc.lower import emit_object

_POINTER = ir.PointerType()
_SIZE = ir.IntType(8 * struct.calcsize("N"))
_STATUS = ir.IntType(32)
_KERNEL = ir.LiteralStructType([_POINTER, _SIZE, _POINTER, _POINTER])
_DESCRIPTOR = re.compile(rb"\x7fipupyc:block:1\0(.{8})((?:[0-5][?a-zA-Z])*)\0", re.DOTALL)


def generate_kernels(kernels: list[Kernel]) -> bytes:
    """One object file with all the kernels."""
    module = ir.Module("kernels")
    signature = ir.FunctionType(_STATUS, [_POINTER, _POINTER, _SIZE])
    run_block = ir.Function(module, signature, "ipupyc_run_block_v1")
    # It is bound when the library is loaded. Being weak, it alone may be undefined at link time.
    run_block.linkage = "extern_weak"
    for kernel in kernels:
        _add_kernel(module, kernel, run_block)
    return emit_object(str(module), 1)


def read_signatures(code: bytes) -> dict[str, list[str]]:
    """For each block that an object file calls, its bindings' types in each instantiation.

    A signature has two characters for each binding: an `ipupyc_form` digit and an element code.
    """
    signatures: dict[str, set[str]] = {}
    for block, types in _DESCRIPTOR.findall(code):
        kernel_id = f"0x{int.from_bytes(block, sys.byteorder):016x}"
        signatures.setdefault(kernel_id, set()).add(types.decode())
    return {kernel_id: sorted(found) for kernel_id, found in signatures.items()}


def _add_kernel(module: ir.Module, kernel: Kernel, run_block: ir.Function) -> None:
    symbol = f"ipupyc_kernel_{kernel.id}"
    unit = _read_only(module, f"{symbol}.unit", kernel.unit)
    names = _read_only(module, f"{symbol}.names", "\0".join([*kernel.names, ""]).encode())
    record = ir.GlobalVariable(module, _KERNEL, f"{symbol}.record")
    record.linkage = "internal"
    record.initializer = ir.Constant(_KERNEL, [unit, _SIZE(len(kernel.unit)), names, None])

    entry = ir.Function(module, ir.FunctionType(_STATUS, [_POINTER, _SIZE]), symbol)
    builder = ir.IRBuilder(entry.append_basic_block())
    builder.ret(builder.call(run_block, [record, *entry.args], tail=True))


def _read_only(module: ir.Module, name: str, content: bytes) -> ir.GlobalVariable:
    value = ir.Constant(ir.ArrayType(ir.IntType(8), len(content)), bytearray(content))
    variable = ir.GlobalVariable(module, value.type, name)
    variable.linkage = "internal"
    variable.global_constant = True
    variable.initializer = value
    return variable
