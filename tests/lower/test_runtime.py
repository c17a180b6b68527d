from ipupyc.lower import lower_program
from ipupyc.lower.machine import HOST
from ipupyc.paths import RUNTIME


def test_the_runtime_assumes_no_pointer_width():
    files = [file for folder in ("vm", "array") for file in (RUNTIME / folder).rglob("[!_]*.py")]
    modules = sorted(".".join(file.relative_to(RUNTIME).with_suffix("").parts) for file in files)
    lowered = lower_program(RUNTIME, modules, HOST._replace(word_bytes=4))
    assert '@"ipupyc_run_block_v1"(ptr %a0, ptr %a1, i32 %a2)' in lowered
