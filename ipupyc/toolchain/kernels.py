"""Generates tile kernels with llvmlite, and reads what C++ says of their bindings.

A kernel is a block's entry point with its bytecode as read-only data. The structs are those of
`runtime/include/ipupyc/abi.h`.
"""

from __future__ import annotations

import re
import sys

from llvmlite import binding, ir

from ipupyc.diagnostics import CompileError
from ipupyc.extract.blocks import Kernel
from ipupyc.lower.machine import HOST, Machine, emit_object, optimised_module

_OPTIMISATION = 1
_POINTER = ir.PointerType()
_STATUS = ir.IntType(32)
_DESCRIPTOR = re.compile(rb"\x7fipupyc:block:1\0(.{8})((?:[0-5][?a-zA-Z])*)\0", re.DOTALL)

# llvmlite fills a table when it first writes a string, and another thread could find it half full.
str(ir.Constant(ir.ArrayType(ir.IntType(8), 1), bytearray(1)))


def generate_kernels(kernels: list[Kernel]) -> bytes:
    """One object file with all the kernels."""
    return emit_object(kernels_ir(kernels), _OPTIMISATION)


def kernels_as_assembly(kernels: list[Kernel]) -> str:
    machine, module = optimised_module(kernels_ir(kernels), _OPTIMISATION)
    return str(machine.emit_assembly(module))


def kernels_as_ir(kernels: list[Kernel], others: list[str]) -> str:
    """One LLVM module, of the kernels and some other modules."""
    _, module = optimised_module(kernels_ir(kernels), _OPTIMISATION)
    try:
        for text in others:
            other = binding.parse_assembly(text)
            other.triple, other.data_layout = module.triple, module.data_layout
            module.link_in(other)
    except RuntimeError as error:
        raise CompileError(f"llvmlite cannot join Clang's IR with the kernels: {error}") from None
    return str(module)


def kernels_ir(kernels: list[Kernel], machine: Machine = HOST) -> str:
    module, size = ir.Module("kernels"), ir.IntType(8 * machine.word_bytes)
    signature = ir.FunctionType(_STATUS, [_POINTER, _POINTER, size])
    run_block = ir.Function(module, signature, "ipupyc_run_block_v1")
    # It is bound when the library is loaded. Being weak, it alone may be undefined at link time.
    run_block.linkage = "extern_weak"
    for kernel in kernels:
        _add_kernel(module, kernel, run_block)
    return str(module)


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
    symbol, size = f"ipupyc_kernel_{kernel.id}", run_block.args[-1].type
    shape = ir.LiteralStructType([_POINTER, size, _POINTER, _POINTER])
    unit = _read_only(module, f"{symbol}.unit", kernel.unit)
    names = _read_only(module, f"{symbol}.names", "\0".join([*kernel.names, ""]).encode())
    record = ir.GlobalVariable(module, shape, f"{symbol}.record")
    record.linkage = "internal"
    record.initializer = ir.Constant(shape, [unit, size(len(kernel.unit)), names, None])

    entry = ir.Function(module, ir.FunctionType(_STATUS, [_POINTER, size]), symbol)
    builder = ir.IRBuilder(entry.append_basic_block())
    builder.ret(builder.call(run_block, [record, *entry.args], tail=True))


def _read_only(module: ir.Module, name: str, content: bytes) -> ir.GlobalVariable:
    value = ir.Constant(ir.ArrayType(ir.IntType(8), len(content)), bytearray(content))
    variable = ir.GlobalVariable(module, value.type, name)
    variable.linkage = "internal"
    variable.global_constant = True
    variable.initializer = value
    return variable
