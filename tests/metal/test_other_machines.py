"""The runtime on aarch64 Linux, and a kernel by way of Clang 16."""

import re
import subprocess
from pathlib import Path

from boards import ON_METAL, ipupyc, require_board, require_program

from ipupyc import paths
from ipupyc.lower.loader import Loader
from ipupyc.lower.machine import AARCH64, emit_object
from ipupyc.lower.program import Program
from ipupyc.metal import linking, objects
from ipupyc.toolchain import fingerprint, standalone
from ipupyc.toolchain.cache import Entry, digest
from ipupyc.toolchain.cxx import RUNTIME_NEEDS

SMOKE = """
    #include <cstdio>
    int main() {
      float values[3] = {1, 2, 3};
      #pragma IPUpy_start [values]
      import json, math, tile
      tile.sync()
      lists = [[n] * 10 for n in range(300)]
      for turn in range(20000):
          lists[turn % 300] = sorted([turn, -turn], key=lambda n: str(n))
      print(json.dumps(lists[0]), 3**50, math.sqrt(2), tile.allreduce(2), eval("6 * 7"))
      values[1] = sum(values)
      #pragma IPUpy_end
      std::printf("%g\\n", values[1]);
    }
"""

BLOCK = """
    void scale(float (&values)[3], int factor, char (&log)[32]) {
      #pragma IPUpy_start [values, factor, stdout=log]
      print([factor * value for value in values])
      values[0] = 0
      #pragma IPUpy_end
    }
"""

# It calls the kernel, and then writes what that printed as a record of the tile's log.
CALLER = """
    #include <ipupyc/abi.h>
    ipupyc_kernel_entry KERNEL;
    void start(void) {
      float values[3] = {1, 2, 3};
      int factor = 2;
      struct { int write[4]; char text[16]; int end[4]; } *log = (void *)(DESK + LOG);
      ipupyc_binding bindings[] = {
          {values, 3, 'f', IPUPYC_ARRAY},
          {&factor, 1, 'i', IPUPYC_NUMBER},
          {0, 0, 0, IPUPYC_STDOUT}};
      KERNEL(bindings, 3);
      bindings[2].data = log->text, bindings[2].count = 17;
      KERNEL(bindings, 3);
      log->write[1] = 1, log->write[3] = 16, log->end[0] = END;
      *(volatile int *)DESK = sizeof *log;
      for (*(volatile char *)DOORBELL = 0;;) __asm__("wfi");
    }
"""


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True, timeout=900)
    assert result.returncode == 0, result.stderr
    return result


def runtime_for_aarch64():
    """Its object file, and the assembly that goes with it."""
    entry = Entry("runtime", digest(fingerprint.of_runtime(), AARCH64.triple))
    if (stored := entry.read()) is None:
        loader = Loader(paths.RUNTIME)
        loader.load(objects.modules_in("vm", "array"))
        program = Program(loader, AARCH64)
        code = emit_object(program.lower(), 0, AARCH64)
        entry.write(stored := program.assembly.encode() + b"\0" + code)
    assembly, _, code = stored.partition(b"\0")
    return code, assembly


def test_the_runtime_runs_on_aarch64(write):
    require_program("aarch64-linux-gnu-g++", "g++-aarch64-linux-gnu")
    require_program("qemu-aarch64", "qemu-user")
    for name, content in zip(["runtime.o", "stacks.s"], runtime_for_aarch64(), strict=True):
        Path(name).write_bytes(content)
    Path("library.cpp").write_text(standalone._library_source())
    ipupyc("preprocess", write(SMOKE, "smoke.cpp"), "-o", "plain.cpp")
    compiler = "aarch64-linux-gnu-g++", *standalone.compiler_flags()
    run(*compiler, "-DIPUPYC_ADD_MODULE=ipupyc_add_library_module_v1", "-c", "library.cpp")
    run(*compiler, "plain.cpp", "library.o", "runtime.o", "stacks.s", *RUNTIME_NEEDS, "-o", "smoke")
    printed = run("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "./smoke").stdout
    assert printed == f"[-19800, 19800] {3**50} {2**0.5} 2 42\n6\n"


def test_clang_16_compiles_a_kernel_with_its_interpreter(write, on_metal):
    from ipupyc.protocol import metal

    require_program("clang-16", "clang-16")
    require_board()
    ipupyc("build", write(BLOCK, "scale.cpp"), *ON_METAL, "--emit-llvm", "-o", "kernel.ll")
    (kernel,) = re.findall(r'define i32 @"(ipupyc_kernel_\w+)"', Path("kernel.ll").read_text())
    facts = objects.whole_interpreter_as_ir().facts
    names = {"KERNEL": kernel, "DESK": metal.DESK, "LOG": facts.offsets["Desk.log"]}
    names |= {"DOORBELL": metal.DOORBELL, "END": metal.Request.END.value}
    clang = "clang-16", "--target=riscv32-unknown-elf", "-march=rv32imafdc", "-ffreestanding", "-c"
    assert run(*clang, "kernel.ll").stderr == ""
    run(
        *clang,
        f"-I{paths.INCLUDE}",
        *(f"-D{n}={v}" for n, v in names.items()),
        write(CALLER, "caller.c"),
    )
    run(linking.find_linker().path, "-r", "kernel.o", "caller.o", "-o", "both.o")
    code = objects.Code(Path("both.o").read_bytes(), facts)
    image = linking.link(code, linking.read_program(write(""), []))
    Path("out.elf").write_bytes(image.elf.content)
    assert on_metal("out.elf", "--tile-memory", "8M").stdout == "[0.0, 4.0, 6.0]\n"
