"""The machines that a program can be lowered for, and turning IR into their code with llvmlite.

A fatal error in LLVM ends the process, so callers that must survive one run this in a child.
"""

from __future__ import annotations

import platform
from typing import Any, NamedTuple


class Machine(NamedTuple):
    architecture: str
    word_bytes: int
    triple: str = ""  # None is given for the machine that this runs on.
    features: str = ""
    abi: str = ""
    is_small: bool = False  # Its code is made as short as can be, for a fixed address.
    is_library: bool = False  # What is lowered is its C library, of which a linker takes parts.
    has_global_ambient: bool = False  # With one thread, calls need not pass the ambient reference.


HOST = Machine(
    {"arm64": "aarch64", "AMD64": "x86_64"}.get(platform.machine(), platform.machine()), 8
)
AARCH64 = Machine("aarch64", 8, "aarch64-unknown-linux-gnu")
RISCV32 = Machine(
    "riscv32", 4, "riscv32-unknown-none-elf", "+m,+a,+f,+d,+c,+relax,+save-restore", "ilp32d", True
)


def emit_object(ir: str, optimise: int = 2, machine: Machine = HOST) -> bytes:
    """Optimise a module, and compile it."""
    generator, module = optimised_module(ir, optimise, machine=machine)
    return bytes(generator.emit_object(module))


def optimised_module(
    ir: str, optimise: int, has_hot_loops: bool = False, machine: Machine = HOST
) -> tuple[Any, Any]:
    """llvmlite's target machine, and its module for the IR."""
    from llvmlite import binding  # Slow to import, and lowering alone does not need it.

    generator = _code_generator(machine, optimise)
    target = (
        f'target triple = "{generator.triple}"\ntarget datalayout = "{generator.target_data}"\n'
    )
    module = binding.parse_assembly(target + ir)
    module.verify()
    tuning = binding.create_pipeline_tuning_options(optimise)
    # A runtime's loops are short. Unrolling them costs build time and gains nothing.
    tuning.loop_unrolling = tuning.loop_vectorization = tuning.loop_interleaving = has_hot_loops
    tuning.slp_vectorization = has_hot_loops
    passes = binding.create_pass_builder(generator, tuning)
    passes.getModulePassManager().run(module, passes)
    return generator, module


def _code_generator(machine: Machine, optimise: int) -> Any:
    from llvmlite import binding

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    binding.initialize_native_asmparser()
    if machine.triple:
        binding.initialize_all_targets()
        binding.initialize_all_asmprinters()
        triple, cpu, features = machine.triple, "", machine.features
    else:
        triple, cpu = binding.get_process_triple(), binding.get_host_cpu_name()
        features = binding.get_host_cpu_features().flatten()
    return binding.Target.from_triple(triple).create_target_machine(
        cpu=cpu,
        features=features,
        opt=optimise,
        reloc="static" if machine.is_small else "pic",
        codemodel="default",
        abiname=machine.abi,
    )
