"""Where the toolchain's own files are, in an installed package and in a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
RUNTIME = PACKAGE / "runtime" if (PACKAGE / "runtime").is_dir() else PACKAGE.parent / "runtime"
INCLUDE = RUNTIME / "include"
LIBRARY = RUNTIME / "lib"
CMAKE = PACKAGE / "cmake"
