import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_table_is_what_the_handlers_declare():
    generated = subprocess.check_output(
        [sys.executable, ROOT / "scripts/opcode_table.py"], text=True
    )
    assert (ROOT / "ipupyc/bytecode/opcodes.py").read_text() == generated, "run `make opcodes`"
