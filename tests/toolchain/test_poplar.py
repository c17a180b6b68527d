"""What the headers and the driver do for code that was written for popc."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from ipupyc import CompileError, Graph, Target, paths
from ipupyc.cli.build import command
from ipupyc.toolchain import fingerprint, load_codelets


def vertex(body, head=""):
    fields = "poplar::Input<poplar::Vector<float>> in; poplar::Output<float> out;"
    return (
        f"#include <poplar/Vertex.hpp>\n{head}\n"
        f"struct V : poplar::Vertex {{ {fields}\n  void compute() {{ {body} }}\n}};\n"
    )


@pytest.mark.parametrize("flags", [["-O0"], ["-O2", "-mf16c"]], ids=["software", "hardware"])
def test_half_arithmetic_is_numpys(each_compiler, flags, tmp_path):
    if "-mf16c" in flags and not fingerprint.cpu_has("f16c"):
        pytest.skip("this CPU has no F16C")
    source, built = Path(__file__).with_name("numbers.cpp"), tmp_path / "numbers"
    strict = ["-std=c++17", "-Wall", "-Wno-missing-braces", "-Werror", "-ffp-contract=off"]
    subprocess.run(
        [each_compiler, *strict, *flags, "-I", paths.INCLUDE, source, "-o", built], check=True
    )
    results = np.frombuffer(subprocess.check_output(built), "float16").reshape(2**16, -1)

    bits = np.arange(2**16, dtype="uint16")
    a, b = bits.view("float16"), (bits * 25173 + 13849).view("float16")
    with np.errstate(all="ignore"):
        wider = [a.astype("float32") * np.float32(1.0005), a.astype("float64") * 1.00048828126]
        expected = [each.astype("float16") for each in (a + b, a - b, a * b, a / b, *wider, bits)]
    np.testing.assert_array_equal(results, np.column_stack(expected))


def test_mutable_statics_are_warned_of(write, each_compiler):
    head = """#include <iostream>
        int total;
        static const double fixed = std::cout.precision();
        namespace space { template <class> struct Pool { static inline float spare[4]; }; }
        static const char *const words[] = {"one", "two"};
        struct { int count; } unnamed;"""
    body = """static unsigned calls = 0;
        total += ++calls + unnamed.count++;
        *out = fixed + space::Pool<int>::spare[calls % 4]++ + *words[calls % 2];"""
    hazards = load_codelets(write("v.cpp", vertex(body, head))).hazards
    places = [(each.split(":")[1], each.split("'")[1]) for each in hazards]
    assert places == [("9", "calls"), ("5", "spare"), ("3", "total"), ("7", "unnamed")]
    assert all("one variable for all tiles" in each for each in hazards)


@pytest.mark.parametrize(
    "body", ["float *first = &in[0]; *out = *first;", "*out = *reinterpret_cast<int *>(&in[0]);"]
)
def test_old_codelets_take_mutable_pointers_to_inputs(write, each_compiler, body):
    assert "V" in load_codelets(write("v.cpp", vertex(body))).vertices
    with pytest.raises(CompileError, match=r"v\.cpp:4:"):
        load_codelets(write("v.cpp", vertex(f"{body} in[0] = 1;")))


def test_a_graph_passes_the_warning_on(write):
    source = write("v.cpp", vertex("static int calls; *out = ++calls;"))
    with pytest.warns(UserWarning, match="v.cpp:4:.*'calls' is one variable for all tiles"):
        Graph(Target(num_tiles=1)).add_codelets(source)


def test_an_alias_may_hide_the_template_that_it_names(write):
    head = "template <class> using Wide = float;\nstruct S { using Wide = Wide<int>; };"
    assert "V" in load_codelets(write("v.cpp", vertex("*out = S::Wide(1);", head))).vertices


def test_a_headers_own_source_is_linked_in(write):
    write("lib/twice.hpp", "float twice(float);")
    source = write("v.cpp", vertex("*out = twice(in[0]);", '#include "lib/twice.hpp"'))
    with pytest.raises(CompileError, match=r"'twice\(float\)' is used but never defined"):
        load_codelets(source)
    write("lib/twice.cpp", "float twice(float x) { return 2 * x; }")
    first = load_codelets(source).library
    assert load_codelets(source).library == first
    write("lib/twice.cpp", "float twice(float x) { return 3 * x; }")
    assert load_codelets(source).library != first


def test_an_alignment_is_a_power_of_two(write):
    text = vertex("").replace("Vector<float>", "Vector<float, poplar::VectorLayout::SPAN, 12>")
    with pytest.raises(CompileError, match="the alignment of 'in' must be a power of two"):
        load_codelets(write("v.cpp", text))


def test_vertices_are_listed(write):
    text = """#include <poplar/Vertex.hpp>
        using namespace poplar;
        template <class Number> struct Add : MultiVertex {
          InOut<VectorList<Number, VectorListLayout::DELTAN, 8>> rows;
          Number by;
          void compute(unsigned) {}
        };
        template struct Add<half>;"""
    result = CliRunner().invoke(command, [write("v.cpp", text), "--list-vertices"])
    assert result.output.splitlines() == [
        "Add<half>  (6 workers)",
        "  rows  inout float16[][], aligned to 8",
        "  by    state float16",
    ]
