"""The options of `ipupyc build` that popc, IPUpyc and build systems use."""

import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from llvmlite import binding

from ipupyc.cli import _ipupyc
from ipupyc.diagnostics import CompileError
from ipupyc.extract.pragma import MAX_BINDINGS
from ipupyc.toolchain import load_codelets, objects

CALLER = "#include <poplar/Vertex.hpp>\nint f();\nstruct A : poplar::Vertex { bool compute(); };\n"
CALLER += "bool A::compute() { return f(); }"


def ipupyc(*arguments, status=0):
    result = CliRunner().invoke(_ipupyc, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def refusal(*arguments, status=1):
    before = sorted(os.listdir())
    output = ipupyc(*arguments, status=status)
    assert sorted(os.listdir()) == before
    return output


@pytest.fixture
def script(write):
    def script(text):
        os.chmod(write("tool", f"#!/bin/sh\n{text}\n"), 0o755)
        return "--external_preprocessor=tool"

    return script


def test_flags_reach_the_compiler_as_they_are(write_vertex, each_compiler):
    head = 'static_assert(sizeof TEXT == sizeof "$(a) b");\nvoid f(int idle) {}'
    common = ["-i", write_vertex(head=head), "--outfile", "v.gp", "--target", "cpu,ipu21", "-Os"]
    common += ["-X", '-DTEXT="$(a) b"', "-Wall", "-Wextra", "-Werror"]
    assert refusal(*common).startswith("v.cpp:3:12: error: unused parameter")
    common.append("-Wno-unused-parameter")
    assert ipupyc(*common, "-X", "-flto") == ""
    assert "wrote no object file" in refusal(*common, "-X", "-S")
    assert "cannot be written" in refusal(*common, "-o", "absent/v.gp", "-MD", "-MF", "v.d")
    assert "no-such-flag" in refusal(*common, "-X", "-fno-such-flag")
    assert "no-such-flag" in refusal(
        "v.cpp", "-o", "w.gp", '-DTEXT=u8"$(a) b"', "-Wl,--no-such-flag"
    )


def test_archives_and_sources_link_into_one(write, write_vertex, monkeypatch):
    write("one/helper.py")
    ipupyc(write_vertex("one/v.cpp", "import helper"), "-o", "v.gp")
    assert "'f()' is used but never defined" in refusal(write("a.cpp", CALLER), "-o", "a.gp")
    ipupyc("-c", "a.cpp", "-o", "a.gp")
    ipupyc("-c", write("f.cpp", "int f() { return VALUE; }"), "-DVALUE=1", "-o", "f.gp")
    with pytest.raises(CompileError, match="(?s)a.gp was built with -c.*never defined"):
        load_codelets("a.gp")
    shutil.rmtree("one")
    os.remove("f.cpp")

    monkeypatch.setattr(objects.ObjectBuilder, "translate", None)  # Nothing is compiled twice.
    ipupyc("a.cpp", "f.gp", "v.gp", "-o", "all.gp")
    ipupyc("all.gp", "a.gp", "f.gp", "-o", "again.gp")
    for codelets in map(load_codelets, ["all.gp", "again.gp"]):
        assert (list(codelets.vertices), list(codelets.modules)) == (["A", "V"], ["helper"])
    Path("f.gp").write_bytes(Path("f.gp").read_bytes()[:-30])
    assert "f.gp: this .gp file is cut short" in refusal("a.gp", "f.gp", "-o", "b.gp")


def test_clashes_between_archives(write, write_vertex):
    for name in "ab":
        ipupyc(write_vertex(), f"-DCHOICE={name}", "-o", f"{name}.gp")
        write(f"{name}/helper.py", name)
        source = write_vertex(f"{name}/v.cpp", "import helper")
        ipupyc(source, f"-DV={name}", "-o", f"{name}/v.gp")
    assert "two vertices named 'V'" in refusal("a.gp", "b.gp", "-o", "c.gp")
    message = "two different modules named 'helper': a/helper.py and b/helper.py"
    assert message in refusal("a/v.gp", "b/v.gp", "-o", "c.gp")


def test_the_output_does_not_depend_on_the_folder(write, write_vertex, monkeypatch, each_compiler):
    built = []
    for top in map(Path.cwd().joinpath, ["first", "second/deeper"]):
        write(f"{top}/include/a.h", "inline int f() { return 1; }")
        write_vertex(f"{top}/src/v.cpp", head='#include "a.h"\nint g() { return f(); }')
        (top / top.name).mkdir()
        monkeypatch.chdir(top / top.name)
        ipupyc("../src/v.cpp", "-I../include", "-g", "-o", "v.gp")
        built.append(Path("v.gp").read_bytes())
    assert built[0] == built[1]
    assert b".debug_line" in load_codelets("v.gp").library.read_bytes()


def test_listings(write_vertex, each_compiler):
    ipupyc(write_vertex(), "-S", "-o", "v.s")
    source, kernels = Path("v.s").read_text().split("# ---- kernels ----")
    assert "ipupyc_vertex_" in source and "ipupyc_run_block_v1" in kernels
    ipupyc("v.cpp", "--emit-llvm", "-o", "v.ll")
    functions = binding.parse_assembly(Path("v.ll").read_text()).functions
    kinds = {each.name.split("_")[1] for each in functions if not each.is_declaration}
    assert "kernel" in kinds and ("vertex" in kinds) == (each_compiler == "clang++")


def test_depfiles(write, write_vertex):
    write("my $lib/a#1.h")
    write("my $lib/pack/__init__.py", "from . import inner")
    write("my $lib/pack/inner.py")
    write_vertex(python="import pack", head='#include "a#1.h"')
    names = [r"my\ $$lib/a\#1.h", r"my\ $$lib/pack/__init__.py", r"my\ $$lib/pack/inner.py"]
    rule = " \\\n  ".join([":", "v.cpp", *names]) + "\n"
    for _ in range(2):  # The second build comes from the cache.
        ipupyc("v.cpp", "-Imy $lib", "-o", "a b.gp", "-MMD")
        assert Path("a b.d").read_text() == "a\\ b.gp" + rule
        ipupyc("v.cpp", "-Imy $lib", "-o", "v.gp", "-MD")
        assert "/stdint.h" in Path("v.d").read_text()
    ipupyc("preprocess", "v.cpp", "-Imy $lib", "-MD", "-MF", "deps", "-MT", "$(OUT)", "-MP")
    assert Path("deps").read_text() == "$(OUT)" + rule + "".join(f"\n{n}:\n" for n in names)
    ipupyc("v.gp", "-o", "w.gp", "-MMD")
    assert Path("w.d").read_text() == "w.gp: \\\n  v.gp\n"


def test_preprocessing_and_compiling_apart(write_vertex):
    ipupyc("-i", write_vertex(), "-o", "pre.cpp", "--preprocess_only")
    assert Path("pre.cpp").read_text() == ipupyc("preprocess", "v.cpp")
    ipupyc("-i", "pre.cpp", "-o", "v.gp", "--compile_only", "--external_preprocessor", "absent")
    assert "V" in load_codelets("v.gp").vertices


def test_an_external_preprocessor(write_vertex, script):
    source = write_vertex("a $b.cpp")
    for name in ("Renamed", "Again"):
        option = script(f'echo note >&2; sed "s/struct V/struct {name}/" "$1"')
        assert ipupyc(source, "-o", "v.gp", option) == "note\n"
        assert list(load_codelets("v.gp").vertices) == [name]
    assert "struct Again" in ipupyc(source, "--preprocess_only", option)
    failing = script("echo half; echo it broke >&2; exit 3")
    assert "preprocessor failed:\nit broke" in refusal(source, "-o", "w.gp", "-MD", failing)
    assert "printed no C++" in refusal(source, "-o", "w.gp", script("true"))
    assert "was not found" in refusal(source, "-o", "w.gp", "--external_preprocessor=absent")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("-o v.gp", "there is no source"),
        ("v.cpp", "-o OUT.gp"),
        ("v.cpp -o v.gp --target cpu,ipu22", "no target 'ipu22'; did you mean"),
        ("v.cpp -o v.gp -MP", "need -MD"),
        ("v.cpp -o v.gp -isystem /usr", "write '-X -isystem'"),
        ("v.cpp -o v.gp -X -std=c++20 -g3", "no such option: -g3"),
        ("v.cpp -ov.gp -MD -MFv.gp", "both v.gp"),
        ("v.cpp -o v.d -MD", "both v.d"),
        ("v.cpp -o v.gp -MD -MF v.cpp", "would overwrite"),
        ("v.cpp -o helper.py --preprocess_only", "would overwrite the input helper.py"),
        ("v.cpp -S -MD", "needs -o"),
        ("v.cpp --preprocess_only --compile_only", "compiles nothing"),
    ],
)
def test_wrong_usage(write, write_vertex, arguments, cause):
    write("helper.py")
    write_vertex(python="import helper")
    assert cause in refusal(*arguments.split(), status=2)


def test_list_targets():
    assert {"cpu", "ipu1", "ipu2", "ipu21", "gc200"} <= set(ipupyc("--list-targets").split())


def test_the_limit_on_bindings(write_vertex, each_compiler):
    names = [f"n{number}=x" for number in range(MAX_BINDINGS + 1)]
    ipupyc(write_vertex(bindings=f"[{', '.join(names[:-1])}]"), "-O0", "-o", "v.gp")
    source = write_vertex(bindings=f"[{', '.join(names)}]")
    assert f"at most {MAX_BINDINGS} bindings" in refusal(source, "-o", "v.gp")
