"""Preprocessed source in an ordinary program, with no host and no Python."""

import os
import shlex
import signal
from pathlib import Path

import pytest

from ipupyc.extract.writer import RELEASE
from ipupyc.toolchain import BuildOptions, ModuleFinder, load_codelets
from ipupyc.toolchain.files import Snapshot
from ipupyc.toolchain.library import MOST_HOST_MODULES, host_modules
from ipupyc.toolchain.preprocess import preprocess
from ipupyc.toolchain.standalone import compiler_flags, linker_flags
from ipupyc.toolchain.units import compile_unit

COUNTER = "calls = 0\ndef descend(n):\n    return descend(n - 1) if n else {}['key']\n"

PRINTED = """\
C++
[1.0, 2.0] Colour.red 42 a\0b
No module named 'tabnanny' in this program: it has no host t
No module named 'counter.inner'; 'counter' is not a package
cut to\x20
Traceback (most recent call last):
  File "main.cpp", line 49, in <module>
  File "counter.py", line 3, in descend
  File "counter.py", line 3, in descend
  File "counter.py", line 3, in descend
  [Previous line repeated 3 more times]
KeyError: 'key'
a note

The above exception was the direct cause of the following exception:

Traceback (most recent call last):
  File "main.cpp", line 52, in <module>
ValueError: é
1 2 1000 1000
Traceback (most recent call last):
  File "main.cpp", line 20, in <module>
MemoryError
1 0
2000000
"""


def function(name, python):
    return f"int {name}() {{\n#pragma IPUpy_start\n{python}\n#pragma IPUpy_end\nreturn 0; }}\n"


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_a_program_needs_nothing_but_itself(write, link, run, compiler):
    write("counter.py", COUNTER)
    write("main.cpp", Path(__file__).with_name("standalone.cpp").read_text())
    link("main.cpp", compiler=compiler)
    os.remove("counter.py")
    result = run("./program", env={})
    assert (result.stdout, result.stderr) == (PRINTED, "warning\n")
    assert "ipupyc" not in run("ldd", "program").stdout


def test_an_exception_that_nothing_catches_is_shown(write, link, run):
    link(write("main.cpp", function("main", "print('before')\n1 / 0")))
    result = run("./program", status=-signal.SIGABRT)
    assert result.stdout == "before\n"
    assert 'File "main.cpp", line 4, in <module>\nZeroDivisionError' in result.stderr


def test_sources_share_a_module_unless_theirs_differ(write, link, run):
    for folder in "ab":
        write(f"{folder}/same.py", "print('once')")
        write(f"{folder}/other.py", f"name = {folder!r}")
    write("a/first.cpp", function("first", "import same\ndef later(): import other"))
    python = "import same\ntry: import other\nexcept ImportError as error: print(error)"
    write("b/main.cpp", "int first(), early = first();\n" + function("main", python))
    link("a/first.cpp", "b/main.cpp")
    assert run("./program").stdout == (
        "once\nthis program holds two different modules named 'other'\n"
    )


def test_a_preprocessed_header_may_be_included_twice(write, link, run):
    write("source/helper.py", "word = 'found'")
    text = function("show", "import helper\nprint(helper.word)")
    write("source/show.h", f"#ifndef SHOW\n#define SHOW\ninline {text}#endif")
    Path("show.h").write_bytes(preprocess("source/show.h", BuildOptions()))
    link(write("main.cpp", '#include "show.h"\n#include "show.h"\nint main() { show(); }'))
    assert run("./program").stdout == "found\n"


def test_a_thread_may_outlast_the_plugin_that_ran_its_block(write, run):
    source = write("plugin.cpp", 'extern "C" ' + function("greet", "print('hello')"))
    Path("pre.cpp").write_bytes(preprocess(source, BuildOptions()))
    run("g++", "-shared", "-fPIC", *compiler_flags(), "pre.cpp", *linker_flags(), "-o", "plugin.so")
    write(
        "main.cpp",
        """#include <dlfcn.h>
        #include <thread>
        int main() {
          std::thread([] {
            void *plugin = dlopen("./plugin.so", RTLD_NOW);
            reinterpret_cast<int (*)()>(dlsym(plugin, "greet"))();
            dlclose(plugin);
          }).join();
        }""",
    )
    run("g++", "main.cpp", "-ldl", "-pthread", "-o", "program")
    assert run("./program").stdout == "hello\n"


def test_another_release_builds_but_does_not_link(write, link):
    vertex = "#include <poplar/Vertex.hpp>\nstruct V : poplar::Vertex { void compute() {} };\n"
    source = write("main.cpp", vertex + function("main", "import enum"))
    result = link(source, edit=lambda text: text.replace(RELEASE.encode(), b"0_0_1"), status=1)
    assert "ipupyc_preprocess_again_or_link_the_runtime_of_release_0_0_1" in result.stderr
    codelets = load_codelets("pre0.cpp")
    assert "V" in codelets.vertices and codelets.modules["enum"].path == "<library>/enum.py"


def test_the_host_modules_that_are_carried(write, monkeypatch):
    write("site/used/__init__.py", "from . import part\nimport json\ndef later(): import lazy")
    write("site/used/part.py", "if __name__ == '__main__': import demo\nelse: import needed")
    write("site/vast.py", "\n".join(f"import m{n}" for n in range(MOST_HOST_MODULES)))
    for name in ["used/spare", "lazy", "demo", "needed", *(f"m{n}" for n in range(100))]:
        write(f"site/{name}.py", "")
    monkeypatch.syspath_prepend(os.path.abspath("site"))
    unit = compile_unit("def f(): import used, vast, absent, ipupyc.compiler", "block")
    carried = host_modules([unit], {}, Snapshot(os.getcwd()))
    assert list(carried) == ["needed", "used", "used.part"]
    assert ModuleFinder([], carried).find("used.spare").path.endswith("site/used/spare.py")


def test_config_quotes_only_what_a_shell_would_split(run, monkeypatch):
    cache = Path(linker_flags()[0]).parents[2]
    for name in ("é", "a b's"):
        Path(name).symlink_to(cache)
        monkeypatch.setenv("IPUPYC_CACHE", name)
        line = run("ipupyc", "config", "--libs").stdout
        assert shlex.split(line) == linker_flags() and f"/{name}/" in linker_flags()[0]
        assert (line.split() == linker_flags()) == (name == "é")
    assert "--cflags" in run("ipupyc", "config", status=2).stderr
