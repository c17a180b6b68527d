"""Turns IR into an object file for this machine, with llvmlite.

A fatal error in LLVM ends the process, so callers that must survive one run this in a child.
"""

from __future__ import annotations

import platform
from typing import Any

ARCHITECTURE = {"arm64": "aarch64", "AMD64": "x86_64"}.get(platform.machine(), platform.machine())


def emit_object(ir: str, optimise: int = 2) -> bytes:
    """Optimise a module, and compile it as position-independent code for the host's CPU."""
    machine, module = optimised_module(ir, optimise)
    return bytes(machine.emit_object(module))


def optimised_module(ir: str, optimise: int) -> tuple[Any, Any]:
    """llvmlite's target machine for the host, and its module for the IR."""
    from llvmlite import binding  # Slow to import, and lowering alone does not need it.

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    binding.initialize_native_asmparser()
    machine = binding.Target.from_triple(binding.get_process_triple()).create_target_machine(
        cpu=binding.get_host_cpu_name(),
        features=binding.get_host_cpu_features().flatten(),
        opt=optimise,
        reloc="pic",
        codemodel="default",
    )
    target = f'target triple = "{machine.triple}"\ntarget datalayout = "{machine.target_data}"\n'
    module = binding.parse_assembly(target + ir)
    module.verify()
    tuning = binding.create_pipeline_tuning_options(optimise)
    # A runtime's loops are short. Unrolling them costs build time and gains nothing.
    tuning.loop_unrolling = tuning.loop_vectorization = False
    passes = binding.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    return machine, module
