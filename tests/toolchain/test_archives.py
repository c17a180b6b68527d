"""What goes into a .gp file, and what it takes to open one."""

import io
import json
import shutil
import zipfile
from pathlib import Path

import pytest

from ipupyc import bytecode
from ipupyc.diagnostics import CompileError
from ipupyc.toolchain import BuildOptions, ModuleFinder, load_codelets
from ipupyc.toolchain.archive import unpack
from ipupyc.toolchain.codelets import build_archive, gather_recipes


def build(*sources, **options):
    return build_archive(gather_recipes(sources, BuildOptions(**options))).content


def product_of(archive):
    return unpack(archive, "v.gp")[1]


def with_recipe(archive, **changes):
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(archive)) as old, zipfile.ZipFile(stream, "w") as new:
        new.writestr("recipe.json", json.dumps(json.loads(old.read("recipe.json")) | changes))
        for name in old.namelist():
            if name.startswith("data/"):
                new.writestr(name, old.read(name))
    return stream.getvalue()


def block(python, bindings=""):
    return f"\n#pragma IPUpy_start [{bindings}]\n{python}\n#pragma IPUpy_end\n"


def test_each_instantiation_describes_its_bindings(write_vertex, each_compiler):
    head = (
        f"template <class T> void f(T n, const T (&a)[2]) {{{block('pass', 'n, a')}}}\n"
        "void g() { f(1, {2, 3}); f<float>(1, {2, 3}); }\n"
        f"#if 0\nvoid h() {{{block('import gone')}}}\n#endif"
    )
    blocks = product_of(build(write_vertex(head=head))).blocks
    assert sorted(block.signatures for block in blocks) == [("0f2f", "0i2i"), ("1i",)]


def test_another_toolchain_rebuilds_without_the_sources(write, write_vertex, tmp_path):
    write("src/inc/body.inc", block("import pack.inner"))
    write("src/deep/once.h", '#pragma once\ninline void f() {\n#include "../inc/body.inc"\n}')
    write("src/computed.h", '#include "deep/once.h"\nstatic_assert(SIZE == 3);')
    write("src/absolute.h", '#include "deep/once.h"')
    write("lib/pack/__init__.py", "__all__ = ['starred']")
    write("lib/pack/inner.py", "from . import sibling\nfrom pack import *\nimport json, space.a")
    for name in ("pack/sibling", "pack/starred", "pack/unused", "space/a", "json/notes"):
        write(f"lib/{name}.py", f"name = {name!r}")
    head = f'#define NAME "computed.h"\n#include NAME\n#include "{tmp_path}/src/absolute.h"\n'
    source = write_vertex("src/v.cpp", head=head + "void g() { f(); }")
    archive = build(source, include_paths=("lib",), defines=("SIZE=3",))
    shutil.rmtree("src")
    shutil.rmtree("lib")

    same = load_codelets(write("same.gp", archive))
    rebuilt = load_codelets(write("other.gp", with_recipe(archive, toolchain="another")))
    assert rebuilt == same
    names = ["pack", "pack.inner", "pack.sibling", "pack.starred", "space", "space.a"]
    assert list(same.modules) == names
    assert any("import pack.inner" in text for text in same.sources.values())
    found = ModuleFinder(same.search_paths, same.modules).find("pack.sibling")
    assert "pack/sibling" in bytecode.decode(found.unit).codes[0].constants


def test_the_same_build_gives_the_same_bytes(write_vertex, monkeypatch, each_compiler):
    first = build(write_vertex())
    monkeypatch.setenv("IPUPYC_CACHE", "another cache")
    assert build("v.cpp") == first


def test_several_sources(write, write_vertex):
    write_vertex("common.h")
    write("a.cpp", '#include "common.h"\nstruct A : V {};')
    write("b.cpp", '#include "common.h"\nstruct B : V {};')
    assert list(product_of(build("a.cpp", "b.cpp")).vertices) == ["V", "A", "B"]
    with pytest.raises(CompileError, match="two vertices named 'V'"):
        build("a.cpp", write_vertex("c.cpp"))


@pytest.mark.parametrize(
    "name", ['my "é" \\ $(x) ??/v\'.cpp', "-o.cpp", "@a:1:.cc", "caf\udce9.cpp"]
)
def test_odd_paths_stay_text(write, write_vertex, each_compiler, name):
    write(str(Path(name).with_name("a b.h")), "#include <stdint.h>")
    shown = name.replace("\udce9", "\ufffd")
    assert list(load_codelets(write_vertex(name, head='#include "a b.h"')).sources) == [shown]
    with pytest.raises(CompileError) as caught:
        load_codelets(write_vertex(name, bindings="[y]"))
    assert str(caught.value).startswith(f"{shown}:6:22: error: cannot bind 'y'")


def test_archives_that_are_refused(write, write_vertex):
    archive = build(write_vertex())
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as other:
        other.writestr("notes.txt", "hello")
    cases = [(archive[:length], "cut short") for length in range(4, len(archive), 97)]
    cases += [(content, "not a .gp") for content in (b"", b"\x7fELF", stream.getvalue())]
    cases += [(with_recipe(archive, version=2), "later format")]
    for content, cause in cases:
        with pytest.raises(CompileError, match=f"^v.gp: .*{cause}"):
            load_codelets(write("v.gp", content))


def test_a_changed_byte_is_refused_or_harmless(write_vertex):
    archive = build(write_vertex())
    for offset in range(0, len(archive), 7):
        changed = bytearray(archive)
        changed[offset] ^= 0x21
        try:
            assert product_of(bytes(changed)) == product_of(archive)
        except CompileError as error:
            assert str(error).startswith("v.gp: ")


def test_macros_with_short_names_leave_our_headers_alone(write_vertex):
    defines = tuple(f"{letter}=1" for letter in "ABCDEFGHIJKLMNOPQRSTUWXYZ")
    assert list(product_of(build(write_vertex(), defines=defines)).vertices) == ["V"]
